//! Adding what is new in a conversation to its copy. A copy is only ever added to, so its lines never move.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{Filter, Synced};
use crate::intake::transcript::{self, Conversation, Entry, Event, Redactor, Renderer, Sink};
use crate::source::{Fingerprint, yaml};
use crate::wiki::names;
use crate::workspace::{Cause, Lock, RelPath, SOURCE_LIMIT};

/// Past this a copy goes on in another file, so that each stays a usable source.
const PART_BYTES: u64 = SOURCE_LIMIT - (4 << 20);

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
            copies.keys.extend(transcript::keys_in(BufReader::new(lock.open(&file)?)).map(|(key, _)| key));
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
    /// The entry before the next, if a copy has it already.
    last_old: Option<Fingerprint>,
    /// The line of each entry in the conversation's own copy. It is read when first needed.
    lines: Option<HashMap<Fingerprint, usize>>,
}

pub struct Copier<'a> {
    lock: &'a Lock,
    filter: &'a Filter,
    redactor: &'a Redactor<'a>,
    copies: Copies,
    file: PathBuf,
    open: Option<Open<'a>>,
    write_error: Option<anyhow::Error>,
    pub done: Synced,
}

impl Sink for Copier<'_> {
    fn take(&mut self, conversation: &Conversation, entry: Entry) -> ControlFlow<()> {
        let is_foreign = self.open.is_none()
            && conversation.folder.is_some()
            && !self.filter.is_of_project(conversation, &self.file);
        let is_blank =
            matches!(&entry.event, Event::Said(_, text) | Event::Interjected(text) if text.trim().is_empty());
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

impl<'a> Copier<'a> {
    pub fn new(lock: &'a Lock, filter: &'a Filter, redactor: &'a Redactor, dry_run: bool) -> Result<Self> {
        let (copies, done) =
            (Copies::read(lock, lock.config.documents.join("transcripts"))?, Synced { dry_run, ..Synced::default() });
        Ok(Self { lock, filter, redactor, copies, file: PathBuf::new(), open: None, write_error: None, done })
    }

    /// The outer error is a write that failed, which ends the run. The inner result is [`transcript::read`]'s.
    pub fn copy(&mut self, file: &Path) -> Result<Result<Option<usize>, Cause>> {
        self.file = file.to_owned();
        let read = transcript::read(file, self);
        self.discard();
        self.write_error.take().map_or(Ok(read), Err)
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
                last_old: None,
                lines: None,
            }
        });
        for entry in open.renderer.admit(entry) {
            let known =
                std::iter::once(&entry.key).chain(&entry.aliases).find(|key| self.copies.keys.contains(key)).copied();
            if let Some(key) = known {
                (open.has_old_entries, open.last_old) = (open.has_old_entries || open.keys.is_empty(), Some(key));
                continue;
            }
            let mut text = String::new();
            if let Some((last_old, (_, own))) = open.last_old.take().zip(self.copies.latest.get(&open.identity)) {
                let read = || self.lock.open(own).map(|file| transcript::keys_in(BufReader::new(file)).collect());
                let lines = open.lines.get_or_insert_with(|| read().unwrap_or_default());
                let is_in_order = |line: &usize| open.keys.is_empty() && lines.values().all(|other| other <= line);
                text.extend(
                    lines
                        .get(&last_old)
                        .filter(|line| !is_in_order(line))
                        .map(|line| open.renderer.out_of_order(Some(*line))),
                );
            } else if open.keys.is_empty() && !open.has_old_entries && self.copies.latest.contains_key(&open.identity) {
                text = open.renderer.out_of_order(None);
            }
            self.copies.keys.insert(entry.key);
            open.keys.push(entry.key);
            text += &open.renderer.render(&entry);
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
        let (is_empty, has_old_entries) =
            self.open.as_ref().map_or((true, false), |open| (open.keys.is_empty(), open.has_old_entries));
        let is_wanted = !self.filter.is_old(conversation) && self.filter.is_of_project(conversation, &self.file);
        let count = if !is_wanted {
            &mut self.done.filtered
        } else if self.filter.is_live(conversation, &self.file, self.lock.now()) {
            &mut self.done.live
        } else if is_empty && has_old_entries {
            &mut self.done.unchanged
        } else if is_empty {
            &mut self.done.filtered
        } else {
            self.open.take().map_or(Ok(()), |open| self.store(conversation, open))?;
            &mut self.done.converted
        };
        *count += 1;
        for (kind, number) in conversation.unknown.iter().filter(|_| is_wanted) {
            let name = format!("{}: {}", conversation.host.names().1, self.redactor.redact(kind));
            *self.done.unknown_records.entry(name).or_default() += number;
        }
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
        if !self.done.dry_run && self.copies.latest.is_empty() {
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
            if !self.done.dry_run {
                self.lock.append(&path, &header, new)?;
            }
            self.done.files.push(path.clone());
        }
        self.copies.latest.insert(open.identity, (number, path));
        Ok(())
    }
}
