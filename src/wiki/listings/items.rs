//! Reading the index and the log as lists, however a formatter has laid them out.

use percent_encoding::percent_decode_str;

/// Each line of a text, together with the indented lines that continue it.
pub fn logical_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut ends = memchr::memchr_iter(b'\n', rest.as_bytes()).map(|at| at + 1);
        let end = ends.find(|end| !rest[*end..].starts_with("  ")).unwrap_or(rest.len());
        let line;
        (line, rest) = rest.split_at(end);
        (!line.is_empty()).then(|| line.trim_end())
    })
}

pub fn without_bullet(line: &str) -> Option<&str> {
    line.strip_prefix(['*', '-'])?.strip_prefix(' ')
}

/// The one that a list already has. Two kinds would make two lists of it.
pub fn bullet_of(text: &str) -> &str {
    text.lines().find(|line| without_bullet(line).is_some()).map_or("* ", |line| &line[..2])
}

/// What is left of a text when layout and escapes are set aside.
pub fn essence(text: &str) -> String {
    let lines = text.lines().map(|line| without_bullet(line).unwrap_or(line));
    let signs: String = lines.flat_map(str::chars).filter(|c| !c.is_whitespace() && *c != '\\').collect();
    percent_decode_str(&signs).decode_utf8_lossy().into_owned()
}

pub fn says_the_same(one: &str, other: &str) -> bool {
    one == other || essence(one) == essence(other)
}
