//! From a parse tree to an outline.

use tree_sitter::{Node, Tree};

use super::code::{is_comment, lines_of};
use super::language::{DEEPEST, Language};
use super::outline::{Definition, DefinitionKind};
use super::styling::is_sequence;
use crate::source::lines::Lines;

pub fn find(language: Language, code: &str, tree: &Tree) -> Vec<Definition> {
    let mut finder = Finder { language, code, found: Vec::new() };
    finder.search(tree.root_node(), None, None, None, 0);
    finder.found
}

struct Finder<'a> {
    language: Language,
    code: &'a str,
    found: Vec<Definition>,
}

/// The statement that a definition is the point of, such as `export const f = …`, with what stands above it.
#[derive(Clone, Copy)]
struct Statement<'a> {
    node: Node<'a>,
    lines: Lines,
}

impl<'a> Finder<'a> {
    /// `outer` indexes the definition that holds `parent`. `preamble` is the run of comments and attributes
    /// that has just been passed; in Python, the one above a block's first statement lies outside the block.
    fn search(
        &mut self,
        parent: Node,
        wrapper: Option<Statement>,
        mut preamble: Option<Lines>,
        outer: Option<usize>,
        depth: usize,
    ) {
        let (mut code_end, mut is_hidden) = (0, false);
        for node in parent.named_children(&mut parent.walk()) {
            let own = lines_of(node);
            let start = preamble.filter(|above| above.end + 1 >= own.start).map_or(own.start, |above| above.start);
            if is_comment(node) || matches!(node.kind(), "attribute_item" | "decorator") {
                preamble = (own.start > code_end).then_some(Lines::new(start, own.end));
                continue;
            }
            let passed = preamble.take().filter(|_| is_sequence(node.kind()));
            code_end = own.end;
            if matches!(node.kind(), "access_specifier" | "identifier") {
                is_hidden = matches!(self.text(node), "private" | "protected");
            }
            let statement = wrapper.unwrap_or(Statement { node, lines: Lines::new(start, own.end) });
            let defined = self.define(node, statement, outer).map(|mut definition| {
                definition.is_public &= !is_hidden;
                self.found.push(definition);
                self.found.len() - 1
            });
            if depth < DEEPEST && node.named_child_count() > 0 {
                let holder = defined.filter(|_| !is_chain(node)).or(outer);
                self.search(node, is_wrapper(node).then_some(statement), passed, holder, depth + 1);
            }
        }
    }

    fn text(&self, node: Node) -> &'a str {
        self.code.get(node.byte_range()).unwrap_or_default()
    }

    fn define(&self, node: Node, statement: Statement, outer: Option<usize>) -> Option<Definition> {
        let outer = outer.map(|outer| &self.found[outer]);
        let kind = self.kind_of(node)?;
        let is_local =
            outer.is_some_and(|outer| matches!(outer.kind, DefinitionKind::Function | DefinitionKind::Value));
        let is_loose = matches!(node.kind(), "pair" | "assignment_expression");
        if kind == DefinitionKind::Value && (is_local || is_loose || !self.is_at_top(statement.node)) {
            return None;
        }
        let own_name = self.name_of(node)?;
        let is_public = outer.is_none_or(|outer| outer.is_public)
            && !is_local
            && self.is_public(node, statement.node, &own_name, outer);
        let name = outer.map_or(own_name.clone(), |outer| format!("{}.{own_name}", outer.name));
        Some(Definition { name, kind, lines: statement.lines, is_public })
    }

    /// In JavaScript, a variable in a callback that has no name is still no definition of the file's.
    fn is_at_top(&self, statement: Node) -> bool {
        !self.language.is_like_javascript() || statement.start_position().column == 0
    }

    fn kind_of<'t>(&self, node: Node<'t>) -> Option<DefinitionKind> {
        use DefinitionKind::*;
        let value = || {
            let first = node.child_by_field_name("value").or(node.child_by_field_name("right"));
            let onward =
                |link: &Node<'t>| link.child_by_field_name("right").filter(|_| link.kind() == "assignment_expression");
            std::iter::successors(first, onward).last().map(|value| value.kind())
        };
        Some(match node.kind() {
            "function_item"
            | "function_signature_item"
            | "macro_definition"
            | "function_definition"
            | "function_declaration"
            | "generator_function_declaration"
            | "function_signature"
            | "method_definition"
            | "method_declaration"
            | "method_signature"
            | "abstract_method_signature"
            | "constructor_declaration"
            | "property_declaration"
            | "method"
            | "singleton_method"
            | "preproc_function_def" => Function,
            "struct_item"
            | "enum_item"
            | "union_item"
            | "trait_item"
            | "type_item"
            | "class_definition"
            | "class_declaration"
            | "abstract_class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "struct_declaration"
            | "type_alias_declaration"
            | "type_spec"
            | "type_definition"
            | "class" => Type,
            "struct_specifier" | "class_specifier" | "enum_specifier" | "union_specifier" => {
                node.child_by_field_name("body").map(|_| Type)?
            }
            "impl_item"
            | "mod_item"
            | "module"
            | "internal_module"
            | "namespace_definition"
            | "namespace_declaration" => Scope,
            "const_item" | "static_item" | "const_spec" | "var_spec" | "preproc_def" | "assignment" => Value,
            "variable_declarator"
            | "assignment_expression"
            | "pair"
            | "field_definition"
            | "public_field_definition"
                if self.language.is_like_javascript() =>
            {
                match value() {
                    Some("arrow_function" | "function_expression" | "generator_function") => Function,
                    Some("class") => Type,
                    _ => Value,
                }
            }
            _ => return None,
        })
    }

    fn name_of(&self, node: Node) -> Option<String> {
        let field = |name| node.child_by_field_name(name);
        let declared = || std::iter::successors(field("declarator"), |it| inner_declarator(*it)).last();
        let named = match node.kind() {
            "impl_item" => field("type"),
            _ => field("name").or_else(declared).or(field("left")).or(field("key")).or(field("property")),
        };
        let written = self.text(named?).trim_start_matches(['&', '*']).trim_matches(['"', '\'']);
        let bare = if written.starts_with("operator") { written } else { written.split('<').next()? };
        let mut name = bare.replace("::", ".").replace(".prototype.", ".");
        for holder in ["module.exports.", "exports.", "this."] {
            name = name.strip_prefix(holder).unwrap_or(&name).to_owned();
        }
        if let Some(receiver) = field("receiver").and_then(|list| list.named_child(0)?.child_by_field_name("type")) {
            name = format!("{}.{name}", self.text(receiver).trim_start_matches('*').split('[').next()?);
        }
        // A preprocessor's branches can make `else if (…) {` look like a function.
        let is_keyword =
            node.kind() == "function_definition" && matches!(name.as_str(), "if" | "for" | "while" | "switch");
        (!name.is_empty() && !is_keyword && !name.contains([' ', '\n', ',', '{', '['])).then_some(name)
    }

    fn is_public(&self, node: Node, statement: Node, name: &str, outer: Option<&Definition>) -> bool {
        let name_start = node.child_by_field_name("name").or(node.child_by_field_name("declarator"));
        let head = self.code.get(node.start_byte()..name_start.unwrap_or(node).start_byte()).unwrap_or_default();
        let says = |word: &str| head.split_whitespace().any(|said| said == word);
        let own_name = name.rsplit('.').next().unwrap_or(name);
        let in_type = outer.is_some_and(|outer| outer.kind == DefinitionKind::Type);
        match self.language {
            // What a public trait declares is public.
            Language::Rust => says("pub") || node.kind() == "impl_item" || in_type,
            Language::Go => own_name.starts_with(char::is_uppercase),
            Language::Java | Language::CSharp => says("public") || node.kind() == "namespace_declaration",
            Language::C | Language::Cpp => !says("static") || in_type,
            Language::Python | Language::Ruby => !own_name.starts_with('_'),
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                let is_exported = statement.kind() == "export_statement" || node.kind() == "assignment_expression";
                (is_exported || in_type) && !own_name.starts_with(['_', '#']) && !says("private") && !says("protected")
            }
        }
    }
}

/// In C, `*name(…)` is a name within a function within a pointer.
fn inner_declarator(node: Node) -> Option<Node> {
    let unlabelled = || node.kind().ends_with("_declarator").then(|| node.named_child(0))?;
    node.child_by_field_name("declarator").or_else(unlabelled)
}

fn is_wrapper(node: Node) -> bool {
    match node.kind() {
        "decorated_definition"
        | "export_statement"
        | "expression_statement"
        | "template_declaration"
        | "ambient_declaration" => true,
        "lexical_declaration"
        | "variable_declaration"
        | "type_declaration"
        | "const_declaration"
        | "var_declaration" => node.named_child_count() == 1,
        _ => is_chain(node),
    }
}

/// `a = b = function …` gives one function two names.
fn is_chain(node: Node) -> bool {
    [Some(node), node.child_by_field_name("right")]
        .iter()
        .all(|link| link.is_some_and(|it| it.kind() == "assignment_expression"))
}
