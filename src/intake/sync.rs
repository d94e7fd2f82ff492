//! `sync`: copies conversations into the documents. A copy is only ever added to, so its lines never move.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Unusable;
use super::transcript::{self, Conversation, Entry, Event, Homes, Host, Redactor, Renderer, Sink};
use crate::source::Fingerprint;
use crate::wiki::{names, yaml};
use crate::workspace::{Cause, Lock, RelPath, SOURCE_LIMIT};

/// A conversation with a record this recent is taken to be going on.
const LIVE: SignedDuration = SignedDuration::from_mins(30);
/// Past this a copy goes on in another file, so that each stays a usable source.
const PART_BYTES: u64 = SOURCE_LIMIT - (4 << 20);

pub enum Project {
    /// A folder with all below it, and perhaps the top of its repository alone.
    Folder(PathBuf, Option<PathBuf>),
    Named(String),
}

pub struct Filter {
    /// `None` for every project.
    pub project: Option<Project>,
    pub since: Option<Timestamp>,
    pub include_live: bool,
    /// The session that is running this command.
    pub own_session: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Synced {
    pub converted: usize,
    pub unchanged: usize,
    pub live: usize,
    pub filtered: usize,
    pub failed: usize,
    pub bad_lines: usize,
    /// The copies that were made or extended.
    pub files: Vec<RelPath>,
    pub errors: Vec<Unusable>,
    pub dry_run: bool,
}

impl Project {
    fn holds(&self, conversation: &Conversation, file: &Path) -> bool {
        let listed = || (conversation.host == Host::Gemini).then(|| Homes::gemini_project(file))?;
        let folder = conversation.folder.clone().or_else(listed).map(|folder| folder.canonicalize().unwrap_or(folder));
        match self {
            Self::Named(name) => folder.is_some_and(|folder| folder.iter().any(|part| part.eq_ignore_ascii_case(name))),
            Self::Folder(root, top) => {
                let hash = |folder: &PathBuf| format!("{:x}", Sha256::digest(folder.as_os_str().as_encoded_bytes()));
                folder.is_some_and(|folder| folder.starts_with(root) || Some(&folder) == top.as_ref())
                    || conversation
                        .folder_hash
                        .as_ref()
                        .is_some_and(|own| [root].into_iter().chain(top).any(|folder| hash(folder) == *own))
            }
        }
    }
}

/// With no `from`, looks where the hosts keep their transcripts.
pub fn sync(lock: &Lock, homes: &Homes, from: &[PathBuf], filter: &Filter, dry_run: bool) -> Result<Synced> {
    let (redactor, folder) =
        (Redactor::new(&lock.config, homes.user.as_deref())?, lock.config.documents.join("transcripts"));
    let mut copier = Copier {
        copies: Copies::read(lock, folder)?,
        lock,
        filter,
        redactor: &redactor,
        file: PathBuf::new(),
        open: None,
        write_error: None,
        done: Synced { dry_run, ..Synced::default() },
    };
    let places = if from.is_empty() { homes.folders() } else { from.to_vec() };
    for (file, is_named) in transcript_files(&places, &mut copier.done.errors) {
        copier.file.clone_from(&file);
        let is_expected = is_named || file.to_string_lossy().to_lowercase().contains(".jsonl");
        let unknown = || {
            Cause::other(
                "holds no conversation of Claude Code, Codex CLI, Gemini CLI or ChatGPT",
                "name a transcript, or add it with `llmwiki add`",
            )
        };
        let cause = match transcript::read(&file, &mut copier) {
            Ok(Some(bad_lines)) => {
                copier.done.bad_lines += bad_lines;
                None
            }
            // A host's folders hold other files too.
            Ok(None) => (is_expected && !from.is_empty()).then(unknown),
            Err(cause) => Some(cause),
        };
        copier.discard();
        copier.done.errors.extend(cause.map(|cause| Unusable::new(file.display(), &cause)));
        copier.write_error.take().map_or(Ok(()), Err)?;
    }
    Ok(Synced { failed: copier.done.errors.len(), ..copier.done })
}

/// Each file, and whether it was named itself. The shortest come first: a resumed conversation holds all of its original.
fn transcript_files(places: &[PathBuf], errors: &mut Vec<Unusable>) -> Vec<(PathBuf, bool)> {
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
                    errors.extend(error.into_io_error().map(|error| Unusable::new(path, &error.into())));
                }
            }
        }
    }
    files.sort();
    files.into_iter().map(|(_, file, is_named)| (file, is_named)).collect()
}

/// The transcripts that are already there.
struct Copies {
    folder: RelPath,
    keys: HashSet<Fingerprint>,
    /// By the hash that ends their names: each conversation's latest part, and its number.
    latest: HashMap<String, (usize, RelPath)>,
}

impl Copies {
    fn read(lock: &Lock, folder: RelPath) -> Result<Self> {
        let listing = lock.files_in(&folder);
        let mut copies = Self { folder, keys: HashSet::default(), latest: HashMap::default() };
        for file in listing.files.into_iter().filter(|file| file.has_extension(&["md"])) {
            copies.keys.extend(transcript::keys_in(BufReader::new(lock.open(&file)?)));
            let numbered = file.stem().rsplit_once(".part").and_then(|(stem, part)| Some((stem, part.parse().ok()?)));
            let (stem, part) = numbered.unwrap_or((file.stem(), 1));
            let latest = copies
                .latest
                .entry(stem.rsplit('-').next().unwrap_or_default().to_owned())
                .or_insert((part, file.clone()));
            *latest = latest.clone().max((part, file));
        }
        Ok(copies)
    }
}

/// The new text of the conversation being read, spooled to disk.
struct Open<'a> {
    renderer: Renderer<'a>,
    identity: String,
    parts: Vec<BufWriter<File>>,
    room: u64,
    keys: Vec<Fingerprint>,
    has_old_entries: bool,
}

struct Copier<'a> {
    lock: &'a Lock<'a>,
    filter: &'a Filter,
    redactor: &'a Redactor<'a>,
    copies: Copies,
    file: PathBuf,
    open: Option<Open<'a>>,
    write_error: Option<anyhow::Error>,
    done: Synced,
}

impl Sink for Copier<'_> {
    fn take(&mut self, conversation: &Conversation, entry: Entry) -> ControlFlow<()> {
        let is_foreign = self.open.is_none() && conversation.folder.is_some() && !self.is_wanted(conversation);
        let is_blank = matches!(&entry.event, Event::Said(_, text) if text.trim().is_empty());
        if !is_foreign && !is_blank {
            self.write_error = self.spool(conversation, Some(entry)).err().or(self.write_error.take());
        }
        if is_foreign || self.write_error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn finish(&mut self, conversation: &Conversation) {
        if self.write_error.is_none() {
            self.write_error = self.spool(conversation, None).and_then(|()| self.conclude(conversation)).err();
        }
        self.discard();
    }
}

impl Copier<'_> {
    fn is_wanted(&self, conversation: &Conversation) -> bool {
        self.filter.project.as_ref().is_none_or(|project| project.holds(conversation, &self.file))
    }

    fn is_live(&self, conversation: &Conversation) -> bool {
        let modified = || Timestamp::try_from(self.file.metadata().ok()?.modified().ok()?).ok();
        let is_recent = conversation
            .updated
            .or_else(modified)
            .is_some_and(|time| self.lock.now().duration_since(time).abs() < LIVE);
        let is_own = self
            .filter
            .own_session
            .as_ref()
            .is_some_and(|own| *own == conversation.id || conversation.session.as_ref() == Some(own));
        !self.filter.include_live && conversation.host != Host::ChatGpt && (is_recent || is_own)
    }

    fn spool(&mut self, conversation: &Conversation, entry: Option<Entry>) -> Result<()> {
        let open = self.open.get_or_insert_with(|| {
            let parts =
                [conversation.host.names().0, &conversation.id, conversation.session.as_deref().unwrap_or_default()];
            let identity = format!("{:010x}", Fingerprint::of_parts(parts).0 >> 24);
            let used = self.copies.latest.get(&identity).map_or(0, |(_, file)| self.lock.size(file));
            let room = PART_BYTES.saturating_sub(used);
            Open {
                renderer: Renderer::new(self.redactor),
                identity,
                parts: Vec::new(),
                room,
                keys: Vec::new(),
                has_old_entries: false,
            }
        });
        for entry in open.renderer.admit(entry) {
            if !self.copies.keys.insert(entry.key) {
                open.has_old_entries |= open.keys.is_empty();
                continue;
            }
            open.keys.push(entry.key);
            let text = open.renderer.render(&entry);
            let is_full = text.len() as u64 > open.room;
            for _ in 0..usize::from(open.parts.is_empty()) + usize::from(is_full) {
                open.parts.push(BufWriter::new(tempfile::tempfile()?));
            }
            open.room = if is_full { PART_BYTES } else { open.room }.saturating_sub(text.len() as u64);
            open.parts.last_mut().map_or(Ok(()), |part| part.write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    /// Forgets a conversation that was not stored, so that another copy of its entries still counts as new.
    fn discard(&mut self) {
        for key in self.open.take().into_iter().flat_map(|open| open.keys) {
            self.copies.keys.remove(&key);
        }
    }

    fn conclude(&mut self, conversation: &Conversation) -> Result<()> {
        let is_old = self.filter.since.is_some_and(|since| conversation.updated.is_some_and(|time| time < since));
        let (is_empty, has_old_entries) =
            self.open.as_ref().map_or((true, false), |open| (open.keys.is_empty(), open.has_old_entries));
        let count = match () {
            () if is_old || !self.is_wanted(conversation) => &mut self.done.filtered,
            () if self.is_live(conversation) => &mut self.done.live,
            () if is_empty && has_old_entries => &mut self.done.unchanged,
            () if is_empty => &mut self.done.filtered,
            () => {
                self.open.take().map_or(Ok(()), |open| self.store(conversation, open))?;
                &mut self.done.converted
            }
        };
        *count += 1;
        Ok(())
    }

    fn store(&mut self, conversation: &Conversation, open: Open) -> Result<()> {
        let (short, long) = conversation.host.names();
        let title = conversation.title.as_ref().map(|title| self.redactor.redact(title)).or(open.renderer.opening);
        let title = title.filter(|title| !title.trim().is_empty()).unwrap_or(format!("A conversation in {long}"));
        let day = conversation.started.map_or("undated".into(), |time| time.strftime("%Y-%m-%d").to_string());
        let words: String = names::slug(&title).chars().take(48).collect();
        let name = format!("{day}-{short}-{}-{}.md", words.trim_end_matches('-'), open.identity);
        let (mut number, mut path) =
            self.copies.latest.get(&open.identity).cloned().unwrap_or((1, self.copies.folder.join(&name)));
        if !self.done.dry_run && !self.lock.exists(&self.copies.folder) {
            self.lock.keep_out_of_git(&self.copies.folder)?;
        }
        for (at, part) in open.parts.into_iter().enumerate() {
            if at > 0 {
                number += 1;
                path = self
                    .copies
                    .folder
                    .join(&format!("{}.part{number}.md", path.stem().split(".part").next().unwrap_or_default()));
            }
            let mut new = part.into_inner().map_err(io::Error::from)?;
            if new.stream_position()? == 0 {
                continue;
            }
            new.rewind()?;
            let sequel = if open.has_old_entries || number > 1 {
                "\nIts earlier turns are in another transcript.\n"
            } else {
                ""
            };
            let header = format!("---\ntitle: {}\nhost: {long}\ndate: {day}\n---\n{sequel}", yaml::line(&title));
            let old: Box<dyn Read> = if self.lock.exists(&path) {
                Box::new(self.lock.open(&path)?)
            } else {
                Box::new(io::Cursor::new(header))
            };
            if !self.done.dry_run {
                self.lock.write_from(&path, &mut old.chain(new))?;
            }
            self.done.files.push(path.clone());
        }
        self.copies.latest.insert(open.identity, (number, path));
        Ok(())
    }
}
