//! The claims of the wiki that a new document is likeliest to bear out or to correct.

use foldhash::HashMap;
use rayon::prelude::*;

use super::sections::{label, shortened};
use crate::evidence::backed_claims;
use crate::plan::Planner;
use crate::search::{Matcher, Vocabulary};
use crate::source::{Span, Text};
use crate::wiki::markdown::marker;
use crate::wiki::{Claim, ClaimKind, Page};

/// A word in more claims than this tells none apart. The cap also keeps staging linear.
const COMMON: usize = 300;
/// Lines of a document are compared in runs of about this many bytes.
const RUN: usize = 700;
/// The share of a claim's words, by their rarity, that one run must have.
const ALIKE: f32 = 0.3;
const MOST_CLAIMS: usize = 10;
const MOST_OF_A_PAGE: usize = 4;

struct Known<'a> {
    page: &'a Page,
    text: String,
    evidence: Span,
    weight: f32,
}

pub struct NearestClaims<'a> {
    planner: &'a Planner<'a>,
    claims: Vec<Known<'a>>,
    vocabulary: Vocabulary,
    /// By term.
    holders: Vec<Vec<usize>>,
}

impl<'a> NearestClaims<'a> {
    /// Of these pages.
    pub fn new(planner: &'a Planner<'a>, pages: &[&Page]) -> Self {
        let pages = pages
            .par_iter()
            .filter(|page| !page.is_unedited_extract())
            .filter_map(|page| planner.freshness(&page.path));
        let cited = pages.flat_map_iter(|freshness| {
            let is_shown = |claim: &Claim| claim.kind != ClaimKind::Code && !freshness.page.is_rejected(claim);
            backed_claims(freshness).into_iter().filter(move |it| is_shown(it.claim)).filter_map(|backed| {
                let evidence = backed.citations.iter().find_map(|checked| checked.now.clone())?;
                Some(Known { page: freshness.page, text: backed.claim.text.clone(), evidence, weight: 0.0 })
            })
        });
        let mut claims: Vec<Known> = cited.collect();
        let vocabulary = Vocabulary::of(claims.iter().map(|claim| &claim.text));
        let (mut holders, mut matcher) = (vec![Vec::new(); vocabulary.size()], vocabulary.matcher());
        for (at, claim) in claims.iter().enumerate() {
            terms_of(&mut matcher, &claim.text).into_iter().for_each(|term| holders[term].push(at));
        }
        holders.iter_mut().filter(|holders| holders.len() > COMMON).for_each(Vec::clear);
        let count = claims.len();
        holders.iter().for_each(|holders| holders.iter().for_each(|at| claims[*at].weight += rarity(count, holders)));
        Self { planner, claims, vocabulary, holders }
    }

    /// The section of a prompt, in at most `room` bytes.
    pub fn to(&self, own: &Page, document: &Text, room: usize) -> String {
        let (wiki, mut list, mut of_page) = (self.planner.wiki, String::new(), HashMap::default());
        let others = self.rank(document).into_iter().filter(|claim| claim.page.path != own.path);
        let varied = others.filter(|claim| {
            *of_page.entry(&claim.page.path).and_modify(|count| *count += 1).or_insert(1) <= MOST_OF_A_PAGE
        });
        for Known { page, text, evidence: Span { path, lines }, .. } in varied.take(MOST_CLAIMS) {
            let Some(source) =
                wiki.sources.get(path).ok().filter(|text| text.has(*lines) && !wiki.workspace.is_private_source(path))
            else {
                continue;
            };
            let masked = source.masked(&wiki.workspace.config.allow_secrets);
            let words = shortened(masked.as_ref().unwrap_or(&source).slice(*lines), 260);
            let (name, mark) = (wiki.link_name(&page.path), marker(path, Some(*lines)));
            let entry =
                format!("- [[{name}|{}]]: {}{mark}\n  Its evidence: {words}\n", label(page), shortened(text, 300));
            if list.len() + entry.len() <= room {
                list += &entry;
            }
        }
        let advice = "If the document corrects, settles or contradicts one of these, say so with its own lines cited, and link \
                      that page, which has it refreshed.";
        if list.is_empty() { list } else { format!("## What the wiki already claims\n\n{advice}\n\n{list}\n") }
    }

    fn rank(&self, document: &Text) -> Vec<&Known<'a>> {
        let (mut matcher, mut best, mut rest) =
            (self.vocabulary.matcher(), HashMap::<usize, f32>::default(), document.as_str());
        while !rest.is_empty() && !self.claims.is_empty() {
            let from = rest.ceil_char_boundary(RUN);
            let (run, after) = rest.split_at(rest[from..].find('\n').map_or(rest.len(), |at| from + at + 1));
            let mut shared = HashMap::<usize, f32>::default();
            for holders in terms_of(&mut matcher, run).into_iter().map(|term| &self.holders[term]) {
                holders.iter().for_each(|at| *shared.entry(*at).or_default() += rarity(self.claims.len(), holders));
            }
            for (at, shared) in shared.into_iter().filter(|(at, shared)| *shared >= ALIKE * self.claims[*at].weight) {
                let score = best.entry(at).or_default();
                *score = score.max(shared / self.claims[at].weight.sqrt());
            }
            rest = after;
        }
        // A topic speaks for the wiki, where a document's page only reports.
        let boost = |at: usize| if self.claims[at].page.is_on_a_subject() { 1.3 } else { 1.0 };
        let mut best = Vec::from_iter(best.into_iter().map(|(at, score)| (at, score * boost(at))));
        best.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        best.into_iter().map(|(at, _)| &self.claims[at]).collect()
    }
}

fn rarity(claims: usize, holders: &[usize]) -> f32 {
    (1.0 + claims as f32 / holders.len().max(1) as f32).ln()
}

/// Sorted, so that sums come out the same on every run.
fn terms_of(matcher: &mut Matcher, text: &str) -> Vec<usize> {
    let mut terms = Vec::new();
    matcher.find(text, |term, _| terms.push(term as usize));
    terms.sort_unstable();
    terms.dedup();
    terms
}
