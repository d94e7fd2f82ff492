//! Which words of a body are presented as a source's own.

use std::ops::Range;

use super::quote_marks::{Quoted, quoted_in};
use super::{Block, BlockKind, Scan, attribution, covers};
use crate::wiki::links::names::word_count;

/// Shorter phrases in quotation marks are terms, unless they are given as someone's words.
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
pub(super) fn find(body: &str, scan: &mut Scan) {
    let (mut all, mut cited) = (Vec::new(), Vec::new());
    for (at, block) in scan.blocks.iter().enumerate() {
        let is_led_in = scan.marks_leading_to(block.range.start).next().is_some();
        let mut quotes = match block.kind {
            BlockKind::Blockquote => in_blockquote(body, scan, at),
            _ if is_led_in || !scan.marks_in(&block.range).is_empty() => inline_quotes(body, scan, at),
            _ => continue,
        };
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
        // With its only citation in the middle of it, a quote is still one.
        all.extend(quotes);
    }
    scan.quotes = all;
    let links = scan.links.extract_if(.., |link| covers(&cited, link.range.start));
    scan.quoted_syntax.extend(links.map(|link| link.range.start + usize::from(link.embed)));
    let marks = scan.marks.extract_if(.., |mark| covers(&cited, mark.range.start));
    scan.quoted_syntax.extend(marks.map(|mark| mark.range.start));
}

/// What stands in quotation marks in the block with this index, and is long enough to be a quote.
pub fn inline_quotes(body: &str, scan: &Scan, block: usize) -> Vec<Quote> {
    let (quoted, range) = (quoted_in(body, scan, &scan.blocks[block]).into_iter(), &scan.blocks[block].range);
    let long = quoted.filter(|quoted| {
        let (before, after) =
            (&body[range.start..quoted.whole.start], &body[quoted.whole.end.min(range.end)..range.end]);
        let is_spoken = || quoted.is_closed() && attribution::is_reported_speech(before, after);
        word_count(&body[quoted.words.clone()]) >= SHORTEST_INLINE || is_spoken()
    });
    let quote = |quoted: Quoted| {
        // A citation can't stand within a link's label.
        let link = scan.links[..scan.links.partition_point(|link| link.range.start < quoted.whole.start)].last();
        Quote { end: link.map_or(0, |link| link.range.end).max(quoted.whole.end), range: quoted.words, block }
    };
    long.map(quote).collect()
}

/// All of a blockquote is quoted, apart from words that say by whom.
fn in_blockquote(body: &str, scan: &Scan, at: usize) -> Vec<Quote> {
    let block = &scan.blocks[at];
    let mut quoted = quoted_in(body, scan, block);
    // An HTML blockquote's own tags read as quotation marks.
    quoted.retain(|quoted| quoted.is_closed() && !body[quoted.whole.clone()].starts_with("<blockquote"));
    let mut quotes = Vec::new();
    for stretch in stretches(body, scan, block, &quoted) {
        let before = |offset: usize| quoted.partition_point(|quoted| quoted.whole.start < offset);
        let own = &quoted[before(stretch.start)..before(stretch.end)];
        if is_only_attributed(body, &stretch, own) {
            quotes.extend(own.iter().map(|own| Quote { range: own.words.clone(), end: own.whole.end, block: at }));
        } else if let Some(range) = without_attribution(body, scan, stretch, quotes.is_empty()) {
            quotes.push(Quote { end: range.end, range, block: at });
        }
    }
    quotes
}

/// Whether a stretch holds nothing but quoted spans and their attributions.
fn is_only_attributed(body: &str, stretch: &Range<usize>, quoted: &[Quoted]) -> bool {
    let (Some(first), Some(last)) = (quoted.first(), quoted.last()) else { return false };
    let mut between = quoted.windows(2).map(|pair| &body[pair[0].whole.end..pair[1].whole.start]);
    attribution::introduces(&body[stretch.start..first.whole.start])
        && between.all(|words| attribution::attributes(words) || attribution::introduces(words))
        && attribution::attributes(&body[last.whole.end..stretch.end.max(last.whole.end)])
}

/// A blockquote's text, cut after each line that ends in a citation, and without a callout's title.
fn stretches(body: &str, scan: &Scan, block: &Block, quoted: &[Quoted]) -> Vec<Range<usize>> {
    let in_marks: Vec<Range<usize>> = quoted.iter().map(|quoted| quoted.words.clone()).collect();
    let (mut stretches, mut open) = (Vec::new(), None::<Range<usize>>);
    let mut offset = block.range.start;
    for line in body[block.range.clone()].split_inclusive('\n') {
        let mut words = line.trim_start_matches(['>', ' ', '\t']);
        if let Some((_, title)) = words.split_once(']')
            && offset == block.range.start
            && words.starts_with("[!")
        {
            let stands_alone = body[offset + line.len()..block.range.end].trim().is_empty();
            words = if stands_alone { title.trim_start_matches(['+', '-', ' ']) } else { "" };
        }
        if let Some((_, inner)) = words.split_once('>')
            && words.starts_with("<blockquote")
        {
            words = inner;
        }
        offset += line.len();
        let start = offset - words.len();
        let range = start..start + words.trim_end().trim_end_matches("</blockquote>").len();
        if !range.is_empty() {
            open.get_or_insert(range.clone()).end = range.end;
        }
        if !covers(&in_marks, range.end) && drop_trailing_marks(body, scan, &mut range.clone()) {
            stretches.extend(open.take());
        }
    }
    stretches.extend(open);
    stretches
}

/// `None` if nothing is left. The first stretch can't be only an attribution.
fn without_attribution(body: &str, scan: &Scan, mut stretch: Range<usize>, is_first: bool) -> Option<Range<usize>> {
    drop_trailing_marks(body, scan, &mut stretch);
    let text = &body[stretch.clone()];
    let ends_the_quote = |dash: &regex::Match| {
        let before = text[..dash.start()].trim_end_matches([' ', '\t', '>', '*', '_']);
        let follows_sentence =
            before.ends_with(['.', '!', '?', '。', '"', '”', ']', '\n']) || dash.as_str().starts_with('<');
        (follows_sentence || (before.is_empty() && !is_first)) && attribution::is_name(&text[dash.end()..])
    };
    let last_line = text.trim_end().rfind('\n').unwrap_or(0);
    if let Some(dash) = attribution::DASH.find_iter(text).filter(|dash| dash.end() > last_line).find(ends_the_quote) {
        stretch.end = stretch.start + text[..dash.start()].trim_end_matches([' ', '\t', '>', '\r', '\n']).len();
        drop_trailing_marks(body, scan, &mut stretch);
    }
    (!attribution::words(&body[stretch.clone()]).is_empty()).then_some(stretch)
}

/// Shortens `range` to end before the marks that close it, and says whether there were any.
fn drop_trailing_marks(body: &str, scan: &Scan, range: &mut Range<usize>) -> bool {
    let end = range.end;
    for mark in scan.marks[scan.marks_in(range)].iter().rev() {
        if body.get(mark.range.end..range.end).is_none_or(|tail| !attribution::words(tail).is_empty()) {
            break;
        }
        range.end = mark.range.start;
    }
    range.end < end
}
