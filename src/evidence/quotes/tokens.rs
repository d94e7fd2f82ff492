//! Text as the tokens by which quotes are compared. Wrapping, emphasis, typography and letter case vanish. What may be
//! only layout, such as a comment leader or a link's address, becomes an optional token. All else must be there.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use crate::wiki::markdown::is_abbreviation;
use crate::wiki::names::{is_unspaced, is_word_char};
use crate::workspace::ascii::has_byte;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Prose,
    Code,
    /// A page's own Markdown.
    Quote,
}

/// What ends just before a token.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Break {
    None,
    /// A line of code.
    Statement,
    Sentence,
}

#[derive(Clone, Copy)]
pub struct Token {
    /// In lower case.
    pub hash: u64,
    pub as_written: u32,
    pub line: u32,
    pub is_optional: bool,
    /// Its letter case counts: `mW` is not `MW`.
    pub is_unit: bool,
    pub is_negation: bool,
    pub is_capitalised: bool,
    pub is_number: bool,
    /// It changes the number before it, as `%` and a power do, so a quote can't stop short of it.
    pub clings: bool,
    pub after: Break,
    /// For a word that a hyphen breaks at the end of its line: the hash of the whole.
    pub unbroken: Option<u64>,
}

const NEGATIONS: &[&str] = &[
    "not",
    "no",
    "never",
    "none",
    "nor",
    "neither",
    "cannot",
    "without",
    "few",
    "little",
    "unlikely",
    "unable",
    "impossible",
    "scarcely",
    "barely",
    "fails",
    "lacks",
    "unless",
    "except",
    "nothing",
    "nobody",
    "nowhere",
    "hardly",
    "rarely",
    "seldom",
    "non",
    "nicht",
    "kein",
    "keine",
    "keinen",
    "nie",
    "niemals",
    "ohne",
    "ne",
    "pas",
    "jamais",
    "sans",
    "nunca",
    "não",
    "niet",
    "не",
    "нет",
    "ни",
    "никогда",
    "不",
    "没",
    "未",
    "无",
    "非",
    "勿",
    "!",
];
const SHORT_WORDS: &[&str] =
    &["a", "an", "and", "are", "as", "at", "but", "by", "for", "in", "is", "of", "on", "or", "the", "to"];
/// Stands for the start of a superscript.
const RAISED: char = '\u{fdd0}';
/// Stands on each side of what is optional.
const OPTIONAL: char = '\u{fdd1}';
/// Stand where struck-out text starts, and where it ends.
const STRIKES: [char; 2] = ['\u{fdd2}', '\u{fdd3}'];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

const TAGS: &str = "a|abbr|b|blockquote|br|cite|code|dd|del|div|dl|dt|em|h[1-6]|i|img|ins|kbd|li|mark|ol|p|pre|q|s|small|span|\
                    strong|sub|sup|table|tbody|td|th|thead|tr|tt|u|ul";
const ATTRIBUTES: &str = r#"(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+))*\s*/?"#;
/// Tags, comments, a link's address or reference, footnote marks, and the escapes of a string.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i:</?(?:{TAGS}){ATTRIBUTES}>)|<!--.*?-->|\]\((?:[^()]|\([^()]*\))*\)|\]\[[^\]]*\]|\[\^[^\]\s]+\]|\\[nrt]|\*/\s*$"
    ))
});
/// The roles and addresses of reStructuredText, which docstrings hold too.
const ROLES: &str = r"(?::[a-z]+)+:`~?|\s<[^<>\s]+>`";
static ROLE: LazyLock<Regex> = LazyLock::new(|| pattern(ROLES));
/// In prose, also `[12]` and `[3, 7–9]`. In code those are indexes.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\[\d+(?:\s*[,–-]\s*\d+)*\]|{ROLES}")));
static LEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:>\s*)*(?:(?://[/!]?|/\*+!?|#+[:'!]?|;+|%+|\*+|--+)(?:\s+|$)|//[/!]?|#+)?(?:[-+*•]\s+(?:\[[ xX]\]\s+)?|\d{1,3}[.)]\s+)?",
    )
});
static EMPHASIS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(^|[^\w*)\]])\*{1,3}([^\s*](?:[^*]*[^\s*])?)\*{1,3}|\*\*(\w+)\*\*"));
/// Each with what stands beside it, to tell it from a fence or an underline.
static STRIKE_STARTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[\s(>|*_])~~([^\s~])|(?i:<(?:del|s|strike)>)"));
static STRIKE_ENDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"([^\s~])~~($|[^~])|(?i:</(?:del|s|strike)>)"));
static RECASED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[(\p{L})\](\p{L})"));
static NEGATION_HASHES: LazyLock<HashSet<u64>> = LazyLock::new(|| NEGATIONS.iter().map(|word| hash(word)).collect());

pub struct Tokeniser {
    dialect: Dialect,
    pub tokens: Vec<Token>,
    pending: Break,
    follows_number: bool,
    /// The word that the last line ended with, if a hyphen followed it.
    broken: Option<String>,
    /// The text at hand is struck out.
    is_struck: bool,
}

impl Tokeniser {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            tokens: Vec::new(),
            pending: Break::Sentence,
            follows_number: false,
            broken: None,
            is_struck: false,
        }
    }

    /// With `is_layout`, all of the line is optional.
    pub fn add_line(&mut self, line: &str, number: usize, is_layout: bool) {
        let is_code = self.dialect == Dialect::Code;
        let leader =
            if line.starts_with(char::is_alphabetic) { "" } else { LEADER.find(line).map_or("", |it| it.as_str()) };
        // In code, a line that opens with a sign goes on with a sum.
        let leader =
            if is_code && leader.trim().starts_with(['+', '-']) && leader.trim().len() == 1 { "" } else { leader };
        let starts_item = !is_code && leader.contains(|c: char| "#-+*•".contains(c) || c.is_ascii_digit());
        if starts_item || line.trim().is_empty() {
            self.pending = self.pending.at_least(if is_code { Break::Statement } else { Break::Sentence });
        }
        self.is_struck &= !starts_item && !line.trim().is_empty();
        let first = self.tokens.len();
        self.add_text(leader, number, true);
        let marked = self.with_strikes_marked(&line[leader.len()..]);
        let text = self.normalised(&marked);
        let is_row = text.starts_with('|') || (!is_code && text.trim_end().ends_with('|'));
        let text = if is_row { text.replace('|', " ").into() } else { text };
        for (at, piece) in text.split(OPTIONAL).enumerate() {
            for run in piece.split_inclusive(STRIKES) {
                self.add_run(run.trim_end_matches(STRIKES), number, is_layout || at % 2 == 1);
                self.is_struck = run.ends_with(STRIKES[0]) || (self.is_struck && !run.ends_with(STRIKES[1]));
            }
        }
        let end = text.trim_end();
        if !is_layout && self.tokens.len() > first {
            let word = end.strip_suffix('-').and_then(|rest| rest.rsplit(|c| !is_word_char(c)).next());
            self.broken = word.filter(|word| !word.is_empty()).map(str::to_lowercase);
        }
        if is_code && end.ends_with([';', '{', '}', ':', '(', ')', ']', ',']) {
            self.pending = self.pending.at_least(Break::Statement);
        } else if !is_code && (leader.contains('#') || is_row) {
            self.pending = Break::Sentence;
        }
    }

    fn with_strikes_marked<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.dialect == Dialect::Code || !has_byte(text, |byte| matches!(byte, b'~' | b'<')) {
            return text.into();
        }
        let text = STRIKE_STARTS.replace_all(text, format!("${{1}}{}$2", STRIKES[0]));
        STRIKE_ENDS.replace_all(&text, format!("${{1}}{}$2", STRIKES[1])).into_owned().into()
    }

    /// A source no longer says what it strikes out. A quote may leave such words out, or show them as struck.
    fn add_run(&mut self, text: &str, line: usize, is_optional: bool) {
        let first = self.tokens.len();
        self.add_text(text, line, is_optional || (self.is_struck && self.dialect != Dialect::Quote));
        if self.is_struck {
            self.tokens[first..].iter_mut().for_each(|token| token.hash = !token.hash);
        }
    }

    /// The text in one spelling, with [`OPTIONAL`] on each side of what is optional.
    fn normalised<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let is_plain = |byte: u8| {
            byte.is_ascii_alphanumeric() | matches!(byte, b' ' | b'.' | b',' | b'\'' | b'"' | b'-' | b'(' | b')')
        };
        if !has_byte(text, |byte| !is_plain(byte)) {
            return text.into();
        }
        let optional = format!("{OPTIONAL}$0{OPTIONAL}");
        let text = text.replace([RAISED, OPTIONAL], " ").replace("<sup>", &RAISED.to_string());
        let text = text.replace("<sub>", "").replace("</sub>", "").replace("\\[", "[").replace("\\]", "]");
        let text = if self.dialect == Dialect::Quote { text.replace("\\*", "*").replace("\\_", "_") } else { text };
        let text = RECASED.replace_all(&text, "$1$2");
        let text = MARKUP.replace_all(&text, &optional);
        let mut marked = String::new();
        for (at, piece) in text.split(OPTIONAL).enumerate() {
            match at % 2 {
                0 if self.dialect == Dialect::Quote => marked += piece,
                0 => {
                    let references = if self.dialect == Dialect::Code { &ROLE } else { &REFERENCE };
                    marked += &references.replace_all(piece, &optional);
                }
                // The address that a quote gives is part of what it claims.
                _ if self.dialect == Dialect::Quote && piece.starts_with(']') => marked += piece,
                _ => marked.extend([OPTIONAL.encode_utf8(&mut [0; 4]), piece, OPTIONAL.encode_utf8(&mut [0; 4])]),
            }
        }
        let text = html_escape::decode_html_entities(&marked);
        let text = EMPHASIS.replace_all(&text, "$1$2$3");
        let (mut spelt, mut before) = (String::with_capacity(text.len()), ' ');
        for c in text.chars() {
            match c {
                '’' | '‘' | 'ʼ' => spelt.push('\''),
                '−' | '–' | '‐' | '‑' => spelt.push('-'),
                '⁄' => spelt.push('/'),
                '`' | '\\' | '\u{ad}' | '\u{200b}' | '™' | '®' => {}
                _ if is_superscript(c) && !is_superscript(before) => spelt.extend([RAISED, c]),
                '¼'..='¾' | '⅐'..='⅞' | '₀'..='₉' if before.is_ascii_digit() => spelt.extend([' ', c]),
                _ => spelt.push(c),
            }
            before = c;
        }
        spelt
            .nfkc()
            .map(|c| {
                if c == '−' {
                    '-'
                } else if c == '⁄' {
                    '/'
                } else {
                    c
                }
            })
            .collect()
    }

    fn add_text(&mut self, text: &str, line: usize, is_optional: bool) {
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            if c == ' ' {
                at += 1;
                continue;
            }
            let word = at..at + word_length(text, at);
            if !word.is_empty() {
                at = word.end;
                self.add_word(text, word, line, is_optional);
                continue;
            }
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            at += c.len_utf8();
            if c == RAISED && is_footnote(before, after) {
                let digits = after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit()).len();
                self.add_text(&format!("^{}", &after[..digits]), line, true);
                at += digits;
            } else if let Some(counts) = sign_counts(c, before, after, self.dialect) {
                let sign = if c == RAISED {
                    '^'
                } else if c == '—' {
                    '-'
                } else {
                    c
                };
                let clings = self.follows_number && matches!(sign, '^' | '%' | '‰') && !is_optional;
                self.push(sign.encode_utf8(&mut [0; 4]), line, is_optional || !counts).clings = clings;
            } else if !is_optional && ends_sentence(c, before, after) {
                self.pending = Break::Sentence;
            }
        }
    }

    fn add_word(&mut self, text: &str, range: Range<usize>, line: usize, is_optional: bool) {
        let word = &text[range];
        let is_number = word.trim_start_matches(['-', '.']).starts_with(|c: char| c.is_ascii_digit());
        let is_short = || word.len() <= 3 && !SHORT_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
        let is_unit = (self.follows_number && is_short()) || is_prefixed_unit(word);
        if let Some(start) = self.broken.take_if(|_| !is_optional)
            && let Some(first_half) = self.tokens.iter_mut().rfind(|token| !token.is_optional)
        {
            first_half.unbroken = Some(hash(&(start + &word.to_lowercase())));
        }
        self.push(word, line, is_optional).is_unit = is_unit;
        self.follows_number = is_number && !is_optional;
    }

    fn push(&mut self, text: &str, line: usize, is_optional: bool) -> &mut Token {
        let may_have_capital = text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
        let lower = (may_have_capital && text.contains(char::is_uppercase)).then(|| text.to_lowercase());
        let as_written = hash(text);
        let in_lower_case = lower.as_deref().map_or(as_written, hash);
        let is_negation = NEGATION_HASHES.contains(&in_lower_case) || lower.as_deref().unwrap_or(text).ends_with("n't");
        let after = if is_optional { Break::None } else { std::mem::replace(&mut self.pending, Break::None) };
        self.follows_number &= is_optional;
        self.tokens.push_mut(Token {
            hash: in_lower_case,
            as_written: as_written as u32,
            line: line as u32,
            is_optional,
            is_unit: false,
            is_negation: is_negation && !is_optional,
            is_capitalised: text.starts_with(char::is_uppercase),
            is_number: text.starts_with(|c: char| c.is_ascii_digit()),
            clings: false,
            after,
            unbroken: None,
        })
    }
}

impl Break {
    fn at_least(self, other: Self) -> Self {
        if self < other { other } else { self }
    }
}

fn hash(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}

/// `mW`, `KiB` and their like.
fn is_prefixed_unit(word: &str) -> bool {
    let Some(rest) = word.strip_prefix(['k', 'K', 'm', 'M', 'G', 'T', 'P', 'μ']) else { return false };
    matches!(rest.strip_prefix('i').unwrap_or(rest), "b" | "B" | "W" | "Wh" | "V" | "Hz" | "Pa" | "J" | "bps" | "Bps")
}

fn is_superscript(c: char) -> bool {
    matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁻' | 'ⁿ')
}

/// A raised number after a word or its punctuation. After a number, a variable or a unit it is a power.
fn is_footnote(before: &str, after: &str) -> bool {
    let letters = before.chars().rev().take_while(|c| c.is_alphabetic()).count();
    !after.starts_with(['-', '+']) && (letters >= 4 || before.ends_with(['.', ',', ';', '"', '”']))
}

/// The length of the word or number that starts at `at`; 0 if none does.
fn word_length(text: &str, at: usize) -> usize {
    let (before, rest) = (&text[..at], &text[at..]);
    let is_digit = |c: char| c.is_ascii_digit();
    let stands_apart = || !before.ends_with(|c: char| is_word_char(c) || ".)]-".contains(c));
    let unsigned = rest.strip_prefix('-').unwrap_or(rest);
    let digits = unsigned.strip_prefix('.').unwrap_or(unsigned);
    let mut length = rest.len() - digits.len();
    if digits.starts_with(is_digit) && (length == 0 || stands_apart()) {
        loop {
            length = rest.len() - rest[length..].trim_start_matches(is_digit).len();
            match rest[length..].strip_prefix(['.', ',', ':']) {
                Some(more) if more.starts_with(is_digit) => length += 1,
                _ => return length,
            }
        }
    }
    for (offset, c) in rest.char_indices() {
        let goes_on = match c {
            'a'..='z' => true,
            _ if is_unspaced(c) => return if offset == 0 { c.len_utf8() } else { offset },
            '\'' => offset > 0 && rest[offset + 1..].starts_with(char::is_alphabetic),
            _ => is_word_char(c),
        };
        if !goes_on {
            return offset;
        }
    }
    rest.len()
}

/// Whether a sign carries meaning here, or may be only layout. `None` for punctuation, which never counts.
fn sign_counts(sign: char, before: &str, after: &str, dialect: Dialect) -> Option<bool> {
    let (left, right) = (before.chars().next_back().unwrap_or(' '), after.chars().next().unwrap_or(' '));
    let (last, next) = (before.trim_end(), after.trim_start());
    let is_operand = |c: char| is_word_char(c) || "()[]".contains(c);
    let is_spaced = left == ' ' && right == ' ' && !last.is_empty() && !next.is_empty();
    let is_operator = |c: char| "*/^+&|!".contains(c) || c == RAISED;
    Some(match sign {
        '-' | '—' => {
            let is_digit = |c: char| c.is_ascii_digit();
            let joins_numbers = last.ends_with(is_digit) && next.starts_with(is_digit);
            let negates = left == ' ' && right.is_alphabetic() && !last.is_empty();
            let subtracts = dialect == Dialect::Code && is_spaced && next.starts_with(is_digit);
            joins_numbers || (sign == '-' && (negates || subtracts || matches!(right, '=' | '>')))
        }
        '*' => {
            is_spaced
                || (is_operand(left) && is_operand(right))
                || right == '='
                || left == '*' && right.is_ascii_digit()
        }
        '(' => last.ends_with(is_operator) && !last.ends_with("**"),
        ')' => next.starts_with(is_operator) && !next.starts_with(['!', '*', '|']) || next.starts_with("* "),
        '!' if right == '=' || ((right.is_alphabetic() || right == '(') && !left.is_alphanumeric()) => true,
        '#' => left.is_alphabetic(),
        '~' => left != '~' && right != '~' && !last.ends_with(':'),
        // A longer run underlines a heading.
        '=' => {
            before.bytes().rev().take(3).take_while(|byte| *byte == b'=').count()
                + after.bytes().take(3).take_while(|byte| *byte == b'=').count()
                < 3
        }
        '<' | '>' => {
            !(next.starts_with("http") || last.rsplit(' ').next().is_some_and(|word| word.starts_with("<http")))
        }
        '+' | '%' | '‰' | '&' | '|' | '/' | '^' | '@' | '$' | '°' | '±' | '×' | '÷' | '¬' | RAISED => true,
        // Currencies, arrows and the signs of mathematics.
        '¢'..='¥' | '₠'..='₿' | '←'..='⇿' | '∀'..='⋿' => true,
        _ => return None,
    })
}

fn ends_sentence(stop: char, before: &str, after: &str) -> bool {
    let next = after.trim_start_matches(['"', '\'', '”', ')', '*', '_']);
    let stands_last = next.is_empty() || next.starts_with(char::is_whitespace);
    match stop {
        '.' => stands_last && !is_abbreviation(before, next.trim_start()),
        '!' | '?' => stands_last || before.ends_with(is_unspaced),
        _ => matches!(stop, '。' | '।'),
    }
}
