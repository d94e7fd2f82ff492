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
    /// The page's prose when the task was staged.
    pub prose: Fingerprint,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// The user asked for it, so it stands even if the page is not stale.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    /// The page to fold into this one, and to archive when the task lands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merges: Option<RelPath>,
    /// That page's prose when the task was staged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_prose: Option<Fingerprint>,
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
    pub fn new(kind: TaskKind, subject: impl Into<String>, prose: Fingerprint, evidence: Vec<Evidence>) -> Self {
        Self {
            kind,
            subject: subject.into(),
            prose,
            evidence,
            forced: false,
            merges: None,
            merged_prose: None,
            mend: Vec::new(),
        }
    }

    /// The page to fold in, if it has been edited since the task was staged.
    pub fn edited_merge<'w>(&self, wiki: &'w Wiki) -> Option<&'w Page> {
        wiki.page(self.merges.as_ref()?).filter(|merged| Some(merged.prose_hash()) != self.merged_prose)
    }

    /// What `cancel --skip` records, so that the task comes back when its evidence changes.
    pub fn evidence_hash(&self) -> Fingerprint {
        let mut hashes: Vec<String> = self.evidence.iter().map(|evidence| evidence.hash.to_string()).collect();
        hashes.sort_unstable();
        Fingerprint::of_parts(hashes)
    }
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
