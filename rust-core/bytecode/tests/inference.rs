//! What is inferred of the functions in `java`, which `javac` compiles. The end-to-end tests hold
//! many more against what they really do.

use std::path::Path;
use std::process::Command;
use std::rc::Rc;
use std::sync::LazyLock;
use std::{env, fs};

use erebus_bytecode::{Analyser, Captured, Host, OperatorCode, Outline, settle};
use erebus_engine::model::graph::{Graph, Inferred};
use serde_json::json;

const CLASSES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/inference");

static COMPILED: LazyLock<()> = LazyLock::new(|| {
    let sources = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/java")).unwrap();
    let javac =
        env::var_os("JAVA_HOME").map_or("javac".into(), |jdk| Path::new(&jdk).join("bin/javac"));
    let mut command = Command::new(javac);
    command
        .args(["-g", "--release", "8", "-Xlint:-options", "-d", CLASSES])
        .args(sources.map(|file| file.unwrap().path()));
    assert!(command.status().unwrap().success());
});

/// Every field of a function holds 3.
struct Folder;

impl Host for Folder {
    fn class_file(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(format!("{CLASSES}/{name}.class")).ok()
    }

    fn field(&self, _: u32, _: &str, _: &str) -> Option<Captured> {
        Some(Captured::Plain { class: "java/lang/Integer".into(), text: "3".into() })
    }

    fn packages(&self) -> Option<Vec<Rc<str>>> {
        Some(vec![])
    }

    fn outlines(&self, _: &[&str], _: &[&str]) -> Option<Vec<Outline>> {
        Some(vec![])
    }

    fn language(&self) -> Option<String> {
        Some("en".into())
    }
}

fn inferred(kind: &str, function: &str) -> Inferred {
    LazyLock::force(&COMPILED);
    let graph = json!({"version": 1, "operators": [
        {"name": "S", "kind": "source", "output": {"count": "int", "price": "int"}},
        {"name": "X", "kind": kind, "output": {"value": "int"}, "inputs": [{"from": "S"}]}]});
    let graph = Graph::from_json(&graph.to_string()).unwrap();
    let int =
        json!({"is": "leaf", "class": "java/lang/Integer", "recorded": "int", "is_mutable": false});
    let field = |name| json!({"name": name, "shape": int, "owner": "Functions$Order", "is_primitive": true});
    let order = json!({"is": "object", "class": "Functions$Order", "attributes": [field("count"), field("price")]});
    let class = format!("Functions${function}");
    let code = json!({
        "functions": [{"is": "object", "class": class, "id": 0}],
        "keys": [], "inputs": [order], "output": if kind == "map" { &int } else { &order }, "side_outputs": {},
        "in_operator": {"classes": [class], "lambdas": []},
        "on_the_way": {"classes": [], "lambdas": []},
    });
    let source =
        json!({"functions": [], "keys": [], "inputs": [], "output": order, "side_outputs": {}});
    let codes = [source, code].map(|code| serde_json::from_value::<OperatorCode>(code).unwrap());
    let analyser = Analyser::new(&Folder);
    let mut reaches = [0, 1].map(|id| analyser.reach(&graph, id, &codes[id]));
    let mut all = [0, 1].map(|id| analyser.infer(&graph, id, &codes[id], &mut reaches[id]));
    settle(&analyser, &graph, &codes.map(Some), &reaches, &mut all);
    all[1].clone()
}

fn mapping(function: &str) -> Result<String, String> {
    inferred("map", function).inputs[0][0].expression.clone()
}

#[test]
fn arithmetic_branches_helpers_and_captured_values_are_followed() {
    let read =
        ["Product", "Branch", "Helper", "Captured"].map(|function| mapping(function).unwrap());
    insta::assert_snapshot!(read.join("\n"), @"
    ((count * price) + 1)
    CASE WHEN (count > 10) THEN price ELSE 0 END
    abs((count - price))
    (price + 3)
    ");
}

#[test]
fn what_may_differ_from_call_to_call_has_no_mapping_and_says_why() {
    let refused = ["Counter", "Static", "Dice"].map(|function| mapping(function).unwrap_err());
    insta::assert_snapshot!(refused.join("\n"), @"
    it depends on the field total, which is set in map
    it depends on the static field Functions.rate
    it depends on a call to Random.nextInt
    ");
}

#[test]
fn a_filter_has_its_condition_and_its_line() {
    let cheap = inferred("filter", "Cheap");
    insta::assert_snapshot!(cheap.condition.unwrap(), @"((price < 5) AND (count <> 0))");
    assert!(cheap.location.unwrap().starts_with("Functions.java:"));
}

#[test]
fn only_code_that_cannot_change_its_input_is_said_to_leave_it() {
    assert!(inferred("filter", "Cheap").leaves_input);
    assert!(!inferred("filter", "Spoiling").leaves_input);
}
