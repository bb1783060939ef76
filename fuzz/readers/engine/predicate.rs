//! A question's text: lowered, printed, read back by a worker, translated and evaluated.

use std::sync::LazyLock;

use erebus_engine::lang::time::Zone;
use erebus_engine::model::graph::Graph;
use erebus_engine::model::plan::Plan;
use erebus_engine::model::question::Question;
use erebus_engine::model::request::Request;
use erebus_engine::version::to_json;

use super::job;

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "n = 14 AND s LIKE 'a%!_' ESCAPE '!' OR NOT pos.x BETWEEN -1 AND 2.5e3",
        "rowtime >= '2013-08-31 22:00' AND rowtime < TIMESTAMP '2013-09-01' + INTERVAL '1' HOUR",
        "(rowtime IN (5, 30) OR n % 3 = 1L) AND rowtime <> 7 AND pos.y IS NOT NULL",
        "any_match(list, v -> v > n / 2) AND count_match(list, w -> contains(list, w)) <= cardinality(odd)",
        "CASE WHEN s.k['a'][1] IS DISTINCT FROM 'x' THEN round(list[1], 2) ELSE abs(-n) END NOT IN (1, 2.0)",
        "substring(trim(s) || 'é' FROM 2 FOR 3) ILIKE replace(s, 'a', split_part(s, ',', 2))",
        "CAST(coalesce(nullif(n, 0), position('a' IN s)) AS DOUBLE) > power(least(n, 2), floor(ln(3))) IS TRUE",
        "has_key(parse_json(s), 'k') AND all_match(list, v -> v < 9223372036854775807) AND \"n\" != -2147483648",
    ]
    .map(Vec::from)
    .into()
}

pub fn read(input: &[u8]) -> bool {
    static PLAN: LazyLock<Plan> = LazyLock::new(|| Plan::new(job::draft()).unwrap());
    static GRAPH: LazyLock<Graph> = LazyLock::new(|| Graph::new(PLAN.graph.clone()).unwrap());
    let (text, zone) = (String::from_utf8_lossy(input), Zone::default());
    let question = match Question::new(&GRAPH, &text, None, &zone) {
        Ok(question) => question,
        Err(error) => return error.to_string().is_empty(),
    };
    let request = Request::new("q".into(), job::NOW, question.errand(&GRAPH, &zone));
    match Question::restore(&GRAPH, request.errand.asked().unwrap(), None) {
        Ok(restored) => restored.translate(&GRAPH).iter().for_each(|at| drop(at.to_json(""))),
        // Printing may add parentheses and calls, and so pass a limit.
        Err(error) => {
            assert!(error.to_string().contains("at most"), "{text} prints wrongly: {error}")
        }
    }
    job::exchange(&job::worker(&PLAN).0, Some(&to_json(&request).unwrap()), job::NOW);
    true
}
