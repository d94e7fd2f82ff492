//! Obsidian's `%% … %%` comments, of which the Markdown parser knows nothing.

use std::borrow::Cow;
use std::ops::Range;

use super::{Ranges, Scan, covers, structure};

/// Each comment that confuses the parser costs another reading. After so many, the rest of the body is hidden.
const MOST_READINGS: usize = 50;

/// The body's structure, with its comments, and without the headings and blocks inside them.
pub(super) fn read(body: &str) -> Scan {
    let mut text = Cow::Borrowed(body);
    for _ in 1..MOST_READINGS {
        let mut scan = structure::read(&text);
        // A backtick or an indent in a comment opens code that runs past its end. All that follows is then misread.
        match find_comments(&text, &mut scan) {
            Some(confusing) => overwrite(text.to_mut(), confusing.start + 2..confusing.end - 2, "x"),
            None => return hide(body, scan),
        }
    }
    let mut scan = structure::read(&text);
    if let Some(confusing) = find_comments(&text, &mut scan) {
        scan.unclosed_hidden = Some(confusing.start);
    }
    hide(body, scan)
}

/// Stops at the first comment whose end the parser took for code, and returns it.
fn find_comments(body: &str, scan: &mut Scan) -> Option<Range<usize>> {
    let mut signs = memchr::memmem::find_iter(body.as_bytes(), "%%").peekable();
    signs.peek()?;
    let code = Ranges::new([&scan.inline_code, &scan.code_blocks, &scan.comments]);
    while let Some(open) = signs.find(|at| !code.contains(*at)) {
        // `100%%` opens a comment only if a sign outside code closes it.
        let may_open = !body[..open].ends_with(char::is_alphanumeric);
        match signs.find(|at| may_open || !code.contains(*at)) {
            Some(close) if code.contains(close) => return Some(open..close + 2),
            Some(close) => scan.hidden.push(open..close + 2),
            None => scan.unclosed_hidden = may_open.then_some(open),
        }
    }
    None
}

fn hide(body: &str, mut scan: Scan) -> Scan {
    if scan.hidden.is_empty() {
        return scan;
    }
    let hidden = &scan.hidden;
    let next_from = |offset: usize| hidden.get(hidden.partition_point(|comment| comment.end <= offset));
    scan.headings.retain(|heading| !covers(hidden, heading.range.start));
    for heading in &mut scan.headings {
        if next_from(heading.range.start).is_some_and(|next| next.start < heading.range.end) {
            heading.text = heading.text.split("%%").step_by(2).collect::<String>().trim().to_owned();
        }
    }
    scan.blocks.retain(|block| {
        let (start, end) = (block.range.start, block.range.start + body[block.range.clone()].trim_end().len());
        !next_from(start).is_some_and(|comment| comment.start <= start && end <= comment.end)
    });
    scan
}

/// Every line keeps its place and its length.
fn overwrite(text: &mut String, range: Range<usize>, filler: &str) {
    let line = |line: &str| {
        let words = line.trim_end_matches(['\r', '\n']);
        filler.repeat(words.len()) + &line[words.len()..]
    };
    let filled: String = text[range.clone()].split_inclusive('\n').map(line).collect();
    text.replace_range(range, &filled);
}

/// Markdown with blanks in the place of its comments, of either kind.
pub fn without_comments(markdown: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(markdown);
    if markdown.contains("%%") || markdown.contains("<!--") {
        let scan = read(markdown);
        let unclosed = Vec::from_iter(scan.unclosed_hidden.map(|start| start..markdown.len()));
        for comment in Ranges::new([&scan.comments, &scan.hidden, &unclosed]).0 {
            overwrite(text.to_mut(), comment, " ");
        }
    }
    text
}
