//! Who writes in a run, what, and within which budgets.

use foldhash::HashSet;

use super::model::{Model, Price};
use super::report::Progress;
use crate::claims::ClaimFilter;
use crate::intake::Converter;
use crate::plan::Asked;
use crate::wiki::Author;
use crate::workspace::RelPath;

pub enum Backend {
    /// Stage and stop: an agent or a person writes the bodies.
    Agent,
    Extract,
    Model(Box<Model>),
}

impl Backend {
    pub(super) fn author(&self) -> Author {
        match self {
            Self::Agent => Author::Agent,
            Self::Extract => Author::Extract,
            Self::Model(model) => Author::Model { name: model.name.clone(), is_blind: !model.is_a_program() },
        }
    }

    pub fn model(&self) -> Option<&Model> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }
}

#[derive(Clone)]
pub struct Options<'a> {
    pub backend: &'a Backend,
    pub paths: Vec<RelPath>,
    /// These pages and no other, in one round.
    pub only: Option<HashSet<RelPath>>,
    pub subjects: Vec<Asked>,
    /// Only what changed since this commit.
    pub since: Option<String>,
    /// With one, documents in other formats are converted first.
    pub converter: Option<&'a Converter>,
    pub force: bool,
    /// Have claims judged, and write no page.
    pub judging: Option<ClaimFilter>,
    pub dry_run: bool,
    pub propose: bool,
    /// Go on to judge what a model wrote.
    pub verify: bool,
    pub max_pages: Option<usize>,
    pub max_tokens: Option<u64>,
    pub jobs: usize,
    pub price: Option<Price>,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Options<'_> {
    /// Whether no further task may be started.
    pub fn is_spent(&self) -> bool {
        let is_spent = |model: &Model| {
            model.stopped().is_some() || self.max_tokens.is_some_and(|most| model.used().total() >= most)
        };
        self.backend.model().is_some_and(is_spent)
    }
}
