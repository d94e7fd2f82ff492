//! The part of a pin that knows a passage by its tokens, and so finds it again after a formatter has been there.

use std::ops::Range;

use super::layers::LayerHashes;
use super::token_hash::hash_tokens;
use crate::source::{Lines, Syntax, Text, Token, TokenKind};

/// How many tokens on each side tell equal passages apart.
const CONTEXT: usize = 12;
/// So few tokens turn up anywhere by chance.
const TRIVIAL: u32 = 6;

/// In each pair, index 0 is the passage's start and 1 its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TokenFingerprint {
    pub hash: u64,
    pub count: u32,
    /// The sum of its tokens' hashes, by which candidates are found.
    pub sum: u16,
    /// Whether a statement or a paragraph starts, or ends, with it.
    pub breaks: [bool; 2],
    /// Hashes of the one token beside it, and of the next few.
    pub flanks: [u16; 2],
    pub context: [u16; 2],
    /// Passages of the file with the same tokens, this one included, and which of them was meant.
    pub duplicates: u8,
    pub ordinal: u8,
    /// On how many sides the closest other one had the same context.
    pub duplicate_likeness: u8,
    pub layers: LayerHashes,
}

impl TokenFingerprint {
    /// `None` if the lines did not parse, or hold no token.
    pub fn hash_of(syntax: &Syntax, lines: Lines) -> Option<u64> {
        let tokens = &syntax.tokens[syntax.on(lines)];
        (!tokens.is_empty() && syntax.understands(lines)).then(|| hash_tokens(tokens))
    }

    pub fn new(syntax: &Syntax, text: &Text, lines: Lines) -> Option<Self> {
        let (tokens, own) = (&syntax.tokens, syntax.on(lines));
        let mut fingerprint = Self {
            hash: Self::hash_of(syntax, lines)?,
            count: own.len() as u32,
            sum: tokens[own.clone()].iter().fold(0u16, |sum, token| sum.wrapping_add(token.hash as u16)),
            breaks: breaks(tokens, &own),
            flanks: flanks(tokens, &own),
            context: context(tokens, &own),
            duplicates: 0,
            ordinal: 0,
            duplicate_likeness: 0,
            layers: LayerHashes::of(syntax, lines),
        };
        // A sign that belongs to what stands beside the tokens ties them to that neighbour.
        let (own_lines, cited) = (lines_of(syntax, text, &own), text.trimmed(lines)?);
        fingerprint.breaks[0] &= own_lines.start <= cited.start;
        fingerprint.breaks[1] &= own_lines.end >= cited.end;
        let all = fingerprint.places(tokens);
        let others = all.iter().filter(|twin| **twin != own);
        fingerprint.duplicate_likeness = others.map(|twin| fingerprint.likeness(tokens, twin)).max().unwrap_or(0);
        fingerprint.duplicates = all.len().min(u8::MAX.into()) as u8;
        fingerprint.ordinal = all.partition_point(|twin| twin.start < own.start).min(u8::MAX.into()) as u8;
        Some(fingerprint)
    }

    /// Whether the tokens on both sides of these lines are the ones that stood there.
    pub fn has_context_at(&self, syntax: &Syntax, lines: Lines) -> bool {
        self.likeness(&syntax.tokens, &syntax.on(lines)) == 2
    }

    /// The lines that say the same today, if it is beyond doubt that they are this passage.
    pub fn find(&self, syntax: &Syntax, text: &Text) -> Option<Lines> {
        let (tokens, all) = (&syntax.tokens, self.places(&syntax.tokens));
        let likeness = |place: &&Range<usize>| self.likeness(tokens, place);
        let best = all.iter().rev().max_by_key(likeness)?;
        let found = if likeness(&best) > self.duplicate_likeness {
            best
        } else if all.len() == usize::from(self.duplicates) && self.duplicates < u8::MAX {
            all.get(usize::from(self.ordinal)).filter(|place| self.count >= TRIVIAL || likeness(place) > 0)?
        } else {
            return None;
        };
        Some(lines_of(syntax, text, found)).filter(|lines| syntax.understands(*lines))
    }

    fn places(&self, tokens: &[Token]) -> Vec<Range<usize>> {
        let (count, mut sum, mut places) = (self.count as usize, 0u16, Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            let passed = at.checked_sub(count).map_or(0, |passed| tokens[passed].hash as u16);
            sum = sum.wrapping_add(token.hash as u16).wrapping_sub(passed);
            let Some(start) = (at + 1).checked_sub(count).filter(|_| sum == self.sum) else { continue };
            let place = start..at + 1;
            if self.has_same_edges(tokens, &place) && hash_tokens(&tokens[place.clone()]) == self.hash {
                places.push(place);
            }
            if places.len() == usize::from(u8::MAX) {
                break;
            }
        }
        places
    }

    /// `return 40` stands within `return 40 + 1`. So each edge must still be that of a statement, or else have the
    /// neighbour that it had.
    fn has_same_edges(&self, tokens: &[Token], place: &Range<usize>) -> bool {
        let (breaks, flanks) = (breaks(tokens, place), flanks(tokens, place));
        (0..2).all(|side| (self.breaks[side] && breaks[side]) || self.flanks[side] == flanks[side])
    }

    fn likeness(&self, tokens: &[Token], place: &Range<usize>) -> u8 {
        self.context.iter().zip(context(tokens, place)).filter(|(then, now)| *then == now).count() as u8
    }
}

fn breaks(tokens: &[Token], place: &Range<usize>) -> [bool; 2] {
    [place.start, place.end].map(|at| match (tokens[..at].last(), tokens.get(at)) {
        (Some(before), Some(after)) => after.is_fresh_start && before.line() < after.line(),
        _ => true,
    })
}

fn flanks(tokens: &[Token], place: &Range<usize>) -> [u16; 2] {
    let nesting = |at: usize| tokens.get(at).map_or(0, |token| token.nesting);
    let flank = |token: Option<&Token>, nesting: u32| {
        token.map_or(0, |token| (token.hash % 65_521) as u16 ^ (nesting % 65_521) as u16)
    };
    [flank(tokens[..place.start].last(), nesting(place.start)), flank(tokens.get(place.end), nesting(place.end))]
}

fn context(tokens: &[Token], place: &Range<usize>) -> [u16; 2] {
    let above = &tokens[place.start.saturating_sub(CONTEXT)..place.start];
    let below = &tokens[place.end..tokens.len().min(place.end + CONTEXT)];
    [above, below].map(|tokens| hash_tokens(tokens) as u16)
}

/// With the lines beside the tokens that hold only a spare bracket or the signs of a comment.
fn lines_of(syntax: &Syntax, text: &Text, place: &Range<usize>) -> Lines {
    let (first, last) = (syntax.tokens[place.start], syntax.tokens[place.end - 1]);
    let only_signs = |number: &usize| {
        let line = Lines::new(*number, *number);
        text.has(line) && !text.line(*number).is_empty() && syntax.on(line).is_empty()
    };
    let closes = |number: &usize| {
        only_signs(number)
            && text
                .line(*number)
                .trim_start()
                .starts_with([')', '}', ';', ',', '`', '~', '=', '-', '|', '"', '\'', '*'])
    };
    let opens = Some(first.line() - 1).filter(|number| first.kind == TokenKind::Comment && only_signs(number));
    let start = opens
        .filter(|number| text.line(*number).trim_start().starts_with(['/', '"', '\'', '#']))
        .unwrap_or(first.line());
    Lines::new(start, (last.line() + 1..).take_while(closes).last().unwrap_or(last.line()))
}
