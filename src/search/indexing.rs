//! `llmwiki index`: choosing a model for this root, and embedding all that a search may rank.

use anyhow::Result;
use serde::Serialize;

use super::meaning::{Meaning, ModelFiles};
use super::sources::Scope;
use super::{pages, sources};
use crate::wiki::Snapshot;

#[derive(Serialize)]
pub struct Indexed {
    pub passages: usize,
    /// Those that the cache didn't have.
    pub embedded: usize,
}

pub fn build_index(wiki: &Snapshot, model: &ModelFiles) -> Result<Indexed> {
    let mut meaning = Meaning::choose(wiki.workspace, model)?;
    let of_pages = pages::similarity(wiki, &mut meaning, &[])?.passages();
    let passages = of_pages + sources::similarity(wiki, Scope::All, &mut meaning, &[])?.passages();
    Ok(Indexed { passages, embedded: meaning.finish()? })
}
