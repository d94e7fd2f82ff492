//! A scratch wiki over a copy of a real project.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

/// Each file's lines, by its path from the scratch root.
pub type Files = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Span {
    pub path: String,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn lines<'f>(&self, files: &'f Files) -> &'f [String] {
        &files[&self.path][self.start - 1..self.end]
    }
}

pub struct Answer {
    pub is_stale: bool,
    pub now: Option<Span>,
}

/// The UTF-8 files with these extensions and plain names, of up to 500 KB.
pub fn read(folder: &Path, extensions: &[&str]) -> Files {
    let file = |entry: walkdir::DirEntry| {
        let name = format!("code/{}", entry.path().strip_prefix(folder).ok()?.to_str()?);
        let is_plain = !name.contains("/.") && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
        let is_wanted = is_plain && extensions.contains(&entry.path().extension()?.to_str()?);
        let text = is_wanted.then(|| fs::read_to_string(entry.path()).ok())?.filter(|text| text.len() <= 500_000)?;
        Some((name, text.lines().map(str::to_owned).collect()))
    };
    walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(file).collect()
}

/// The letters and digits alone, which no formatter alters, with one blank around each word.
pub fn words(lines: &[String]) -> String {
    let words = lines.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.filter(|word| !word.is_empty()).fold(" ".to_owned(), |text, word| text + word + " ")
}

/// Numbers that look random, and are the same on every run.
pub fn draw(what: impl std::fmt::Debug, below: usize) -> usize {
    xxhash_rust::xxh3::xxh3_64(format!("{what:?}").as_bytes()) as usize % below
}

pub struct Project(TempDir);

impl Project {
    /// With one pinned page for each span.
    pub fn citing(files: &Files, spans: &[Span]) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.replace_code(files);
        project.llmwiki(&["init", "--code", "code"]);
        for (number, Span { path, start, end }) in spans.iter().enumerate() {
            fs::write(
                project.0.path().join(format!("wiki/{number}.md")),
                format!("It is so.^[{path}:{start}-{end}]\n"),
            )
            .unwrap();
        }
        project.llmwiki(&["pin"]);
        project
    }

    pub fn code(&self) -> PathBuf {
        self.0.path().join("code")
    }

    pub fn replace_code(&self, files: &Files) {
        let _ = fs::remove_dir_all(self.code());
        for (name, lines) in files {
            let path = self.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, lines.join("\n") + "\n").unwrap();
        }
    }

    pub fn forget_history(&self) {
        fs::remove_dir_all(self.0.path().join(".git")).unwrap();
    }

    fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output =
            Command::new(program).args(arguments).current_dir(&self.0).env("HOME", self.0.path()).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        self.run(
            "git",
            &[&["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"], arguments].concat(),
        )
    }

    fn llmwiki(&self, arguments: &[&str]) -> String {
        self.run(env!("CARGO_BIN_EXE_llmwiki"), arguments)
    }

    /// What `stale` says of each span.
    pub fn answers(&self, spans: &[Span]) -> Vec<Answer> {
        let mut answers = Vec::from_iter(spans.iter().map(|span| Answer { is_stale: false, now: Some(span.clone()) }));
        let report: serde_json::Value = serde_json::from_str(&self.llmwiki(&["stale", "--json"])).unwrap();
        for page in report["pages"].as_array().unwrap() {
            let number: usize =
                page["page"].as_str().unwrap().trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
            let now = serde_json::from_value(page["citations"][0]["now"].clone()).unwrap();
            answers[number] = Answer { is_stale: page["stale"] == true, now };
        }
        answers
    }
}
