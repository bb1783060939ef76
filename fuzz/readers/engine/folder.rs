//! A run's folder in memory, with one file replaced and its checksum put right.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use erebus_engine::Result;
use erebus_engine::explain::answer::{AnswerBuilder, Replies};
use erebus_engine::lang::time::Zone;
use erebus_engine::model::plan::Plan;
use erebus_engine::model::question::Question;
use erebus_engine::model::request::Request;
use erebus_engine::record::channel::{Files, Progress, Run};
use erebus_engine::version::parse;
use serde_json::{Value as Json, json};

use super::{job, request};

type Content = BTreeMap<String, Vec<u8>>;

struct Folder(Content);

impl Files for Folder {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let name = |path: &String| Some(path.strip_prefix(folder)?.strip_prefix('/')?.to_owned());
        Ok(self.0.keys().filter_map(name).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.0.get(path).cloned())
    }
}

/// Two runs, of which the second has an archive, and then those that release 0.1.0 wrote.
static RUNS: LazyLock<Vec<Content>> =
    LazyLock::new(|| [false, true].map(written).into_iter().chain(of_format1()).collect());

fn of_format1() -> Vec<Content> {
    fn load(run: &Path, folder: &Path, into: &mut Content) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match fs::read(&path) {
                Ok(content) => drop(
                    into.insert(path.strip_prefix(run).unwrap().display().to_string(), content),
                ),
                Err(_) => load(run, &path, into),
            }
        }
    }
    let ancestors = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let channel =
        ancestors.map(|it| it.join("rust-core/cli/tests/version-1")).find(|it| it.is_dir());
    let runs: BTreeSet<_> =
        fs::read_dir(channel.unwrap()).unwrap().map(|it| it.unwrap().path()).collect();
    let loaded = runs.iter().map(|run| {
        let mut files = Content::new();
        load(run, run, &mut files);
        files.retain(|path, _| !path.starts_with("answers/"));
        files
    });
    loaded.collect()
}

/// The filter's probe has ended and is answered from its history, and the sink's from its report.
fn written(archive: bool) -> Content {
    let mut draft = job::draft();
    draft.retention.archive = archive;
    let (worker, [filter, sink]) = job::worker(&Plan::new(draft).unwrap());
    let vitals = (0..7).map(|operator| {
        json!({"operator": operator, "parallelism": 1, "started_at": job::NOW, "tuples_in": 9, "tuples_out": 4,
            "watermark": 20, "activity": "idle", "watermark_interval": 200, "out_of_orderness": 10,
            "splits": [{"id": "a", "watermark": 20}],
            "timestamps": {"width": 10, "buckets": [[0, 1], [3, 2]], "span": {"first": 5, "last": 30}}})
    });
    worker.note_vitals(serde_json::from_value(vitals.collect()).unwrap(), true, job::NOW);
    worker.end_probe(filter).unwrap();
    let mut files = job::exchange(&worker, None, job::NOW);
    files.extend(job::exchange(&worker, Some(&request::seeds()[0]), job::NOW));
    let progress = Progress { watermark: Some(20), ..Default::default() };
    worker.advance(sink, progress, job::NOW).unwrap();
    files.extend(job::exchange(&worker, None, job::NOW + 500));
    files.into_iter().collect()
}

fn files<'a>(
    endings: &'a [&str],
) -> impl Iterator<Item = (&'static Content, &'static String)> + 'a {
    let is_another_readers = |path: &str| path == "graph.json" || path.starts_with("active/");
    let all = RUNS.iter().flat_map(|run| run.keys().map(move |path| (run, path)));
    all.filter(move |(_, path)| {
        endings.iter().any(|it| path.ends_with(it)) && !is_another_readers(path)
    })
}

/// An input is a byte that picks a file, and then its content.
pub fn seeds(endings: &[&str]) -> Vec<Vec<u8>> {
    files(endings).zip(0..).map(|((run, path), at)| [&[at], &run[path][..]].concat()).collect()
}

pub fn read(endings: &[&str], input: &[u8]) -> bool {
    let Some((at, content)) = input.split_first() else { return false };
    let Some((run, path)) = files(endings).nth((*at).into()) else { return false };
    let mut all = run.clone();
    replace(&mut all, path, content.to_vec());
    if let Some(manifest) =
        run.keys().find(|it| it.starts_with("manifests/") && path.starts_with("archive/"))
    {
        let head = content.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
        let mut page: Json = serde_json::from_slice(&run[manifest]).unwrap();
        page["segments"][0]["head_bytes"] = head.len().into();
        page["segments"][0]["head_checksum"] = crc32fast::hash(head).into();
        replace(&mut all, manifest, page.to_string().into());
    }
    let mut request: Request = parse(&request::seeds()[0]).unwrap();
    if RUNS[2..].contains(run) {
        let (graph, zone) = (Run::open(Folder(run.clone())).unwrap().graph, Zone::default());
        request.errand = Question::new(&graph, "TRUE", None, &zone).unwrap().errand(&graph, &zone);
    }
    answer(all, request)
}

fn replace(files: &mut Content, path: &str, content: Vec<u8>) {
    files.remove(path);
    let (mut parts, checksum) =
        (Vec::from_iter(path.split('.')), format!("{:08x}", crc32fast::hash(&content)));
    if let [_, .., own, _] = &mut parts[..] {
        *own = &checksum;
    }
    files.insert(parts.join("."), content);
}

/// Whether there is an answer, and it names no file as damaged.
pub fn answer(files: Content, request: Request) -> bool {
    let answered = || -> Result<bool> {
        let (run, now) = (Run::open(Folder(files))?, job::NOW + 4_000);
        if request.errand.asked().is_none() {
            let mut replies = Replies::new(&run, request)?;
            replies.refresh(now)?;
            replies.read_tuples(Some(&mut |_, _| Ok(())))?;
            return Ok(replies.snapshot().damage.is_empty());
        }
        let mut builder = AnswerBuilder::new(&run, request)?;
        builder.replies.refresh(now)?;
        builder.replies.read_tuples(Some(&mut |_, _| Ok(())))?;
        let mut answer = builder.answer(now);
        builder.add_fixes(&mut answer);
        answer.to_text(&Zone::default());
        Ok(answer.to_json(None)["damaged"] == json!([]))
    };
    answered().unwrap_or(false)
}
