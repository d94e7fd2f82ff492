//! Search by meaning: a small model makes a vector of each passage, and passages near the query's rank higher.

mod fetch;
mod files;
#[cfg_attr(not(feature = "embeddings"), path = "no_model.rs")]
mod model;
mod similarity;
mod store;

pub use fetch::Hub;
pub use files::ModelFiles;
pub use similarity::Similarity;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::model::Model;
use self::store::Store;
use crate::source::{Fingerprint, Lines, Span};
use crate::workspace::{CacheEvent, Fault, RelPath, Workspace, fault};

/// Raise this when passages are cut or worded anew, so that what is cached of each file is passed over.
const EDITION: &str = "2";
/// Passages between two saves, and so the most that an interruption loses.
const BATCH: usize = 64;
/// What a command other than `index` adds to the cache by itself, in files and in passages. It takes about a second.
const MOST_IN_PASSING: usize = 32;
const VECTORS: &str = "vectors";
const CHOICE: &str = "model.json";

/// A passage as the model is given it.
pub struct Piece {
    pub lines: Lines,
    pub words: String,
}

/// The model that `llmwiki index` was run with.
#[derive(Serialize, Deserialize)]
struct Choice {
    files: ModelFiles,
    hash: Fingerprint,
}

pub struct Meaning<'a> {
    workspace: &'a Workspace,
    model: Model,
    store: Store,
    /// This is `llmwiki index`, which embeds all that is missing however long that takes.
    is_indexing: bool,
    embedded: usize,
}

impl<'a> Meaning<'a> {
    /// Makes this the model of the root, from now on.
    pub fn choose(workspace: &'a Workspace, files: &ModelFiles) -> Result<Self> {
        let folder =
            workspace.cache_folder().ok_or_else(|| fault("there is no cache folder", "set HOME or XDG_CACHE_HOME"))?;
        let choice = Choice { files: files.clone(), hash: files.hash()? };
        let mut meaning = Self::load(workspace, &folder, &choice, true)?;
        let all_roots = folder.parent().and_then(|all| fs::read_dir(all).ok()).into_iter().flatten().flatten();
        for other in all_roots.map(|entry| entry.path()).filter(|other| *other != folder) {
            meaning.store.borrow_from(other.join(VECTORS));
        }
        let saved =
            fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(CHOICE), serde_json::to_vec(&choice)?));
        saved.with_context(|| format!("can't write in {}", folder.display()))?;
        Ok(meaning)
    }

    fn load(workspace: &'a Workspace, folder: &Path, choice: &Choice, is_indexing: bool) -> Result<Self> {
        let (model, store) = (Model::load(&choice.files, is_indexing)?, Store::open(folder.join(VECTORS), choice.hash));
        Ok(Self { workspace, model, store, is_indexing, embedded: 0 })
    }

    /// `None` if the root has no index, or if it can't be used, which the user is told.
    pub fn compare(workspace: &'a Workspace, work: impl FnOnce(&mut Self) -> Result<Similarity>) -> Option<Similarity> {
        let folder = workspace.cache_folder()?;
        let chosen = fs::read(folder.join(CHOICE)).ok()?;
        let attempt = || {
            let choice: Choice = serde_json::from_slice(&chosen).context("the record of the model is damaged")?;
            anyhow::ensure!(choice.files.hash()? == choice.hash, "{} has changed", choice.files.weights.display());
            work(&mut Self::load(workspace, &folder, &choice, false)?)
        };
        let tell = |error: &anyhow::Error| {
            let message = format!("searching by words alone: {}", Fault::from(error).message);
            workspace.tell(CacheEvent::Unusable(Fault { message, hint: "run `llmwiki index` again".into() }));
        };
        attempt().inspect_err(tell).ok()
    }

    /// The vectors of these versions of files, and of the queries. What the cache lacks is cut into `pieces` and
    /// embedded, unless that would keep a command waiting.
    pub fn similarity(
        &mut self,
        versions: &[(&RelPath, Fingerprint)],
        pieces: impl Fn(&RelPath) -> Vec<Piece> + Sync,
        queries: &[&str],
    ) -> Result<Similarity> {
        let key = |(path, version): &(&RelPath, Fingerprint)| {
            Fingerprint::of_parts([EDITION, path.as_str(), &version.to_string()])
        };
        let unknown = Vec::from_iter(versions.iter().filter(|file| self.store.passages(key(file)).is_none()));
        if self.is_indexing || unknown.len() <= MOST_IN_PASSING {
            self.add(unknown.par_iter().map(|file| (key(file), pieces(file.0))).collect())?;
        }
        let missing = unknown.iter().filter(|file| self.store.passages(key(file)).is_none()).count();
        if missing > 0 {
            let message = format!("the index lacks {missing} of {} files, which are ranked by words", versions.len());
            self.workspace.tell(CacheEvent::Unusable(Fault { message, hint: "`llmwiki index` adds them".into() }));
        }
        let mut passages = Vec::new();
        for file in versions {
            passages.extend(
                self.store
                    .use_vectors_of(key(file))
                    .into_iter()
                    .map(|(lines, vector)| (Span::new(file.0, lines), vector)),
            );
        }
        let queries = Vec::from_iter(HashSet::from_iter(queries.iter().copied()));
        Ok(Similarity::new(queries.iter().copied().zip(self.model.embed(&queries)?), passages))
    }

    /// Each file is recorded first, and counts as soon as all its vectors are there.
    fn add(&mut self, files: Vec<(Fingerprint, Vec<Piece>)>) -> Result<()> {
        let hash = |piece: &Piece| Fingerprint::of_parts(piece.words.split_whitespace());
        for (key, pieces) in &files {
            self.store.add_file(*key, pieces.iter().map(|piece| (piece.lines, hash(piece))).collect());
        }
        let mut seen = HashSet::default();
        let all = files.iter().flat_map(|(_, pieces)| pieces).map(|piece| (hash(piece), piece.words.as_str()));
        let new = Vec::from_iter(all.filter(|(hash, _)| !self.store.has_vector(*hash) && seen.insert(*hash)));
        if !self.is_indexing && new.len() > MOST_IN_PASSING {
            return Ok(());
        }
        for (at, batch) in new.chunks(BATCH).enumerate() {
            let vectors = self.model.embed(&Vec::from_iter(batch.iter().map(|(_, words)| *words)))?;
            batch.iter().zip(vectors).for_each(|((hash, _), vector)| self.store.add_vector(*hash, vector));
            self.store.save()?;
            self.workspace
                .tell(CacheEvent::Embedded { done: (at * BATCH + batch.len()) as u64, total: new.len() as u64 });
        }
        self.embedded += new.len();
        self.store.save()
    }

    /// Tidies the cache, and says how many passages were embedded.
    pub fn finish(self) -> Result<usize> {
        self.store.compact().map(|()| self.embedded)
    }
}
