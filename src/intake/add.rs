//! `add`: files, folders and web addresses become documents. Nothing is replaced unless the user asks for a refresh.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::{Converter, Format, Unusable, fetch};
use crate::source::{self, Fingerprint, Text, fold, secrets};
use crate::wiki::{Page, names, yaml};
use crate::workspace::{Cause, OWN_DIR, RelPath, Role, SOURCE_LIMIT, Workspace, decode, net, read_limited};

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

pub struct Adder<'a> {
    pub workspace: &'a Workspace,
    pub converter: &'a Converter,
    /// Where relative paths start, and the folder that an origin calls `~`.
    pub start: &'a Path,
    pub home: Option<PathBuf>,
    pub refresh: bool,
    pub timeout: Duration,
}

/// A document that is ready to be stored.
struct Incoming {
    origin: String,
    path: RelPath,
    content: Vec<u8>,
    words: Fingerprint,
    /// It is a copy, byte for byte, so its origin is kept beside it.
    is_copy: bool,
    notes: Vec<String>,
}

/// The documents that are there.
#[derive(Default)]
struct Shelf {
    by_words: HashMap<Fingerprint, RelPath>,
    by_origin: HashMap<String, Vec<(RelPath, Fingerprint)>>,
    names: HashSet<String>,
}

fn origin_file(document: &RelPath) -> RelPath {
    RelPath::root().join(OWN_DIR).join("origins").join(&format!("{document}.txt"))
}

/// The origin that we wrote into a document, and the hash of what it says below that.
fn identify(text: &Text) -> (Option<String>, Fingerprint) {
    let is_ours = text.lines(text.all()).nth(1).is_some_and(|line| line.starts_with("x-llmwiki-origin"));
    let Some(page) = is_ours.then(|| Page::new(&RelPath::root(), text.as_str().to_owned())) else {
        return (None, text.fingerprint());
    };
    let origin = yaml::parse(page.yaml()).ok().and_then(|fields| yaml::text(fields[ORIGIN_KEY].clone()));
    (origin, Text::new(page.body().trim_start().to_owned()).fingerprint())
}

impl Shelf {
    fn read(workspace: &Workspace) -> Self {
        let (files, mut shelf) = (workspace.files_in(&workspace.config.documents).files, Self::default());
        let known = files.par_iter().filter_map(|path| Some((path, identify(&source::read(workspace, path).ok()?))));
        for (path, (origin, words)) in known.collect::<Vec<_>>() {
            let beside = || Some(workspace.read_optional(&origin_file(path)).ok()??.trim().to_owned());
            if let Some(origin) = origin.or_else(beside) {
                shelf.by_origin.entry(origin).or_default().push((path.clone(), words));
            }
            shelf.by_words.entry(words).or_insert(path.clone());
        }
        shelf.names.extend(files.iter().map(|path| fold(path.as_str())));
        shelf
    }
}

impl Adder<'_> {
    /// With no targets, fetches every saved address again.
    pub fn add(&self, targets: &[String]) -> Result<Additions> {
        let (mut shelf, mut done) = (Shelf::read(self.workspace), Additions::default());
        let mut saved: Vec<String> = shelf
            .by_origin
            .keys()
            .filter(|origin| targets.is_empty() && net::is_web_address(origin))
            .cloned()
            .collect();
        saved.sort_unstable();
        for target in targets.iter().chain(&saved) {
            if !target.contains("://") {
                for (file, name) in self.files(target, &mut done) {
                    let incoming = self.read(&file, &name).map_err(|cause| Unusable::new(file.display(), &cause));
                    self.store(incoming, &mut shelf, &mut done)?;
                }
                continue;
            }
            let url = url::Url::parse(target).map_or(target.clone(), String::from);
            let url = url.split('#').next().unwrap_or_default();
            let origin =
                secrets::mask(&net::without_credentials(url), &self.workspace.config.allow_secrets).into_owned();
            match shelf.by_origin.get(&origin).and_then(|copies| copies.first()).filter(|_| !self.refresh) {
                Some((path, _)) => done.unchanged.push(Addition { origin, path: path.clone() }),
                None => self.store(
                    self.download(url, &origin).map_err(|cause| Unusable::new(&origin, &cause)),
                    &mut shelf,
                    &mut done,
                )?,
            }
        }
        Ok(done)
    }

    /// The files that a path names, each with the place that it would have among the documents.
    fn files(&self, typed: &str, done: &mut Additions) -> Vec<(PathBuf, RelPath)> {
        let (workspace, documents) = (self.workspace, &self.workspace.config.documents);
        let top = match self.start.join(typed).canonicalize() {
            Ok(top) => top,
            Err(error) => {
                done.failed.push(Unusable::new(typed, &error.into()));
                return Vec::new();
            }
        };
        let own = [documents, &workspace.config.wiki].map(|folder| workspace.root().join(folder.as_str()));
        if top.starts_with(&own[0]) {
            done.notes.push(format!("{typed} is already among the documents"));
            return Vec::new();
        }
        let (mut files, mut passed_over) = (Vec::new(), 0);
        let mut walk = ignore::WalkBuilder::new(&top);
        walk.parents(false)
            .git_global(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| own.iter().all(|own| entry.path() != own));
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry) if entry.path().is_dir() && !entry.path_is_symlink() => continue,
                Ok(entry) => entry,
                Err(error) => {
                    done.failed.push(Unusable::new(typed, &Cause::Io(error.to_string())));
                    continue;
                }
            };
            let inside = top.parent().and_then(|parent| entry.path().strip_prefix(parent).ok()).and_then(Path::to_str);
            // A folder that the user names is wanted, even if its name hides it.
            let inside = inside.map(|inside| if entry.depth() > 0 { inside.trim_start_matches('.') } else { inside });
            let in_root =
                entry.path().strip_prefix(workspace.root()).ok().and_then(Path::to_str).and_then(RelPath::parse);
            let is_ours = in_root.is_some_and(|path| matches!(workspace.role(&path), Role::Own | Role::Page));
            match inside.and_then(|inside| documents.resolve(inside)).filter(|name| name.is_in(documents)) {
                Some(_) if is_ours && entry.depth() > 0 => {}
                Some(name) if workspace.role(&name) == Role::Document => files.push((entry.into_path(), name)),
                Some(_) if entry.depth() > 0 => passed_over += 1,
                Some(_) => done.failed.push(Unusable::new(
                    typed,
                    &Cause::other("is media, hidden, a key file or listed in .llmwikiignore", "add a document"),
                )),
                None => done.failed.push(Unusable::new(entry.path().display(), &Cause::OddName)),
            }
        }
        done.notes.extend(
            (passed_over > 0).then(|| format!("{typed}: passed over {passed_over} media, key or ignored files")),
        );
        files
    }

    /// A path that says nothing of this machine, where that is possible.
    fn origin_of(&self, file: &Path) -> String {
        let in_home = || Some(Path::new("~").join(file.strip_prefix(self.home.as_ref()?).ok()?));
        let shown = file.strip_prefix(self.workspace.root()).ok().map(Path::to_owned).or_else(in_home);
        shown.as_deref().unwrap_or(file).to_string_lossy().replace('\\', "/")
    }

    fn read(&self, file: &Path, name: &RelPath) -> Result<Incoming, Cause> {
        let (origin, bytes) = (self.origin_of(file), read_limited(file, SOURCE_LIMIT)?);
        if let Some(format) = Format::of_extension(name.extension()) {
            let converted = self.converter.convert(format, &bytes, None)?;
            let document = converted.document(&origin_line(&origin));
            return Ok(Incoming::new(
                origin,
                name.parent().join(&format!("{}.md", name.stem())),
                document,
                converted.notes,
            ));
        }
        let text = filled(decode(bytes.clone())?)?;
        Ok(Incoming { content: bytes, is_copy: true, ..Incoming::new(origin, name.clone(), text, Vec::new()) })
    }

    fn download(&self, url: &str, origin: &str) -> Result<Incoming, Cause> {
        let last =
            origin.split('?').next().and_then(|path| path.trim_end_matches('/').rsplit('/').next()).unwrap_or_default();
        let name = RelPath::parse(&percent_encoding::percent_decode_str(last).decode_utf8_lossy()).unwrap_or_default();
        let download = fetch::fetch(url, name.extension(), self.timeout)?;
        let place = |stem: &str, extension: &str| {
            let stem: String = stem.chars().take(60).collect();
            self.workspace.config.documents.join(&format!("{}.{extension}", names::file_slug(&stem)))
        };
        let Some(format) = download.format else {
            let kept = place(name.stem(), &names::file_slug(name.extension()));
            let is_usable =
                name.extension().starts_with(char::is_alphabetic) && self.workspace.role(&kept) == Role::Document;
            let incoming = Incoming::new(
                origin.into(),
                if is_usable { kept } else { place(name.name(), "txt") },
                filled(decode(download.bytes)?)?,
                Vec::new(),
            );
            return Ok(Incoming { is_copy: true, ..incoming });
        };
        let converted = self.converter.convert(format, &download.bytes, Some(&download.url))?;
        let stem = converted.title.as_deref().filter(|_| format == Format::Html).unwrap_or(name.stem());
        Ok(Incoming::new(
            origin.into(),
            place(stem, "md"),
            converted.document(&origin_line(origin)),
            converted.notes.clone(),
        ))
    }

    fn store(&self, incoming: Result<Incoming, Unusable>, shelf: &mut Shelf, done: &mut Additions) -> Result<()> {
        let Some(Incoming { origin, path, content, words, is_copy, notes }) =
            incoming.map_err(|unusable| done.failed.push(unusable)).ok()
        else {
            return Ok(());
        };
        // Of several documents from one place, the newest has the highest number in the folder where this one would go.
        let copies = shelf.by_origin.get(&origin).into_iter().flatten();
        let earlier = copies.max_by_key(|(old, _)| (old.folder() == path.folder(), old.as_str().len(), old)).cloned();
        let same = match &earlier {
            Some((path, old)) if self.refresh => (*old == words).then_some(path),
            _ => shelf.by_words.get(&words),
        };
        if let Some(path) = same.cloned() {
            done.unchanged.push(Addition { origin, path });
            return Ok(());
        }
        let lock = self.workspace.lock()?;
        let (path, list) = match earlier {
            Some((path, _)) if self.refresh => (path, &mut done.updated),
            earlier => {
                done.notes.extend(earlier.map(|(old, _)| {
                    format!("{old} came from the same place, and is kept; --refresh would have replaced it")
                }));
                let ending = &path.name()[path.stem().len()..];
                let numbered = (2..).map(|number| path.parent().join(&format!("{}-{number}{ending}", path.stem())));
                let mut places = std::iter::once(path.clone()).chain(numbered);
                let free = places.find(|place| !lock.exists(place) && shelf.names.insert(fold(place.as_str())));
                (free.expect("the numbers never run out"), &mut done.added)
            }
        };
        if is_copy {
            lock.write(&origin_file(&path), format!("{origin}\n"))?;
        }
        lock.write(&path, content)?;
        shelf.by_words.insert(words, path.clone());
        shelf.by_origin.entry(origin.clone()).or_default().push((path.clone(), words));
        done.notes.extend(notes.iter().map(|note| format!("{path}: {note}")));
        list.push(Addition { origin, path });
        Ok(())
    }
}

impl Incoming {
    fn new(origin: String, path: RelPath, text: String, notes: Vec<String>) -> Self {
        Self {
            words: identify(&Text::new(text.clone())).1,
            content: text.into_bytes(),
            is_copy: false,
            origin,
            path,
            notes,
        }
    }
}

fn origin_line(origin: &str) -> String {
    format!("{ORIGIN_KEY}: {}\n", yaml::line(&origin))
}

fn filled(text: String) -> Result<String, Cause> {
    if text.trim().is_empty() { Err(Cause::other("is empty", "leave it out")) } else { Ok(text) }
}
