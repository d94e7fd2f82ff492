//! Where a file's comments are, in any language and without a parse, since thousands of old versions are read.

use std::ops::Range;

use crate::workspace::RelPath;

const SLASHES: &[&str] = &[
    "c", "cc", "cjs", "cpp", "cs", "css", "dart", "go", "h", "hpp", "java", "js", "jsx", "kt", "mjs", "php", "proto",
    "rs", "scala", "scss", "swift", "ts", "tsx", "vue", "zig",
];

/// In order. A docstring is one too.
pub fn comments(path: &RelPath, code: &str) -> Vec<Range<usize>> {
    let has_slashes = path.has_extension(SLASHES);
    let line_sign = if has_slashes {
        "//"
    } else if path.has_extension(&["sql", "lua", "hs"]) {
        "--"
    } else {
        "#"
    };
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(skipped) = code.as_bytes()[at..].iter().position(|byte| b"/#-\"'`".contains(byte)) {
        let start = at + skipped;
        let rest = &code[start..];
        let until = |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |it| from + it + end.len());
        let (length, is_comment) =
            if rest.starts_with(line_sign) && (has_slashes || !code[..start].ends_with(['$', '{'])) {
                (until("\n", 0), true)
            } else if has_slashes && rest.starts_with("/*") {
                (until("*/", 2), true)
            } else if rest.starts_with("\"\"\"") || rest.starts_with("'''") {
                let before = code[..start].rsplit('\n').next().unwrap_or_default();
                (until(&rest[..3], 3), !has_slashes && ["", "r"].contains(&before.trim()))
            } else if has_slashes && rest.starts_with('`') {
                (until("`", 1), false)
            } else {
                (string_length(rest).unwrap_or(1), false)
            };
        all.extend(is_comment.then_some(start..start + length));
        at = start + length;
    }
    all
}

/// `None` unless `rest` opens with a string that ends on its line.
fn string_length(rest: &str) -> Option<usize> {
    let mut bytes = rest.bytes().enumerate().take_while(|(_, byte)| *byte != b'\n');
    let (_, quote) = bytes.next().filter(|(_, byte)| b"\"'".contains(byte))?;
    while let Some((at, byte)) = bytes.next() {
        if byte == quote {
            return Some(at + 1);
        } else if byte == b'\\' {
            bytes.next();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(name: &str, code: &'static str) -> Vec<&'static str> {
        comments(&RelPath::from(name), code).into_iter().map(|range| code[range].trim()).collect()
    }

    #[test]
    fn a_sign_in_a_string_opens_no_comment() {
        assert_eq!(found("a.go", "get(\"http://a/*\") // é\nx := `//`\n/* b\n*/"), ["// é", "/* b\n*/"]);
        assert_eq!(found("a.py", "def f():\n  '''Doc.'''\n  q = '''#'''  # c\n"), ["'''Doc.'''", "# c"]);
        assert_eq!(found("a.sh", "echo $# '#' it's # d"), ["# d"]);
    }
}
