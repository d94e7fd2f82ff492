//! Imports and lists of exports hold the words of all that a file uses, and say nothing of it.

use std::sync::LazyLock;

use regex::Regex;

use crate::source::{Lines, Text};

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let openings = [
        r"import\s",
        r"from\s+[\w.]+\s+import\s",
        r"(?:pub(?:\(\w+\))?\s+)?use\s+[\w:]+(?:;|::[{*]|\s+as\s)",
        r"#\s*include\s",
        r"using\s+(?:static\s+)?[\w.]+;",
        r"package\s+[\w.]+;?$",
        r#"require(?:_relative)?\s+['"]"#,
        r"(?:const|let|var)\s[^=]+=\s*require\(",
        r"__all__\s*=",
        r"export\s+[{*]",
        r"if\s+(?:\w+\.)?TYPE_CHECKING:",
    ];
    Regex::new(&format!(r"^\s*(?:{})", openings.join("|"))).expect("the pattern is valid")
});

/// The runs of these lines, which lie outside any function, that are no imports.
pub fn without_imports(text: &Text, lines: Lines) -> Vec<Lines> {
    let (mut kept, mut open_brackets) = (Vec::new(), 0);
    for number in lines.numbers() {
        let line = text.line(number);
        if open_brackets > 0 || IMPORT.is_match(line) {
            open_brackets = (open_brackets + line.matches(['(', '{', '[']).count())
                .saturating_sub(line.matches([')', '}', ']']).count());
        } else {
            kept.push(Lines::new(number, number));
        }
    }
    Lines::merged(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_goes_with_all_its_lines() {
        let code = "// Why.\nimport (\n  \"fmt\"\n)\nuse a::{\n  b,\n};\nimportant = 1\nfrom x import y\nuse(it)\n";
        let text = Text::new(code.into());
        let kept = Vec::from_iter(without_imports(&text, text.all()).iter().map(Lines::to_string));
        assert_eq!(kept, ["1", "8", "10"]);
    }
}
