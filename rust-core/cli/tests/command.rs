//! The command as a person runs it, without a job. The tests under `tests/` add real ones.

use std::fs;
use std::process::Command;

use insta::assert_snapshot;

const GRAPH: &str = r#"{"version": 1, "operators": [
  {"name": "S",  "kind": "source", "output": {"house": "int", "usage": "double"}},
  {"name": "F3", "kind": "filter", "inputs": [{"from": "S"}]},
  {"name": "J1", "kind": "join", "window": {"size": 15000, "slide": 15000, "offset": 0},
   "inputs": [{"from": "S",  "side": "left",  "maps": {"house": "house"}},
              {"from": "F3", "side": "right", "maps": {"house": "house", "plugUsage": "round(usage)"}}],
   "output": {"house": "int", "plugUsage": "long", "diff": "double"}},
  {"name": "K",  "kind": "sink", "inputs": [{"from": "J1"}]}]}"#;

/// Runs in a folder that holds `graph.json` and `files`, and gives the exit code and all output.
fn run(arguments: &[&str], files: &[(&str, &[u8])]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    for (name, content) in [("graph.json", GRAPH.as_bytes())].iter().chain(files) {
        fs::write(path.join(name), content).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_erebus"));
    let output =
        command.args(arguments).current_dir(&path).env_remove("EREBUS_CHANNEL").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    format!(
        "exit {}\n{}",
        output.status.code().unwrap(),
        text.replace(path.to_str().unwrap(), "HERE")
    )
}

fn translate(arguments: &[&str], files: &[(&str, &[u8])]) -> String {
    run(&[&["translate", "--graph", "graph.json"], arguments].concat(), files)
}

#[test]
fn check_gives_exit_codes_for_a_script() {
    let check =
        |arguments: &[&str]| run(&[&["check", "--graph", "graph.json"], arguments].concat(), &[]);
    let exit = |arguments: &[&str]| check(arguments).lines().next().unwrap().to_owned();
    assert_eq!(exit(&[]), "exit 0");
    assert_eq!(exit(&["--fail-on", "warning"]), "exit 1");
    assert_eq!(exit(&["--fail-on", "warning", "--allow", "late-data-dropped:J1"]), "exit 0");
    assert_eq!(exit(&["--fail-on", "warning", "--allow", "late-data-dropped:F3"]), "exit 1");
    assert_eq!(exit(&["house = 14"]), "exit 0");
    assert_eq!(exit(&["hose = 14"]), "exit 2");
    assert_eq!(exit(&["house = 14", "--paths", "K"]), "exit 2");
    assert_snapshot!(check(&["--format", "jsonl"]), @r#"
    exit 0
    {"code":"late-data-dropped","severity":"warning","at":"J1","location":null,"message":"records that come late to J1.left or J1.right are dropped, with no side output","help":"a window join can have none: set allowedLateness, or divert late records before it","allowed":false}
    "#);
    assert_snapshot!(check(&["house = 14 AND diff > 4 AND diff < 2", "--format", "jsonl"]), @r#"
    exit 1
    {"verdict":"never","predicate":"house = 14 AND diff > 4 AND diff < 2","of":"K","never":{"conflicts":[{"kind":"predicate","at":null,"location":null,"condition":"diff > 4"},{"kind":"predicate","at":null,"location":null,"condition":"diff < 2"}],"minimal":true,"declared":false,"restored":false},"gave_up":false}
    "#);
    assert_snapshot!(check(&["--paths", "house", "--limit", "1"]), @"
    exit 0
    house comes by 2 paths
        S.house -> J1.house -> K.house
        these are the first 1; --limit lists up to 1,000
    ");
    assert_snapshot!(check(&["--allow", "late-data"]), @"
    exit 2
    error: --allow: no finding has the code late-data
      help: did you mean late-data-dropped? The codes are dead-branch, misplaced-side-output, no-watermarks, contradictory-filters, join-never-matches, late-data-dropped, unreached-operator, unreached-path, filter-passed-nothing, filter-passed-everything
    ");
}

#[test]
fn translate_and_graph_describe_each_input() {
    let range = ["--from", "2013-09-01", "--to", "2013-09-01 02:20:01", "--tz", "Europe/Berlin"];
    assert_snapshot!(translate(&[&["plugUsage < 30 AND diff > 4"], &range[..]].concat(), &[]), @"
    exit 0
    F3        rowtime >= '2013-08-31T22:00:00Z' AND rowtime < '2013-09-01T00:20:00Z' AND round(usage) < 30
                not checked: diff > 4 (J1.right has no mapping for diff)
    J1.left   rowtime >= '2013-08-31T22:00:00Z' AND rowtime < '2013-09-01T00:20:00Z'
                not checked: plugUsage < 30 (J1.left has no mapping for plugUsage)
                not checked: diff > 4 (J1.left has no mapping for diff)
    J1.right  rowtime >= '2013-08-31T22:00:00Z' AND rowtime < '2013-09-01T00:20:00Z' AND round(usage) < 30
                not checked: diff > 4 (J1.right has no mapping for diff)
    K         rowtime >= '2013-08-31T22:00:00Z' AND rowtime < '2013-09-01T00:20:01Z' AND plugUsage < 30 AND diff > 4
    ");
    assert_snapshot!(translate(&["-house < 0 AND diff > 4", "--at", "F3", "--format", "jsonl"], &[]), @r#"
    exit 0
    {"at":"F3","predicate":"-house < 0","match":"partial","ignored":["diff > 4"],"ignored_because":["J1.right has no mapping for diff"],"from":null,"to":null}
    "#);
    assert_snapshot!(run(&["graph", "--graph", "graph.json"], &[]), @"
    exit 0
    S  source
        emits  house int, usage double
    F3  filter, watched
        from   S
    J1  join, tumbling 15 s, watched
        left   S
               house = house   (declared)
        right  F3
               house = house   (declared)
               plugUsage = round(usage)   (declared)
        emits  house int, plugUsage long, diff double
    K  sink, watched
        from   J1
        input  house int, plugUsage long, diff double
        ask by house, plugUsage, diff
    ");
}

#[test]
fn tuples_read_the_same_however_they_were_saved() {
    let (hit, miss) =
        (r#"{"rowtime": 1, "house": 14, "usage": 0.4}"#, r#"{"rowtime": 1, "usage": 31}"#);
    let windows = format!("\u{feff}{miss}\r\n\r\n{hit}");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [format!("{hit}\n{miss}\n").as_bytes(), windows.as_bytes(), &utf16] {
        let printed =
            translate(&["plugUsage < 30", "--at", "F3", "--tuples", "t"], &[("t", content)]);
        assert_eq!(printed, format!("exit 0\n{hit}\n"));
    }
}

#[test]
fn rowtime_may_be_in_another_case() {
    let lines = b"{\"RowTime\": 1}\r{\"ROWTIME\": 7}";
    let printed = translate(&["rowtime > 5", "--at", "K", "--tuples", "t"], &[("t", lines)]);
    assert_eq!(printed, "exit 0\n{\"ROWTIME\": 7}\n");
}

#[test]
fn a_file_that_cannot_be_read_is_shown_where_it_fails() {
    let graph = |content: &[u8]| translate(&["TRUE"], &[("graph.json", content)]);
    assert_snapshot!(graph("{\r\n  “version”: 1}".as_bytes()), @r#"
    exit 2
    error: graph.json: not a graph: key must be a string (line 2, column 3)
          “version”: 1}
          ^
      help: a graph is {"version": 1, "operators": [{"name": ..., "kind": ...}, ...]}, with keys in lower case
    "#);
    assert!(graph(b"\r\n").contains("graph.json: not a graph: it is empty"));
    assert!(graph(b"{\0}\0").contains("in UTF-16 with a byte-order mark; save it as UTF-8"));
    assert_snapshot!(translate(&["TRUE", "--at", "F3", "--tuples", "t"], &[("t", b"{\"usage\": NaN}")]), @r#"
    exit 2
    error: t, line 1: not JSON (column 11)
        {"usage": NaN}
                  ^
      help: each line is one object, such as {"rowtime": 1000, "house": 14}
    "#);
}

#[test]
fn bad_input_exits_with_2_and_names_its_cause() {
    assert_snapshot!(translate(&["plugusge < 30"], &[]), @"
    exit 2
    error: no field is named plugusge (column 1)
        plugusge < 30
        ^^^^^^^^
      help: did you mean plugUsage? The fields are house, plugUsage, diff
    ");
    assert_snapshot!(translate(&["TRUE", "--at", "J1"], &[]), @"
    exit 2
    error: --at: J1 does not name an input
      help: write J1.left or J1.right
    ");
    assert_snapshot!(translate(&["TRUE", "--at", "F3", "--tuples", "t"], &[("t", b"{}\n{\"house\": 1.5}")]), @"
    exit 2
    {}
    error: t, line 2: house: expected int, found 1.5
    ");
    assert_snapshot!(run(&["ask", "TRUE", "--from", "2013-09-02", "--to", "2013-09-01"], &[]), @"
    exit 2
    error: the time range is reversed: from 2013-09-02 00:00 to 2013-09-01 00:00 UTC
      help: --from must be before --to; the range includes the first and excludes the second
    ");
    assert_snapshot!(run(&["ask", "TRUE", "--from", "5", "--to", "5"], &[]), @"
    exit 2
    error: the time range is empty: from 5 to 5 UTC
      help: --from must be before --to; the range includes the first and excludes the second
    ");
    assert_snapshot!(run(&["ask", "TRUE", "--tz", "Mars/Olympus"], &[]), @"
    exit 2
    error: --tz: no time zone is named Mars/Olympus
      help: write a name such as Europe/Berlin, an offset such as +02:00, UTC or local
    ");
    assert_snapshot!(run(&["ask", "TRUE"], &[]), @"
    exit 2
    error: the channel HERE/.erebus does not exist
      help: give --channel, or set EREBUS_CHANNEL, to the folder that the job names when it starts
    ");
    assert_snapshot!(run(&["show", "--channel", "."], &[]), @"
    exit 2
    error: the channel HERE holds no job
      help: if a job should be there, erebus doctor tells why it is not
    ");
    assert_snapshot!(run(&["jobs", "--channel", "hdfs://node/erebus"], &[]), @"
    exit 2
    error: this command cannot read a channel on hdfs
      help: give a local or mounted folder, s3://bucket/path or kafka://host:port/prefix
    ");
}

#[test]
fn a_misspelt_field_of_a_graph_is_pointed_out() {
    let misspelt = GRAPH.replace("slide", "slid");
    let printed = translate(&["TRUE"], &[("graph.json", misspelt.as_bytes())]);
    assert!(
        printed.ends_with("warning: \"J1\": slid is ignored; did you mean slide?\n"),
        "{printed}"
    );
}

#[test]
fn a_predicate_can_come_from_standard_input() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("graph.json"), GRAPH).unwrap();
    fs::write(folder.path().join("question"), "\u{feff}house = -- ours\r14\r\n").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_erebus"))
        .args(["translate", "-", "--graph", "graph.json", "--at", "F3"])
        .current_dir(&folder)
        .stdin(fs::File::open(folder.path().join("question")).unwrap())
        .output();
    assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), "F3  house = 14\n");
}

#[test]
fn bash_completes_commands_options_and_their_values() {
    let script = r#"eval "$("$0" completions bash)"
        COMP_WORDS=(erebus "$@") COMP_CWORD=$#
        $(complete -p erebus | grep -o '_erebus') erebus "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[*]}""#;
    for (typed, offered) in
        [("tra", "trace translate"), ("ask --fol", "--follow"), ("show --format p", "parquet")]
    {
        let mut bash = Command::new("bash");
        bash.args(["-c", script, env!("CARGO_BIN_EXE_erebus")]).args(typed.split(' '));
        assert_eq!(String::from_utf8(bash.output().unwrap().stdout).unwrap().trim(), offered);
    }
}
