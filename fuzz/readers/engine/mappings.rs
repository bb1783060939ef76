//! The file that `erebus.mappings` names: followed for redaction, and planned with a question.

use erebus_engine::model::plan::Plan;
use erebus_engine::record::worker::Worker;

use super::job;

pub fn seeds() -> Vec<Vec<u8>> {
    let text = "# Both sides\r\nJ.left: pos.x = CAST(round(least) AS INT)\r\n\r\nJ.right: s.k.j = split_part(s, ',', 2)\nJ.right: list = contains(list[1])\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![text.into(), utf16, "\u{feff}M: n = n * 2\rJ.left: odd = list".into()]
}

pub fn read(input: &[u8]) -> bool {
    let mut draft = job::draft();
    draft.ask = Some("pos.x > 1 AND s.k.j = 'a' AND contains(list, 2) AND n = 4".into());
    let plan = draft.read_mappings(input).and_then(|()| draft.redaction(&["k".into(), "x".into()]));
    let worker = plan.and_then(|_| Worker::new(&Plan::new(draft)?, "w"));
    worker.map_err(|error| error.to_string()).is_ok()
}
