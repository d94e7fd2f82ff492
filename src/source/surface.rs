//! What a file of code offers those who use it: its public definitions, its options and its errors.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Fingerprint, Lines, Syntax, Text};

pub struct Offering {
    /// A definition's whole name, an option, or an error's message.
    pub name: String,
    pub lines: Lines,
}

static OPTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'](--[a-z][\w-]+)["'=]|^\s*["']([a-z]+(?:-[a-z\d]+)+)["']\s*:"#).expect("the pattern is valid")
});
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let raises = r"\braise \w+|\bthrow (?:new )?\w+|\berrors\.New|\bErrorf|\bbail!|\banyhow!";
    Regex::new(&format!(r#"(?:{raises})\(\s*f?["'`]([^"'`]{{8,80}})"#)).expect("the pattern is valid")
});

/// Definitions first, and each kind in the order of the file.
pub fn offerings(syntax: &Syntax, text: &Text) -> Vec<Offering> {
    let mut all = Vec::from_iter(syntax.outline.public().map(|it| Offering { name: it.name.clone(), lines: it.lines }));
    for lines in text.all().numbers().map(|number| Lines::new(number, number)) {
        let line = text.line(lines.start);
        let found =
            line.contains(['"', '\'', '`']).then(|| OPTION.captures(line).or_else(|| ERROR.captures(line))).flatten();
        let name = found.and_then(|found| found.iter().skip(1).flatten().next()).filter(|_| !syntax.is_comment(lines));
        all.extend(name.map(|name| Offering { name: name.as_str().to_owned(), lines }));
    }
    all
}

/// `None` if there are none.
pub fn hash_of_names<'n>(names: impl IntoIterator<Item = &'n str>) -> Option<u16> {
    let names = BTreeSet::from_iter(names);
    (!names.is_empty()).then(|| Fingerprint::of_parts(names).0 as u16)
}
