//! What a reviewer reads: the proposals that wait, and for each the changed words and the new claims.

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::choose;
use super::decide::{obstacles, require};
use crate::check::Finding;
use crate::claims::{ClaimState, HandText, ListedDoubt, ShownClaim, ShownLines, shown_claims};
use crate::evidence::{Freshness, WriterView, assess, assess_with_history, brief};
use crate::source::{Span, secrets};
use crate::wiki::proposal::{self, Proposal};
use crate::wiki::{Author, Page, Snapshot, TaskKind};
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
    /// What a person wrote on the page, and the proposal changes or drops.
    pub changes_by_hand: Vec<String>,
}

#[derive(Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub listed: Listed,
    /// The whole body, in the writer's syntax.
    pub diff: Vec<Piece>,
    pub claims: Vec<NewClaim>,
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
pub struct NewClaim {
    pub claim: String,
    pub state: ClaimState,
    pub doubts: Vec<ListedDoubt>,
    #[serde(flatten)]
    pub span: Span,
    /// The cited lines, numbered.
    pub text: String,
}

fn listed(wiki: &Snapshot, proposed: &Proposal, evidence: &Freshness) -> Listed {
    let page = &proposed.page.path;
    let writer = match proposed.page.author() {
        Author::Model { name, .. } => name,
        _ if proposed.page.record.extract.is_some() => "extract".to_owned(),
        _ => "agent".to_owned(),
    };
    let current = [page].into_iter().chain(&proposed.origin.task.merges).filter_map(|path| wiki.page(path));
    let current = assess(wiki, &Vec::from_iter(current));
    let losses = HandText::compare(wiki, &Vec::from_iter(&current), &proposed.page, &proposed.origin.task).losses;
    Listed {
        changes_by_hand: losses.iter().map(|loss| brief(&loss.text, 200)).collect(),
        page: page.clone(),
        file: proposal::file(wiki.workspace, page),
        kind: proposed.origin.task.kind,
        writer,
        at: proposed.origin.at.clone(),
        new: wiki.page(page).is_none_or(Page::is_placeholder),
        findings: obstacles(wiki, proposed, evidence, wiki.page(page)),
    }
}

pub fn list(wiki: &Snapshot) -> Result<(Vec<Listed>, Vec<FileError>)> {
    let (mut proposals, mut unreadable) = (Vec::new(), Vec::new());
    for page in choose(wiki, &[])? {
        match proposal::load(wiki.workspace, &page) {
            Ok(proposed) => proposals.push(proposed),
            Err(error) => unreadable.push(error),
        }
    }
    let pages: Vec<&Page> = proposals.iter().map(|proposed| &proposed.page).collect();
    let evidence = assess(wiki, &pages);
    Ok((
        proposals.iter().zip(&evidence).map(|(proposed, evidence)| listed(wiki, proposed, evidence)).collect(),
        unreadable,
    ))
}

pub fn show(wiki: &Snapshot, page: &RelPath) -> Result<Detail> {
    require(wiki.workspace, page)?;
    let (proposed, allowed) = (proposal::load(wiki.workspace, page)?, &wiki.workspace.config.allow_secrets);
    let new = assess_with_history(wiki, &proposed.page);
    let old = wiki.page(page).map(|page| assess_with_history(wiki, page));
    let view = |freshness: &Freshness| secrets::mask(&WriterView::new(wiki, freshness).text, allowed).into_owned();
    // A claim whose evidence changed is up for review even if its words didn't.
    let mut known = HashSet::<(String, Span)>::default();
    for ShownClaim { claim, evidence } in old.iter().flat_map(|old| shown_claims(wiki, old)) {
        known.extend(
            evidence.into_iter().filter(|lines| lines.is_unchanged).map(|lines| (claim.text.clone(), lines.span)),
        );
    }
    let mut claims = Vec::new();
    for ShownClaim { claim, evidence } in shown_claims(wiki, &new) {
        for ShownLines { span, text, .. } in evidence {
            if known.insert((claim.text.clone(), span.clone())) || claim.state == ClaimState::Unsupported {
                claims.push(NewClaim {
                    claim: claim.text.clone(),
                    state: claim.state,
                    doubts: claim.doubts.clone(),
                    span,
                    text,
                });
            }
        }
    }
    let diff = by_words(&old.as_ref().map(view).unwrap_or_default(), &view(&new));
    Ok(Detail { listed: listed(wiki, &proposed, &new), diff, claims })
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
