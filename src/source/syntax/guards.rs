//! The conditions and loops that decide whether code runs.

use std::ops::Range;

use tree_sitter::Node;

use super::styling::is_sequence;
use crate::source::Lines;

/// One branch of a condition, or the body of a loop.
pub struct Guard {
    /// The lines of `if ready:`, `for item in items {` or `case 3:`.
    pub head: Lines,
    /// Of the head's tokens, and of which branch this is.
    pub hash: u64,
    /// Indexes of the tokens that it governs.
    pub tokens: Range<usize>,
}

/// Of all the grammars. `try` and `with` run their bodies in any case, and are left out.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "if", "if_statement", "if_expression", "unless", "elsif", "elif_clause", "ternary_expression", "conditional_expression",
    "while", "while_statement", "while_expression", "until", "loop_expression", "do_statement",
    "for", "for_statement", "for_expression", "for_in_statement", "enhanced_for_statement", "for_range_loop", "foreach_statement",
    "match_statement", "match_expression", "switch_statement", "switch_expression", "expression_switch_statement", "type_switch_statement",
    "case_clause", "match_arm", "switch_case", "switch_default", "case_statement", "switch_section", "switch_rule", "when",
    "expression_case", "type_case", "default_case", "communication_case", "switch_block_statement_group",
    "except_clause", "catch_clause", "rescue",
    "preproc_if", "preproc_ifdef", "preproc_elif",
];

/// If `parent` is a condition or a loop, the index of its first child that is no part of its head.
pub(super) fn body_start(parent: Node, children: &[(Node, Option<&str>)]) -> Option<usize> {
    let field_at = |name: &str| children.iter().position(|(_, field)| *field == Some(name));
    match parent.kind() {
        "let_declaration" => return field_at("alternative"),
        // A Ruby block, as in `3.times do`.
        "call" => return field_at("block"),
        _ => {}
    }
    if !parent.is_named() || !KINDS.contains(&parent.kind()) {
        return None;
    }
    let ends_head = |(node, field): &(Node, Option<&str>)| {
        matches!(node.kind(), ":" | "=>" | "->")
            || (parent.kind().starts_with("preproc") && matches!(field, Some("condition" | "name")))
    };
    let named = children.iter().position(|(_, field)| matches!(field, Some("consequence" | "body")));
    let block = || children.iter().position(|(node, _)| is_sequence(node.kind()));
    named.or_else(|| Some(children.iter().position(ends_head)? + 1)).or_else(block)
}
