//! The claims that are put before a judge.

use foldhash::{HashMap, HashSet};

use super::claim::{Claim, ClaimKind, claim_at};
use super::examine::{ExaminedClaim, examine};
use crate::evidence::{CheckedCitation, Freshness};
use crate::source::{Fingerprint, Span};
use crate::wiki::{Page, Snapshot, Task};

/// A sentence that opens with one of these leans on the one before.
const BACK_REFERENCES: &[&str] = &[
    "It",
    "Its",
    "They",
    "Their",
    "This",
    "That",
    "These",
    "Those",
    "Such",
    "Both",
    "Each",
    "He",
    "She",
    "His",
    "Her",
    "Otherwise",
    "Then",
    "There",
];

/// Which claims to judge.
#[derive(Clone, Copy, Debug)]
pub struct Docket {
    /// The stale ones, in place of the others.
    pub stale: bool,
    /// Those with a verdict too.
    pub again: bool,
}

/// A claim whose evidence can be shown.
pub struct Case<'a> {
    pub key: Fingerprint,
    pub claim: Claim,
    pub citations: Vec<&'a CheckedCitation<'a>>,
    /// What a reader has read just before it, and needs to understand it: its heading, lead-in or table head.
    pub context: Vec<String>,
}

impl Case<'_> {
    pub fn places(&self) -> impl Iterator<Item = &Span> {
        self.citations.iter().flat_map(|checked| &checked.now)
    }
}

/// In the order of the page, with one case for claims that are the same.
pub fn cases<'a>(wiki: &Snapshot, freshness: &'a Freshness<'a>, docket: Docket) -> Vec<Case<'a>> {
    let is_due = |claim: &ExaminedClaim| claim.is_stale() == docket.stale && (docket.again || claim.verdict.is_none());
    cases_among(wiki, freshness, is_due)
}

/// One for each of a task's claims, in order: `None` where its words or its evidence have changed since.
pub fn cases_of_task<'a>(wiki: &Snapshot, freshness: &'a Freshness<'a>, task: &Task) -> Vec<Option<Case<'a>>> {
    let mut by_key: HashMap<Fingerprint, Case> =
        cases_among(wiki, freshness, |_| true).into_iter().map(|case| (case.key, case)).collect();
    task.claims.iter().map(|key| by_key.remove(key)).collect()
}

fn cases_among<'a>(
    wiki: &Snapshot,
    freshness: &'a Freshness<'a>,
    is_due: impl Fn(&ExaminedClaim) -> bool,
) -> Vec<Case<'a>> {
    // A page that names a file's old path needs new words, whatever a judge says.
    let can_be_shown = |checked: &&CheckedCitation| {
        !checked.names_old_path && checked.now.as_ref().is_some_and(|now| !wiki.workspace.is_private_code(&now.path))
    };
    let (examined, mut seen) = (examine(wiki, freshness), HashSet::default());
    let claims: Vec<Claim> = examined.iter().map(|examined| examined.claim.clone()).collect();
    let case = |(at, examined): (usize, ExaminedClaim<'a>)| {
        let key =
            examined.key(&wiki.sources).filter(|_| is_due(&examined) && examined.citations.iter().all(can_be_shown))?;
        let ExaminedClaim { claim, citations, .. } = examined;
        seen.insert(key).then(|| Case { key, claim, citations, context: context(freshness.page, &claims, at) })
    };
    examined.into_iter().enumerate().filter_map(case).collect()
}

fn context(page: &Page, claims: &[Claim], at: usize) -> Vec<String> {
    let (claim, scan) = (&claims[at], page.scan());
    let heading = scan.heading_before(claim.range.start).map(|heading| heading.text.clone());
    let table = scan.tables.iter().find(|table| table.contains(&claim.range.start) && table.start < claim.range.start);
    let head = table.and_then(|table| page.body()[table.clone()].lines().next()).map(str::to_owned);
    let holder = table.or_else(|| scan.lists.iter().find(|list| list.contains(&claim.range.start)));
    let start = holder.map_or(claim.block.start, |holder| holder.start);
    let lead_in = claims[..claims.partition_point(|earlier| earlier.range.end <= start)].last().filter(|earlier| {
        earlier.text.ends_with([':', '：'])
            && page.body()[earlier.range.end..start].chars().all(|c| c.is_whitespace() || c == '>')
    });
    let first_word = claim.text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let leans = claim.kind != ClaimKind::Code && BACK_REFERENCES.contains(&first_word);
    let previous =
        at.checked_sub(1).map(|before| &claims[before]).filter(|before| leans && before.block == claim.block);
    let opening = claim_at(claims, claim.block.start)
        .filter(|first| previous.is_some_and(|previous| previous.range != first.range));
    let earlier = lead_in.into_iter().chain(opening).chain(previous).map(|earlier| earlier.text.clone());
    heading.into_iter().chain(earlier).chain(head).collect()
}
