//! A request file, as a worker takes it up and as the command reads it back.

use std::sync::LazyLock;

use erebus_engine::model::plan::Plan;
use erebus_engine::model::request::Request;
use erebus_engine::version::parse;
use serde_json::json;

use super::{folder, job};

pub fn seeds() -> Vec<Vec<u8>> {
    let plain = json!({
        "version": 1, "id": "q", "asked_at": job::NOW, "asked_as": "n < 9", "predicate": "n < 9", "of": "K",
        "of_input": true, "from": -100, "to": 100, "zone": "UTC", "limit": 10, "expires_at": 2 * job::NOW, "notes": [],
    });
    let mut full = plain.clone();
    full["where"] = json!({"text": "s = 'b'", "at": {"F": "s = 'b'"}});
    full["key"] = "4".into();
    full["refuted"] =
        json!([{"at": "M", "attribute": "n", "mapping": "n * 2", "expected": "1", "found": "2"}]);
    let mut lookups = plain.clone();
    let times = json!([{"first": -100, "last": 100}]);
    lookups["lookups"] = json!([
        {"input": 1, "rows": "taken", "by": "tuple", "marks": [1, 2], "times": times},
        {"input": 1, "rows": "taken", "by": "time", "marks": [0], "times": times, "condition": "n < 9"},
    ]);
    let clock = json!({"version": 1, "id": "q", "asked_at": job::NOW, "kind": "clock"});
    [plain, full, lookups, clock].map(|file| file.to_string().into()).into()
}

pub fn read(input: &[u8]) -> bool {
    static PLAN: LazyLock<Plan> = LazyLock::new(|| Plan::new(job::draft()).unwrap());
    let Ok(request) = parse::<Request>(input) else { return false };
    let files = job::exchange(&job::worker(&PLAN).0, Some(input), job::NOW);
    folder::answer(files.into_iter().collect(), request)
}
