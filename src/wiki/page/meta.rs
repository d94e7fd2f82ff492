//! The frontmatter keys that llmwiki reads. A value of the wrong shape is passed over, since the key may be another tool's.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::named_files::{NamedFile, StoredDocumentLink};
use crate::source::yaml::{self, Mapping, Value};
use crate::source::{Fingerprint, Lines};
use crate::wiki::markdown::encode_path;
use crate::wiki::tasks::task::Task;
use crate::wiki::tasks::verdict::Verdict;
use crate::workspace::RelPath;
use crate::workspace::ascii::split_first;

pub mod keys {
    pub const PIN: &str = "x-llmwiki-pin";
    pub const LINK: &str = "x-llmwiki-link";
    pub const SENTENCE: &str = "x-llmwiki-sentence";
    pub const TIES: &str = "x-llmwiki-ties";
    pub const TASK: &str = "x-llmwiki-task";
    pub const HASH: &str = "x-llmwiki-hash";
    pub const WANTED: &str = "x-llmwiki-wanted";
    pub const OFFERED: &str = "x-llmwiki-offered";
    pub const DECLINED: &str = "x-llmwiki-declined";
    pub const WRITER: &str = "x-llmwiki-writer";
    pub const PROPOSAL: &str = "x-llmwiki-proposal";
    pub const EXTRACT: &str = "x-llmwiki-extract";
    pub const VERDICTS: &str = "x-llmwiki-verdicts";
    pub const REPLACED_BY: &str = "x-llmwiki-superseded-by";
    pub const REPLACEMENT_HASH: &str = "x-llmwiki-superseded-hash";
    pub const WEIGHED: &str = "x-llmwiki-weighed";
    pub const UNLISTED: &str = "x-llmwiki-unlisted";
    pub const PRIVATE: &str = "x-llmwiki-private";
    pub const UNPUBLISHED: &str = "x-llmwiki-unpublished";
    pub const STOOD: &str = "x-llmwiki-stood";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Draft,
    #[default]
    Stable,
    Deprecated,
}

/// A page's `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PageKind {
    /// It stands for one document.
    Source,
    Topic,
    Answer,
    Overview,
    /// A type of the user's, or of another tool.
    Other,
}

impl PageKind {
    fn read(text: &str) -> Self {
        match text.to_ascii_lowercase().as_str() {
            "source" => Self::Source,
            "topic" => Self::Topic,
            "answer" => Self::Answer,
            "overview" => Self::Overview,
            _ => Self::Other,
        }
    }
}

/// Who did something, and when.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub by: String,
    #[serde(default)]
    pub at: String,
    #[serde(flatten)]
    pub landed: Option<Landed>,
}

impl Event {
    pub fn generated(at: jiff::Timestamp) -> Self {
        Self { by: concat!("llmwiki/", env!("CARGO_PKG_VERSION")).into(), at: at.to_string(), landed: None }
    }
}

/// What a writer landed. It is kept within `generated`, so a release that knows nothing of it drops it when it
/// writes the page again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landed {
    /// The keys of the writer's parts, one after another.
    #[serde(rename = "x-llmwiki-parts")]
    pub parts: String,
    /// The key of the description, if the writer supplied it.
    #[serde(rename = "x-llmwiki-described", default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// For an extract, [`Page::extract_hash`].
    #[serde(rename = "x-llmwiki-whole", default, skip_serializing_if = "Option::is_none")]
    pub extract: Option<Fingerprint>,
}

/// The task that a proposal answers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub uuid: Uuid,
    pub at: String,
    pub task: Task,
    /// A hash of the keys that are not llmwiki's, in the page and in the proposal, when that was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_keys: Option<[Fingerprint; 2]>,
}

/// The files that keep something from Git, or from the site.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Restrictions {
    pub private: BTreeSet<RelPath>,
    pub unpublished: BTreeSet<RelPath>,
}

impl Restrictions {
    pub fn is_empty(&self) -> bool {
        self.private.is_empty() && self.unpublished.is_empty()
    }

    pub fn include(&mut self, other: Self) {
        self.private.extend(other.private);
        self.unpublished.extend(other.unpublished);
    }
}

/// An item of `sources` that names a file of the repository.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceEntry {
    pub id: Option<String>,
    pub resource: String,
    pub pin: Option<String>,
    /// Set if it pins a link of the body, and no footnote.
    pub link: Option<LinkPin>,
    /// For a link, a hash of the sentence that held it. That tells it from other links to the same numbers.
    pub sentence: Option<Fingerprint>,
}

/// Which link an item of `sources` pins.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkPin {
    /// Any that leads to its lines in today's file.
    Live,
    /// The one with this address, which shows a commit.
    Permanent(String),
}

impl LinkPin {
    const LIVE: &str = "live";

    pub fn as_str(&self) -> &str {
        if let Self::Permanent(address) = self { address } else { Self::LIVE }
    }
}

impl SourceEntry {
    /// The kind of its pin, if that is one which only a later release knows.
    pub fn unknown_pin(&self) -> Option<&str> {
        let (kind, _) = split_first(self.pin.as_ref()?, b":")?;
        (kind.strip_prefix('v')?.parse::<u32>().ok()? > NEWEST_PIN).then_some(kind)
    }
}

/// A citation with such a pin is written as format 2 writes it.
pub fn is_format_2_pin(pin: &str) -> bool {
    pin.starts_with("v2:")
}

const NEWEST_PIN: u32 = 2;
/// No document has this hash, so a page whose own can't be read is stale.
const DAMAGED_HASH: Fingerprint = Fingerprint(1);

#[derive(Clone, Debug, Default)]
pub struct Meta {
    pub kind: Option<PageKind>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub tags: Vec<String>,
    pub aliases: Vec<String>,
    pub status: Status,
    /// As written: from the wiki's root if it starts with `/`, else from the page.
    pub superseded_by: Option<String>,
    pub stale_after: Option<String>,
    pub generated: Option<Event>,
    /// The model that wrote the body, where llmwiki called it.
    pub writer: Option<String>,
    pub verified: Vec<Event>,
    /// Only in a proposal's file.
    pub proposal: Option<Box<Origin>>,
    /// The document that this page is about, and its hash when the page was written.
    pub document: Option<RelPath>,
    pub document_hash: Option<Fingerprint>,
    /// The values of other tools' keys that may name a document, and what those said when they were pinned.
    pub named_files: Vec<NamedFile>,
    pub ties: Vec<StoredDocumentLink>,
    pub sources: Vec<SourceEntry>,
    pub task: Option<Task>,
    /// Names of the pages that the writer asked for.
    pub wanted: Vec<String>,
    /// Sources, by hash, that this page's writer has been shown as new evidence.
    pub offered: Vec<Fingerprint>,
    /// The evidence of a task that `cancel --skip` declined.
    pub declined: Option<Fingerprint>,
    /// The prose as the `extract` backend left it.
    pub extract: Option<Fingerprint>,
    pub verdicts: Vec<Verdict>,
    /// The doubts that the last writer was told of and landed all the same. No repair is staged for them.
    pub stood: Vec<Fingerprint>,
    /// The document that replaces this page's own, and the hash by which that is found if it is renamed.
    pub replaced_by: Option<RelPath>,
    pub replacement_hash: Option<Fingerprint>,
    /// For each replaced document that the page still cites, a sign that someone has compared the claims with the newer.
    pub weighed: Vec<Fingerprint>,
    /// For the overview: how many pages its last writer chose not to link.
    pub unlisted: Option<usize>,
    /// The private and unpublished files that it was made from, as they were then.
    pub restrictions: Restrictions,
    /// A list of ours with an item that can't be read.
    pub damaged_key: Option<&'static str>,
}

impl Meta {
    pub fn new(fields: Mapping) -> Self {
        let mut meta = Self::default();
        let filled = |value: Value| yaml::text(value).filter(|text| !text.trim().is_empty());
        let texts = |value: Value| yaml::items(value).into_iter().filter_map(filled).collect::<Vec<_>>();
        for (key, value) in fields {
            match key.as_str().unwrap_or_default() {
                "type" => meta.kind = filled(value).map(|kind| PageKind::read(&kind)),
                "title" => meta.title = filled(value),
                "description" => meta.description = filled(value),
                "tags" => meta.tags = texts(value),
                "aliases" | "alias" => meta.aliases.extend(texts(value)),
                "status" => meta.status = filled(value).map_or(Status::Stable, |status| Status::read(&status)),
                "stale_after" if !value.is_null() => meta.stale_after = Some(yaml::text(value).unwrap_or_default()),
                "superseded_by" => meta.superseded_by = filled(value),
                "generated" => meta.generated = yaml::typed(value),
                "verified" => meta.verified = yaml::items(value).into_iter().filter_map(yaml::typed).collect(),
                keys::WRITER => meta.writer = filled(value),
                keys::PROPOSAL => meta.proposal = yaml::typed(value),
                "resource" if let Some((path, _)) = value.as_str().and_then(parse_repo_uri) => {
                    meta.document = Some(path)
                }
                keys::TIES => meta.ties = meta.read_list(keys::TIES, value),
                "sources" => {
                    let items = yaml::items(value);
                    meta.sources.reserve_exact(items.len());
                    items.into_iter().for_each(|item| meta.add_source(item));
                }
                keys::HASH => meta.document_hash = Some(yaml::typed(value).unwrap_or(DAMAGED_HASH)),
                keys::TASK => meta.task = yaml::typed(value),
                keys::WANTED => meta.wanted = texts(value),
                keys::OFFERED => meta.offered = yaml::typed(value).unwrap_or_default(),
                keys::DECLINED => meta.declined = yaml::typed(value),
                keys::EXTRACT => meta.extract = yaml::typed(value),
                keys::VERDICTS => meta.verdicts = meta.read_list(keys::VERDICTS, value),
                keys::REPLACED_BY => meta.replaced_by = value.as_str().and_then(parse_repo_uri).map(|(path, _)| path),
                keys::REPLACEMENT_HASH => meta.replacement_hash = yaml::typed(value),
                keys::WEIGHED => meta.weighed = yaml::typed(value).unwrap_or_default(),
                keys::UNLISTED => meta.unlisted = yaml::typed(value),
                keys::PRIVATE => meta.restrictions.private = meta.read_list(keys::PRIVATE, value).into_iter().collect(),
                keys::UNPUBLISHED => {
                    meta.restrictions.unpublished = meta.read_list(keys::UNPUBLISHED, value).into_iter().collect()
                }
                keys::STOOD => meta.stood = yaml::typed(value).unwrap_or_default(),
                key if !key.starts_with("x-llmwiki-") => NamedFile::collect(key, value, &mut meta.named_files),
                _ => {}
            }
        }
        meta
    }

    fn read_list<T: DeserializeOwned>(&mut self, key: &'static str, value: Value) -> Vec<T> {
        let items: Vec<Option<T>> = yaml::items(value).into_iter().map(yaml::typed).collect();
        if items.iter().any(Option::is_none) {
            self.damaged_key = Some(key);
        }
        items.into_iter().flatten().collect()
    }

    fn add_source(&mut self, mut item: Value) {
        let is_ours = item["resource"].as_str().is_some_and(|resource| resource.starts_with(REPO));
        let Some(fields) = item.as_mapping_mut().filter(|_| is_ours) else {
            return NamedFile::collect("sources", item, &mut self.named_files);
        };
        let mut entry = SourceEntry { id: None, resource: String::new(), pin: None, link: None, sentence: None };
        for (key, value) in std::mem::take(fields) {
            match (key.as_str().unwrap_or_default(), yaml::text(value)) {
                ("id", id) => entry.id = id,
                ("resource", Some(resource)) => entry.resource = resource,
                (keys::PIN, pin) => entry.pin = Some(pin.unwrap_or_default()),
                (keys::SENTENCE, hash) => entry.sentence = hash.as_deref().and_then(Fingerprint::parse),
                (keys::LINK, Some(link)) if link == LinkPin::LIVE => entry.link = Some(LinkPin::Live),
                (keys::LINK, address) => entry.link = address.map(LinkPin::Permanent),
                _ => {}
            }
        }
        if !entry.resource.contains('#') {
            NamedFile::collect("sources", entry.resource.as_str().into(), &mut self.named_files);
        }
        self.sources.push(entry);
    }

    /// The files that another tool gave as the page's sources, under the keys that most of them use.
    pub fn listed_files(&self) -> impl Iterator<Item = &NamedFile> {
        self.named_files.iter().filter(|named| named.is_listed)
    }

    pub fn is_a(&self, kind: PageKind) -> bool {
        self.kind == Some(kind)
    }

    pub fn is_archived(&self) -> bool {
        self.status == Status::Deprecated
    }

    /// What the last writer landed, if that was recorded.
    pub fn landed(&self) -> Option<&Landed> {
        self.generated.as_ref()?.landed.as_ref()
    }

    /// Whether some program wrote the page: it says so, or it stands for a document as such programs' pages do.
    pub fn is_generated(&self) -> bool {
        let by_program = self.generated.as_ref().is_some_and(|event| !event.by.starts_with("human:"));
        by_program || self.document_hash.is_some() || self.document.is_some() || self.listed_files().next().is_some()
    }

    /// Whether the body came through the gate.
    pub fn is_ours(&self) -> bool {
        self.generated.as_ref().is_some_and(|event| event.by.starts_with("llmwiki/"))
    }
}

impl Status {
    fn read(text: &str) -> Self {
        match text.trim().to_ascii_lowercase().as_str() {
            "draft" => Self::Draft,
            "deprecated" | "archived" => Self::Deprecated,
            _ => Self::Stable,
        }
    }
}

const REPO: &str = "repo://";

pub fn repo_uri(path: &RelPath, lines: Option<Lines>) -> String {
    let fragment = lines.map(|lines| format!("#{}", lines.fragment())).unwrap_or_default();
    format!("{REPO}{}{fragment}", encode_path(path.as_str()))
}

/// `None` if it is no `repo://` address, or leaves the root. A fragment that isn't lines means the whole file.
pub fn parse_repo_uri(uri: &str) -> Option<(RelPath, Option<Lines>)> {
    let address = uri.strip_prefix(REPO)?;
    let (path, fragment) =
        memchr::memchr(b'#', address.as_bytes()).map_or((address, ""), |at| (&address[..at], &address[at + 1..]));
    Some((RelPath::parse(&percent_decode_str(path).decode_utf8().ok()?)?, fragment.parse().ok()))
}
