//! Code blocks, with a class on each token for the stylesheet to colour.

use std::sync::LazyLock;

use syntect::html::{ClassStyle, ClassedHTMLGenerator};
use syntect::parsing::SyntaxSet;

use super::sanitise::escape;

/// In bytes. The grammars' patterns can take very long on more.
const LONGEST_BLOCK: usize = 30_000;
const LONGEST_LINE: usize = 1_000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

pub fn code_block(info: &str, code: &str) -> String {
    let language = info.split([' ', ',', '{']).next().unwrap_or_default();
    format!("<pre><code>{}</code></pre>\n", highlighted(language, code).unwrap_or_else(|| escape(code)))
}

fn highlighted(language: &str, code: &str) -> Option<String> {
    if matches!(language, "" | "text")
        || code.len() > LONGEST_BLOCK
        || code.lines().any(|line| line.len() > LONGEST_LINE)
    {
        return None;
    }
    let syntax =
        SYNTAXES.find_syntax_by_token(if matches!(language, "shell" | "console") { "sh" } else { language })?;
    let mut html =
        ClassedHTMLGenerator::new_with_class_style(syntax, &SYNTAXES, ClassStyle::SpacedPrefixed { prefix: "t-" });
    code.split_inclusive('\n').try_for_each(|line| html.parse_html_for_line_which_includes_newline(line)).ok()?;
    Some(html.finalize())
}
