//! What a reviewer reads: the proposals that wait, and for each the changed words and the new claims.

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::{choose, obstacles, require};
use crate::evidence::{Checked, Freshness, Past, assess, claim_at};
use crate::lint::Finding;
use crate::source::{Sources, Span, secrets};
use crate::task::numbered;
use crate::task::syntax::{WriterView, current};
use crate::wiki::proposal::{self, Proposal};
use crate::wiki::{Page, TaskKind, Wiki};
use crate::workspace::{FileError, RelPath};

#[derive(Serialize)]
pub struct Listed {
    pub page: RelPath,
    pub file: RelPath,
    pub kind: TaskKind,
    pub writer: String,
    pub at: String,
    /// The page has no accepted text yet.
    pub new: bool,
    /// What would keep it from being accepted.
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub listed: Listed,
    /// The whole body, in the writer's syntax.
    pub diff: Vec<Piece>,
    pub claims: Vec<Claim>,
}

#[derive(Serialize)]
pub struct Piece {
    pub kind: PieceKind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PieceKind {
    Same,
    Removed,
    Added,
}

#[derive(Serialize)]
pub struct Claim {
    pub claim: String,
    /// Its line in the page.
    #[serde(skip)]
    pub line: usize,
    #[serde(flatten)]
    pub span: Span,
    /// The cited lines, numbered.
    pub text: String,
}

fn listed(wiki: &Wiki, proposed: &Proposal, evidence: &Freshness) -> Listed {
    let (page, meta) = (&proposed.page.path, &proposed.page.meta);
    let writer = meta.writer.as_deref().unwrap_or(if meta.extract.is_some() { "extract" } else { "agent" });
    Listed {
        page: page.clone(),
        file: proposal::file(page),
        kind: proposed.origin.task.kind,
        writer: writer.to_owned(),
        at: proposed.origin.at.clone(),
        new: wiki.page(page).is_none_or(Page::is_placeholder),
        findings: obstacles(wiki, proposed, evidence, wiki.page(page)),
    }
}

pub fn list(wiki: &Wiki, sources: &Sources) -> Result<(Vec<Listed>, Vec<FileError>)> {
    let (mut proposals, mut unreadable) = (Vec::new(), Vec::new());
    for page in choose(wiki, &[])? {
        match proposal::load(wiki.workspace, &page) {
            Ok(proposed) => proposals.push(proposed),
            Err(error) => unreadable.push(error),
        }
    }
    let pages: Vec<&Page> = proposals.iter().map(|proposed| &proposed.page).collect();
    let evidence = assess(wiki, sources, &pages);
    Ok((
        proposals.iter().zip(&evidence).map(|(proposed, evidence)| listed(wiki, proposed, evidence)).collect(),
        unreadable,
    ))
}

pub fn show(wiki: &Wiki, sources: &Sources, page: &RelPath) -> Result<Detail> {
    require(wiki.workspace, page)?;
    let (proposed, past, allowed) =
        (proposal::load(wiki.workspace, page)?, Past::new(sources), &wiki.workspace.config.allow_secrets);
    let new = current(wiki, sources, &past, &proposed.page);
    let old = wiki.page(page).map(|page| current(wiki, sources, &past, page));
    let view = |freshness: &Freshness| secrets::mask(&WriterView::new(wiki, freshness).text, allowed).into_owned();
    // A claim whose evidence changed is up for review even if its words didn't.
    let mut known: HashSet<(String, Span)> = old.iter().flat_map(settled_claims).collect();
    Ok(Detail {
        listed: listed(wiki, &proposed, &new),
        diff: by_words(&old.as_ref().map(view).unwrap_or_default(), &view(&new)),
        claims: cited_claims(sources, &new)
            .into_iter()
            .filter(|new| known.insert((new.claim.clone(), new.span.clone())))
            .collect(),
    })
}

/// Each cited sentence beside the lines that it cites today.
pub fn cited_claims(sources: &Sources, freshness: &Freshness) -> Vec<Claim> {
    let beside_lines = |(offset, checked): (usize, &Checked)| {
        let (claim, span) = (claim_at(freshness.page, offset), checked.now.clone()?);
        let text = sources.get(&span.path).ok().filter(|text| text.has(span.lines))?;
        let masked = text.masked(&sources.workspace.config.allow_secrets);
        Some(Claim {
            line: freshness.page.line_at(offset),
            claim,
            text: numbered(masked.as_ref().unwrap_or(&text), span.lines),
            span,
        })
    };
    freshness.uses().into_iter().filter_map(beside_lines).collect()
}

/// The cited sentences whose evidence is as it was pinned.
fn settled_claims(freshness: &Freshness) -> Vec<(String, Span)> {
    let holding = freshness.uses().into_iter().filter(|(_, checked)| checked.state.holds());
    holding.filter_map(|(offset, checked)| Some((claim_at(freshness.page, offset), checked.now.clone()?))).collect()
}

fn by_words(old: &str, new: &str) -> Vec<Piece> {
    // A citation is a word of its own, though no space stands before it.
    fn words(text: &str) -> Vec<&str> {
        let starts = text.match_indices("^[").map(|(at, _)| at);
        let blanks = text.match_indices([' ', '\n']).flat_map(|(at, _)| [at, at + 1]);
        let mut cuts: Vec<usize> = starts.chain(blanks).chain([0, text.len()]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
    }
    let (old, new, mut pieces) = (words(old), words(new), Vec::<Piece>::new());
    for change in TextDiff::from_slices(&old, &new).iter_all_changes() {
        let kind = match change.tag() {
            ChangeTag::Equal => PieceKind::Same,
            ChangeTag::Delete => PieceKind::Removed,
            ChangeTag::Insert => PieceKind::Added,
        };
        match pieces.last_mut().filter(|last| last.kind == kind) {
            Some(last) => last.text += change.value(),
            None => pieces.push(Piece { kind, text: change.value().to_owned() }),
        }
    }
    pieces
}
