//! Cutting a file into passages without parsing it: prose at its headings, code where a definition seems to start.

use crate::source::{Lines, Text};

/// In bytes: where a passage may end at a definition, at a blank line, and anywhere.
const SMALL: usize = 500;
const LARGE: usize = 1800;
const LARGEST: usize = 3200;

const DEFINITIONS: &[&str] = &[
    "fn",
    "pub",
    "impl",
    "struct",
    "enum",
    "trait",
    "mod",
    "def",
    "class",
    "async",
    "func",
    "function",
    "export",
    "type",
    "interface",
    "const",
    "static",
    "public",
    "private",
    "protected",
    "module",
    "void",
];

/// Passages that cover every line of `lines` that isn't blank.
pub fn cut(text: &Text, lines: Lines, prose: bool) -> Vec<Lines> {
    let mut passages = Vec::new();
    let (mut start, mut size, mut in_fence, mut after_blank, mut only_headings) = (lines.start, 0, false, true, true);
    for number in lines.numbers() {
        let line = text.line(number);
        in_fence ^= prose && (line.starts_with("```") || line.starts_with("~~~"));
        let underlined = || after_blank && number < lines.end && is_underline(text.line(number + 1));
        let is_heading = prose
            && !in_fence
            && (line.starts_with('#') || is_numbered_heading(line) || (!line.is_empty() && underlined()));
        let at_definition = !prose && after_blank && size >= SMALL && opens_definition(line);
        if (is_heading && !only_headings) || at_definition || (after_blank && size >= LARGE) || size >= LARGEST {
            passages.extend(text.trimmed(Lines::new(start, number - 1)));
            (start, size, only_headings) = (number, 0, true);
        }
        size += line.len() + 1;
        after_blank = line.is_empty();
        only_headings &= is_heading || after_blank;
    }
    passages.extend(text.trimmed(Lines::new(start, lines.end)));
    passages
}

/// A paper's section, as a conversion leaves it: `5.2 Leader election`.
pub fn is_numbered_heading(line: &str) -> bool {
    let Some((number, words)) = line.split_once(' ') else { return false };
    let is_number =
        number.split('.').all(|part| (1..=2).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_digit()));
    let words = words.trim_start();
    is_number
        && words.len() <= 60
        && words.starts_with(char::is_uppercase)
        && !words.contains(['.', ',', ';', '|'])
        && words.ends_with(|c: char| c.is_alphabetic() || c == '?')
}

fn is_underline(line: &str) -> bool {
    line.len() >= 3 && ["=", "-", "~"].iter().any(|sign| line.trim_start_matches(sign).is_empty())
}

/// A definition, or the comment or attribute above one, at most one level in.
fn opens_definition(line: &str) -> bool {
    let code = line.trim_start();
    let keyword = code.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let introduces = ["///", "/**", "#[", "@"].iter().any(|opening| code.starts_with(opening));
    match line.len() - code.len() {
        0 => !code.is_empty() && !code.starts_with(['}', ')']),
        1..=4 => introduces || (DEFINITIONS.contains(&keyword) && keyword != "const"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(text: &str, prose: bool) -> Vec<String> {
        let text = Text::new(text.into());
        cut(&text, text.all(), prose).iter().map(Lines::to_string).collect()
    }

    #[test]
    fn prose_is_cut_at_headings_outside_code() {
        assert_eq!(cuts("# A\n\n## B\none\n```\n# no\n```\n\n## C\ntwo\n", true), ["1-7", "9-10"]);
    }

    #[test]
    fn a_definition_keeps_its_comment() {
        let function = format!("/// Doc.\nfn f() {{\n{}}}\n\n", "    step();\n\n".repeat(50));
        assert_eq!(cuts(&function.repeat(2), false), ["1-103", "105-207"]);
    }
}
