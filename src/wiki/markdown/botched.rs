//! What was meant as a citation and is none. A reader would take the claim for cited.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Scan, covers, is_escaped};

/// Lines with no file; a file whose lines follow in another way; a mark that is never closed; one with no caret.
static BOTCHED: LazyLock<Regex> = LazyLock::new(|| {
    let lines = r"(?:(?:lines?|ll?\.|L) ?)?[0-9]+(?: ?[-–—,] ?L?[0-9]+)*";
    let file = r"[^\s\[\]^:]+\.[A-Za-z][A-Za-z0-9]{0,9}";
    let forms = [
        format!(r"\^\[ ?[:#]?(?:{lines})? ?\]"),
        format!(r"\^\[{file}[ ,:#(]+{lines}[^\]\n]{{0,40}}\]"),
        format!(r"\^ ?[\[({{]?{file}:{lines}"),
        format!(r"\[(?<bare>{file}):{lines}\]"),
    ];
    Regex::new(&format!("^(?:{})", forms.join("|"))).expect("the pattern is valid")
});

pub struct BotchedMark<'a> {
    pub range: Range<usize>,
    /// The file of one that lacks only its caret, and so may be just a mention.
    pub bare_path: Option<&'a str>,
}

pub fn botched_marks<'a>(body: &'a str, scan: &Scan) -> Vec<BotchedMark<'a>> {
    let mut found = Vec::new();
    // Stored citations are most of a page's brackets, and start otherwise.
    let may_start = |at: &usize| !body[*at..].starts_with("[^") && !body[..*at].ends_with('[');
    for at in memchr::memchr2_iter(b'^', b'[', body.as_bytes()).filter(may_start) {
        let is_known = || {
            let link = scan.links[..scan.links.partition_point(|link| link.range.start <= at)].last();
            let mark = scan.marks[..scan.marks.partition_point(|mark| mark.range.start <= at)].last();
            link.is_some_and(|link| link.range.contains(&at)) || mark.is_some_and(|mark| mark.range.contains(&at))
        };
        let is_text = || {
            let opaque = [&scan.inline_code, &scan.code_blocks, &scan.maths, &scan.comments, &scan.hidden];
            opaque.iter().any(|ranges| covers(ranges, at)) || scan.in_quote(at) || is_escaped(body, at)
        };
        if is_known() || is_text() || found.last().is_some_and(|last: &BotchedMark| at < last.range.end) {
            continue;
        }
        let near = &body[at..body.floor_char_boundary(at + 300)];
        if let Some(mark) = BOTCHED.captures(near) {
            let bare_path = mark.name("bare").map(|path| path.as_str());
            found.push(BotchedMark { range: at..at + mark.get_match().end(), bare_path });
        }
    }
    found
}
