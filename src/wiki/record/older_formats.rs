//! Formats 1 and 2, which kept the bookkeeping in the frontmatter. Such a page is given its record when it is read, and
//! loses those keys when it is written.

use foldhash::HashSet;
use serde::de::DeserializeOwned;

use super::facts::{Anchor, Author, PinLine, ProposalTask, Record, Written};
use super::keys::{PageVersion, TextKey};
use crate::source::yaml::{self, Mapping, Value};
use crate::source::{Fingerprint, Lines, Span};
use crate::wiki::Edits;
use crate::wiki::authorship::parts::{Part, PartKind, as_written};
use crate::wiki::markdown::{Link, LinkForm, encode_path, escape, without_place};
use crate::wiki::page::frontmatter::{self, Item};
use crate::wiki::page::meta::parse_repo_uri;
use crate::wiki::page::{Format, PLACEHOLDER, Page};
use crate::wiki::tasks::task::Task;
use crate::workspace::RelPath;

const PREFIX: &str = "x-llmwiki-";
const PIN: &str = "x-llmwiki-pin";
const LINK: &str = "x-llmwiki-link";
/// Lines of a record, which a merge with an older page has no other file to put in.
const RECORD: &str = "x-llmwiki-record";
/// A page's own keys, after the prefix.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "declined", "extract", "hash", "offered", "proposal", "record", "stood", "superseded-by", "superseded-hash", "task",
    "ties", "unlisted", "verdicts", "wanted", "weighed", "writer",
];
/// No document has this hash, so a page whose own can't be read is stale.
const DAMAGED_HASH: Fingerprint = Fingerprint(1);

/// Gives another page as it is stored, for a task that holds a hash of it.
pub type OtherPages<'a> = &'a dyn Fn(&RelPath) -> Option<Page>;

impl Page {
    /// Adds to the record what an older format keeps in the frontmatter.
    pub(in crate::wiki) fn read_older_format(&mut self, others: OtherPages) {
        let header = self.odd_header().map_or(self.yaml(), |odd| &self.body()[..odd.length]).to_owned();
        let has_key = |key: &&str| header.contains(&format!("{PREFIX}{key}:"));
        let is_ours = self.meta.generated.as_ref().is_some_and(|event| event.by.starts_with("llmwiki/"));
        let has_older_keys = header.contains(PREFIX) && KEYS.iter().chain(&["pin"]).any(has_key);
        if !is_ours && !has_older_keys {
            return;
        }
        self.format = Format::Older;
        let (fields, invalid) = frontmatter::read(self.yaml());
        let (mut record, mut reader) = (Record::clone(&self.record), Reader { fields: &fields, damaged: None });
        record.add_lines(fields.get(RECORD).and_then(Value::as_str).unwrap_or_default());
        let pins = self.older_pins(&fields, &record);
        let is_partly_read = header.matches(PIN).count()
            > reader.items().iter().filter(|it| it.get(PIN).is_some()).count()
            || KEYS.iter().any(|key| has_key(key) && reader.value(key).is_none());
        record.pins.extend(pins);
        reader.read_plain_keys(&mut record);
        self.edit_record(|own| *own = record.clone());

        if is_ours {
            self.read_older_authors(&reader, &mut record);
        }
        let own_path = self.path.clone();
        if let Some((uuid, task)) = self.sentinel.zip(reader.value("task")) {
            record.tasks.extend(older_task(task, Some(self), others).map(|task| (uuid, task)));
        }
        if let Some(origin) = reader.value("proposal") {
            record.proposal = older_origin(origin, others(&own_path).as_ref(), others).map(Box::new);
        }
        self.edit_record(|own| *own = record);
        if let Some(key) = reader.damaged {
            self.format = Format::Unreadable(format!("has an item of `{PREFIX}{key}` that can't be read"));
        } else if is_partly_read {
            let why = invalid.map(|it| it.message).or_else(|| Some(self.odd_header()?.fault().message));
            let why = why.unwrap_or_default();
            self.format = Format::Unreadable(format!("has citations in frontmatter that can't be read: {why}"));
        }
    }

    /// Those formats pinned for whatever words stood on a citation. A claim that `known` names has been seen to since.
    fn older_pins(&self, fields: &Mapping, known: &Record) -> Vec<PinLine> {
        let named: HashSet<TextKey> = known.pins.iter().flat_map(|line| line.claims.clone()).collect();
        let claims = self.claims();
        let line = |item: &Value| {
            let (anchor, span) = self.older_citation(item)?;
            let pin =
                yaml::text(item.get(PIN)?.clone()).filter(|pin| !pin.trim().is_empty()).unwrap_or("damaged".into());
            let mut claims = self.claims_on(&anchor, &span, claims);
            claims.retain(|claim| !named.contains(claim));
            Some(PinLine { anchor, span, pin, claims })
        };
        let items = yaml::items(fields.get("sources").cloned().unwrap_or_default());
        // An item may be a citation before it has a pin, and then its footnote says all.
        items.iter().filter_map(line).collect()
    }

    fn older_citation(&self, item: &Value) -> Option<(Anchor, Span)> {
        let (path, lines) = parse_repo_uri(item["resource"].as_str()?)?;
        let anchor = match (item[LINK].as_str(), yaml::text(item["id"].clone())) {
            (Some("live"), _) => self.footnote_to(&path, lines).map_or(Anchor::Link, Anchor::Footnote),
            (Some(address), _) => Anchor::Permalink(address.into()),
            (None, Some(id)) if self.defines(&id) || !self.uses_of(&id).is_empty() => Anchor::Footnote(id),
            (None, _) => Anchor::Listed,
        };
        // Lines that can't be read leave a pin that matches nothing.
        Some((anchor, Span::new(&path, lines.unwrap_or(Lines::new(0, 0)))))
    }

    /// The label of a footnote that a person wrote just as llmwiki writes those of citations.
    fn footnote_to(&self, path: &RelPath, lines: Option<Lines>) -> Option<String> {
        let leads_there =
            |link: &Link| link.lines() == lines && self.path.resolve_beside(&link.name()).as_ref() == Some(path);
        let mut footnotes = self.scan().footnotes.iter().filter(|footnote| footnote.names_lines);
        footnotes.find(|it| self.opening_link(it).is_some_and(leads_there)).map(|it| it.label.clone())
    }

    fn read_older_authors(&self, reader: &Reader, record: &mut Record) {
        let generated = reader.fields.get("generated").cloned().unwrap_or_default();
        let text = |key: &str| yaml::text(generated[key].clone());
        let extract: Option<Fingerprint> = reader.value("extract").and_then(yaml::typed);
        let whole = text("x-llmwiki-whole").as_deref().and_then(Fingerprint::parse);
        let by = match reader.value("writer").and_then(yaml::text) {
            Some(name) => Author::Model { name, is_blind: false },
            // Format 1 kept no other sign of an extract that a person had accepted.
            None if extract.or(whole).is_some() || self.body().contains("`extract` backend chose") => Author::Extract,
            None => Author::Agent,
        };
        record.written.set(Written { at: text("at").unwrap_or("1970-01-01".into()), by });
        let short_key = |text: &str| format!("{:016x}", Fingerprint::of_parts([text]).0)[..6].to_owned();
        if let Some(keys) = text("x-llmwiki-parts") {
            let keys: HashSet<&str> = (0..keys.len()).step_by(6).filter_map(|at| keys.get(at..at + 6)).collect();
            let is_supplied = |part: &Part| keys.contains(&*short_key(&as_written(self, part)));
            let (parts, writers_parts) = (self.parts(), record.writers_parts.get_or_insert_default());
            // Headings had no keys. One is the writer's if all the text directly below it is.
            for section in parts.chunk_by(|_, next| next.kind != PartKind::Heading) {
                let is_whole = section[1..].iter().all(is_supplied);
                let supplied =
                    section.iter().filter(|it| is_supplied(it) || (is_whole && it.kind == PartKind::Heading));
                writers_parts.extend(supplied.map(Part::key));
            }
            let is_supplied = self.meta.description.as_deref().map(short_key) == text("x-llmwiki-described");
            record.writers_description = is_supplied.then(|| self.version().description);
        }
        let is_unedited = |prose: Fingerprint| match whole {
            Some(whole) => whole == self.older_whole_hash(),
            // The backend writes no marker, and links only in the overview.
            None => {
                prose == self.older_prose_hash()
                    && self.scan().marks.iter().all(|mark| mark.label().is_some())
                    && (self.body_links().next().is_none() || self.path.stem() == "overview")
            }
        };
        record.extract = extract.map(|prose| if is_unedited(prose) { self.version() } else { PageVersion::default() });
    }

    pub fn may_be_of_older_format(text: &str) -> bool {
        frontmatter::locate(text).is_some_and(|(yaml, _)| text[yaml].contains(PREFIX))
    }

    pub(in crate::wiki) fn is_in_older_format(&self) -> bool {
        matches!(self.format, Format::Older | Format::Unreadable(_))
    }

    /// Whether saving it would move it on to format 3.
    pub fn needs_upgrade(&self) -> bool {
        self.format != Format::Newest
    }

    /// The page in format 3, if it can be had without damage to its frontmatter.
    pub(in crate::wiki) fn upgraded(self) -> Self {
        if self.format == Format::Older { self.in_newest_format() } else { self }
    }

    /// Without the keys that are now in its record, and with short footnotes.
    fn in_newest_format(&self) -> Self {
        let (mut page, citations) = (self.clone(), self.citations());
        let is_a_link = |label: &str| self.scan().footnotes.iter().any(|it| it.label == label && it.link_end.is_some());
        let is_owners = |item: &Item| {
            let has_more = item.value.as_mapping().is_none_or(|fields| {
                fields.keys().filter_map(Value::as_str).any(|key| !["id", "resource", PIN, LINK].contains(&key))
            });
            match self.older_citation(&item.value) {
                _ if has_more => true,
                Some((Anchor::Footnote(label), _)) => item.value.get(PIN).is_none() || !is_a_link(&label),
                // A pin whose sentence was deleted.
                Some((Anchor::Listed, _)) => !self.is_ours() || item.value.get(PIN).is_none(),
                Some(_) => false,
                None => true,
            }
        };
        let written_at = self.record.written.get().map(|written| written.at.as_str()).unwrap_or_default();
        let reviews = Vec::from_iter(self.meta.verified.iter().filter(|review| *review.at >= *written_at));
        page.edit(|frontmatter| {
            let mut items = frontmatter.items("sources");
            let has_ours = items.iter().any(|item| item.value.get(PIN).is_some());
            items.retain(is_owners);
            items.iter_mut().for_each(|item| [PIN, LINK].into_iter().for_each(|key| item.remove(key)));
            if has_ours {
                frontmatter.set_items("sources", &items);
            }
            KEYS.iter().for_each(|key| frontmatter.remove(&format!("{PREFIX}{key}")));
            if self.is_ours() {
                frontmatter.remove("generated");
            }
            // With no time of writing beside it, a review of an earlier body would pass for one of this.
            if reviews.len() < self.meta.verified.len() {
                frontmatter.set_or_remove("verified", &reviews);
            }
        });
        let footnotes = citations.iter().filter(|it| it.pin.is_some()).filter_map(|it| Some((it.label()?, it.span()?)));
        page.rewrite_footnotes(&Vec::from_iter(footnotes));
        page.format = Format::Upgraded;
        page.edit_record(|_| ());
        page
    }

    /// For one side of a merge: the page in format 3, and the lines that its record gains by that.
    pub fn split_for_merge(&self) -> (Self, String) {
        let mut page = self.clone();
        page.read_older_format(&|_| None);
        if page.format != Format::Older {
            return (self.clone(), String::new());
        }
        let page = page.in_newest_format();
        let lines = page.record_text("");
        (page, lines)
    }

    /// Keeps lines of a record in the frontmatter, until the page is next written.
    pub fn hold_record_lines(&mut self, lines: &str) {
        if !lines.is_empty() {
            self.edit(|frontmatter| frontmatter.set(RECORD, &lines));
        }
    }

    /// Of every byte of the body but its line endings, the blank lines at its ends, and the footnotes of citations.
    fn older_body_hash(&self) -> Fingerprint {
        if self.is_bare_placeholder() {
            return Fingerprint::of_parts([PLACEHOLDER]);
        }
        let mut footnotes = HashSet::default();
        for item in frontmatter::items(self.yaml(), "sources") {
            let Some((Anchor::Footnote(id), span)) = self.older_citation(&item.value) else { continue };
            let (target, lines) = (encode_path(&span.path.relative_to(&self.path)), span.lines.fragment());
            let link = format!("[^{id}]: [{}]({target}#{lines})", escape(&span.to_string()));
            footnotes.extend([format!("{link} ([on GitHub]({target}?plain=1#{lines}))"), link]);
        }
        let lines = Vec::from_iter(self.body().lines().filter(|line| !footnotes.contains(without_place(line))));
        let is_filled = |line: &&str| !line.trim().is_empty();
        let start = lines.iter().position(is_filled).unwrap_or(0);
        Fingerprint::of_parts(&lines[start..lines.iter().rposition(is_filled).map_or(start, |last| last + 1)])
    }

    /// Of the body's words alone.
    fn older_prose_hash(&self) -> Fingerprint {
        if self.is_placeholder() {
            return Fingerprint::of_parts(PLACEHOLDER.split_whitespace());
        }
        let (body, scan, mut edits) = (self.body(), self.scan(), Edits::default());
        for link in &scan.links {
            edits.replace(if link.form == LinkForm::Wiki { link.range.clone() } else { link.target_range.clone() }, "");
        }
        scan.marks.iter().for_each(|mark| edits.replace(mark.range.clone(), ""));
        let is_a_link = |text: &str| without_place(text).ends_with(')') && !text.contains('\n');
        for footnote in scan.footnotes.iter().filter(|it| it.link_end.is_some() && is_a_link(&body[it.range.clone()])) {
            edits.replace(footnote.range.clone(), "");
        }
        Fingerprint::of_parts(edits.apply(body).split_whitespace())
    }

    fn older_whole_hash(&self) -> Fingerprint {
        let [title, description] =
            [&self.meta.title, &self.meta.description].map(|it| it.as_deref().unwrap_or_default());
        Fingerprint::of_parts([&self.older_body_hash().to_string(), title, description])
    }

    /// Its version, if it is still the body that these hashes were made of; and else that of no body.
    fn version_if_still(&self, prose: &Value, bodies: &Value) -> PageVersion {
        let bodies: Vec<Fingerprint> = yaml::typed(bodies.clone()).unwrap_or_default();
        // Once a page is of format 3, its footnotes are no longer those that the exact hash leaves out.
        let is_same = if bodies.is_empty() || !self.is_in_older_format() && !self.record.pins.is_empty() {
            yaml::typed(prose.clone()) == Some(self.older_prose_hash())
        } else {
            bodies.contains(&self.older_body_hash())
        };
        PageVersion { text: if is_same { self.version().text } else { TextKey::default() }, ..self.version() }
    }
}

struct Reader<'a> {
    fields: &'a Mapping,
    damaged: Option<&'static str>,
}

impl Reader<'_> {
    fn value(&self, key: &str) -> Option<Value> {
        self.fields.get(format!("{PREFIX}{key}")).cloned()
    }

    fn items(&self) -> Vec<Value> {
        yaml::items(self.fields.get("sources").cloned().unwrap_or_default())
    }

    fn list<T: DeserializeOwned>(&mut self, key: &'static str) -> Vec<T> {
        let items = Vec::from_iter(yaml::items(self.value(key).unwrap_or_default()).into_iter().map(yaml::typed));
        if items.iter().any(Option::is_none) {
            self.damaged = Some(key);
        }
        items.into_iter().flatten().collect()
    }

    fn read_plain_keys(&mut self, record: &mut Record) {
        record.verdicts.extend(self.list("verdicts"));
        record.ties.splice(..0, self.list("ties"));
        record.offered.extend(self.list::<Fingerprint>("offered"));
        record.accepted_doubts.extend(self.list::<Fingerprint>("stood"));
        record.compared_replacements.extend(self.list::<Fingerprint>("weighed"));
        record.wanted.extend(yaml::items(self.value("wanted").unwrap_or_default()).into_iter().filter_map(yaml::text));
        self.value("hash").into_iter().for_each(|it| record.document_hash.set(yaml::typed(it).unwrap_or(DAMAGED_HASH)));
        self.value("unlisted").and_then(yaml::typed).into_iter().for_each(|count| record.unlisted.set(count));
        record.declined = self.value("declined").and_then(yaml::typed).or(record.declined);
        if let Some((new, _)) = self.value("superseded-by").and_then(|it| parse_repo_uri(it.as_str()?)) {
            (record.replaced_by, record.replacement_hash) =
                (Some(new), self.value("superseded-hash").and_then(yaml::typed));
        }
    }
}

fn older_task(stored: Value, page: Option<&Page>, others: OtherPages) -> Option<Task> {
    let mut task: Task = yaml::typed(stored.clone())?;
    let about: Option<[Fingerprint; 2]> = yaml::typed(stored["about"].clone());
    task.staged_on.extend(page.map(|page| {
        let mut version = page.version_if_still(&stored["prose"], &stored["body"]);
        let is_edited =
            |at: usize, text: &Option<String>| about.is_some_and(|it| it[at] != Fingerprint::of_parts(text));
        version.title.0 ^= u32::from(is_edited(0, &page.meta.title));
        version.description.0 ^= u32::from(is_edited(1, &page.meta.description));
        version
    }));
    let merged = task.merges.as_ref().and_then(others);
    task.merged_on.extend(merged.map(|page| page.version_if_still(&stored["merged_prose"], &stored["merged_body"])));
    Some(task)
}

fn older_origin(stored: Value, page: Option<&Page>, others: OtherPages) -> Option<ProposalTask> {
    Some(ProposalTask { task: older_task(stored["task"].clone(), page, others)?, ..yaml::typed(stored)? })
}
