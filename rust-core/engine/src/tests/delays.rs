//! Time through interval joins and sessions, against trying every pair.

use proptest::prelude::*;
use serde_json::json;

use super::support::{graph, seeded, translated};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_interval_joins_inputs_are_those_that_some_partner_brings_into_the_range(
        lower in -8_i64..8, width in 0_i64..8, from in -5_i64..5, length in 1_i64..6,
    ) {
        let upper = lower + width;
        let job = graph(json!([
            {"name": "S", "kind": "source", "output": {}},
            {"name": "J", "kind": "join", "interval": {"lower": lower, "upper": upper}, "output": {},
             "inputs": [{"from": "S", "side": "left"}, {"from": "S", "side": "right"}]},
            {"name": "K", "kind": "sink", "inputs": [{"from": "J"}]},
        ])).unwrap();
        let pairs = (-40..40).flat_map(|left| (lower..=upper).map(move |apart| [left, left + apart]));
        let pairs: Vec<_> = pairs.filter(|[left, right]| (from..from + length).contains(left.max(right))).collect();
        for (side, input) in ["J.left", "J.right"].into_iter().enumerate() {
            let asked = format!("rowtime >= {from} AND rowtime < {}", from + length);
            let time = &translated(&job, &asked, input).predicate.terms[0].time;
            for at in -30..30 {
                prop_assert_eq!(time.contains(at), pairs.iter().any(|pair| pair[side] == at), "{} at {}", input, at);
            }
        }
    }
}

#[test]
fn a_delay_may_be_open_at_either_end() {
    for (delay, upstream, is_ignored) in [
        (json!({"min": 9}), "rowtime < 191", false),
        (json!({"max": 9}), "rowtime >= 91", false),
        (json!({}), "TRUE", true),
    ] {
        let job = graph(json!([
            {"name": "S", "kind": "source", "output": {}},
            {"name": "A", "kind": "aggregate", "output": {}, "inputs": [{"from": "S", "delay": delay}]},
            {"name": "K", "kind": "sink", "inputs": [{"from": "A"}]},
        ]));
        let found = translated(&job.unwrap(), "rowtime >= 100 AND rowtime < 200", "A");
        assert_eq!(
            (found.predicate.to_string(), !found.ignored.is_empty()),
            (upstream.into(), is_ignored)
        );
    }
}
