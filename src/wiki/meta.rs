//! The frontmatter keys that llmwiki reads. A value of the wrong shape is passed over, since the key may be another tool's.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::authorship::Landed;
use super::markdown::encode_path;
use super::proposal::Origin;
use super::task::Task;
use super::yaml::{Fields, Node};
use crate::source::{Fingerprint, Lines};
use crate::workspace::RelPath;

pub mod keys {
    pub const PIN: &str = "x-llmwiki-pin";
    pub const TASK: &str = "x-llmwiki-task";
    pub const HASH: &str = "x-llmwiki-hash";
    pub const WANTED: &str = "x-llmwiki-wanted";
    pub const OFFERED: &str = "x-llmwiki-offered";
    pub const DECLINED: &str = "x-llmwiki-declined";
    pub const WRITER: &str = "x-llmwiki-writer";
    pub const PROPOSAL: &str = "x-llmwiki-proposal";
    pub const EXTRACT: &str = "x-llmwiki-extract";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Draft,
    #[default]
    Stable,
    Deprecated,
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

/// An item of `sources` that names a file of the repository.
#[derive(Clone, Debug)]
pub struct SourceEntry {
    pub id: Option<String>,
    pub resource: String,
    pub pin: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Meta {
    pub kind: Option<String>,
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
    /// Files that another tool named in `source_file` or `sources`, as written.
    pub named_files: Vec<String>,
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
}

impl Meta {
    pub fn new(fields: Fields) -> Self {
        let mut meta = Self::default();
        let filled = |value: Node| value.text().filter(|text| !text.trim().is_empty());
        let texts = |value: Node| value.items().into_iter().filter_map(filled).collect::<Vec<_>>();
        for (key, value) in fields {
            match &*key {
                "type" => meta.kind = filled(value),
                "title" => meta.title = filled(value),
                "description" => meta.description = filled(value),
                "tags" => meta.tags = texts(value),
                "aliases" | "alias" => meta.aliases.extend(texts(value)),
                "status" => meta.status = filled(value).map_or(Status::Stable, |status| Status::read(&status)),
                "stale_after" if !value.is_null() => meta.stale_after = Some(value.text().unwrap_or_default()),
                "superseded_by" => meta.superseded_by = filled(value),
                "generated" => meta.generated = value.typed(),
                "verified" => meta.verified = value.items().into_iter().filter_map(Node::typed).collect(),
                keys::WRITER => meta.writer = filled(value),
                keys::PROPOSAL => meta.proposal = value.typed(),
                "resource" => meta.document = value.text().as_deref().and_then(parse_repo_uri).map(|(path, _)| path),
                "source_file" => meta.named_files.extend(texts(value)),
                "sources" => {
                    let items = value.items();
                    meta.sources.reserve_exact(items.len());
                    items.into_iter().for_each(|item| meta.add_source(item));
                }
                keys::HASH => meta.document_hash = value.typed(),
                keys::TASK => meta.task = value.typed(),
                keys::WANTED => meta.wanted = texts(value),
                keys::OFFERED => meta.offered = value.typed().unwrap_or_default(),
                keys::DECLINED => meta.declined = value.typed(),
                keys::EXTRACT => meta.extract = value.typed(),
                _ => {}
            }
        }
        meta
    }

    fn add_source(&mut self, item: Node) {
        let Node::Map(mut fields) = item else { return self.named_files.extend(item.text()) };
        let mut take = |key| fields.swap_remove(fields.iter().position(|(own, _)| own == key)?).1.text();
        let Some(resource) = take("resource") else { return };
        if memchr::memchr(b'#', resource.as_bytes()).is_none() {
            self.named_files.push(resource.clone());
        }
        if resource.starts_with(REPO) {
            self.sources.push(SourceEntry { id: take("id"), resource, pin: take(keys::PIN) });
        }
    }

    pub fn is_a(&self, kind: &str) -> bool {
        self.kind.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(kind))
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
        by_program || self.document_hash.is_some() || self.document.is_some() || !self.named_files.is_empty()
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
