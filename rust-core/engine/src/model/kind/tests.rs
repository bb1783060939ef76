use serde_json::{Value as Json, json};

use super::*;

fn described(kind: Json) -> serde_json::Result<Description> {
    serde_json::from_value(json!({
        "name": "X", "inputs": [{"from": "S"}], "key_type": "int", "can_stand_in": true, "kind": kind,
        "sends_nothing_aside": false, "key_lacks_equals": false,
    }))
}

fn window(changes: Json) -> Lowered {
    let mut facts = json!({
        "clock": "event_time", "fixed": {"size": 10}, "lateness": 0, "function": "folds",
        "fires_by_time": true, "follows_timestamps": true, "evicts": false,
    });
    facts.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    described(json!({"window": facts})).unwrap().lower(true)
}

#[test]
fn a_misspelt_or_missing_fact_cannot_pass() {
    assert!(described(json!({"keyed": {"event_timers": true}})).is_ok());
    for (kind, cause) in [
        (json!({"keyed": {"event_timer": true}}), "unknown field `event_timer`"),
        (json!({"keyed": {}}), "missing field `event_timers`"),
        (json!({"keyd": {}}), "unknown variant `keyd`"),
    ] {
        assert!(described(kind).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn a_window_names_each_way_in_which_it_loses_tuples_unseen() {
    assert_eq!(window(json!({})).file.unseen, None);
    let counted = window(json!({"clock": "none", "fixed": null, "fires_by_time": false,
                                "follows_timestamps": false, "function": "iterates"}));
    assert_eq!(
        counted.file.unseen.unwrap(),
        "records in windows that its trigger has not fired; \
         and records for which it emits nothing, in a window where it emits output for others"
    );
    assert_eq!((counted.file.timeless, counted.file.links), (true, Some(Lineage::Triggered)));
}

#[test]
fn a_window_with_an_evictor_is_seen_whole_only_if_its_bounds_are_fixed() {
    let sight = |changes| window(changes).file.traced;
    assert_eq!(sight(json!({"evicts": true})), Some(Sight::Whole));
    assert_eq!(sight(json!({"evicts": true, "fixed": null})), Some(Sight::Partial));
}

#[test]
fn a_key_is_recorded_for_provenance_unless_the_operator_may_mix_keys() {
    let key = |kind, provenance| described(kind).unwrap().lower(provenance).file.key_type;
    let map = || json!({"map": {"keeps_state": true}});
    assert_eq!(key(map(), false), None);
    assert_eq!(key(map(), true), Some(json!("int")));
    assert_eq!(key(json!({"opaque": {"is_flinks": false}}), true), None);
}
