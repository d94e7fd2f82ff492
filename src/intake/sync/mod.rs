//! `sync`: finds transcripts, and copies their conversations into the documents.

mod copier;
mod filter;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

pub use filter::{Filter, Project};

use super::InputError;
use super::transcript::{Homes, Redactor};
use crate::workspace::{Cause, Lock, RelPath};
use copier::Copier;

#[derive(Default, Serialize)]
pub struct Synced {
    pub converted: usize,
    pub unchanged: usize,
    pub live: usize,
    pub filtered: usize,
    pub failed: usize,
    pub bad_lines: usize,
    /// How many records were skipped of each kind that is not known, as `Codex CLI: event_msg new_kind`.
    pub unknown_records: BTreeMap<String, usize>,
    /// The copies that were made or extended.
    pub files: Vec<RelPath>,
    pub errors: Vec<InputError>,
    pub dry_run: bool,
}

/// With no `from`, looks where the hosts keep their transcripts.
pub fn sync(lock: &Lock, homes: &Homes, from: &[PathBuf], filter: &Filter, dry_run: bool) -> Result<Synced> {
    let redactor = Redactor::new(&lock.config, homes.user.as_deref())?;
    let mut copier = Copier::new(lock, filter, &redactor, dry_run)?;
    let places = if from.is_empty() { homes.folders() } else { from.to_vec() };
    for (file, is_named) in transcript_files(&places, &mut copier.done.errors) {
        let is_expected = is_named || file.to_string_lossy().to_lowercase().contains(".jsonl");
        let unknown = || {
            Cause::other(
                "holds no conversation of Claude Code, Codex CLI, Gemini CLI or ChatGPT",
                "name a transcript, or add it with `llmwiki add`",
            )
        };
        let cause = match copier.copy(&file)? {
            Ok(Some(bad_lines)) => {
                copier.done.bad_lines += bad_lines;
                None
            }
            // A host's folders hold other files too.
            Ok(None) => (is_expected && !from.is_empty()).then(unknown),
            Err(cause) => Some(cause),
        };

        copier.done.errors.extend(cause.map(|cause| InputError::new(file.display(), &cause)));
    }
    Ok(Synced { failed: copier.done.errors.len(), ..copier.done })
}

/// Each file, and whether it was named itself. The shortest come first: a resumed conversation holds all of its original.
fn transcript_files(places: &[PathBuf], errors: &mut Vec<InputError>) -> Vec<(PathBuf, bool)> {
    let mut files = Vec::new();
    for place in places {
        for entry in walkdir::WalkDir::new(place) {
            match entry {
                Ok(entry) if entry.path().is_file() => {
                    let name = entry.file_name().to_string_lossy().to_lowercase();
                    let is_transcript =
                        [".jsonl", ".jsonl.zst", ".json", ".zip"].iter().any(|ending| name.ends_with(ending));
                    let size = entry.metadata().map_or(0, |metadata| metadata.len());
                    files.extend(
                        (entry.depth() == 0 || (is_transcript && size > 0))
                            .then(|| (size, entry.path().to_owned(), entry.depth() == 0)),
                    );
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(place).display().to_string();
                    errors.extend(error.into_io_error().map(|error| InputError::new(path, &error.into())));
                }
            }
        }
    }
    files.sort();
    files.into_iter().map(|(_, file, is_named)| (file, is_named)).collect()
}
