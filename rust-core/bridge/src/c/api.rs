//! What C sees. A nullable handle is an `Option` of a reference or a `Box`, which has a pointer's
//! layout; only reading a string takes `unsafe`. The rules for callers open the header, and come
//! from `cbindgen.toml`.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::Arc;

use erebus_engine::Error;
use erebus_engine::lang::time::Zone;
use erebus_engine::lang::value::{Tuple, read_json};
use erebus_engine::model::graph::{Graph, InputId};
use erebus_engine::model::translate::Precision;

use super::boundary::{c_string, free, guard, read, required, text};
use crate::translation::{AtInput, Translation, read_graph};

/// Why a call failed.
pub struct ErebusError {
    pub(super) message: CString,
}

/// A checked query graph.
pub struct ErebusTranslator {
    graph: Arc<Graph>,
    input_names: Vec<CString>,
}

/// One predicate, translated for every input of a graph.
pub struct ErebusTranslation {
    translation: Arc<Translation>,
}

/// The translated predicate at one input.
pub struct ErebusPredicate {
    translation: Arc<Translation>,
    input: InputId,
    text: CString,
    ignored: Vec<(CString, CString)>,
}

impl ErebusPredicate {
    fn at(&self) -> AtInput<'_> {
        self.translation.at(self.input)
    }
}

/// How much of a predicate survived translation.
#[repr(C)]
#[derive(Debug, PartialEq)]
pub enum ErebusMatch {
    /// Every condition.
    Exact = 0,
    /// Some were ignored.
    Partial = 1,
    /// No condition on an attribute.
    None = 2,
}

/// What is wrong, with its position and advice where there are any. NULL if `error` is.
#[unsafe(no_mangle)]
pub extern "C" fn erebus_error_message(error: Option<&ErebusError>) -> *const c_char {
    read(error, null(), |error| Some(error.message.as_ptr()))
}

#[unsafe(no_mangle)]
pub extern "C" fn erebus_error_free(error: Option<Box<ErebusError>>) {
    free(error);
}

/// Reads the text of a graph file. NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn erebus_translator_new(
    graph_json: *const c_char,
    error: Option<&mut MaybeUninit<Option<Box<ErebusError>>>>,
) -> Option<Box<ErebusTranslator>> {
    guard(error, None, || {
        // SAFETY: the header asks for NUL-terminated strings that last for the call.
        let graph = Arc::new(read_graph(unsafe { text(graph_json, "graph_json") }?)?);
        let input_names =
            graph.true_inputs().map(|input| c_string(&graph.inputs()[input].name)).collect();
        Ok(Some(Box::new(ErebusTranslator { graph, input_names })))
    })
}

/// The name of an input, such as "F3" or "J1.left", upstream first from 0. NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn erebus_translator_input(
    translator: Option<&ErebusTranslator>,
    index: usize,
) -> *const c_char {
    read(translator, null(), |translator| Some(translator.input_names.get(index)?.as_ptr()))
}

#[unsafe(no_mangle)]
pub extern "C" fn erebus_translator_free(translator: Option<Box<ErebusTranslator>>) {
    free(translator);
}

/// Translates a SQL condition on the output of the operator `of`, or if that is NULL, on what
/// reaches the one sink that it fits. NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn erebus_translate(
    translator: Option<&ErebusTranslator>,
    predicate: *const c_char,
    of: *const c_char,
    error: Option<&mut MaybeUninit<Option<Box<ErebusError>>>>,
) -> Option<Box<ErebusTranslation>> {
    guard(error, None, || {
        let graph = required(translator, "translator")?.graph.clone();
        // SAFETY: the header asks for NUL-terminated strings that last for the call.
        let (predicate, of) = unsafe {
            (text(predicate, "predicate")?, (!of.is_null()).then(|| text(of, "of")).transpose()?)
        };
        let translation = Arc::new(Translation::new(graph, predicate, of)?);
        Ok(Some(Box::new(ErebusTranslation { translation })))
    })
}

/// The translated predicate at an input, such as "F3" or "J1.left". NULL on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn erebus_translation_at(
    translation: Option<&ErebusTranslation>,
    input: *const c_char,
    error: Option<&mut MaybeUninit<Option<Box<ErebusError>>>>,
) -> Option<Box<ErebusPredicate>> {
    guard(error, None, || {
        let translation = required(translation, "translation")?.translation.clone();
        // SAFETY: the header asks for NUL-terminated strings that last for the call.
        let input = translation.find(unsafe { text(input, "input") }?)?;
        let translated = translation.at(input).translated;
        let text = c_string(&translated.predicate.to_string());
        let ignored =
            translated.ignored.iter().map(|i| (c_string(&i.condition), c_string(&i.why))).collect();
        Ok(Some(Box::new(ErebusPredicate { translation, input, text, ignored })))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn erebus_translation_free(translation: Option<Box<ErebusTranslation>>) {
    free(translation);
}

/// A SQL condition on the input's attributes and `rowtime`. NULL if `predicate` is.
#[unsafe(no_mangle)]
pub extern "C" fn erebus_predicate_text(predicate: Option<&ErebusPredicate>) -> *const c_char {
    read(predicate, null(), |predicate| Some(predicate.text.as_ptr()))
}

/// EREBUS_MATCH_NONE if `predicate` is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn erebus_predicate_match(predicate: Option<&ErebusPredicate>) -> ErebusMatch {
    read(predicate, ErebusMatch::None, |predicate| {
        Some(match predicate.at().translated.precision {
            Precision::Exact => ErebusMatch::Exact,
            Precision::Partial => ErebusMatch::Partial,
            Precision::None => ErebusMatch::None,
        })
    })
}

/// Gives the range [from, to) of epoch milliseconds outside which nothing matches; INT64_MIN and
/// INT64_MAX stand for no bound. Either pointer may be NULL. Returns false, and writes nothing, if
/// the predicate is unsatisfiable or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn erebus_predicate_time_range(
    predicate: Option<&ErebusPredicate>,
    from: Option<&mut MaybeUninit<i64>>,
    to: Option<&mut MaybeUninit<i64>>,
) -> bool {
    read(predicate, false, |predicate| {
        let range = predicate.at().translated.predicate.time_range()?;
        if let Some(from) = from {
            from.write(range.first);
        }
        if let Some(to) = to {
            to.write(range.to().unwrap_or(i64::MAX));
        }
        Some(true)
    })
}

/// A condition that is not checked at this input, counting from 0. NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn erebus_predicate_ignored_condition(
    predicate: Option<&ErebusPredicate>,
    index: usize,
) -> *const c_char {
    read(predicate, null(), |predicate| Some(predicate.ignored.get(index)?.0.as_ptr()))
}

/// Why that condition is not checked, in words. NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn erebus_predicate_ignored_reason(
    predicate: Option<&ErebusPredicate>,
    index: usize,
) -> *const c_char {
    read(predicate, null(), |predicate| Some(predicate.ignored.get(index)?.1.as_ptr()))
}

/// Tests a tuple: a JSON object of the input's attributes and "rowtime", which is epoch
/// milliseconds or a date. An attribute that is left out is SQL's NULL; with no "rowtime", time
/// does not exclude the tuple. Returns 1 if it could lead to a matching result, 0 if it cannot,
/// and -1 on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn erebus_predicate_test(
    predicate: Option<&ErebusPredicate>,
    tuple_json: *const c_char,
    error: Option<&mut MaybeUninit<Option<Box<ErebusError>>>>,
) -> i32 {
    guard(error, -1, || {
        let at = required(predicate, "predicate")?.at();
        // SAFETY: the header asks for NUL-terminated strings that last for the call.
        let json = read_json(unsafe { text(tuple_json, "tuple_json") }?)
            .map_err(|error| Error::input(format!("the record is not JSON: {error}")))?;
        Ok(at.may_match(&Tuple::from_json(&json, &at.input.schema, &Zone::default())?).into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn erebus_predicate_free(predicate: Option<Box<ErebusPredicate>>) {
    free(predicate);
}
