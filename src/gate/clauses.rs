//! Whether a judge's quote is more than a few stray words.

use std::sync::LazyLock;

use regex::Regex;

use crate::wiki::names::{is_unspaced, word_count};

/// A shorter clause, such as "However", shows nothing by itself.
const SHORTEST_CLAUSE: usize = 3;
/// So long a run of words counts, though its clause goes on.
const LONG_ENOUGH: usize = 6;

const BARE_KEYWORDS: &[&str] =
    &["", "else", "try", "finally", "do", "loop", "end", "begin", "default", "pass", "break", "continue", "return"];

/// What ends a sentence, an item or a cell.
static SENTENCE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[.!?]\W*\s|[|。！？]|\n\s*(?:\n|[-*+#>]|\d+[.)]\s)").expect("the pattern is valid"));
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[,;:]\s|[()—，；：]|\s(?:and|but|or|because|unless|which|while|so)\s").expect("the pattern is valid")
});

/// Whether `quote` holds a whole sentence or clause of `passage`, or a whole line if that is code.
pub fn holds_a_whole_clause(quote: &str, passage: &str, is_code: bool) -> bool {
    let said = words(quote);
    let is_quoted = |part: &str| {
        let own = words(part);
        // One word, such as `else` or a heading, will do only where there is no other.
        said.contains(&own) && (own.trim().contains(' ') || (own.len() > 1 && own == words(passage)))
    };
    let mut clauses = SENTENCE_END.split(passage).flat_map(|sentence| CLAUSE_END.split(sentence));
    let has_whole = if is_code {
        // Code says much by its signs, so one name is enough on a line that is quoted just as it stands.
        let is_exactly = |line: &str| line.trim() == quote.trim() && !BARE_KEYWORDS.contains(&words(line).trim());
        passage.lines().any(|line| is_quoted(statement(line)) || is_exactly(line))
    } else {
        SENTENCE_END.split(passage).chain(passage.lines().filter(|line| line.starts_with('|'))).any(is_quoted)
    };
    has_whole
        || word_count(quote) >= LONG_ENOUGH
        || clauses.any(|clause| word_count(clause) >= SHORTEST_CLAUSE && is_quoted(clause))
}

/// A line of code without its comment, and without the keywords that only declare.
fn statement(line: &str) -> &str {
    static DECLARES: LazyLock<Regex> = LazyLock::new(|| {
        let keywords =
            r"pub(?:\(\w+\))?|public|private|protected|export|static|final|const|let|mut|var|val|async|def|fn|func";
        Regex::new(&format!(r"^\s*(?:(?:{keywords})\s+)*")).expect("the pattern is valid")
    });
    let code = line.split(" # ").flat_map(|part| part.split(" //")).next().unwrap_or_default();
    &code[DECLARES.find(code).map_or(0, |keywords| keywords.end())..]
}

/// In lower case, each between blanks.
fn words(text: &str) -> String {
    let mut spaced = String::from(" ");
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        word.split_inclusive(is_unspaced).for_each(|part| spaced.extend([&part.to_lowercase(), " "]));
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::holds_a_whole_clause;

    #[test]
    fn a_quote_is_a_clause_a_cell_or_a_line_of_code() {
        let prose = "However, opened items can be\nexchanged but not refunded.\n\n| Paris | 12 |\n- No dogs\n";
        for quote in ["opened items can be exchanged", "No dogs", "Paris | 12", "items can be exchanged but not"] {
            assert!(holds_a_whole_clause(quote, prose, false), "{quote}");
        }
        for quote in ["items", "However", "opened items", "can be exchanged", "dogs"] {
            assert!(!holds_a_whole_clause(quote, prose, false), "{quote}");
        }
        let code = "for _ in range(MAX_TRIES):  # a few\n    call()\n";
        assert!(holds_a_whole_clause("for _ in range(MAX_TRIES):", code, true));
        assert!(!holds_a_whole_clause("range(MAX_TRIES)", code, true));
        assert!(holds_a_whole_clause(r#"separator := "_""#, "\tseparator := \"_\"\n\tgo()\n", true));
        assert!(!holds_a_whole_clause("else", "else:\n    stop(now)\n", true));
        assert!(!holds_a_whole_clause("else:", "else:\n    stop(now)\n", true));
    }
}
