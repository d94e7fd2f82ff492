//! What kind of text a source, or one of its lines, is.

use crate::workspace::RelPath;

pub fn is_markdown(source: &RelPath) -> bool {
    source.has_extension(&["md", "markdown", "mdx"])
}

pub fn is_prose(source: &RelPath) -> bool {
    is_markdown(source) || source.has_extension(&["txt", "rst", "adoc", "org"]) || source.name().starts_with("README")
}

/// The line that a conversion puts at the top of each page, or the form feed that other converters do.
pub fn is_page_marker(line: &str) -> bool {
    line.starts_with("<!-- page ") || line.starts_with('\u{c}')
}
