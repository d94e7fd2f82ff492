//! One file for each rule: its name, level, explanation and check.

pub mod ambiguous_link;
pub mod bad_citation;
pub mod bad_frontmatter;
pub mod broken_anchor;
pub mod broken_link;
pub mod contradicted_page;
pub mod duplicate_page;
pub mod index_outdated;
pub mod loose_link;
pub mod merge_conflict;
pub mod moved_citation;
pub mod orphan_page;
pub mod pending_page;
pub mod secret;
pub mod stale_page;
pub mod stray_prompt;
pub mod unavailable_source;
pub mod uncited_claim;
pub mod unpinned_citation;
pub mod unreadable_page;
pub mod unsupported_quote;
pub mod wanted_page;

use anyhow::Result;
pub use merge_conflict::conflict_marker;
pub use stray_prompt::prompt_files;
pub use uncited_claim::uncited_claims;

use super::Rule;
use crate::workspace::fault;

/// Errors first, as the docs list them.
pub static RULES: &[&Rule] = &[
    &broken_link::RULE,
    &broken_anchor::RULE,
    &bad_frontmatter::RULE,
    &bad_citation::RULE,
    &unsupported_quote::RULE,
    &secret::RULE,
    &merge_conflict::RULE,
    &unreadable_page::RULE,
    &stale_page::RULE,
    &moved_citation::RULE,
    &unpinned_citation::RULE,
    &unavailable_source::RULE,
    &pending_page::RULE,
    &stray_prompt::RULE,
    &loose_link::RULE,
    &ambiguous_link::RULE,
    &duplicate_page::RULE,
    &index_outdated::RULE,
    &contradicted_page::RULE,
    &uncited_claim::RULE,
    &orphan_page::RULE,
    &wanted_page::RULE,
];

pub fn find_rule(name: &str) -> Result<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
        let nearest = RULES.iter().map(|rule| (strsim::osa_distance(rule.name, name), rule.name)).min();
        let hint = match nearest.filter(|(distance, _)| *distance <= 3) {
            Some((_, near)) => format!("did you mean {near}"),
            None => "`llmwiki lint --explain all` lists the rules".into(),
        };
        fault(format!("there is no rule called {name}"), hint)
    })
}
