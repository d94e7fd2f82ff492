//! The one place where a Markdown parser is built, so that all readers agree on what a text holds.

use pulldown_cmark::{Options, Parser};

#[derive(Clone, Copy)]
pub enum Dialect {
    /// A page's body, which has no frontmatter.
    Page,
    /// A source. Pins hold hashes of its tokens, so these options may never change.
    Source,
}

pub fn parse(text: &str, dialect: Dialect) -> Parser<'_> {
    let own = match dialect {
        Dialect::Page => Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS,
        Dialect::Source => Options::ENABLE_YAML_STYLE_METADATA_BLOCKS,
    };
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | own)
}
