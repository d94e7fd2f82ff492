//! Telling who is quoted from what is quoted. An attribution is not checked, so it must be too slight to hold a claim.

use std::sync::LazyLock;

use regex::Regex;

const MOST_WORDS: usize = 10;
/// Names and titles have capitals, and statements don't.
const MOST_COMMON_WORDS: usize = 2;
const STATING: &[&str] = &[
    "always", "are", "because", "but", "can", "do", "does", "except", "has", "have", "if", "is", "must", "never",
    "not", "only", "should", "unless", "was", "were", "when", "will",
];
const OPENING: &[&str] = &["a", "an", "the", "from", "see", "p", "pp", "page", "section", "line", "lines", "chapter"];
const JOINING: &[&str] =
    &["of", "in", "on", "and", "to", "for", "by", "at", "de", "van", "von", "et", "al", "as", "it"];
const SAYING: &[&str] = &[
    "according",
    "added",
    "adds",
    "asked",
    "asks",
    "noted",
    "notes",
    "put",
    "puts",
    "reads",
    "replied",
    "said",
    "says",
    "stated",
    "states",
    "warned",
    "warns",
    "writes",
    "wrote",
];

/// Where an attribution may start.
pub static DASH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)(?:—|―|<cite>|<footer>|(?:^|\s)(?:–|--?)\s)").expect("the pattern is valid"));
static UNSPOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\^\[[^\n]*?\](?:[^\w/]|$)|\[\^[^\]\s]+\]|\]\([^)\s]*\)|</?[a-z]+(?:\s[^<>]*=[^<>]*)?/?>|&#?\w+;")
        .expect("the pattern is valid")
});

/// Without citations, addresses and tags. A path or a word with a hyphen is one.
pub fn words(text: &str) -> Vec<String> {
    if text.is_empty() {
        return Vec::new();
    }
    let spoken = UNSPOKEN.replace_all(text, " ");
    let words = spoken.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `The retry policy, p. 3`
pub fn is_name(text: &str) -> bool {
    let words = words(text);
    let is_common = |word: &String| word.chars().all(char::is_lowercase) && !OPENING.contains(&word.as_str());
    !words.first().is_some_and(is_common) && is_slight(&words)
}

/// What may stand before quotation marks: `The user:`, or `As the policy says,`.
pub fn introduces(text: &str) -> bool {
    let is_label = text.trim_end_matches(['*', '_', ' ', '\n', '\r', '>']).ends_with([':', '：']);
    words(text).is_empty() || (is_label && is_name(text)) || tells_of_saying(text)
}

/// What may follow them: `— The policy`, `(p. 3)`, or `, said the user`.
pub fn attributes(text: &str) -> bool {
    let first_word = text.find(char::is_alphanumeric).unwrap_or(text.len());
    let is_set_off = || DASH.is_match(text) || text[..first_word].contains('(');
    words(text).is_empty() || (is_set_off() && is_name(text)) || tells_of_saying(text)
}

/// Whether the text on the two sides of a quotation gives it as someone's words: `She said "no"`, `calls it "a mess"`,
/// or `"no," she said`.
pub fn is_reported_speech(before: &str, after: &str) -> bool {
    const VERBS: &str = "says?|said|writes|wrote|replied|replies|answered|warns|warned|stated|declared|told \\w+";
    static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
        let naming = r"(?:calls|called) (?:it|this|that|them|the \w+)|describe[sd] (?:\w+ ){1,3}as|according to [^.,]+";
        Regex::new(&format!(
            r"(?i)\b(?:{VERBS}|{naming}|words)[:,]?(?:\s+(?:that|to|only|it|is|was|are|were)){{0,3}}\s+$"
        ))
        .expect("the pattern is valid")
    });
    static AFTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"^,?\s+(?:\w+\s+){{0,2}}(?:{VERBS})(?:\s+\w+){{0,2}}\s*(?:[.,^\[]|$)"))
            .expect("the pattern is valid")
    });
    BEFORE.is_match(&before[before.floor_char_boundary(before.len().saturating_sub(80))..]) || AFTER.is_match(after)
}

fn tells_of_saying(text: &str) -> bool {
    let words = words(text);
    words.iter().any(|word| SAYING.contains(&word.to_lowercase().as_str())) && is_slight(&words)
}

fn is_slight(words: &[String]) -> bool {
    let is_listed = |word: &str| [OPENING, JOINING, SAYING].iter().any(|list| list.contains(&word));
    let common = words.iter().filter(|word| word.chars().all(char::is_lowercase) && !is_listed(word));
    crate::wiki::links::names::word_count(&words.join(" ")) <= MOST_WORDS
        && common.count() <= MOST_COMMON_WORDS
        && !words.iter().any(|word| STATING.contains(&word.to_lowercase().as_str()))
}
