//! How well and how fast search finds things. `docs/benchmarks.md` has the method and the figures.
//!
//!     cargo bench --bench search -- code FOLDER QUESTIONS.tsv
//!     cargo bench --bench search -- pages DOCUMENTS.jsonl QUERIES.jsonl
//!
//! Each runs by words, then runs `llmwiki index` and does the same again.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};
use tempfile::TempDir;

struct Wiki {
    root: TempDir,
    cache: TempDir,
}

impl Wiki {
    fn new() -> Self {
        Self { root: TempDir::new().unwrap(), cache: TempDir::new().unwrap() }
    }

    fn run(&self, arguments: &[&str]) -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_llmwiki"));
        command.arg("--json").args(arguments).current_dir(&self.root).env("XDG_CACHE_HOME", self.cache.path());
        // The model outlives the scratch cache.
        let home =
            std::env::var_os("HF_HOME").map_or(std::env::home_dir().unwrap().join(".cache/huggingface"), Into::into);
        let output = command.env("HF_HOME", home).output().unwrap();
        assert!(output.status.success() || arguments[0] == "show", "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn read(&self, path: &Value) -> String {
        fs::read_to_string(self.root.path().join(path.as_str().unwrap())).unwrap()
    }

    fn by_words_and_then_by_meaning(&self, score: impl Fn() -> String) {
        println!("by words: {}", score());
        let began = Instant::now();
        let passages = self.run(&["index"])["passages"].as_f64().unwrap();
        println!("index: {passages} passages, {:.1} a second", passages / began.elapsed().as_secs_f64());
        println!("with the index: {}", score());
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["code", folder, questions] => code(folder.as_ref(), &fs::read_to_string(questions).unwrap()),
        ["pages", documents, queries] => pages(&json_lines(documents), &json_lines(queries)),
        _ => eprintln!("give `code FOLDER QUESTIONS.tsv`, or `pages DOCUMENTS.jsonl QUERIES.jsonl`"),
    }
}

/// A row of `questions` is a question, a tab, and the names of the definitions that answer it.
fn code(folder: &Path, questions: &str) {
    let wiki = Wiki::new();
    assert!(Command::new("cp").arg("-r").arg(folder.join(".")).arg(wiki.root.path()).status().unwrap().success());
    wiki.run(&["init", "--code", "."]);
    let answer = |name: &str| {
        let hits = wiki.run(&["search", "--code", "--words", "--limit", "3", name]);
        let files = BTreeSet::from_iter(items(&hits["hits"]).map(|hit| hit["path"].as_str().unwrap()));
        let mut places = Vec::new();
        for file in files {
            let outline = wiki.run(&["show", "--outline", file]);
            let called = items(&outline["outline"]).filter(|definition| definition["name"] == name);
            places.extend(called.map(|it| json!({ "path": file, "start": it["start"], "end": it["end"] })));
        }
        places
    };
    let rows = questions.lines().map(|row| row.split_once('\t').unwrap());
    let rows =
        Vec::from_iter(rows.map(|(question, names)| (question, Vec::from_iter(names.split(' ').flat_map(answer)))));
    wiki.by_words_and_then_by_meaning(|| {
        let (mut found, mut shown, mut seconds) = (0, 0, 0.0);
        for (question, right) in &rows {
            assert!(!right.is_empty(), "nothing has the names that answer {question}");
            let began = Instant::now();
            let hits = wiki.run(&["search", "--code", "--limit", "5", question]);
            seconds += began.elapsed().as_secs_f64();
            found += usize::from(items(&hits["hits"]).any(|hit| right.iter().any(|place| overlap(hit, place))));
            for task in items(&wiki.run(&["synth", "--topic", question])["staged"]) {
                let prompt = wiki.read(&task["prompt"]);
                shown +=
                    usize::from(right.iter().any(|place| holds_most_of(&prompt, &wiki.read(&place["path"]), place)));
                wiki.run(&["cancel", task["uuid"].as_str().unwrap()]);
            }
        }
        let each = seconds / rows.len() as f64;
        format!("of {}, search finds {found} and the prompt holds {shown}; a search takes {each:.3} s", rows.len())
    });
}

fn lines(place: &Value) -> [usize; 2] {
    ["start", "end"].map(|edge| place[edge].as_u64().unwrap() as usize)
}

fn overlap(a: &Value, b: &Value) -> bool {
    a["path"] == b["path"] && lines(a)[0] <= lines(b)[1] && lines(b)[0] <= lines(a)[1]
}

fn holds_most_of(prompt: &str, source: &str, place: &Value) -> bool {
    let [start, end] = lines(place);
    let own = Vec::from_iter((1..).zip(source.lines()).take(end).skip(start - 1));
    own.iter().filter(|(number, line)| prompt.contains(format!("{number}| {line}").trim_end())).count() * 10
        > own.len() * 7
}

fn json_lines(file: &str) -> Vec<Value> {
    fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A document is `{id, title, text}`, and a query `{text, relevant: [id]}`.
fn pages(documents: &[Value], queries: &[Value]) {
    let (wiki, page) = (Wiki::new(), |id: &Value| format!("wiki/{}.md", id.to_string().trim_matches('"')));
    wiki.run(&["init"]);
    for document in documents {
        let text = format!("---\ntitle: {}\n---\n{}\n", document["title"], document["text"].as_str().unwrap());
        fs::write(wiki.root.path().join(page(&document["id"])), text).unwrap();
    }
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let ndcg = |query: &Value| {
        let relevant = Vec::from_iter(items(&query["relevant"]).map(page));
        let hits = wiki.run(&["search", "--limit", "10", "--", query["text"].as_str().unwrap()]);
        let right =
            items(&hits["hits"]).enumerate().filter(|(_, hit)| relevant.iter().any(|page| hit["path"] == *page));
        right.map(|(rank, _)| gain(rank)).sum::<f64>() / (0..relevant.len().min(10)).map(gain).sum::<f64>()
    };
    wiki.by_words_and_then_by_meaning(|| {
        format!("nDCG@10 {:.3}", queries.iter().map(ndcg).sum::<f64>() / queries.len() as f64)
    });
}
