//! The one error type: what is wrong, where, and what would have been accepted.

use std::fmt;
use std::ops::Range;

use crate::terminal::printable;
use crate::text::shortened;

/// Messages quote what was read, and end up in logs and reports.
const MAX_MESSAGE_CHARS: usize = 2_000;

/// The result of anything in Erebus that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an error is, which decides the Java exception.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// Something that a person wrote is wrong.
    Input,
    /// The fault is ours or the environment's.
    Internal,
}

/// What is wrong, where in the user's text, and what would have been accepted.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    place: Option<(String, Range<usize>)>,
    awaits_job: bool,
    is_of_another_release: bool,
    lacks_a_field: bool,
    /// Those that a question fits, if nothing else is wrong with it.
    sinks: Vec<String>,
}

impl Error {
    /// An error in something that a person wrote.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message.into())
    }

    /// A fault of ours or of the environment.
    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, message.to_string())
    }

    fn new(kind: ErrorKind, message: String) -> Self {
        let message = shortened(message, MAX_MESSAGE_CHARS);
        let (help, place, awaits_job, is_of_another_release, lacks_a_field, sinks) =
            Default::default();
        Self(Box::new(Details {
            kind,
            message,
            help,
            place,
            awaits_job,
            is_of_another_release,
            lacks_a_field,
            sinks,
        }))
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without the excerpt and the help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it, if that is known.
    pub fn advice(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The user's text before, at and after the fault.
    pub(crate) fn place(&self) -> Option<[&str; 3]> {
        let (text, span) = self.0.place.as_ref()?;
        let end = span.end.clamp(span.start, text.len());
        Some([text.get(..span.start)?, text.get(span.start..end)?, text.get(end..)?])
    }

    /// Adds advice on what to do, or on what would have been accepted.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(shortened(help.into(), MAX_MESSAGE_CHARS));
        self
    }

    /// Says that nothing is wrong but that the job has yet to start.
    pub fn until_a_job_starts(mut self) -> Self {
        self.0.awaits_job = true;
        self
    }

    /// Whether nothing is wrong but that the job has yet to start.
    pub fn awaits_job(&self) -> bool {
        self.0.awaits_job
    }

    /// Says that a file is of a format which this release does not know.
    pub(crate) fn of_another_release(mut self) -> Self {
        self.0.is_of_another_release = true;
        self
    }

    /// Whether a file is of a format which this release does not know.
    pub fn is_of_another_release(&self) -> bool {
        self.0.is_of_another_release
    }

    /// Says that the text names a field which is not there.
    pub(crate) fn for_lack_of_a_field(mut self) -> Self {
        self.0.lacks_a_field = true;
        self
    }

    /// Whether the text names a field which is not there, and so may be meant for another job.
    pub fn lacks_a_field(&self) -> bool {
        self.0.lacks_a_field
    }

    /// Says that nothing is wrong but that the question fits several sinks.
    pub(crate) fn until_one_is_chosen(mut self, sinks: Vec<String>) -> Self {
        self.0.sinks = sinks;
        self
    }

    /// The sinks to choose among, if nothing else is wrong with a question.
    pub fn sinks(&self) -> &[String] {
        &self.0.sinks
    }

    /// Says which larger thing was being read.
    pub fn within(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Points at bytes of the user's text. The innermost position wins.
    pub(crate) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        self.0.place.get_or_insert_with(|| (text.to_owned(), span));
        self
    }

    /// Points at where the JSON in `text` could not be read.
    pub fn at_json(self, text: &str, error: &serde_json::Error) -> Self {
        let above = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let byte = above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let start = (0..=byte.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0);
        self.at(text, start..start)
    }

    /// Suggests the nearest of `names`, and lists them.
    pub(crate) fn among<S: AsRef<str>>(self, given: &str, plural: &str, names: &[S]) -> Self {
        const LISTED: usize = 40;
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        if names.is_empty() {
            return self.help(format!("there are no {plural}"));
        }
        let given = given.to_lowercase();
        let nearest = names
            .iter()
            // Others cannot be alike, and comparing takes the product of the lengths.
            .filter(|name| given.len() <= 4 * name.len().min(100))
            .map(|name| {
                (strsim::normalized_damerau_levenshtein(&given, &name.to_lowercase()), name)
            })
            .filter(|(likeness, _)| *likeness >= 0.5)
            .reduce(|best, next| if next.0 > best.0 { next } else { best });
        let more = if names.len() > LISTED { ", ..." } else { "" };
        let list = format!("{plural} are {}{more}", names[..names.len().min(LISTED)].join(", "));
        self.help(match nearest {
            Some((_, name)) => format!("did you mean {name}? The {list}"),
            None => format!("the {list}"),
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.0.message))?;
        if let Some((text, span)) = &self.0.place {
            write_excerpt(f, text, span)?;
        }
        match &self.0.help {
            Some(help) => write!(f, "\n  help: {}", printable(help)),
            None => Ok(()),
        }
    }
}

fn write_excerpt(f: &mut fmt::Formatter<'_>, text: &str, span: &Range<usize>) -> fmt::Result {
    const CONTEXT: usize = 60;
    let line_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[span.start..].find(['\r', '\n']).map_or(text.len(), |at| span.start + at);
    let before = &text[line_start..span.start];
    let column = before.chars().count();
    if text.trim_end().contains('\n') {
        let line = text[..span.start].matches('\n').count() + 1;
        write!(f, " (line {line}, column {})", column + 1)?;
    } else {
        write!(f, " (column {})", column + 1)?;
    }
    let shown = |part: &str, skip: usize| {
        printable(&part.chars().skip(skip).take(CONTEXT).collect::<String>().replace('\t', " "))
    };
    let span_end = span.end.clamp(span.start, line_end);
    let before = shown(before, column.saturating_sub(CONTEXT));
    let marked = shown(&text[span.start..span_end], 0);
    let after = shown(&text[span_end..line_end], 0);
    let indent = " ".repeat(before.chars().count());
    let carets = "^".repeat(marked.chars().count().max(1));
    write!(f, "\n    {before}{marked}{after}\n    {indent}{carets}")
}

impl std::error::Error for Error {}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::internal(error)
    }
}
