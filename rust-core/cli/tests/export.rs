//! CSV and Parquet, read back and held against `jsonl`, on a channel that a real job wrote.

mod recorded;

use serde_json::{Value as Json, json};

const QUESTION: [&str; 4] = ["ask", "TRUE", "--limit", "all"];

/// Each line of `jsonl` as the cells that a table must have for it, less those that are NULL.
fn expected_rows() -> Vec<Json> {
    let printed = recorded::erebus("version-1", "jsonl", &QUESTION).stdout;
    let lines = serde_json::Deserializer::from_slice(&printed).into_iter::<Json>();
    let rows = lines.map(Result::unwrap).map(|mut line| {
        let Json::Object(tuple) = line["tuple"].take() else { panic!("{line} has no tuple") };
        for (name, value) in tuple {
            line[if name == "key" { "tuple.key" } else { &name }] = value;
        }
        line.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        line
    });
    let rows: Vec<Json> = rows.collect();
    assert!(
        ["result", "filtered", "unmatched"]
            .iter()
            .all(|r| rows.iter().any(|row| row["reason"] == *r))
    );
    rows
}

#[test]
fn csv_holds_what_jsonl_does() {
    let printed = recorded::erebus("version-1", "csv", &QUESTION).stdout;
    let mut reader = csv::Reader::from_reader(&*printed);
    let header = reader.headers().unwrap().clone();
    let rows = reader.records().map(Result::unwrap).map(|record| {
        let cells = header.iter().zip(&record);
        let cells = cells.filter(|(name, cell)| *name != "time" && !cell.is_empty());
        cells.map(|(name, cell)| (name, cell.parse().unwrap_or(json!(cell)))).collect::<Json>()
    });
    assert_eq!(rows.collect::<Vec<_>>(), expected_rows());
}

#[test]
fn csv_gives_the_time_in_the_zone_that_is_asked_for() {
    let output =
        recorded::erebus("version-1", "csv", &["ask", "f0 = 30", "--to", "1000", "--tz", "-05:00"]);
    insta::assert_snapshot!(String::from_utf8(output.stdout).unwrap(), @"
    at,reason,rowtime,time,id,tuple.key,amount,f0,f1,key,late_by,partly,winner,went_to,unknown
    R,filtered,10,1969-12-31T19:00:00.010-05:00,10,a,-1,,,,,,,,
    R,filtered,30,1969-12-31T19:00:00.030-05:00,30,é,-1,,,,,,,,
    J.left,unmatched,30,1969-12-31T19:00:00.030-05:00,30,é,-1,,,é,,,,,
    ");
}

#[test]
fn with_no_tuples_csv_is_its_header() {
    let output = recorded::erebus("version-1", "csv", &["ask", "FALSE"]);
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.starts_with("at,reason,rowtime,time,") && printed.lines().count() == 1);
}

#[test]
fn warnings_and_exit_codes_are_those_of_jsonl() {
    let formats = ["csv"].into_iter().chain(cfg!(feature = "parquet").then_some("parquet"));
    for format in formats {
        for (question, code, warns) in
            [(&["ask", "TRUE", "--limit", "1"][..], 0, true), (&["show", "--follow"], 1, false)]
        {
            let [table, lines] =
                [format, "jsonl"].map(|form| recorded::erebus("version-1", form, question));
            assert_eq!((table.status.code(), &table.stderr), (Some(code), &lines.stderr));
            assert_eq!(!table.stderr.is_empty(), warns);
        }
    }
}

#[test]
fn what_has_no_tuples_to_list_refuses() {
    for (arguments, words) in [
        (&["jobs"][..], "only ask and show have --format csv"),
        (&["ask", "TRUE", "--detach"], "--detach prints only an id"),
        (&["completions", "bash"], "has no csv form"),
    ] {
        let output = recorded::erebus("version-1", "csv", arguments);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8(output.stderr).unwrap().contains(words), "{arguments:?}");
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_holds_what_jsonl_does() {
    use parquet::file::reader::SerializedFileReader;
    use parquet::record::Field;

    let read = |arguments: &[&str]| {
        let mut file = tempfile::tempfile().unwrap();
        std::io::Write::write_all(
            &mut file,
            &recorded::erebus("version-1", "parquet", arguments).stdout,
        )
        .unwrap();
        let rows = SerializedFileReader::new(file).unwrap().into_iter().map(Result::unwrap);
        let rows = rows.map(|row| {
            let cells = row.into_columns().into_iter().filter_map(|(name, field)| match field {
                Field::Null => None,
                Field::Int(v) => Some((name, json!(v))),
                Field::Long(v) | Field::TimestampMillis(v) => Some((name, json!(v))),
                Field::Str(v) => Some((name, json!(v))),
                other => panic!("{name} is {other:?}"),
            });
            cells.collect::<Json>()
        });
        rows.collect::<Vec<_>>()
    };
    let mut expected = expected_rows();
    expected.iter_mut().for_each(|row| row["time"] = row["rowtime"].clone());
    assert_eq!(read(&QUESTION), expected);
    assert_eq!(read(&["ask", "FALSE"]), [] as [Json; 0]);
}
