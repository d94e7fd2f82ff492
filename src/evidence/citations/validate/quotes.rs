//! Checking each quote against the citations beside it, and citing a true one where it stands.

use super::{Candidate, PlacedCitation, ProblemKind, Verifier, brief};
use crate::evidence::quotes::{Quotation, QuoteIndex};
use crate::source::{Lines, Span};
use crate::wiki::markdown::{BlockKind, Quote, TypedLines, sentences};
use crate::workspace::RelPath;

/// How many citations on each side of a quote are asked whether they hold it.
const MOST_BESIDE: usize = 32;
/// Finding the closest words costs a pass over the source, so only the first few refusals of a body get them.
const MOST_HINTED: usize = 20;
/// Wider citations are searched through the index of their whole file.
const WIDEST_READ_AFRESH: usize = 100;

impl Verifier<'_> {
    /// Indexes into `candidates` of the citations in a quote's block: those after it first, nearest first; then
    /// those of its lead-in.
    fn beside(&self, quote: &Quote) -> Vec<usize> {
        let block = &self.scan.blocks[quote.block].range;
        let before = |offset: usize| self.candidates.partition_point(|candidate| candidate.range.start < offset);
        let after = (before(quote.range.end)..before(block.end)).take(MOST_BESIDE);
        let earlier = (before(block.start)..before(quote.range.end)).rev().take(MOST_BESIDE);
        let lead_ins = self.scan.marks_leading_to(block.start);
        after.chain(earlier).chain(lead_ins.flat_map(|mark| before(mark.range.start)..before(mark.range.end))).collect()
    }

    /// A candidate's lines, if it gives some that exist.
    fn existing_lines(&self, at: usize) -> Option<Lines> {
        let Candidate { path, lines, .. } = &self.candidates[at];
        lines.given().filter(|lines| self.sources.get(path).is_ok_and(|text| text.has(*lines)))
    }

    pub(super) fn is_backed(&mut self, quote: &Quote, words: &Quotation) -> bool {
        for at in self.beside(quote) {
            let (Some(lines), path) = (self.existing_lines(at), self.candidates[at].path.clone()) else { continue };
            let holds_it = if lines.count() > WIDEST_READ_AFRESH {
                self.whole_file(&path).is_some_and(|file| words.is_within(file, lines))
            } else {
                self.sources.get(&path).is_ok_and(|text| words.is_in(&Span::new(&path, lines), &text))
            };
            if holds_it {
                self.candidates[at].backs_a_quote = true;
                return true;
            }
        }
        false
    }

    fn whole_file(&mut self, path: &RelPath) -> Option<&QuoteIndex> {
        let text = self.sources.get(path).ok()?;
        Some(self.whole_files.entry(path.clone()).or_insert_with(|| QuoteIndex::new(path, &text, text.all())))
    }

    pub(super) fn correct(&mut self, quote: &Quote, words: &Quotation, shown: Option<&[RelPath]>) {
        let beside = self.beside(quote);
        let block = &self.scan.blocks[quote.block].range;
        let is_blind = self
            .blind
            .get(self.blind.partition_point(|at| *at < block.start))
            .is_some_and(|at| *at < block.end)
            || self.scan.marks_leading_to(block.start).any(|mark| self.blind.binary_search(&mark.range.start).is_ok());
        let place =
            |candidate: &Candidate| (candidate.path.clone(), candidate.lines.given().map_or(1, |lines| lines.start));
        let mut near: Vec<(RelPath, usize)> = beside.iter().map(|at| place(&self.candidates[*at])).collect();
        if beside.is_empty() {
            let Some(shown) = shown.filter(|_| !is_blind) else { return };
            near.extend(shown.iter().chain(&self.cited_files).map(|path| (path.clone(), 1)));
        }
        let mut seen = foldhash::HashSet::default();
        near.retain(|(path, _)| seen.insert(path.clone()));
        let found =
            near.iter().find_map(|(path, line)| Some(Span::new(path, words.find(self.whole_file(path)?, *line)?)));
        match found {
            Some(found) => self.point_at(quote, &beside, found),
            None if is_blind => {}
            None => self.refuse(quote, words, &near, shown.unwrap_or_default()),
        }
    }

    /// Moves the quote's own citation to where the quote stands. One that backs something else stays, and a new one is added.
    fn point_at(&mut self, quote: &Quote, beside: &[usize], found: Span) {
        let is_blockquote = self.scan.blocks[quote.block].kind == BlockKind::Blockquote;
        let block = &self.scan.blocks[quote.block];
        let sentences = self.sentences.entry(quote.block).or_insert_with(|| sentences(self.body, self.scan, block));
        let sentence = sentences.get(sentences.partition_point(|sentence| sentence.end < quote.range.end)).cloned();
        let is_its_own = |at: &&usize| {
            let candidate = &self.candidates[**at];
            let follows_in_sentence =
                sentence.as_ref().is_some_and(|own| (quote.range.end..own.end).contains(&candidate.range.start));
            let has_no_lines = candidate.lines != TypedLines::WholeFile && self.existing_lines(**at).is_none();
            candidate.path == found.path
                && !candidate.backs_a_quote
                && ((is_blockquote && candidate.range.start >= block.range.start)
                    || follows_in_sentence
                    || has_no_lines)
        };
        let message = format!("the quote stands at {found}, and is now cited there");
        match beside.iter().find(is_its_own) {
            Some(at) => {
                // The rest of the sentence may rest on the lines that were cited, so those that touch the quote stay.
                let kept = self
                    .existing_lines(*at)
                    .filter(|cited| !is_blockquote && cited.overlaps(found.lines))
                    .unwrap_or(found.lines);
                let candidate = &mut self.candidates[*at];
                candidate.lines =
                    TypedLines::Given(Lines::new(kept.start.min(found.lines.start), kept.end.max(found.lines.end)));
                candidate.backs_a_quote = true;
            }
            None => self.added.push(PlacedCitation { range: quote.end..quote.end, span: found, id: None }),
        }
        self.report(ProblemKind::Corrected, quote.range.start, message, "nothing to do");
    }

    fn refuse(&mut self, quote: &Quote, words: &Quotation, cited: &[(RelPath, usize)], shown: &[RelPath]) {
        let elsewhere = shown.iter().find_map(|path| Some(Span::new(path, words.find(self.whole_file(path)?, 1)?)));
        self.refusals += 1;
        let hinted = if self.refusals <= MOST_HINTED { cited } else { &[] };
        let nearest = hinted.iter().find_map(|(path, _)| Some(Span::new(path, words.nearest(self.whole_file(path)?)?)));
        let nearest = nearest.and_then(|span| Some((self.sources.get(&span.path).ok()?, span)));
        let distorted =
            hinted.iter().find_map(|(path, _)| Some(Span::new(path, words.find_distorted(self.whole_file(path)?)?)));
        let hint = match (elsewhere, nearest) {
            (Some(span), _) => format!("it stands at {span}: cite that"),
            _ if let Some(span) = distorted => {
                format!("its `…` drops a negation or a number, or joins two sentences of {span}: quote those words too")
            }
            (None, Some((text, span))) => {
                format!(
                    "copy the words exactly, or paraphrase with no quotation marks; {span} reads: {}",
                    brief(text.slice(span.lines), 300)
                )
            }
            (None, None) => "copy the words exactly, or paraphrase with no quotation marks or blockquote".into(),
        };
        let place = if let [(only, _)] = cited { only.as_str() } else { "any cited source" };
        let message =
            format!("\"{}\" is not in {place}", brief(&self.body[quote.range.clone()].replace("\n>", " "), 80));
        self.report(ProblemKind::UnsupportedQuote, quote.range.start, message, hint);
    }
}
