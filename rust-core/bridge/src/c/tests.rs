//! Calls the C ABI as C would. Every string passed is a C literal or null, and every string read
//! belongs to a live handle, which is all that the `unsafe` blocks here rely on.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr::null;

use super::api::*;
use super::boundary::guard;

type ErrorSlot = MaybeUninit<Option<Box<ErebusError>>>;

const GRAPH: &CStr = cr#"{"version": 1, "operators": [
    {"name": "S", "kind": "source", "output": {"usage": "double"}},
    {"name": "F", "kind": "filter", "inputs": [{"from": "S"}]},
    {"name": "A", "kind": "aggregate", "window": {"size": 60},
     "inputs": [{"from": "F", "maps": {"rounded": "round(usage)"}}],
     "output": {"rounded": "long", "diff": "double"}},
    {"name": "K", "kind": "sink", "inputs": [{"from": "A"}]}]}"#;

fn string(pointer: *const c_char) -> Option<String> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().unwrap().into())
}

fn failure<T>(call: impl FnOnce(Option<&mut ErrorSlot>) -> T) -> String {
    let mut slot = MaybeUninit::new(None);
    call(Some(&mut slot));
    let error = unsafe { slot.assume_init() };
    let message = string(erebus_error_message(error.as_deref()));
    erebus_error_free(error);
    message.expect("the call fails")
}

fn translator() -> Option<Box<ErebusTranslator>> {
    unsafe { erebus_translator_new(GRAPH.as_ptr(), None) }
}

/// Frees what the predicate came from, which it must outlive.
fn at_filter(predicate: &CStr, of: *const c_char) -> Option<Box<ErebusPredicate>> {
    let translator = translator();
    let translation =
        unsafe { erebus_translate(translator.as_deref(), predicate.as_ptr(), of, None) };
    erebus_translator_free(translator);
    let at = unsafe { erebus_translation_at(translation.as_deref(), c"F".as_ptr(), None) };
    erebus_translation_free(translation);
    at
}

fn time_range(predicate: Option<&ErebusPredicate>) -> Option<(i64, i64)> {
    let (mut from, mut to) = (MaybeUninit::new(0), MaybeUninit::new(0));
    erebus_predicate_time_range(predicate, Some(&mut from), Some(&mut to))
        .then(|| unsafe { (from.assume_init(), to.assume_init()) })
}

#[test]
fn lists_inputs() {
    let translator = translator();
    let names = (0..).map_while(|at| string(erebus_translator_input(translator.as_deref(), at)));
    assert_eq!(names.collect::<Vec<_>>(), ["F", "A", "K"]);
}

#[test]
fn describes_and_tests_a_translation() {
    let owned =
        at_filter(c"rounded < 30 AND diff > 4 AND rowtime >= 125 AND rowtime < 230", null());
    let at = owned.as_deref();
    assert_eq!(
        string(erebus_predicate_text(at)).unwrap(),
        "rowtime >= 120 AND rowtime < 180 AND round(usage) < 30"
    );
    assert_eq!(erebus_predicate_match(at), ErebusMatch::Partial);
    assert_eq!(time_range(at), Some((120, 180)));
    assert_eq!(string(erebus_predicate_ignored_condition(at, 0)).unwrap(), "diff > 4");
    assert!(string(erebus_predicate_ignored_reason(at, 0)).unwrap().contains("diff"));
    assert!(erebus_predicate_ignored_condition(at, 1).is_null());

    let test = |tuple: &CStr| unsafe { erebus_predicate_test(at, tuple.as_ptr(), None) };
    assert_eq!(test(cr#"{"rowtime": 120, "usage": 0.4}"#), 1);
    assert_eq!(test(cr#"{"rowtime": 180, "usage": 0.4}"#), 0);
    assert_eq!(test(cr#"{"usage": 0.4}"#), 1);
    assert_eq!(test(cr#"{"usage": 29.5}"#), 0);
    assert_eq!(test(cr#"{"usage": "low"}"#), -1);
    assert_eq!(test(c"{"), -1);
    erebus_predicate_free(owned);
}

#[test]
fn a_range_can_be_unbounded_or_empty() {
    let about_filter = at_filter(c"usage > 1", c"F".as_ptr());
    assert_eq!(time_range(about_filter.as_deref()), Some((i64::MIN, i64::MAX)));
    let between_results = at_filter(c"rowtime >= 125 AND rowtime < 170", null());
    assert!(between_results.is_some());
    assert_eq!(time_range(between_results.as_deref()), None);
}

#[test]
fn an_error_has_its_position() {
    let message = failure(|error| unsafe {
        erebus_translate(translator().as_deref(), c"dif > 4".as_ptr(), null(), error)
    });
    assert!(message.contains("(column 1)") && message.contains("did you mean diff?"), "{message}");
}

#[test]
fn null_and_invalid_arguments_are_refused() {
    let new = |graph| failure(|error| unsafe { erebus_translator_new(graph, error) });
    assert_eq!(new(null()), "graph_json is NULL");
    assert_eq!(new(c"\xff".as_ptr()), "graph_json is not UTF-8");
    unsafe {
        assert_eq!(failure(|e| erebus_translate(None, null(), null(), e)), "translator is NULL");
        assert_eq!(failure(|e| erebus_translation_at(None, null(), e)), "translation is NULL");
        assert_eq!(failure(|e| erebus_predicate_test(None, null(), e)), "predicate is NULL");
    }
    assert!(erebus_error_message(None).is_null());
    assert!(erebus_predicate_text(None).is_null());
    assert!(!erebus_predicate_time_range(None, None, None));
}

#[test]
fn a_panic_becomes_an_error() {
    let message = failure(|error| assert_eq!(guard(error, -1, || panic!("boom")), -1));
    assert_eq!(message, "the native library panicked: boom");
}

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/c/api.rs"));
    let mut generated = vec![];
    builder.generate().unwrap().write(&mut generated);

    let header = root.join("include/erebus.h");
    if std::env::var_os("EREBUS_REWRITE").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    assert!(
        std::fs::read(&header).is_ok_and(|committed| committed == generated),
        "include/erebus.h is stale: run make reference"
    );
}
