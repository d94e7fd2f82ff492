//! Which words of a body are presented as a source's own.

use std::ops::Range;

use super::{Block, BlockKind, Ranges, Scan, covers, is_escaped};
use crate::wiki::names::word_count;

/// Shorter phrases in quotation marks are usually terms, not quotations.
const SHORTEST_INLINE: usize = 5;

#[derive(Clone, Debug)]
pub struct Quote {
    /// The quoted words.
    pub range: Range<usize>,
    /// Just past the closing quotation mark, where a citation would go.
    pub end: usize,
    /// The index of the block that holds it.
    pub block: usize,
}

/// Finds the quotes, and takes the links and marks inside cited ones out of the scan.
pub(super) fn find(body: &str, scan: &mut Scan, opaque: &Ranges) {
    let mut syntax = None;
    let mut cited = Vec::new();
    for (at, block) in scan.blocks.iter().enumerate() {
        let is_blockquote = block.kind == BlockKind::Blockquote;
        let bytes = &body.as_bytes()[block.range.clone()];
        let may_quote = || memchr::memchr2(b'"', b'\'', bytes).is_some() || !bytes.is_ascii();
        if !is_blockquote && (scan.marks_in(&block.range).is_empty() || !may_quote()) {
            continue;
        }
        let syntax: &Ranges = syntax.get_or_insert_with(|| {
            let ranges = scan.links.iter().map(|link| &link.range).chain(scan.marks.iter().map(|mark| &mark.range));
            Ranges::new([&opaque.0, &scan.html, &ranges.cloned().collect()])
        });
        let mut quotes = in_marks(body, block, at, syntax);
        if is_blockquote && quotes.is_empty() {
            quotes = without_marks(body, scan, block, at);
        }
        quotes.retain(|quote| is_blockquote || word_count(&body[quote.range.clone()]) >= SHORTEST_INLINE);
        let inside: usize = quotes.iter().map(|quote| scan.marks_in(&quote.range).len()).sum();
        let mut is_cited = inside < scan.marks_in(&block.range).len();
        if !is_cited {
            // The writer put the citation just inside the closing mark.
            for quote in &mut quotes {
                is_cited |= drop_trailing_marks(body, scan, &mut quote.range);
            }
        }
        if is_cited {
            cited.extend(quotes.iter().map(|quote| quote.range.clone()));
        }
        if is_cited || is_blockquote {
            scan.quotes.extend(quotes);
        }
    }
    let links = scan.links.extract_if(.., |link| covers(&cited, link.range.start));
    scan.quoted_syntax.extend(links.map(|link| link.range.start + usize::from(link.embed)));
    let marks = scan.marks.extract_if(.., |mark| covers(&cited, mark.range.start));
    scan.quoted_syntax.extend(marks.map(|mark| mark.range.start));
}

/// The outermost spans in quotation marks.
fn in_marks(body: &str, block: &Block, at: usize, syntax: &Ranges) -> Vec<Quote> {
    let mut quotes = Vec::<Quote>::new();
    let mut open: Option<(char, usize)> = None;
    let mut depth = 0;
    for (offset, c) in body[block.range.clone()].char_indices().map(|(offset, c)| (block.range.start + offset, c)) {
        if !"\"“”„«»「」『』'‘’".contains(c) || syntax.contains(offset) || is_escaped(body, offset) {
            continue;
        }
        let end = offset + c.len_utf8();
        let before = body[block.range.start..offset].chars().next_back().unwrap_or(' ');
        let after = body[end..block.range.end].chars().next().unwrap_or(' ');
        let leads_in = (before.is_whitespace() || "([{*_>:—–=/".contains(before)) && !after.is_whitespace();
        match open {
            None if opens(c, before, after, leads_in) => (open, depth) = (Some((c, end)), 1),
            // A lone closing mark: the quote held an inch sign or an unpaired mark, and ends only here.
            None if block.kind == BlockKind::Blockquote && matches!(c, '"' | '”') && !before.is_whitespace() => {
                if let Some(last) = quotes.last_mut() {
                    (last.range.end, last.end) = (offset, end);
                }
            }
            Some((opener, _)) if c == opener && (!matches!(c, '"' | '\'') || (leads_in && after.is_alphanumeric())) => {
                depth += 1
            }
            Some((opener, start)) if closes(opener, c, after) => {
                depth -= 1;
                if depth == 0 {
                    quotes.push(Quote { range: start..offset, end, block: at });
                    open = None;
                }
            }
            _ => {}
        }
    }
    if block.kind == BlockKind::Blockquote {
        // Apostrophes and single marks inside a blockquote are part of what it quotes.
        let is_single = |quote: &Quote| body[..quote.range.start].ends_with(['\'', '‘']);
        let opens_block = |quote: &Quote| word_count(&body[block.range.start..quote.range.start]) == 0;
        quotes.retain(|quote| !is_single(quote) || opens_block(quote));
        // With a mark left open, nothing says where the quote ends, so the whole block is checked.
        if open.is_some_and(|(opener, _)| !matches!(opener, '\'' | '‘')) {
            quotes.clear();
        }
    }
    quotes
}

fn opens(c: char, before: char, after: char, leads_in: bool) -> bool {
    match c {
        '"' => leads_in || (!before.is_ascii() && before != '…' && after.is_alphanumeric()),
        '\'' | '‘' => leads_in && after.is_alphabetic(),
        _ => "“„«「『".contains(c),
    }
}

fn closes(opener: char, c: char, after: char) -> bool {
    match opener {
        '"' => matches!(c, '"' | '”'),
        '“' => c == '”',
        '„' => matches!(c, '“' | '”'),
        '\'' | '‘' => matches!(c, '\'' | '’') && !after.is_alphanumeric(),
        '«' => c == '»',
        '「' => c == '」',
        _ => c == '』',
    }
}

/// A blockquote with no quotation marks: each stretch up to a line that ends in a citation, less an attribution.
fn without_marks(body: &str, scan: &Scan, block: &Block, at: usize) -> Vec<Quote> {
    let mut quotes = Vec::new();
    let mut stretch: Option<Range<usize>> = None;
    let mut offset = block.range.start;
    for line in body[block.range.clone()].split_inclusive('\n') {
        let words = line.trim_start_matches(['>', ' ', '\t']);
        let start = offset + line.len() - words.len();
        let mut range = start..start + words.trim_end().len();
        offset += line.len();
        let is_attribution =
            words.starts_with(['—', '―']) && offset == block.range.end && start > block.range.start + 2;
        let ends_stretch = drop_trailing_marks(body, scan, &mut range);
        if !range.is_empty() && !is_attribution {
            stretch.get_or_insert(range.clone()).end = range.end;
        }
        if ends_stretch || offset == block.range.end {
            quotes.extend(stretch.take().map(|range| Quote { end: range.end, range, block: at }));
        }
    }
    quotes
}

/// Shortens `range` to end before the marks that close it, and says whether there were any.
fn drop_trailing_marks(body: &str, scan: &Scan, range: &mut Range<usize>) -> bool {
    let end = range.end;
    for mark in scan.marks[scan.marks_in(range)].iter().rev() {
        if body.get(mark.range.end..range.end).is_none_or(|tail| tail.contains(char::is_alphanumeric)) {
            break;
        }
        range.end = mark.range.start;
    }
    range.end < end
}
