//! The frontmatter keys that llmwiki reads. A value of the wrong shape is passed over, since the key may be another tool's.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::named_files::NamedFile;
use crate::source::Lines;
use crate::source::yaml::{self, Mapping, Value};
use crate::wiki::markdown::encode_path;
use crate::workspace::RelPath;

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
}

/// An item of the owner's `sources` that names a file of the repository.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedSource {
    pub id: Option<String>,
    pub resource: String,
}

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
    /// Another tool's. llmwiki's own is in the record.
    pub generated: Option<Event>,
    pub verified: Vec<Event>,
    /// The document that this page is about.
    pub document: Option<RelPath>,
    /// The values of other tools' keys that may name a document.
    pub named_files: Vec<NamedFile>,
    pub sources: Vec<ListedSource>,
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
                "resource" if let Some((path, _)) = value.as_str().and_then(parse_repo_uri) => {
                    meta.document = Some(path)
                }
                "sources" => yaml::items(value).into_iter().for_each(|item| meta.add_source(item)),
                key if !key.starts_with("x-llmwiki-") => NamedFile::collect(key, value, &mut meta.named_files),
                _ => {}
            }
        }
        meta
    }

    fn add_source(&mut self, item: Value) {
        let Some(resource) = item["resource"].as_str().filter(|resource| resource.starts_with(REPO)) else {
            return NamedFile::collect("sources", item, &mut self.named_files);
        };
        if !resource.contains('#') {
            NamedFile::collect("sources", resource.into(), &mut self.named_files);
        }
        self.sources.push(ListedSource { id: yaml::text(item["id"].clone()), resource: resource.to_owned() });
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
