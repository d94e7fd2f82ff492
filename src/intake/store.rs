//! Putting what `add` brings among the documents: once each, and never over a person's edit.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::Unusable;
use super::receipt::{self, Receipt};
use crate::source::{self, Fingerprint, Text, fold, yaml};
use crate::wiki::{Page, history};
use crate::workspace::{Fault, Lock, RelPath, SOURCE_LIMIT, Workspace, fault};

const ORIGIN_KEY: &str = "x-llmwiki-origin";

#[derive(Serialize)]
pub struct Addition {
    pub origin: String,
    pub path: RelPath,
}

#[derive(Default, Serialize)]
pub struct Additions {
    pub added: Vec<Addition>,
    pub updated: Vec<Addition>,
    pub unchanged: Vec<Addition>,
    pub failed: Vec<Unusable>,
    pub notes: Vec<String>,
}

/// What a changed document may replace, of those that came from the same place.
#[derive(Clone, Copy, PartialEq)]
pub enum Replacing {
    Nothing,
    Unedited,
    Anything,
}

/// A document that is ready to be stored.
pub struct Incoming {
    pub origin: String,
    pub path: RelPath,
    pub content: Vec<u8>,
    pub text: Text,
    /// It is a copy, byte for byte, so its origin is kept beside it.
    pub is_copy: bool,
    pub notes: Vec<String>,
}

impl Incoming {
    pub fn new(origin: String, path: RelPath, text: String, notes: Vec<String>) -> Self {
        Self { content: text.clone().into_bytes(), text: Text::new(text), is_copy: false, origin, path, notes }
    }
}

pub fn origin_line(origin: &str) -> String {
    format!("{ORIGIN_KEY}: {}\n", yaml::line(&origin))
}

/// The origin that we wrote into a document, and the hash of what it says below that.
fn identify(text: &Text) -> (Option<String>, Fingerprint) {
    let is_ours = text.lines(text.all()).nth(1).is_some_and(|line| line.starts_with(ORIGIN_KEY));
    let Some(page) = is_ours.then(|| Page::new(&RelPath::root(), text.as_str().to_owned())) else {
        return (None, text.fingerprint());
    };
    let origin = yaml::parse(page.yaml()).ok().and_then(|fields| yaml::text(fields[ORIGIN_KEY].clone()));
    (origin, Text::new(page.body().trim_start().to_owned()).fingerprint())
}

/// The documents that are there.
#[derive(Default)]
pub struct Documents {
    by_words: HashMap<Fingerprint, RelPath>,
    by_origin: HashMap<String, Vec<(RelPath, Fingerprint)>>,
    names: HashSet<String>,
}

impl Documents {
    pub fn read(workspace: &Workspace) -> Self {
        let (files, mut all) = (workspace.files_in(&workspace.config.documents).files, Self::default());
        let known = files.par_iter().filter_map(|path| Some((path, identify(&source::read(workspace, path).ok()?))));
        for (path, (origin, words)) in known.collect::<Vec<_>>() {
            if let Some(origin) = origin.or_else(|| receipt::origin(workspace, path)) {
                all.by_origin.entry(origin).or_default().push((path.clone(), words));
            }
            all.by_words.entry(words).or_insert(path.clone());
        }
        all.names.extend(files.iter().map(|path| fold(path.as_str())));
        all
    }

    /// Sorted.
    pub fn origins(&self) -> Vec<String> {
        let mut origins: Vec<String> = self.by_origin.keys().cloned().collect();
        origins.sort_unstable();
        origins
    }

    pub fn first_from(&self, origin: &str) -> Option<&RelPath> {
        self.by_origin.get(origin)?.first().map(|(path, _)| path)
    }
}

pub struct Store<'a> {
    lock: &'a Lock,
    documents: Documents,
    replacing: Replacing,
}

impl<'a> Store<'a> {
    pub fn open(lock: &'a Lock, replacing: Replacing) -> Self {
        Self { lock, documents: Documents::read(lock), replacing }
    }

    /// A document that can't be stored is noted in `done`, and stops no other.
    pub fn put(&mut self, incoming: Incoming, done: &mut Additions) {
        if let Err(error) = self.try_put(&incoming, done) {
            let Fault { message, hint } = Fault::from(&error);
            done.failed.push(Unusable { path: incoming.origin, message, hint });
        }
    }

    fn try_put(&mut self, incoming: &Incoming, done: &mut Additions) -> Result<()> {
        let (origin, words) = (&incoming.origin, identify(&incoming.text).1);
        let addition = |path: &RelPath| Addition { origin: origin.clone(), path: path.clone() };
        // Of several documents from one place, the newest has the highest number in the folder where this one would go.
        let copies = self.documents.by_origin.get(origin).into_iter().flatten();
        let earlier = copies.max_by_key(|(old, _)| (old.folder() == incoming.path.folder(), old.as_str().len(), old));
        let is_refresh = self.replacing != Replacing::Nothing;
        let same = match earlier {
            Some((path, old)) if *old == words => Some(path),
            Some((path, _)) if self.replacing != Replacing::Anything && self.was_only_edited(path, incoming) => {
                done.notes.push(format!("{path} was edited by hand, and its origin has not changed, so it is kept"));
                Some(path)
            }
            Some(_) if is_refresh => None,
            _ => self.documents.by_words.get(&words),
        };
        if let Some(path) = same {
            done.unchanged.push(addition(path));
            return Ok(());
        }
        let path = match earlier.map(|(path, _)| path.clone()) {
            Some(path) if is_refresh => {
                self.replace(&path, incoming, &mut done.notes)?;
                done.updated.push(addition(&path));
                path
            }
            earlier => {
                let path = self.free_name(&incoming.path);
                self.write(&path, None, incoming)?;
                done.added.push(addition(&path));
                let kept =
                    |old| format!("{old} came from the same place, and is kept; --refresh would have replaced it");
                done.notes.extend(earlier.map(kept));
                path
            }
        };
        done.notes.extend(incoming.notes.iter().map(|note| format!("{path}: {note}")));
        self.documents.by_words.insert(words, path.clone());
        self.documents.by_origin.entry(origin.clone()).or_default().push((path, words));
        Ok(())
    }

    /// Whether a document differs from what came in only because a person has edited it.
    fn was_only_edited(&self, path: &RelPath, incoming: &Incoming) -> bool {
        let Some((receipt, now)) = Receipt::load(self.lock, path).zip(source::read(self.lock, path).ok()) else {
            return false;
        };
        receipt.ends_with(&incoming.text) && !receipt.covers(&now)
    }

    fn replace(&self, path: &RelPath, incoming: &Incoming, notes: &mut Vec<String>) -> Result<()> {
        let (now, receipt) = (source::read(self.lock, path)?, Receipt::load(self.lock, path));
        if receipt.as_ref().is_some_and(|receipt| receipt.covers(&now)) {
            return self.write(path, Some(&now), incoming);
        }
        if receipt.is_some() && self.replacing != Replacing::Anything {
            let hint =
                "`--refresh --force` replaces it, and keeps it in .llmwiki/history; without --refresh, both stay";
            return Err(fault(format!("{path} was edited by hand, so it is not replaced"), hint));
        }
        // With no receipt, nothing says whether it was edited.
        let kept = history::keep_file(self.lock, path, &self.lock.read(path, SOURCE_LIMIT)?)?;
        notes.push(format!("what {path} held before is kept as {kept}"));
        self.write(path, Some(&now), incoming)
    }

    fn write(&self, path: &RelPath, replaced: Option<&Text>, incoming: &Incoming) -> Result<()> {
        if incoming.is_copy {
            receipt::record_origin(self.lock, path, &incoming.origin)?;
        }
        Receipt::write(self.lock, path, replaced, &incoming.text)?;
        self.lock.write(path, &incoming.content).map(drop)
    }

    fn free_name(&mut self, wanted: &RelPath) -> RelPath {
        let ending = &wanted.name()[wanted.stem().len()..];
        let numbered = (2..).map(|number| wanted.parent().join(&format!("{}-{number}{ending}", wanted.stem())));
        let mut places = std::iter::once(wanted.clone()).chain(numbered);
        let free = places.find(|place| !self.lock.exists(place) && self.documents.names.insert(fold(place.as_str())));
        free.expect("the numbers never run out")
    }
}
