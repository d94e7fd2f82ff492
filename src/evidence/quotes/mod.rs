//! Matching a quote against a source, token by token, and judging what its ellipses leave out.

mod source;
#[cfg(test)]
mod tests;
mod tokens;

use std::borrow::Cow;

use source::Match;
pub use source::QuoteIndex;
use tokens::{Break, Dialect, Token, Tokeniser};

use crate::source::secrets::MASK;
use crate::source::{Lines, Span, Text};

/// The most lines that `…` may leave out, unless the citation itself spans more.
const WIDEST_GAP: usize = 60;
/// How many places of the words after a gap are tried.
const MOST_TRIED: usize = 8;
/// The words that an opening `…` may not hide a negation in.
const NEGATION_REACH: usize = 3;

/// In this order, they leave one sign for every way of writing a gap.
const RESPELLINGS: &[(&str, &str)] = &[
    ("\\[", "["),
    ("[sic]", ""),
    (MASK, "…"),
    ("&hellip;", "…"),
    ("....", ".…"),
    ("...", "…"),
    (". . .", "…"),
    ("(…)", "…"),
];

/// A quote's words between two gaps.
struct QuoteSegment {
    words: Vec<Token>,
    /// The quote shows that a sentence ends just before it.
    follows_stop: bool,
}

pub struct Quotation {
    stretches: Vec<QuoteSegment>,
    opens_with_gap: bool,
    ends_with_gap: bool,
}

impl Quotation {
    pub fn new(quote: &str) -> Self {
        let mut marked = Cow::from(quote);
        for (written, meant) in RESPELLINGS {
            if marked.contains(written) {
                marked = marked.replace(written, meant).into();
            }
        }
        let (mut stretches, mut follows_stop, mut filled) = (Vec::new(), false, Vec::new());
        for piece in marked.split('…') {
            let mut tokeniser = Tokeniser::new(Dialect::Quote);
            piece.lines().for_each(|line| tokeniser.add_line(line, 0, false));
            let mut words = tokeniser.tokens;
            words.truncate(words.iter().rposition(|word| !word.is_optional).map_or(0, |last| last + 1));
            words.drain(..words.iter().position(|word| !word.is_optional).unwrap_or(0));
            filled.push(!words.is_empty());
            follows_stop |= piece.trim_start_matches([']', ' ']).starts_with('.');
            if !words.is_empty() {
                stretches.push(QuoteSegment { words, follows_stop });
                follows_stop = piece.trim_end_matches(['[', ' ', '\n', '>']).ends_with(['.', '!', '?', '。']);
            }
        }
        Self { stretches, opens_with_gap: filled.first() == Some(&false), ends_with_gap: filled.last() == Some(&false) }
    }

    pub fn is_empty(&self) -> bool {
        self.stretches.is_empty()
    }

    /// Whether the quote stands within lines that exist.
    pub fn is_in(&self, span: &Span, text: &Text) -> bool {
        // The lines beside them may hold a negation that an outer `…` hides.
        let read = span.lines.widened(usize::from(self.opens_with_gap || self.ends_with_gap), text.line_count());
        self.is_within(&QuoteIndex::new(&span.path, text, read), span.lines)
    }

    /// The same, for lines of a file that is ready to be searched.
    pub fn is_within(&self, file: &QuoteIndex, lines: Lines) -> bool {
        self.places(file, usize::MAX, true).into_iter().any(|place| lines.contains(place))
    }

    /// The tightest place where the quote stands, and of those the nearest to line `near`.
    pub fn find(&self, source: &QuoteIndex, near: usize) -> Option<Lines> {
        self.places(source, WIDEST_GAP, true)
            .into_iter()
            .min_by_key(|lines| (lines.count(), lines.start.abs_diff(near)))
    }

    /// Where all its words stand, for a quote whose only fault is what `…` leaves out.
    pub fn find_distorted(&self, source: &QuoteIndex) -> Option<Lines> {
        self.places(source, WIDEST_GAP, false).into_iter().min_by_key(|lines| lines.count())
    }

    fn places(&self, source: &QuoteIndex, widest_gap: usize, judges_gaps: bool) -> Vec<Lines> {
        let tokens = &source.tokens;
        let matches: Vec<Vec<Match>> = self.stretches.iter().map(|stretch| source.matches(&stretch.words)).collect();
        let Some((first, rest)) = matches.split_first() else { return Vec::new() };
        let complete = |(start, first_end): &Match| {
            let mut end = *first_end;
            for (stretch, places) in self.stretches[1..].iter().zip(rest) {
                let later = places[places.partition_point(|(start, _)| *start <= end)..].iter().take(MOST_TRIED);
                let mut near =
                    later.take_while(|(start, _)| (tokens[*start].line - tokens[end].line) as usize <= widest_gap);
                end = near.find(|(start, _)| !judges_gaps || is_fair_gap(&tokens[end + 1..=*start], stretch))?.1;
            }
            (!judges_gaps || self.has_fair_ends(tokens, (*start, end))).then(|| source.lines((*start, end)))
        };
        first.iter().filter_map(complete).collect()
    }

    fn has_fair_ends(&self, tokens: &[Token], (start, end): Match) -> bool {
        let before = tokens[..=start].iter().rev().filter(|token| !token.is_optional).take(NEGATION_REACH + 1);
        let mut same_sentence = before.clone().zip(before.skip(1)).take_while(|(token, _)| token.after == Break::None);
        let next = tokens[end + 1..].iter().find(|token| !token.is_optional);
        let hides_before = self.opens_with_gap && same_sentence.any(|(_, earlier)| earlier.is_negation);
        let hides_after = self.ends_with_gap && next.is_some_and(|next| next.is_negation && next.after == Break::None);
        !hides_before && !hides_after
    }

    /// The lines that share the most pairs of words with the quote: what the writer probably meant.
    pub fn nearest(&self, source: &QuoteIndex) -> Option<Lines> {
        let pair = |pair: &[Token]| (pair[0].hash, pair[1].hash);
        let pairs: foldhash::HashSet<_> =
            self.stretches.iter().flat_map(|own| own.words.windows(2)).map(pair).collect();
        let shared = source.tokens.windows(2).enumerate().filter(|(_, words)| pairs.contains(&pair(words)));
        let hits: Vec<usize> = shared.map(|(at, _)| at).collect();
        let run_from = |first: usize| &hits[first..hits.partition_point(|hit| *hit <= hits[first] + pairs.len() + 2)];
        let longest = (0..hits.len()).rev().map(run_from).max_by_key(|run| run.len());
        let best = longest.filter(|run| run.len() * 3 >= pairs.len())?;
        Some(source.lines((best[0], best[best.len() - 1] + 1)))
    }
}

/// Whether `…` may stand for all of `tokens` but the last, which opens `next`. It may leave out whole sentences, and
/// parts of one that hold no negation. It may not make one sentence of two.
fn is_fair_gap(tokens: &[Token], next: &QuoteSegment) -> bool {
    let tokens: Vec<&Token> = tokens.iter().filter(|token| !token.is_optional).collect();
    let Some((resumed, dropped)) = tokens.split_last().filter(|(_, dropped)| !dropped.is_empty()) else { return true };
    let is_break = |token: &&Token| token.after != Break::None;
    let tail = &dropped[..tokens.iter().position(is_break).unwrap_or(dropped.len())];
    let head = &dropped[tokens.iter().rposition(is_break).unwrap_or(0)..];
    if tail.iter().chain(head).any(|token| token.is_negation) {
        return false;
    }
    // `the first score was … 20` would give one thing's number to another.
    if resumed.is_number && !is_break(resumed) && dropped.iter().any(|token| token.is_number) {
        return false;
    }
    let spans_sentences = tokens.iter().any(|token| token.after == Break::Sentence);
    let starts_afresh =
        is_break(resumed) && (tail.is_empty() || (next.words[0].is_capitalised && next.words.len() >= 3));
    !spans_sentences || next.follows_stop || starts_afresh
}
