//! Cutting a file into passages: prose at its headings, code at its definitions.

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
        let is_heading = prose && !in_fence && (line.starts_with('#') || (!line.is_empty() && underlined()));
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

/// The lines of a passage that name what it is about.
pub fn headings(passage: &str, prose: bool) -> impl Iterator<Item = &str> {
    let defines = |line: &str| {
        line.split_whitespace().next().is_some_and(|word| DEFINITIONS.contains(&word.trim_end_matches("(crate)")))
    };
    let named = passage.lines().filter(move |line| if prose { line.starts_with('#') } else { defines(line) });
    // A function's parameters are not its name.
    named.map(move |line| {
        if prose {
            line
        } else {
            line.trim_start().trim_start_matches("pub(crate)").split(['(', '=']).next().unwrap_or(line)
        }
    })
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
