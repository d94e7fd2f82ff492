//! The record of a pending task. It lives in the page's frontmatter, which makes the prompt a mere cache.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Page, Wiki};
use crate::source::{Fingerprint, Lines};
use crate::workspace::RelPath;

/// In the order that a run takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskKind {
    Refresh,
    Repair,
    Source,
    Outline,
    Topic,
    Answer,
}

impl fmt::Display for TaskKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Refresh => "refresh",
            Self::Repair => "repair",
            Self::Source => "source",
            Self::Outline => "outline",
            Self::Topic => "topic",
            Self::Answer => "answer",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub kind: TaskKind,
    /// A document's path, a topic's name or a question.
    pub subject: String,
    /// The page's words when the task was staged. It decides only where `body` is missing, as in older tasks.
    pub prose: Fingerprint,
    /// The editions of the page that the task stands on: the one that was staged, and llmwiki's own rewrites of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub body: Vec<Fingerprint>,
    /// The page's title and its description when the task was staged. A person's later ones beat the writer's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<[Fingerprint; 2]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// The user asked for it, so it stands even if the page is not stale.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    /// The page to fold into this one, and to archive when the task lands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merges: Option<RelPath>,
    /// Like `prose` and `body`, of that page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_prose: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged_body: Vec<Fingerprint>,
    /// What a repair is to put right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mend: Vec<String>,
}

/// A source that a task rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub path: RelPath,
    pub hash: Fingerprint,
    /// The lines that the prompt shows. None where the file is only named or cited.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "ranges")]
    pub lines: Vec<Lines>,
    /// Offered to the page as new material.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new: bool,
}

impl Task {
    pub fn new(kind: TaskKind, subject: impl Into<String>, page: &Page, evidence: Vec<Evidence>) -> Self {
        Self {
            kind,
            subject: subject.into(),
            prose: page.prose_hash(),
            body: vec![page.edition()],
            about: Some(about(page)),
            evidence,
            forced: false,
            merges: None,
            merged_prose: None,
            merged_body: Vec::new(),
            mend: Vec::new(),
        }
    }

    /// Whether nobody has edited the page's body since the task was staged.
    pub fn is_on(&self, page: &Page) -> bool {
        if self.body.is_empty() { self.prose == page.prose_hash() } else { self.body.contains(&page.edition()) }
    }

    /// The same, of the page to fold in.
    pub fn folds_in(&self, merged: &Page) -> bool {
        match self.merged_body.as_slice() {
            [] => self.merged_prose == Some(merged.prose_hash()),
            editions => editions.contains(&merged.edition()),
        }
    }

    /// Makes the task stand on the body that the page has now.
    pub fn take_up(&mut self, page: &Page) {
        (self.prose, self.body) = (page.prose_hash(), vec![page.edition()]);
    }

    pub fn fold_in(&mut self, merged: &Page) {
        self.merges = Some(merged.path.clone());
        (self.merged_prose, self.merged_body) = (Some(merged.prose_hash()), vec![merged.edition()]);
    }

    /// Whether a person has changed the page's title since the task was staged.
    pub fn is_retitled(&self, page: &Page) -> bool {
        self.about.is_some_and(|[title, _]| title != about(page)[0])
    }

    pub fn is_redescribed(&self, page: &Page) -> bool {
        self.about.is_some_and(|[_, description]| description != about(page)[1])
    }

    /// The page to fold in, if it has been edited since the task was staged.
    pub fn edited_merge<'w>(&self, wiki: &'w Wiki) -> Option<&'w Page> {
        wiki.page(self.merges.as_ref()?).filter(|merged| !self.folds_in(merged))
    }

    /// What `cancel --skip` records, so that the task comes back when its evidence changes.
    pub fn evidence_hash(&self) -> Fingerprint {
        let mut hashes: Vec<String> = self.evidence.iter().map(|evidence| evidence.hash.to_string()).collect();
        hashes.sort_unstable();
        Fingerprint::of_parts(hashes)
    }
}

fn about(page: &Page) -> [Fingerprint; 2] {
    [&page.meta.title, &page.meta.description].map(Fingerprint::of_parts)
}

/// Line ranges as one short string: `1-20 40-52`.
mod ranges {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::Lines;

    pub fn serialize<S: Serializer>(lines: &[Lines], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&lines.iter().map(Lines::to_string).collect::<Vec<_>>().join(" "))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Lines>, D::Error> {
        String::deserialize(deserializer)?.split(' ').map(|range| range.parse().map_err(de::Error::custom)).collect()
    }
}
