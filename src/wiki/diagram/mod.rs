//! Finding Mermaid diagrams in a body.

#[cfg(feature = "renderers")]
pub mod syntax;

use std::ops::Range;

use super::markdown::PlainText;
use super::page::Page;

pub fn is_mermaid(info: &str) -> bool {
    info.split([' ', '{']).next().is_some_and(|language| language.eq_ignore_ascii_case("mermaid"))
}

/// Each diagram of a page: its block, and its source.
pub fn diagrams_in(page: &Page) -> impl Iterator<Item = (&Range<usize>, String)> {
    let (body, scan) = (page.body(), page.scan());
    let is_diagram = |block: &&Range<usize>| {
        let fence = body[(*block).clone()].lines().next().unwrap_or_default().trim_start();
        fence.starts_with(['`', '~']) && is_mermaid(fence.trim_start_matches(['`', '~', ' ']))
    };
    scan.code_blocks.iter().filter(is_diagram).map(|block| (block, PlainText::new(body, scan).code(block)))
}
