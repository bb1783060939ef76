//! "Never" is said of nothing that a job really gives. Random jobs are run by the row evaluator on
//! awkward values, and each result is then described as tightly as chance allows.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::{Map, Value as Json, json};

use super::support::{graph, schema, seeded, tuple};
use crate::explain::check::{Possibility, Report, Severity};
use crate::lang::expr::{self, Purpose};
use crate::lang::time::Zone;
use crate::lang::types::Schema;
use crate::lang::value::{Tuple, Value};
use crate::model::graph::Graph;
use crate::model::question::Question;

const NAMES: [&str; 8] = ["i", "j", "l", "f", "d", "s", "v", "m"];
const TUPLES_PER_STREAM: usize = 40;

fn types() -> Json {
    json!({"i": "int", "j": "int", "l": "long", "f": "float", "d": "double", "s": "string", "v": "json", "m": "decimal"})
}

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    /// One of the alternatives that bars part.
    fn one_of(&mut self, all: &'static str) -> &'static str {
        let all: Vec<&str> = all.split('|').collect();
        all[self.below(all.len())]
    }

    fn value(&mut self, name: &str) -> Json {
        let text = self.one_of(match name {
            "i" | "j" => "null|-1|0|1|2|3|5|16777217|2147483647|-2147483648",
            "l" => "null|-1|0|2|3|9007199254740993|9223372036854775807|-9223372036854775808",
            "f" | "d" => {
                r#"null|-0.0|0.0|0.1|0.5|2.0|-2.5|16777216.0|3e38|"NaN"|"Infinity"|"-Infinity""#
            }
            "m" => r#"null|0|0.1|0.5|2|"2.0000000000000000001"|-2.5|9007199254740993"#,
            "s" => r#"null|""|"a"|"ab"|"b"|"2"|"zz""#,
            _ => r#"null|2|0.5|9007199254740993|"a"|"2"|true"#,
        });
        serde_json::from_str(text).unwrap()
    }

    /// An expression of that attribute's type. Each capital stands for a smaller one.
    fn term(&mut self, name: &str, depth: usize) -> String {
        let form = self.one_of(match (name, depth) {
            ("i" | "j", 0) => "i|j|i|j|0|1|2|-1|3|2147483647|16777217",
            ("l", 0) => "l|l|l|9007199254740993|9007199254740992",
            ("f", 0) => "f",
            ("d", 0) => "d|d|d|0.5|0.0|2.0|0.1|16777216.0",
            ("m", 0) => "m",
            ("s", 0) => "s|s|s|'a'|'b'|'2'",
            ("i" | "j", _) => {
                "(#I + #I)|(#I - #I)|(#I * #I)|(#I / #I)|(#I % #I)|abs(#I)|-(#I)|sign(#I)|round(#F)\
                 |CAST(#D AS INT)|CAST(#L AS INT)|length(#S)|least(#I, #I)|coalesce(#I, #I)\
                 |nullif(#I, #I)|CASE WHEN #C THEN #I ELSE #I END|CAST(v AS INT)"
            }
            ("l", _) => "(#L + #I)|(#L * #I)|round(#D)|CAST(#I AS BIGINT)|greatest(#L, #I)|abs(#L)",
            ("f", _) => "(#F + #I)|(#F * #F)|abs(#F)|CAST(#D AS FLOAT)|CAST(#L AS FLOAT)",
            ("d", _) => {
                "(#D + #D)|(#D - #F)|(#D * #I)|(#D * #D)|(#D / #D)|(#L / #D)|abs(#D)|floor(#D)|-(#D)\
                 |sqrt(#D)|sign(#D)|greatest(#D, #D)|least(#D, #L)|CASE WHEN #C THEN #D ELSE #I END"
            }
            ("m", _) => "(#M + #I)|(#M * #D)|(#M / #M)|-(#M)|round(#M)|CAST(#L AS DECIMAL)|coalesce(#M, #I)",
            ("s", _) => "upper(#S)|concat(#S, #S)|coalesce(#S, #S)|CAST(#I AS VARCHAR)",
            _ => "v",
        });
        self.filled(form, depth)
    }

    fn filled(&mut self, form: &str, depth: usize) -> String {
        let mut parts = form.split('#');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let depth = self.below(depth.max(1));
            text += &match &part[..1] {
                "C" => self.condition(depth),
                "O" => self.one_of("<|<=|=|<>|>=|>").into(),
                "N" => {
                    let name = self.one_of("i|i|l|f|d|d|v|m");
                    self.term(name, depth)
                }
                name => self.term(&name.to_lowercase(), depth),
            };
            text += &part[1..];
        }
        text
    }

    fn condition(&mut self, depth: usize) -> String {
        let form = self.one_of(match depth {
            0 => "#I #O #I|#N #O #N|#S #O #S",
            _ => {
                "#N #O #N|#N #O #N|#I #O #I|#D #O #D|#S #O #S|v #O #S|#N IS NULL|#S IS NOT NULL\
                 |#N IN (0, 2, 16777217)|#N NOT IN (0.5, 3)|#I IN (1, NULL)|#S NOT IN ('a', '2')\
                 |#S LIKE 'a%'|NOT (#C)|(#C OR #C)|(#C AND #C)|rowtime % 5 #O #I|rowtime #O 9"
            }
        });
        self.filled(form, depth)
    }
}

/// A job that is run as it is made up.
struct Job {
    dice: Dice,
    schema: Schema,
    operators: Vec<Json>,
    streams: Vec<Vec<Tuple>>,
}

fn with(tuple: &Tuple, name: &str, value: Value) -> Tuple {
    let Value::Struct(fields) = &tuple.attributes else { unreachable!() };
    let field = |(own, old): &(std::sync::Arc<str>, Value)| {
        (own.clone(), if **own == *name { value.clone() } else { old.clone() })
    };
    Tuple { rowtime: tuple.rowtime, attributes: Value::Struct(fields.iter().map(field).collect()) }
}

impl Job {
    fn parsed(&self, text: &str) -> expr::Expr {
        expr::parse(text, &self.schema, &Zone::default(), Purpose::Mapping).unwrap()
    }

    fn any_tuple(&mut self, rowtime: Option<i64>) -> Tuple {
        let values = NAMES.map(|name| (name, self.dice.value(name)));
        Tuple { rowtime, ..tuple(Json::from_iter(values), &self.schema) }
    }

    /// One or two of the latest streams, and their tuples.
    fn input(&mut self, extra: Json) -> (Vec<Json>, Vec<Tuple>) {
        let (mut edges, mut tuples) = (vec![], vec![]);
        for _ in 0..1 + self.dice.below(3) / 2 {
            let from = self.streams.len() - 1 - self.dice.below(self.streams.len().min(3));
            edges.push(extra.clone());
            edges.last_mut().unwrap()["from"] = json!(format!("O{from}"));
            tuples.extend(self.streams[from].clone());
        }
        (edges, tuples)
    }

    fn maps(&mut self, names: &[&str]) -> Map<String, Json> {
        let mut mapped = |name: &&str| {
            let text = match self.dice.below(5) {
                0 => return None,
                1 | 2 => self.dice.term(name, 1),
                _ => name.to_string(),
            };
            Some((name.to_string(), json!(text)))
        };
        names.iter().filter_map(&mut mapped).collect()
    }

    /// `None` where Java would throw.
    fn mapped(&self, maps: &Map<String, Json>, from: &Tuple, onto: Tuple) -> Option<Tuple> {
        maps.iter().try_fold(onto, |onto, (name, text)| {
            let value = self.parsed(text.as_str().unwrap()).evaluate(from);
            (value != Value::Unknown).then(|| with(&onto, name, value))
        })
    }

    fn add_filter(&mut self) -> (Json, Vec<Tuple>) {
        let ((inputs, mut tuples), text) = (self.input(json!({})), self.dice.condition(2));
        let (condition, changes_input) = (self.parsed(&text), self.dice.below(8) == 0);
        tuples.retain(|tuple| condition.evaluate(tuple) == Value::Boolean(true));
        if changes_input {
            tuples = tuples.iter().map(|tuple| self.any_tuple(tuple.rowtime)).collect();
        }
        let filter = json!({"kind": "filter", "inputs": inputs, "condition": text, "changes_input": changes_input});
        (filter, tuples)
    }

    fn add_map(&mut self) -> (Json, Vec<Tuple>) {
        let maps = self.maps(&NAMES);
        let (inputs, tuples) = self.input(json!({"maps": maps}));
        let given = tuples.iter().filter_map(|from| {
            let onto = self.any_tuple(from.rowtime);
            self.mapped(&maps, from, onto)
        });
        (json!({"kind": "map", "inputs": inputs}), given.collect())
    }

    /// Each result has the least `d` of two tuples, and skips a NULL or NaN as a user's loop would.
    fn add_aggregate(&mut self) -> (Json, Vec<Tuple>) {
        let (size, offset) = (1 + self.dice.below(6) as i64, self.dice.below(3) as i64);
        let (inputs, tuples) =
            self.input(json!({"maps": {"i": "i", "d": "at_most(d)", "l": "rowtime + 1"}}));
        let stamp = |tuple: &Tuple| {
            (tuple.rowtime.unwrap() - offset).div_euclid(size) * size + offset + size - 1
        };
        let (i, d) = (self.parsed("i"), self.parsed("d"));
        let given = tuples.iter().map(|one| {
            let group = tuples
                .iter()
                .filter(|t| (stamp(t), i.evaluate(*t)) == (stamp(one), i.evaluate(one)));
            let least = group.filter_map(|t| d.evaluate(t).as_double()).fold(2.0, f64::min);
            let result = with(&self.any_tuple(Some(stamp(one))), "i", i.evaluate(one));
            with(&with(&result, "d", Value::Double(least)), "l", Value::Long(stamp(one) + 1))
        });
        let window = json!({"size": size, "offset": offset});
        (json!({"kind": "aggregate", "inputs": inputs, "window": window}), given.collect())
    }

    fn add_join(&mut self) -> (Json, Vec<Tuple>) {
        let (size, pairs) = (1 + self.dice.below(8) as i64, self.dice.below(4) > 0);
        let (mut left_maps, mut right_maps) =
            (self.maps(&["j", "d", "s"]), self.maps(&["l", "f", "v"]));
        // A constant is taken to hold of every result, also of one with no right tuple.
        right_maps.retain(|_, text| pairs || !self.parsed(text.as_str().unwrap()).is_constant());
        let key = |name| if pairs { json!([name]) } else { json!([]) };
        left_maps.insert("i".into(), json!("i"));
        let (mut inputs, left) =
            self.input(json!({"side": "left", "maps": left_maps, "key": key("i")}));
        let (more, right) =
            self.input(json!({"side": "right", "maps": right_maps, "key": key("j")}));
        inputs.extend(more);
        let stamp = |tuple: &Tuple| tuple.rowtime.unwrap().div_euclid(size) * size + size - 1;
        let (i, j, mut given) = (self.parsed("i"), self.parsed("j"), vec![]);
        for l in &left {
            let onto = self.any_tuple(Some(stamp(l)));
            let Some(half) = self.mapped(&left_maps, l, onto) else { continue };
            let partners =
                right.iter().filter(|r| (stamp(r), j.evaluate(*r)) == (stamp(l), i.evaluate(l)));
            given
                .extend(partners.take(3).filter_map(|r| self.mapped(&right_maps, r, half.clone())));
            given.extend((!pairs).then_some(half));
        }
        (json!({"kind": "join", "inputs": inputs, "window": {"size": size}, "pairs": pairs}), given)
    }

    fn made_up(dice: Dice) -> Job {
        let mut job = Job { dice, schema: schema(types()), operators: vec![], streams: vec![] };
        for id in 0..7 {
            let (mut operator, mut tuples) = match (id, job.dice.below(8)) {
                (0, _) => {
                    let times = (0..TUPLES_PER_STREAM as i64).map(|n| Some(n % 16 - 2));
                    (json!({"kind": "source"}), times.map(|time| job.any_tuple(time)).collect())
                }
                (_, 0..=3) => job.add_filter(),
                (_, 4 | 5) => job.add_map(),
                (_, 6) => job.add_aggregate(),
                _ => job.add_join(),
            };
            (operator["name"], operator["output"]) = (json!(format!("O{id}")), types());
            while tuples.len() > TUPLES_PER_STREAM {
                tuples.swap_remove(job.dice.below(tuples.len()));
            }
            job.operators.push(operator);
            job.streams.push(tuples);
        }
        job
    }

    /// Conditions that the tuple certainly satisfies.
    fn description(&mut self, tuple: &Tuple) -> Vec<String> {
        let facts = (0..24).filter_map(|n| {
            let text = self.dice.condition(n % 3);
            let asked = expr::parse(&text, &self.schema, &Zone::default(), Purpose::Question);
            match asked.unwrap().evaluate(tuple) {
                Value::Boolean(true) => Some(text),
                Value::Boolean(false) => Some(format!("NOT ({text})")),
                _ => None,
            }
        });
        facts.chain(["TRUE".into()]).collect()
    }
}

fn possibility(graph: &Graph, text: &str, of: usize) -> Possibility {
    let question = Question::new(graph, text, Some(&format!("O{of}")), &Zone::default()).unwrap();
    Possibility::of(graph, &question, false)
}

fn dice() -> impl Strategy<Value = TestRng> {
    Just(()).prop_perturb(|(), rng| rng)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn what_a_job_gives_is_not_ruled_out(rng in dice()) {
        let mut job = Job::made_up(Dice(rng));
        let graph = graph(json!(job.operators)).unwrap();
        for (id, tuples) in job.streams.clone().iter().enumerate() {
            for tuple in tuples.iter().take(2) {
                let facts = job.description(tuple);
                let never = possibility(&graph, &facts.join(" AND "), id).never;
                prop_assert!(never.is_none(), "{never:#?}\nyet O{id} gives {tuple:?}\n{}", json!(job.operators));
            }
        }
    }

    /// Hence the test above is not passed by proving nothing.
    #[test]
    fn what_a_filter_drops_is_ruled_out(rng in dice()) {
        let mut dice = Dice(rng);
        let condition = dice.condition(2);
        let graph = graph(json!([
            {"name": "O0", "kind": "source", "output": types()},
            {"name": "O1", "kind": "filter", "inputs": [{"from": "O0"}], "condition": condition},
            {"name": "O2", "kind": "filter", "inputs": [{"from": "O1"}], "condition": format!("NOT ({condition})")}]));
        prop_assert!(possibility(&graph.unwrap(), "TRUE", 2).never.is_some(), "{condition}");
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_join_is_reported_just_when_no_two_stamps_meet(
        (left, right) in ((1..13_i64, -3..9_i64), (1..13_i64, -3..9_i64)),
        (size, slide, offset) in (1..5_i64, 1..7_i64, -3..4_i64),
        is_interval: bool,
    ) {
        let windows = |name, (size, offset)| json!({"name": name, "kind": "aggregate",
            "inputs": [{"from": "S"}], "window": {"size": size, "offset": offset}, "output": {}});
        let mut join = json!({"name": "J", "kind": "join", "output": {},
            "inputs": [{"from": "R", "side": "right"}, {"from": "L", "side": "left"}]});
        match is_interval {
            true => join["interval"] = json!({"lower": offset, "upper": offset + size - 1}),
            false => join["window"] = json!({"size": size, "slide": slide, "offset": offset}),
        }
        let graph = graph(json!([{"name": "S", "kind": "source", "output": {}}, windows("L", left),
            windows("R", right), join, {"name": "K", "kind": "sink", "inputs": [{"from": "J"}]}]));

        let is_stamp = |(size, offset): (i64, i64), time: i64| (time + 1 - offset) % size == 0;
        let has_stamp = |of, from: i64| (from..from + size).any(|time| is_stamp(of, time));
        let meet = (0..2_000).any(|n| match is_interval {
            true => is_stamp(left, n) && has_stamp(right, n + offset),
            false => has_stamp(left, offset + n * slide) && has_stamp(right, offset + n * slide),
        });
        prop_assert_eq!(Report::of(&graph.unwrap(), Severity::Error).has_passed(), meet);
    }
}
