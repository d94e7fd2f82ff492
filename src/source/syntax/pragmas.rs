//! What is addressed to a linter, a formatter or a type checker. It says nothing of the program, and makes no token.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

/// Each runs to the next `#`, since a Python comment may hold several parts.
static PRAGMA: LazyLock<Regex> = LazyLock::new(|| {
    let starts = [
        r"type:\s*ignore|noqa\b|nosec\b|noinspection\s|pragma:\s*no|(?:pylint|pyright|mypy|ruff|flake8|fmt|isort|ty|rubocop):",
        r"eslint-(?:dis|en)able|@ts-(?:ignore|expect-error|nocheck)|(?:prettier|biome|deno-lint)-ignore|(?:istanbul|c8|v8) ignore",
        r"nolint\b|lint:ignore|NOLINT|NOSONAR|clang-format o(?:ff|n)|cppcheck-suppress|ReSharper (?:disable|restore)",
    ];
    Regex::new(&format!(r"(?:^|#)\s*(?:{})[^#]*(?:#|$)", starts.join("|"))).expect("the pattern is valid")
});

/// The words of one line of a comment, less its pragmas.
pub(super) fn without(words: &str) -> Cow<'_, str> {
    let mut words = Cow::from(words);
    while let Some(found) = PRAGMA.find(&words) {
        words = format!("{} {}", &words[..found.start()], &words[found.end()..]).into();
    }
    words
}

pub(super) fn is_attribute(node: Node, code: &str) -> bool {
    const STARTS: &[&str] = &["#[allow(", "#[expect(", "#[rustfmt::skip", "@SuppressWarnings", "#pragma warning"];
    matches!(node.kind(), "attribute_item" | "annotation" | "preproc_pragma")
        && code.get(node.byte_range()).is_some_and(|text| STARTS.iter().any(|start| text.starts_with(start)))
}
