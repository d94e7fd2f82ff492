//! Matching a quote against a source, word by word.
//!
//! Wrapping, typography, emphasis and letter case vanish in the tokens. A source's comment leaders, list numbers,
//! link addresses and HTML tags become tokens that a quote may skip. Words, numbers and the signs that change a
//! number's meaning must all be there, in order.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use crate::source::secrets::MASK;
use crate::source::{Lines, Text};
use crate::wiki::names::{is_unspaced, is_word_char};

/// The most lines that `…` may leave out, unless the citation itself spans more.
const WIDEST_GAP: usize = 60;

struct Token {
    hash: u64,
    line: usize,
    skippable: bool,
}

/// Lines of a source, ready to be searched.
pub struct Searchable {
    tokens: Vec<Token>,
    /// For a long text: where each word stands.
    index: Option<HashMap<u64, Vec<usize>>>,
}

/// With fewer tokens, looking at each is quicker than indexing them.
const FEWEST_INDEXED: usize = 1_000;

impl Searchable {
    pub fn new(text: &Text, lines: Lines) -> Self {
        let mut tokens = Vec::new();
        for line in lines.numbers() {
            tokenise(text.line(line), |word, layout| tokens.push(Token { hash: hash(word), line, skippable: layout }));
        }
        let index = (tokens.len() >= FEWEST_INDEXED).then(|| {
            let mut index = HashMap::<u64, Vec<usize>>::default();
            tokens.iter().enumerate().for_each(|(at, token)| index.entry(token.hash).or_default().push(at));
            index
        });
        Self { tokens, index }
    }

    /// The first and last token of each match of `words`, in order.
    fn matches(&self, words: &[u64]) -> Vec<(usize, usize)> {
        let starts: Vec<usize> = match &self.index {
            None => (0..self.tokens.len()).collect(),
            Some(index) => {
                // A match starts a little before some place of its rarest word.
                let places = |word: &u64| index.get(word).map_or(&[][..], Vec::as_slice);
                let Some((offset, rarest)) = words.iter().enumerate().min_by_key(|(_, word)| places(word).len()) else {
                    return Vec::new();
                };
                let mut starts: Vec<usize> =
                    places(rarest).iter().flat_map(|at| self.reach_back(*at, offset)).collect();
                starts.sort_unstable();
                starts.dedup();
                starts
            }
        };
        starts.into_iter().filter_map(|start| Some((start, self.match_at(start, words)?))).collect()
    }

    /// The tokens that could stand `words` words before the one at `at`.
    fn reach_back(&self, at: usize, words: usize) -> std::ops::RangeInclusive<usize> {
        let (mut first, mut passed) = (at, 0);
        while first > 0 && passed + usize::from(!self.tokens[first - 1].skippable) <= words && words > 0 {
            first -= 1;
            passed += usize::from(!self.tokens[first].skippable);
        }
        first..=at.saturating_sub(words)
    }

    /// The last token of the shortest match of `words` that starts at `start`.
    fn match_at(&self, start: usize, words: &[u64]) -> Option<usize> {
        if self.tokens[start].hash != words[0] {
            return None;
        }
        // A skippable token that also equals the next word could be either, so both readings are followed.
        let mut matched = vec![1];
        for (at, token) in self.tokens.iter().enumerate().skip(start + 1) {
            if matched.contains(&words.len()) {
                return Some(at - 1);
            }
            let advanced = matched.iter().filter(|count| words[**count] == token.hash).map(|count| count + 1);
            matched = advanced.chain(matched.iter().copied().filter(|_| token.skippable)).collect();
            matched.sort_unstable();
            matched.dedup();
            matched.first()?;
        }
        matched.contains(&words.len()).then(|| self.tokens.len() - 1)
    }
}

/// A quote's words, in the stretches between its gaps.
pub struct Quotation(Vec<Vec<u64>>);

impl Quotation {
    pub fn new(quote: &str) -> Self {
        let marked = quote.replace("\\[", "[").replace(MASK, "…").replace("...", "…").replace(". . .", "…");
        let stretch = |text: &str| {
            let mut words = Vec::new();
            for line in text.lines() {
                let mut is_leader = true;
                tokenise(line, |word, layout| {
                    is_leader &= layout && !word.contains(is_word_char);
                    words.extend((!is_leader).then(|| hash(word)));
                });
            }
            Some(words).filter(|words| !words.is_empty())
        };
        Self(marked.split('…').filter_map(stretch).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the quote stands within lines that exist.
    pub fn is_in(&self, text: &Text, lines: Lines) -> bool {
        !self.places(&Searchable::new(text, lines), usize::MAX).is_empty()
    }

    /// The same, for lines of a file that is ready to be searched.
    pub fn is_within(&self, file: &Searchable, lines: Lines) -> bool {
        self.places(file, usize::MAX).into_iter().any(|place| lines.contains(place))
    }

    /// The tightest place where the quote stands, and of those the nearest to line `near`.
    pub fn find(&self, source: &Searchable, near: usize) -> Option<Lines> {
        self.places(source, WIDEST_GAP).into_iter().min_by_key(|lines| (lines.count(), lines.start.abs_diff(near)))
    }

    fn places(&self, source: &Searchable, widest_gap: usize) -> Vec<Lines> {
        let tokens = &source.tokens;
        let stretches: Vec<Vec<(usize, usize)>> = self.0.iter().map(|words| source.matches(words)).collect();
        let Some((first, rest)) = stretches.split_first() else { return Vec::new() };
        let complete = |(start, end): &(usize, usize)| {
            let end = rest.iter().try_fold(*end, |end, next| {
                let (start, next_end) = *next.get(next.partition_point(|(start, _)| *start <= end))?;
                (tokens[start].line - tokens[end].line <= widest_gap).then_some(next_end)
            })?;
            Some(Lines::new(tokens[*start].line, tokens[end].line))
        };
        first.iter().filter_map(complete).collect()
    }

    /// The lines that share the most pairs of words with the quote: what the writer probably meant.
    pub fn nearest(&self, source: &Searchable) -> Option<Lines> {
        let pairs: foldhash::HashSet<&[u64]> = self.0.iter().flat_map(|words| words.windows(2)).collect();
        let shared =
            source.tokens.windows(2).enumerate().filter(|(_, pair)| pairs.contains(&[pair[0].hash, pair[1].hash][..]));
        let hits: Vec<usize> = shared.map(|(at, _)| at).collect();
        let run_from = |first: usize| &hits[first..hits.partition_point(|hit| *hit <= hits[first] + pairs.len() + 2)];
        let best = (0..hits.len())
            .rev()
            .map(run_from)
            .max_by_key(|run| run.len())
            .filter(|run| run.len() * 3 >= pairs.len())?;
        Some(Lines::new(source.tokens[best[0]].line, source.tokens[best[best.len() - 1] + 1].line))
    }
}

fn hash(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}

/// Calls `emit` with each token of a line, and whether it belongs to the layout and not to the text.
fn tokenise(line: &str, mut emit: impl FnMut(&str, bool)) {
    let chars = normalised(line);
    let mut layout_until = leader_length(&chars);
    let mut word = String::new();
    for (at, c) in chars.iter().copied().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |at| chars[at]);
        let after = chars.get(at + 1).copied().unwrap_or(' ');
        let in_word = match c {
            _ if is_word_char(c) => true,
            '.' | ',' | ':' => before.is_ascii_digit() && after.is_ascii_digit(),
            '\'' => before.is_alphabetic() && after.is_alphabetic(),
            '-' => after.is_ascii_digit() && (before.is_whitespace() || "(=[".contains(before)),
            _ => false,
        };
        if !word.is_empty() && (!in_word || is_unspaced(c) || is_unspaced(before)) {
            emit(&word, at <= layout_until);
            word.clear();
        }
        if at >= layout_until
            && let Some(length) = markup_length(&chars[at..], before)
        {
            layout_until = at + length;
        }
        let is_sign = match c {
            '>' => before != '-',
            '!' => after == '=' || (after.is_alphabetic() && !before.is_alphanumeric()),
            _ => "<=+%$€£¥₹&≤≥≠±".contains(c),
        };
        if in_word {
            word.push(c);
        } else if is_sign {
            emit(c.encode_utf8(&mut [0; 4]), at < layout_until);
        }
    }
    if !word.is_empty() {
        emit(&word, chars.len() <= layout_until);
    }
}

fn normalised(line: &str) -> Vec<char> {
    const ENTITIES: [(&str, &str); 6] =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&nbsp;", " "), ("&amp;", "&")];
    let mut line = line.to_lowercase();
    if line.contains('&') {
        line = ENTITIES.iter().fold(line, |line, (entity, plain)| line.replace(entity, plain));
    }
    let plain = |c: char| match c {
        '’' | '‘' | 'ʼ' => '\'',
        '−' | '–' | '‐' => '-',
        _ => c,
    };
    let chars: Vec<char> = line.nfkc().map(plain).collect();
    // Emphasis may fall inside a word, but a star between digits multiplies them.
    let is_decoration = |(at, c): &(usize, &char)| match c {
        '*' => !(*at > 0 && chars[at - 1].is_ascii_digit() && chars.get(at + 1).is_some_and(char::is_ascii_digit)),
        _ => matches!(c, '`' | '\\' | '\u{ad}' | '\u{200b}'),
    };
    chars.iter().enumerate().filter(|entry| !is_decoration(entry)).map(|(_, c)| *c).collect()
}

/// How much of a line's start is comment leaders, quote marks, bullets or a list number.
fn leader_length(chars: &[char]) -> usize {
    let signs = chars.iter().take_while(|c| c.is_whitespace() || ">/#;%!+=-|".contains(**c)).count();
    let signs =
        signs - usize::from(signs > 0 && chars[signs - 1] == '-' && chars.get(signs).is_some_and(char::is_ascii_digit));
    let digits = chars[signs..].iter().take_while(|c| c.is_ascii_digit()).count();
    let is_list_number = (1..=3).contains(&digits) && matches!(chars[signs + digits..], ['.' | ')', ' ', ..]);
    signs + if is_list_number { digits + 1 } else { 0 }
}

/// The length of the link address, footnote mark or HTML tag that starts here.
fn markup_length(chars: &[char], before: char) -> Option<usize> {
    let closer = match chars {
        ['(', ..] if before == ']' => ')',
        ['[', next, ..] if before == ']' || *next == '^' || next.is_ascii_digit() => ']',
        ['<', next, ..] if next.is_ascii_alphabetic() || "/!".contains(*next) => '>',
        _ => return None,
    };
    chars.iter().take(500).position(|c| *c == closer).map(|at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(source: &str, quote: &str) -> Option<String> {
        let text = Text::new(source.into());
        Quotation::new(quote).find(&Searchable::new(&text, text.all()), 1).map(|lines| lines.to_string())
    }

    #[test]
    fn form_is_forgiven() {
        for (source, quote, lines) in [
            ("x\nNever retry a\nbilling error.", "never retry\n> a billing error", "2-3"),
            ("It’s “fine” — really", "It's \"fine\" - really", "1"),
            ("an **un**safe, _bold_ `call`", "an unsafe bold call", "1"),
            ("/// Retries are\n/// capped at 5.\n# and\n% so", "Retries are capped at 5. And so", "1-4"),
            ("See [the docs](https://x.y/the) the <b>end</b>[^1] now", "See the docs the end now", "1"),
            ("See [docs](a.md) now", "See \\[docs](a.md) now", "1"),
            ("Steps:\n1. mix\n2. bake", "Steps: mix, bake", "1-3"),
            ("one two\nthree\nfour five", "one two … five", "1-3"),
            ("one two three four", "one [...] four", "1"),
            ("key=abc123 is set", "key=[REDACTED] is set", "1"),
            ("请求失败后\n最多重试三次。", "失败后最多重试", "1-2"),
            ("cafe\u{301} &amp; ﬁsh", "Café & fish", "1"),
        ] {
            assert_eq!(found(source, quote).as_deref(), Some(lines), "{quote}");
        }
    }

    #[test]
    fn a_changed_word_number_or_sign_is_not() {
        for (source, quote) in [
            ("retry three times", "retry four times"),
            ("do not retry it", "do retry it"),
            ("you can't retry", "you can"),
            ("unsafe code", "safe code"),
            ("wait 1.5 seconds", "wait 15 seconds"),
            ("wait 1.5 seconds", "5 seconds"),
            ("wait 300 seconds", "wait 30"),
            ("at -5 degrees", "at 5 degrees"),
            ("-5 degrees today", "5 degrees today"),
            ("when x < 5 holds", "when x > 5 holds"),
            ("if a != b then", "if a == b then"),
            ("costs $5 each", "costs €5 each"),
            ("one two three", "three … one"),
            ("see [docs](a.md) now", "see [docs](b.md) now"),
        ] {
            assert_eq!(found(source, quote), None, "{quote}");
        }
    }
}
