//! What rules are given to judge.

use std::cell::OnceCell;
use std::ops::Range;

use crate::claims::{ExaminedClaim, HandText, examine, examine_draft, is_checked};
use crate::evidence::{CitationProblem, CitationRecord, Freshness, PlacedCitation, ProblemKind, unsupported_quotes};
use crate::wiki::{Author, Authorship, Outbound, Page, Snapshot, Task, names, outbound};
use crate::workspace::{Fault, RelPath};

/// One text: a stored page, or a draft at the gate.
pub struct Subject<'a> {
    pub wiki: &'a Snapshot<'a>,
    /// A draft is a page with no frontmatter, and with the line numbers of the writer's own file.
    pub page: &'a Page,
    /// Of the stored page; for a draft, of the page that it would replace.
    pub freshness: &'a Freshness<'a>,
    /// Only for a draft.
    pub landing: Option<&'a Landing<'a>>,
    links: OnceCell<Vec<Outbound<'a>>>,
    claims: OnceCell<Vec<ExaminedClaim<'a>>>,
    quotes: OnceCell<Vec<CitationProblem>>,
    by_hand: OnceCell<Vec<Range<usize>>>,
}

/// The citations whose lines exist, and what is wrong with the other citations and with quotes.
pub type Verified = (Vec<PlacedCitation>, Vec<CitationProblem>);

/// All else that is known of a draft.
pub struct Landing<'a> {
    pub task: &'a Task,
    pub author: &'a Author,
    pub hand_text: &'a HandText,
    pub policy: HandTextPolicy,
    /// Where a person's text stands in the draft.
    pub by_hand: &'a [Range<usize>],
    /// The body's file as it was handed in, with any wrapping.
    pub handed_in: &'a str,
    pub verified: &'a Verified,
    /// The page as it would be stored, and its citations.
    pub after: &'a Page,
    pub records: &'a [CitationRecord],
    /// The links that could not be stored as they were written, by where they start.
    pub link_faults: &'a [(usize, LinkFault)],
    /// The page that a merge folds in.
    pub merged: Option<&'a Freshness<'a>>,
    /// Someone edited a page after staging, so the writer never saw all of it.
    pub is_outdated: bool,
}

/// What happens to a body that doesn't keep a person's text.
#[derive(Clone, Copy, PartialEq)]
pub enum HandTextPolicy {
    Refuse,
    Review,
    Force,
}

pub enum LinkFault {
    DeadLink(Fault),
    DeadAnchor(Fault),
}

impl<'a> Subject<'a> {
    pub fn stored(wiki: &'a Snapshot<'a>, freshness: &'a Freshness<'a>) -> Self {
        let (links, claims, quotes, by_hand) = Default::default();
        Self { wiki, page: freshness.page, freshness, landing: None, links, claims, quotes, by_hand }
    }

    pub fn draft(wiki: &'a Snapshot<'a>, draft: &'a Page, old: &'a Freshness<'a>, landing: &'a Landing<'a>) -> Self {
        Self { page: draft, landing: Some(landing), ..Self::stored(wiki, old) }
    }

    pub fn links(&self) -> &[Outbound<'a>] {
        self.links.get_or_init(|| outbound(self.wiki, self.page))
    }

    /// None for a stored page that no rule on claims applies to.
    pub fn claims(&self) -> &[ExaminedClaim<'a>] {
        self.claims.get_or_init(|| match self.landing {
            Some(landing) if *landing.author == Author::Extract => Vec::new(),
            Some(landing) => {
                let old = Vec::from_iter([self.freshness].into_iter().chain(landing.merged));
                let context = (landing.after.title(), self.document());
                let mut claims = examine_draft(self.wiki, self.page, self.placed(), context, &old);
                let accepted = &self.freshness.page.record.accepted_doubts;
                for claim in &mut claims {
                    claim.doubts.retain(|doubt| !accepted.contains(&doubt.key()));
                }
                // The writer may not change a person's claim, so a doubt about it can't count against the body.
                claims.iter_mut().filter(|it| self.is_by_hand(it.claim.range.start)).for_each(|it| it.doubts.clear());
                claims
            }
            None if is_checked(self.freshness) || !self.page.record.verdicts.is_empty() => {
                examine(self.wiki, self.freshness)
            }
            None => Vec::new(),
        })
    }

    /// Whether a byte of the body is known to lie in a person's text.
    pub fn is_by_hand(&self, offset: usize) -> bool {
        let by_hand = || Authorship::of(self.page).by_hand().map(|part| part.range.clone()).collect();
        let of_stored = || if self.page.knows_its_authors() { by_hand() } else { Vec::new() };
        let ranges =
            self.landing.map_or_else(|| self.by_hand.get_or_init(of_stored).as_slice(), |landing| landing.by_hand);
        ranges.iter().any(|range| range.contains(&offset))
    }

    /// A draft's citations whose lines exist.
    pub fn placed(&self) -> &[PlacedCitation] {
        self.landing.map_or(&[], |landing| &landing.verified.0)
    }

    /// What is wrong with a draft's citations and quotes, or with a stored page's quotes.
    pub fn problems(&self, kind: ProblemKind) -> impl Iterator<Item = &CitationProblem> {
        let of_stored = || unsupported_quotes(self.page, &self.wiki.sources, &self.freshness.known(false));
        let all = self.landing.map_or_else(|| self.quotes.get_or_init(of_stored), |landing| &landing.verified.1);
        all.iter().filter(move |problem| problem.kind == kind)
    }

    /// The document that the page stands for, which grounds it even without a citation.
    pub fn document(&self) -> Option<&RelPath> {
        let recorded = self.freshness.document.as_ref().map(|(path, _)| path);
        self.freshness.document_now().or(recorded)
    }

    pub fn is_overview(&self) -> bool {
        names::is_overview(&self.wiki.workspace.config, &self.page.path)
    }
}

/// The pages together.
pub struct WikiSubject<'a> {
    pub wiki: &'a Snapshot<'a>,
    /// By path: every page, or those in question and all that could link to them or repeat them.
    pub pages: &'a [Freshness<'a>],
    pub is_whole: bool,
    /// Whether a finding on this file would be reported.
    pub is_judged: &'a (dyn Fn(&RelPath) -> bool + Sync),
    /// For each page, the other pages that it links to.
    pub links: &'a [Vec<RelPath>],
}
