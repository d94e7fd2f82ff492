//! `llmwiki index`: choosing a model for this root, and embedding all that a search may rank.

use anyhow::Result;
use serde::Serialize;

use super::meaning::{Meaning, ModelFiles};
use super::{pages, sources};
use crate::wiki::{Reader, Snapshot};

#[derive(Serialize)]
pub struct Indexed {
    pub passages: usize,
    /// Those that the cache didn't have.
    pub embedded: usize,
}

pub fn build_index(wiki: &Snapshot, model: &ModelFiles) -> Result<Indexed> {
    let mut meaning = Meaning::choose(wiki.workspace, model)?;
    let of_pages = pages::similarity(wiki, &wiki.pages_for(Reader::USER), &mut meaning, &[])?.passages();
    let passages = of_pages + sources::similarity(wiki, &wiki.sources_for(Reader::USER), &mut meaning, &[])?.passages();
    Ok(Indexed { passages, embedded: meaning.finish()? })
}
