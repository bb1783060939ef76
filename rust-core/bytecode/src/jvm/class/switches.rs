//! `cafebabe` allocates as many cases as a switch claims to have, and a failed allocation aborts the
//! process. So each claim is first held against the length of its code.

use cafebabe::ClassFile;
use cafebabe::attributes::{AttributeData, AttributeInfo};

/// `file` was read without its bytecode.
pub(super) fn fit(file: &ClassFile) -> bool {
    let of_fields = file.fields.iter().map(|field| &field.attributes);
    let of_methods = file.methods.iter().map(|method| &method.attributes);
    of_fields.chain(of_methods).chain([&file.attributes]).all(|attributes| fit_in(attributes))
}

fn fit_in(attributes: &[AttributeInfo]) -> bool {
    attributes.iter().all(|attribute| match &attribute.data {
        AttributeData::Code(code) => walk(code.code).is_some() && fit_in(&code.attributes),
        AttributeData::Record(parts) => parts.iter().all(|part| fit_in(&part.attributes)),
        _ => true,
    })
}

/// The lengths are those of chapter 6 of the JVM's specification.
fn walk(code: &[u8]) -> Option<()> {
    let word = |at: usize| Some(i64::from(i32::from_be_bytes(*code.get(at..)?.first_chunk()?)));
    let mut at = 0;
    while let Some(opcode) = code.get(at) {
        let table = (at + 1).next_multiple_of(4);
        at = match opcode {
            0xaa => {
                table + 12 + 4 * usize::try_from(word(table + 8)? - word(table + 4)? + 1).ok()?
            }
            0xab => table + 8 + 8 * usize::try_from(word(table + 4)?).ok()?,
            0xc4 if code.get(at + 1) == Some(&0x84) => at + 6,
            0xb9 | 0xba | 0xc8 | 0xc9 => at + 5,
            0xc4 | 0xc5 => at + 4,
            0x11 | 0x13 | 0x14 | 0x84 | 0x99..=0xa8 | 0xb2..=0xb8 => at + 3,
            0xbb | 0xbd | 0xc0 | 0xc1 | 0xc6 | 0xc7 => at + 3,
            0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => at + 2,
            _ => at + 1,
        };
    }
    (at == code.len()).then_some(())
}
