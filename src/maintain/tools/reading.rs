//! The tools that only read.

use anyhow::Result;
use serde_json::{Value, json};

use crate::claims::page_state;
use crate::evidence::{Freshness, WriterView, assess};
use crate::lookup::{search_pages, search_sources};
use crate::search::Scope;
use crate::source::{Lines, Sources, numbered};
use crate::wiki::{Audience, Page, Reader, Snapshot};
use crate::workspace::{RelPath, fault};

const MOST_HITS: usize = 8;

/// Whether a model that steers work on pages with this audience may know of a file. What it reads can reach those
/// pages, through its instructions to their writers.
pub fn may_read(wiki: &Snapshot, audience: Audience, file: &RelPath) -> bool {
    match wiki.page(file) {
        Some(page) if wiki.workspace.is_private_page(file) => audience == Audience::Owner && wiki.is_made_private(page),
        Some(_) => true,
        None => wiki.audience_of_source(file) <= audience && !wiki.workspace.is_private_code(file),
    }
}

/// Something of each of `pages`, or of every page.
fn survey(
    wiki: &Snapshot,
    audience: Audience,
    pages: &[RelPath],
    describe: impl Fn(&Freshness) -> Option<Value>,
) -> Value {
    let pages: Vec<&Page> = if pages.is_empty() {
        wiki.pages().into_iter().filter(|page| may_read(wiki, audience, &page.path)).collect()
    } else {
        pages.iter().filter_map(|page| wiki.page(page)).collect()
    };
    assess(wiki, &pages).iter().filter_map(describe).collect()
}

pub fn stale(wiki: &Snapshot, audience: Audience) -> Value {
    survey(wiki, audience, &[], |freshness| {
        freshness.is_stale().then(|| json!({ "page": freshness.page.path, "why": freshness.explanation() }))
    })
}

pub fn sources(wiki: &Snapshot, audience: Audience, pages: &[RelPath]) -> Value {
    survey(wiki, audience, pages, |freshness| {
        let cited = freshness
            .citations
            .iter()
            .map(|checked| json!({ "cited": checked.citation.label(), "state": checked.state_of_claims() }));
        Some(
            json!({ "page": freshness.page.path, "document": freshness.document_now(), "citations": Value::from_iter(cited) }),
        )
    })
}

pub fn states(wiki: &Snapshot, audience: Audience, pages: &[RelPath]) -> Value {
    survey(wiki, audience, pages, |freshness| {
        let page = freshness.page;
        Some(
            json!({ "page": page.path, "state": page_state(wiki, freshness), "title": page.title(), "tags": page.meta.tags }),
        )
    })
}

pub fn search(wiki: &Snapshot, audience: Audience, words: &str, in_sources: bool) -> Value {
    let hits = if in_sources {
        search_sources(wiki, Reader::Writer(audience), Scope::All, words, MOST_HITS)
    } else {
        search_pages(wiki, Reader::Writer(audience), words, MOST_HITS)
    };
    hits.iter()
        .map(|hit| json!({ "at": hit.span.to_string(), "title": hit.title, "state": hit.state, "text": hit.snippet }))
        .collect()
}

/// Only pages and sources can be read, so no key file can be.
pub fn read(wiki: &Snapshot, audience: Audience, target: &str) -> Result<Value> {
    let split = target.rsplit_once(':').and_then(|(name, lines)| Some((name, Some(lines.parse::<Lines>().ok()?))));
    let (name, lines) = split.unwrap_or((target, None));
    let sources = Sources::new(wiki.workspace);
    let is_private = |path: &RelPath| !may_read(wiki, audience, path);
    if let Some(path) =
        wiki.find(name).map(|page| page.path.clone()).into_iter().chain(sources.named(name)).find(is_private)
    {
        return Err(fault(format!("{path} is private: Git ignores it"), "read something else"));
    }
    let exact = RelPath::parse(name).and_then(|path| sources.get(&path).ok());
    let text = match (exact, wiki.find(name)) {
        (Some(text), _) => text,
        (None, Ok(page)) => return Ok(WriterView::of(wiki, page).text.into()),
        (None, Err(error)) => sources.get(&wiki.sources.named(name).ok_or(error)?)?,
    };
    let lines = lines.map_or(text.all(), |lines| lines.widened(0, text.line_count()));
    if !text.has(lines) {
        return Err(fault(format!("{name} has no such lines"), format!("it has {}", text.line_count())));
    }
    Ok(numbered(text.masked(&wiki.workspace.config.allow_secrets).as_ref().unwrap_or(&text), lines).into())
}
