//! What a formatter may add, drop or respell with no change of meaning.
//!
//! Grouping brackets and semicolons can go because the tokens record the shape of the tree: `(a + b) * c` and
//! `a + b * c` have the same tokens, and differ in their nesting.

use std::borrow::Cow;

use tree_sitter::Node;

use super::language::Language;

/// A node, with what stands around it. The parser's own ways up and sideways start again from the root each time.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub node: Node<'a>,
    pub field: Option<&'a str>,
    pub parent: Option<&'a Place<'a>>,
    /// Its parent's children that are no comments, and its index among those.
    pub siblings: &'a [Node<'a>],
    pub index: usize,
}

impl<'a> Place<'a> {
    pub fn parent_kind(&self) -> &'a str {
        self.parent.map_or("", |parent| parent.node.kind())
    }

    pub fn next_kind(&self) -> &'a str {
        self.siblings.get(self.index + 1).map_or("", |next| next.kind())
    }

    fn previous_kind(&self) -> &'a str {
        self.siblings[..self.index].last().map_or("", |previous| previous.kind())
    }

    fn count(&self, kind: &str) -> usize {
        self.siblings.iter().filter(|sibling| sibling.kind() == kind).count()
    }
}

/// Whether a node only lines up statements or members. How many it has says nothing about any one of them.
pub fn is_sequence(kind: &str) -> bool {
    matches!(
        kind,
        "source_file"
            | "module"
            | "program"
            | "translation_unit"
            | "compilation_unit"
            | "block"
            | "statement_block"
            | "compound_statement"
            | "statement_list"
            | "body_statement"
            | "block_body"
            | "then"
            | "declaration_list"
            | "field_declaration_list"
            | "class_body"
            | "interface_body"
            | "object_type"
            | "constructor_body"
            | "match_block"
            | "switch_body"
    )
}

/// Whether a node, with all that it holds, means nothing.
pub fn is_optional(language: Language, place: &Place) -> bool {
    let is_empty = || place.node.named_child_count() == 0;
    match place.node.kind() {
        "," => is_spare_comma(place),
        ";" => is_spare_semicolon(language, place),
        "(" | ")" => place.parent.is_some_and(|parent| only_groups(language, parent, place.siblings)),
        "{" | "}" => place.parent.is_some_and(|parent| has_spare_braces(language, parent, place.siblings)),
        "|" | "&" => {
            place.index == 0 && ["union_type", "intersection_type", "or_pattern"].contains(&place.parent_kind())
        }
        "empty_statement" => is_sequence(place.parent_kind()),
        "line_continuation" => true,
        "argument_list" => language == Language::Python && place.field == Some("superclasses") && is_empty(),
        "arguments" => place.parent_kind() == "new_expression" && is_empty(),
        _ => false,
    }
}

fn is_spare_comma(place: &Place) -> bool {
    let parent = place.parent_kind();
    if matches!(parent, "object_type" | "interface_body") {
        return true;
    }
    let is_last = matches!(place.next_kind(), "" | ")" | "]" | "}" | ">");
    // `[a,,]` has a hole, `D<,>` has two parameters, and a macro's pattern may demand its comma.
    if !is_last
        || matches!(place.previous_kind(), "," | "[" | "<")
        || parent.starts_with("token_") && parent.ends_with("_pattern")
    {
        return false;
    }
    // `(a,)` is a tuple, and `(a)` is not.
    let may_be_tuple = match parent {
        "token_tree" => {
            let follows_name = |tree: &Place| matches!(tree.previous_kind(), "!" | "identifier");
            place.next_kind() == ")" && !place.parent.is_some_and(follows_name)
        }
        "tuple_type" => place.next_kind() == ")",
        _ => {
            matches!(
                parent,
                "tuple" | "tuple_expression" | "tuple_pattern" | "pattern_list" | "expression_list" | "subscript"
            ) || parent.contains("assignment")
        }
    };
    !may_be_tuple || place.count(",") > 1
}

fn is_spare_semicolon(language: Language, place: &Place) -> bool {
    match language {
        // Elsewhere it decides whether a block has a value.
        Language::Rust => is_jump(place.previous_kind()),
        Language::Java | Language::C | Language::Cpp | Language::CSharp => false,
        _ => {
            let is_in_loop_head = |place: &Place| {
                matches!(place.parent_kind(), "for_statement" | "for_clause") && place.field != Some("body")
            };
            !is_in_loop_head(place) && !place.parent.is_some_and(is_in_loop_head)
        }
    }
}

fn is_jump(kind: &str) -> bool {
    matches!(kind, "return_expression" | "break_expression" | "continue_expression")
}

/// Whether the round brackets among a node's `children` do no more than group.
fn only_groups(language: Language, place: &Place, children: &[Node]) -> bool {
    let mut inner = children.iter().filter(|child| child.is_named());
    match place.node.kind() {
        "parenthesized_expression" | "parenthesized_type" => {
            let Some(inner) = inner.next() else { return false };
            // `(a.f)()` calls a field in Rust, and `(a?.b).c` fails where `a?.b.c` does not.
            let is_called_field =
                language == Language::Rust && inner.kind() == "field_expression" && place.field == Some("function");
            let ends_chain =
                matches!(place.field, Some("object" | "function" | "expression")) && is_optional_chain(*inner);
            // What looks like a call in C may be a macro, which pastes its argument as it stands.
            let may_be_pasted = matches!(language, Language::C | Language::Cpp)
                && matches!(place.parent_kind(), "argument_list" | "decltype");
            !is_called_field && !ends_chain && !may_be_pasted
        }
        "tuple" | "tuple_pattern" => language == Language::Python && inner.next().is_some(),
        "import_from_statement" | "future_import_statement" | "with_clause" => true,
        "formal_parameters" => {
            let is_bare = |parameter: &Node| parameter.descendant_count() <= 2 && parameter.kind() != "rest_pattern";
            place.parent_kind() == "arrow_function" && inner.next().is_some_and(is_bare) && inner.next().is_none()
        }
        _ => false,
    }
}

fn is_optional_chain(expression: Node) -> bool {
    let mut links = std::iter::successors(Some(expression), |link| link.child(0));
    links.any(|link| {
        link.kind() == "conditional_access_expression"
            || link.child(1).is_some_and(|sign| matches!(sign.kind(), "optional_chain" | "?."))
    })
}

/// Whether a node is braces around one thing that could stand without them.
pub fn has_spare_braces(language: Language, place: &Place, children: &[Node]) -> bool {
    let mut inner = children.iter().filter(|child| !matches!(child.kind(), "," | "empty_statement"));
    let (Some("{"), Some(only), Some("}")) = (inner.next().map(Node::kind), inner.next(), inner.next().map(Node::kind))
    else {
        return false;
    };
    match (language, place.node.kind()) {
        (Language::Rust, "use_list") => only.kind() != "self",
        (Language::Rust, "block") => {
            let last = only.children(&mut only.walk()).last();
            let is_statement = last.is_some_and(|last| last.kind() == ";")
                && !only.child(0).is_some_and(|first| is_jump(first.kind()));
            matches!(place.parent_kind(), "match_arm" | "closure_expression") && !is_statement
        }
        (Language::Rust | Language::Go, _) => false,
        (_, "block" | "statement_block" | "compound_statement") => matches!(
            place.parent_kind(),
            "if_statement" | "else_clause" | "for_statement" | "for_in_statement" | "while_statement"
        ),
        _ => false,
    }
}

/// Whether every character of a node counts, its blanks too.
pub fn is_literal(node: Node) -> bool {
    let kind = node.kind();
    node.is_named()
        && (kind.ends_with("string_literal")
            || kind.ends_with("char_literal")
            || matches!(
                kind,
                "string"
                    | "character_literal"
                    | "rune_literal"
                    | "interpolated_string_expression"
                    | "template_literal_type"
                    | "regex"
                    | "heredoc_body"
                    | "delimited_symbol"
                    | "subshell"
                    | "string_array"
            ))
}

/// The one spelling of a literal or a leaf. It has as many lines as `text`.
pub fn spelling<'t>(language: Language, place: &Place, text: &'t str) -> Cow<'t, str> {
    match place.node.kind() {
        _ if !place.node.is_named() => text.into(),
        "string" => match unquoted(language, text) {
            Some((_, name)) if language.is_like_javascript() && is_key(place, &name) => name.into(),
            Some((prefix, content)) => format!("{prefix}\"{content}\"").into(),
            None => text.into(),
        },
        "integer" | "float" | "number" => number(text).into(),
        _ => text.into(),
    }
}

fn is_key(place: &Place, name: &str) -> bool {
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name && (place.field == Some("key") || place.parent_kind() == "property_signature")
}

/// A string's prefix and what stands between its quotes, where the choice of quotes means nothing.
pub fn unquoted(language: Language, text: &str) -> Option<(String, String)> {
    let (prefix, quoted) = text.split_at(text.find(['"', '\''])?);
    let is_triple = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
    let quotes = &quoted[..if is_triple { 3 } else { 1 }];
    let content = quoted.strip_prefix(quotes)?.strip_suffix(quotes)?;
    let prefix = prefix.to_ascii_lowercase().replace('u', "");
    if language == Language::Ruby && (!prefix.is_empty() || content.contains(['\\', '#'])) {
        return None;
    }
    if prefix.contains('r') {
        return Some((prefix, content.into()));
    }
    let pieces = content.split("\\\\").map(|piece| piece.replace("\\'", "'").replace("\\\"", "\""));
    Some((prefix, pieces.collect::<Vec<_>>().join("\\\\")))
}

/// `0XFF` as `0xff`, and `.50` as `0.5`. A float stays a float.
fn number(text: &str) -> String {
    let text = text.to_ascii_lowercase();
    let text = if text.starts_with("0x") { text } else { text.replace("e+", "e") };
    let Some((whole, rest)) = text.split_once('.') else { return text };
    let (fraction, suffix) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let fraction = if suffix.starts_with('_') { fraction } else { fraction.trim_end_matches('0') };
    format!("{}.{fraction}{suffix}", if whole.is_empty() { "0" } else { whole })
}

/// The sign by which a compiler tells a comment from an ordinary one, if it has one.
pub fn comment_purpose(language: Language, comment: &str) -> &'static str {
    let signs: &[&str] = match language {
        Language::Rust => &["///", "//!"],
        Language::Go => &["//go:", "//export ", "//line "],
        _ => &["#!"],
    };
    signs.iter().find(|sign| comment.starts_with(**sign)).copied().unwrap_or_default()
}

/// One line of a comment, without the signs that make it one.
pub fn comment_words(line: &str, is_block: bool) -> &str {
    let line = line.trim();
    if is_block {
        let line = line.strip_suffix("*/").unwrap_or(line);
        return ["/**", "/*!", "/*", "*"].iter().find_map(|sign| line.strip_prefix(sign)).unwrap_or(line);
    }
    ["///", "//!", "//", "#:", "#"].iter().find_map(|sign| line.strip_prefix(sign)).unwrap_or(line)
}
