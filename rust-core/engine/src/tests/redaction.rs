//! What `erebus.redact` spreads to, on graphs written by hand.

use serde_json::{Value as Json, json};

use super::support::graph;
use crate::model::graph::Redaction;

/// `OPERATOR:path` for each redacted attribute of a main output, or the refusal.
fn redacted(operators: Json, names: &str) -> String {
    let graph = graph(operators).unwrap();
    let names: Vec<String> = names.split(',').map(Into::into).collect();
    match Redaction::of(&[&graph], &names) {
        Ok(redaction) => {
            let all = redaction.attributes.iter();
            let all =
                all.map(|one| format!("{}:{}", graph.operators()[one.operator].name, one.path));
            all.collect::<Vec<_>>().join(" ")
        }
        Err(error) => error.to_string(),
    }
}

fn source(output: Json) -> Json {
    json!({"name": "S", "kind": "source", "output": output})
}

fn map(name: &str, from: &str, maps: Json, output: Json) -> Json {
    json!({"name": name, "kind": "map", "inputs": [{"from": from, "maps": maps}], "output": output})
}

#[test]
fn a_name_matches_the_end_of_a_path_in_any_case() {
    let user = json!({"name": "string", "email": "string"});
    let job = || {
        json!([source(
            json!({"user": user, "copies": [user], "by": ["string", user], "workEmail": "string"})
        )])
    };
    assert_eq!(redacted(job(), "EMAIL"), "S:by.email S:copies.email S:user.email");
    assert_eq!(redacted(job(), "copies.email"), "S:copies.email");
    assert_eq!(redacted(job(), "user"), "S:user S:user.email S:user.name");
    for slip in ["emial", "usr.email", "email,!nmae"] {
        assert!(redacted(job(), slip).contains("which is not a field"), "{slip}");
    }
}

#[test]
fn it_spreads_to_sources_and_their_copies_but_not_back_from_a_product() {
    let text = |a: &str, b: &str| json!({a: "string", b: "string"});
    let job = json!([
        source(text("id", "mail")),
        map("A", "S", json!({"id": "id", "email": "lower(mail)"}), text("id", "email")),
        map("B", "S", json!({"id": "id", "label": "id || mail"}), text("id", "label")),
        map(
            "C",
            "B",
            json!({"n": "length(label)", "has": "label IS NULL"}),
            json!({"n": "int", "has": "boolean"})
        ),
    ]);
    assert_eq!(redacted(job, "email"), "S:mail A:email B:label C:n");
}

#[test]
fn other_keys_and_pieces_of_a_redacted_string_are_kept() {
    let output = json!({"id": "string", "to": "string", "raw": "string"});
    for (id, to) in
        [("value.id", "value.a.b"), ("split_part(value, ',', 1)", "split_part(value, ',', 2)")]
    {
        let maps = json!({"id": id, "to": to, "raw": "trim(value)"});
        let job = json!([source(json!({"value": "string"})), map("P", "S", maps, output.clone())]);
        assert_eq!(redacted(job, "to"), "S:value P:raw P:to");
    }
}

#[test]
fn with_no_mapping_whatever_could_hold_it_is_suspected() {
    let job = || {
        json!([
            source(json!({"email": "string", "pay": "long", "id": "string"})),
            map(
                "M",
                "S",
                json!({}),
                json!({"email": "string", "s": "string", "n": "long", "b": "boolean"})
            ),
        ])
    };
    assert_eq!(redacted(job(), "email"), "S:email M:email M:s");
    assert_eq!(redacted(job(), "email,!s,!email"), "S:email M:email");
    assert_eq!(redacted(job(), "pay"), "S:pay M:email M:n M:s");
    assert_eq!(redacted(job(), "s"), "S:email S:id M:email M:s");
}

#[test]
fn a_key_is_followed_out_of_a_map_json_and_a_string() {
    for (holder, whole) in
        [(json!(["string", "string"]), "S:h "), (json!("string"), "S:h "), (json!("json"), "")]
    {
        let maps = json!({"a": "h['email']", "b": "h['city']"});
        let job = json!([
            source(json!({"h": holder})),
            map("M", "S", maps, json!({"a": "string", "b": "string"}))
        ]);
        assert_eq!(redacted(job, "email"), format!("{whole}M:a"));
    }
    let unread =
        json!([source(json!({"h": "string"})), map("M", "S", json!({}), json!({"a": "string"}))]);
    assert_eq!(redacted(unread, "user.email"), "M:a");
}

#[test]
fn a_join_needs_one_mapped_side_and_a_union_has_one_shape() {
    let output = json!({"a": "string", "b": "string"});
    let job = json!([
        source(json!({"email": "string", "id": "string"})),
        map("L", "S", json!({"a": "id", "b": "email"}), output.clone()),
        map("R", "S", json!({"a": "id", "b": "id"}), output.clone()),
        {"name": "J", "kind": "join", "window": {"size": 1}, "output": output, "inputs": [
            {"from": "L", "side": "left"}, {"from": "R", "side": "right", "maps": {"a": "a"}}]},
        {"name": "K", "kind": "sink", "inputs": [{"from": "L"}, {"from": "R"}]},
    ]);
    assert_eq!(redacted(job, "email"), "S:email L:b R:b J:b K:b");
}

#[test]
fn mappings_into_and_out_of_what_is_redacted_still_stand() {
    let maps = json!({"user.name": "element_of(all).name", "value.k": "all[1].x", "list": "collect(all.y)"});
    let output = json!({"user": "redacted", "value": "redacted", "list": "redacted"});
    graph(json!([source(json!({"all": "redacted"})), map("M", "S", maps, output)])).unwrap();
}

#[test]
fn a_position_is_no_name_and_a_secret_that_becomes_a_number_is_followed_as_one() {
    let by_position = json!([
        source(json!({"f0": "int", "f1": "string", "f2": "string"})),
        map("A", "S", json!({}), json!({"f0": "int", "f1": "string"})),
        map("B", "A", json!({"email": "f1"}), json!({"email": "string"}))
    ]);
    assert_eq!(redacted(by_position, "email"), "S:f1 S:f2 A:f1 B:email");

    let to_a_number = json!([
        source(json!({"card": "string"})),
        map("A", "S", json!({"pan": "CAST(card AS BIGINT)"}), json!({"pan": "long"})),
        map("B", "A", json!({}), json!({"copy": "long"}))
    ]);
    assert_eq!(redacted(to_a_number, "card"), "S:card A:pan B:copy");
}

#[test]
fn a_raw_source_is_suspected_though_another_has_the_attribute() {
    let job = json!([
        {"name": "T", "kind": "source", "output": {"email": "string"}},
        source(json!({"value": "string"})),
        map("A", "S", json!({}), json!({"contact": "string"}))]);
    assert_eq!(redacted(job, "email"), "T:email S:value A:contact");
}
