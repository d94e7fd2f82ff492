//! Text without what a formatter such as Prettier or mdformat may change in it, for hashes that must outlast one.

use std::borrow::Cow;

/// The languages of code blocks that Prettier lays out anew.
#[rustfmt::skip]
const FORMATTED: &[&str] = &[
    "cjs", "css", "flow", "gql", "graphql", "handlebars", "hbs", "html", "javascript", "js", "json", "json5", "jsonc",
    "jsx", "less", "markdown", "md", "mdx", "mjs", "scss", "ts", "tsx", "typescript", "vue", "yaml", "yml",
];

/// Chinese and Japanese may be wrapped between any two signs, and a line's end reads as a space.
pub fn stable_words(text: &str) -> Cow<'_, str> {
    let is_unspaced =
        |c: char| matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}');
    if text.is_ascii() || !text.contains(is_unspaced) {
        return text.into();
    }
    let mut kept = String::with_capacity(text.len());
    for word in text.split(' ') {
        let is_joined = kept.is_empty() || kept.ends_with(is_unspaced) || word.starts_with(is_unspaced);
        kept.extend([if is_joined { "" } else { " " }, word]);
    }
    kept.into()
}

/// The language that a code block's fence names, if it has one.
pub fn language_of(block: &str) -> &str {
    let opening = block.lines().next().unwrap_or_default().trim();
    if opening.starts_with(['`', '~']) { opening.trim_start_matches(['`', '~', ' ']) } else { "" }
}

pub fn stable_code<'a>(language: &str, code: &'a str) -> Cow<'a, str> {
    let name = language.split([' ', '{']).next().unwrap_or_default().to_ascii_lowercase();
    if FORMATTED.contains(&name.as_str()) {
        stable_signs(code).into()
    } else {
        Vec::from_iter(code.lines().map(str::trim_end)).join("\n").into()
    }
}

/// Without blanks, letter case, and the signs that are a matter of style.
pub fn stable_signs(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !"\"';,()\\".contains(*c)).flat_map(char::to_lowercase).collect()
}
