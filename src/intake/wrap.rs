//! One sentence to a line, so that a citation is narrow and a small edit stays small.

use unicode_segmentation::UnicodeSegmentation;

/// In bytes. A shorter line is left whole, and a shorter piece is an abbreviation or a number, not a sentence.
const LONG_LINE: usize = 100;
const SHORTEST_SENTENCE: usize = 12;

/// Follows fenced code blocks, line by line.
#[derive(Default)]
pub struct Fences(Option<String>);

impl Fences {
    /// Whether this line, the next of a text, belongs to a code block.
    pub fn is_code(&mut self, line: &str) -> bool {
        let line = line[prefix_length(line)..].trim_end();
        let mark = line.chars().next().filter(|c| matches!(c, '`' | '~')).unwrap_or('`');
        let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match &self.0 {
            Some(open) if fence.starts_with(open.as_str()) && rest.is_empty() => self.0 = None,
            Some(_) => {}
            None if fence.len() >= 3 && !rest.contains('`') => self.0 = Some(fence.to_owned()),
            None => return false,
        }
        true
    }

    pub fn left_open(self) -> Option<String> {
        self.0
    }
}

/// Markdown with its long lines of prose broken after each sentence, and nothing in it that isn't text.
pub fn by_sentence(markdown: &str) -> String {
    let plain = markdown.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n").replace('\u{a0}', " ");
    let plain = plain.replace(is_noise, "");
    let (mut wrapped, mut fences) = (String::with_capacity(plain.len()), Fences::default());
    for line in plain.trim_matches('\n').trim_end().lines().map(str::trim_end) {
        let (prefix, text) = line.split_at(prefix_length(line));
        if fences.is_code(line) || (!line.is_empty() && line.len() <= LONG_LINE) || text.starts_with(['#', '|']) {
            wrapped.extend([line, "\n"]);
        } else if !line.is_empty() || !wrapped.ends_with("\n\n") {
            wrapped += prefix;
            break_sentences(text, &prefix.replace(|c| c != '>' && c != '\t', " "), &mut wrapped);
        }
    }
    wrapped.extend(fences.left_open().map(|fence| fence + "\n"));
    wrapped
}

pub fn is_noise(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\r' | '\t')) || matches!(c, '\u{ad}' | '\u{feff}')
}

fn break_sentences(text: &str, indent: &str, out: &mut String) {
    let (mut start, mut backticks) = (0, 0);
    for (at, sentence) in text.split_sentence_bound_indices() {
        let before = &text[start..at];
        let is_boundary = before.ends_with([' ', '。', '！', '？']) && before.len() >= SHORTEST_SENTENCE;
        // At the start of a line, some signs would open a block.
        let stays_prose = prefix_length(sentence) == 0
            && !sentence.starts_with(['#', '|', '=', '-', '<', '~'])
            && !sentence.starts_with("```");
        let last_word = before.trim_end().rsplit([' ', '(']).next().unwrap_or_default();
        let is_abbreviation =
            ["e.g.", "i.e.", "cf.", "vs.", "Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Fig.", "No."].contains(&last_word);
        if is_boundary && stays_prose && !is_abbreviation && backticks % 2 == 0 {
            out.extend([before.trim_end(), "\n", indent]);
            start = at;
        }
        backticks += sentence.matches('`').count();
    }
    out.extend([&text[start..], "\n"]);
}

/// How much of a line is indentation, quote marks and a list's marker.
fn prefix_length(line: &str) -> usize {
    let rest = line.trim_start_matches([' ', '\t', '>']);
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let marked = if after_number.len() < rest.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        rest.strip_prefix(['-', '*', '+'])
    };
    line.len() - marked.filter(|text| text.starts_with(' ')).map_or(rest, str::trim_start).len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::by_sentence;

    #[test]
    fn long_prose_breaks_and_code_tables_and_abbreviations_do_not() {
        let long = "The first sentence is here, e.g. This one. The second has `a. B` in it. The third ends the long line here.";
        let broken = "- The first sentence is here, e.g. This one.\n  The second has `a. B` in it.\n  The third ends the long line here.\n";
        assert_eq!(by_sentence(&format!("- {long}")), broken);
        for kept in [format!("```\n{long}\n\n\n```\n"), format!("| {long} |\n")] {
            assert_eq!(by_sentence(&kept), kept);
        }
        assert_eq!(by_sentence(&"这是一个很长的句子。".repeat(4)), "这是一个很长的句子。\n".repeat(4));
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn wrapping_keeps_every_letter(text in "([A-Zé漢][a-z ]{0,30}[.?。] ?|\n|- |> |1\\. |`|```|#){0,30}") {
            let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            prop_assert_eq!(letters(&by_sentence(&text)), letters(&text));
        }
    }
}
