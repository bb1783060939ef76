//! Writes values for the adapter, which has no reader of JSON. Both sides ship in one jar, so the
//! form has no version.

/// Values in the form that the adapter's `Input` reads. Numbers are big-endian, and bytes, text and
/// lists follow their length. A constant of an enum goes by its name.
#[derive(Default)]
pub(crate) struct Output(pub(crate) Vec<u8>);

impl Output {
    pub(crate) fn flag(&mut self, value: bool) {
        self.0.push(value.into());
    }

    pub(crate) fn int(&mut self, value: i32) {
        self.0.extend(value.to_be_bytes());
    }

    pub(crate) fn long(&mut self, value: i64) {
        self.0.extend(value.to_be_bytes());
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.int(bytes.len() as i32);
        self.0.extend(bytes);
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    pub(crate) fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Output, &T)) {
        self.int(items.len() as i32);
        items.iter().for_each(|item| write(self, item));
    }

    pub(crate) fn texts(&mut self, texts: &[impl AsRef<str>]) {
        self.list(texts, |out, text| out.text(text.as_ref()));
    }
}
