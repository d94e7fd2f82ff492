//! `.llmwiki/seen`: the code files that the outline has been offered. A line is a folder, then a word for each of its
//! files: a short hash of the name, and one of what the file offers. So it changes only when that does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use percent_encoding::percent_decode_str;

use crate::source::Fingerprint;
use crate::source::Purpose;
use crate::wiki::listings::index::with_endings_of;
use crate::wiki::markdown::encode_path;
use crate::workspace::{FileError, Lock, OWN_DIR, RelPath, Workspace};

/// In hex digits.
const WIDTH: usize = 6;

/// A union merge can leave a folder with several lines, and all of them count.
#[derive(Default)]
pub struct Seen(BTreeMap<String, BTreeSet<String>>);

pub fn path() -> RelPath {
    RelPath::root().join(OWN_DIR).join("seen")
}

/// Of these files only the folder is noted, since one more of them changes no outline.
pub fn is_minor(workspace: &Workspace, path: &RelPath) -> bool {
    matches!(Purpose::of(workspace, path), Purpose::Test | Purpose::Example | Purpose::Changelog)
}

fn short(hash: Fingerprint) -> String {
    format!("{:016x}", hash.0)[..WIDTH].to_owned()
}

fn name_of(file: &RelPath) -> String {
    short(Fingerprint::of_parts([file.name()]))
}

impl Seen {
    /// `None` before the first outline.
    pub fn load(workspace: &Workspace) -> Result<Option<Self>, FileError> {
        let Some(text) = workspace.read_optional(&path())? else { return Ok(None) };
        let mut seen = Self::default();
        for line in text.lines() {
            let (first, rest) = line.trim_start_matches("names ").split_once(' ').unwrap_or((line, ""));
            if let Some(folder) = first.strip_suffix('/') {
                let folder =
                    percent_decode_str(folder.strip_prefix("./").unwrap_or("")).decode_utf8_lossy().into_owned();
                seen.0.entry(folder).or_default().extend(rest.split_whitespace().map(str::to_owned));
            } else if let Some((hash, file)) = Fingerprint::parse(first).zip(RelPath::parse(rest)) {
                // Formats 1 and 2 have a line for each file's text, and then one for its names.
                if line.starts_with("names ") || !seen.has_path(&file) {
                    seen.insert(&file, (!is_minor(workspace, &file)).then_some(hash));
                }
            }
        }
        Ok(Some(seen))
    }

    fn words_of(&self, file: &RelPath) -> impl Iterator<Item = &String> {
        let name = name_of(file);
        self.0.get(file.folder()).into_iter().flatten().filter(move |word| word.starts_with(&name))
    }

    pub fn has(&self, file: &RelPath, content: Fingerprint) -> bool {
        self.words_of(file).any(|word| word.ends_with(&short(content)))
    }

    /// Under any path.
    pub fn has_content(&self, content: Fingerprint) -> bool {
        let content = short(content);
        self.0.values().flatten().any(|word| word.ends_with(&content))
    }

    pub fn has_path(&self, file: &RelPath) -> bool {
        self.words_of(file).next().is_some()
    }

    pub fn has_folder(&self, folder: &RelPath) -> bool {
        self.0.contains_key(folder.as_str())
    }

    /// With no `content`, only its folder is noted.
    pub fn insert(&mut self, file: &RelPath, content: Option<Fingerprint>) {
        self.remove(file);
        self.0.entry(file.folder().to_owned()).or_default().extend(content.map(|hash| name_of(file) + &short(hash)));
    }

    pub fn remove(&mut self, file: &RelPath) {
        let name = name_of(file);
        if let Some(words) = self.0.get_mut(file.folder()) {
            words.retain(|word| !word.starts_with(&name));
            if words.is_empty() {
                self.0.remove(file.folder());
            }
        }
    }

    /// Says whether that changed the file.
    pub fn save(&self, lock: &Lock) -> Result<bool> {
        let line = |(folder, words): (&String, &BTreeSet<String>)| {
            let folder = if folder.is_empty() { ".".to_owned() } else { format!("./{}", encode_path(folder)) };
            format!("{folder}/{}\n", String::from_iter(words.iter().map(|word| format!(" {word}"))))
        };
        let old = lock.read_optional(&path())?.unwrap_or_default();
        lock.write(&path(), with_endings_of(&old, self.0.iter().map(line).collect()))
    }
}
