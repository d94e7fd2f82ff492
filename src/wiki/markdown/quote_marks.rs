//! Pairing the quotation marks of any language. The same sign opens in one language and closes in another, and writers
//! mix them, so what stands beside a mark says more than its shape.

use std::ops::Range;

use super::{Block, Scan, covers, is_escaped};

/// Words between quotation marks.
#[derive(Clone, Debug)]
pub struct Quoted {
    pub words: Range<usize>,
    /// With the marks.
    pub whole: Range<usize>,
}

impl Quoted {
    pub fn is_closed(&self) -> bool {
        self.whole.end > self.words.end
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Double,
    /// These are apostrophes too.
    Single,
    Angled,
    Corner,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Opens,
    Closes,
    /// It closes what is open, and otherwise opens.
    Either,
}

/// HTML that a reader sees as a quotation mark.
const SPELT_OUT: &[(&str, char)] = &[
    ("&quot;", '"'),
    ("&#34;", '"'),
    ("&ldquo;", '“'),
    ("&rdquo;", '”'),
    ("&#8220;", '“'),
    ("&#8221;", '”'),
    ("&bdquo;", '„'),
    ("&laquo;", '«'),
    ("&raquo;", '»'),
    ("<q>", '「'),
    ("</q>", '」'),
    ("<blockquote>", '「'),
    ("</blockquote>", '」'),
];

fn family(sign: char) -> Option<Family> {
    match sign {
        '"' | '“' | '”' | '„' | '‟' | '＂' | '〝' | '〞' | '〟' | '❝' | '❞' | '״' => {
            Some(Family::Double)
        }
        '\'' | '‘' | '’' | '‚' => Some(Family::Single),
        '«' | '»' | '‹' | '›' => Some(Family::Angled),
        '「' | '」' | '『' | '』' | '｢' | '｣' => Some(Family::Corner),
        _ => None,
    }
}

/// The outermost quoted spans of a block. One that nothing closes runs up to the next citation.
pub fn quoted_in(body: &str, scan: &Scan, block: &Block) -> Vec<Quoted> {
    let (mut found, mut open) = (Vec::<Quoted>::new(), Vec::<(Family, Side, Range<usize>)>::new());
    for (range, sign) in signs(body, scan, block) {
        let Some(family) = family(sign) else { continue };
        let Some(side) = side(body, scan, block, &range, sign) else { continue };
        let same = open.iter().rposition(|(other, ..)| *other == family);
        let mismatched = || open.iter().rposition(|(other, ..)| *other != Family::Single && family != Family::Single);
        let closed = match side {
            Side::Opens => None,
            Side::Either => same,
            Side::Closes => same.or_else(mismatched),
        };
        match (closed, found.last_mut()) {
            (Some(at), _) => {
                let opener = open[at].2.clone();
                open.truncate(at);
                found.truncate(found.partition_point(|inner| inner.whole.start < opener.start));
                found.push(Quoted { words: opener.end..range.start, whole: opener.start..range.end });
            }
            (None, _) if side != Side::Closes => open.push((family, side, range)),
            // What seemed to close the last quote was the sign of `5"` or of `users'`.
            (None, Some(last)) if may_go_on(body, last, family) => {
                (last.words.end, last.whole.end) = (range.start, range.end)
            }
            (None, _) => {}
        }
    }
    let unclosed = open.into_iter().find(|(family, side, _)| *family != Family::Single && *side == Side::Opens);
    if let Some((.., opener)) = unclosed {
        let next_mark = scan.marks[scan.marks_in(&(opener.end..block.range.end))].first();
        let end = next_mark.map_or(block.range.end, |mark| mark.range.start);
        found.retain(|quoted| quoted.whole.end <= opener.start || quoted.whole.start >= end);
        let at = found.partition_point(|quoted| quoted.whole.start < opener.start);
        found.insert(at, Quoted { words: opener.end..end, whole: opener.start..end });
    }
    found
}

fn may_go_on(body: &str, last: &Quoted, family: Family) -> bool {
    let (words, closer) = (&body[last.words.clone()], &body[last.words.end..last.whole.end]);
    match family {
        Family::Single => words.ends_with('s') && closer.ends_with(['\'', '’']),
        _ => words.ends_with(|c: char| c.is_ascii_digit()) && closer.ends_with('"'),
    }
}

/// The quotation marks that a reader sees: not those of code, comments, tags, citations or a link's address.
fn signs(body: &str, scan: &Scan, block: &Block) -> Vec<(Range<usize>, char)> {
    let text = &body[block.range.clone()];
    let mut signs = Vec::new();
    if text.is_ascii() && memchr::memchr3(b'"', b'&', b'<', text.as_bytes()).is_none() && !text.contains('\'') {
        return signs;
    }
    for (offset, found) in text.match_indices(|c| c == '&' || c == '<' || family(c).is_some()) {
        let at = block.range.start + offset;
        let spelt = SPELT_OUT.iter().find(|(name, _)| text[offset..].starts_with(name));
        let (name, sign) = spelt.copied().unwrap_or((found, found.chars().next().unwrap_or_default()));
        let is_unseen = || {
            [&scan.inline_code, &scan.code_blocks, &scan.comments, &scan.hidden].iter().any(|all| covers(all, at))
                || (spelt.is_none() && is_in_tag(body, scan, at))
                || is_in_syntax(scan, at)
        };
        if family(sign).is_some() && !is_unseen() {
            signs.push((at - usize::from(is_escaped(body, at))..at + name.len(), sign));
        }
    }
    signs
}

fn is_in_tag(body: &str, scan: &Scan, at: usize) -> bool {
    scan.in_html(at) && body[..at].rfind(['<', '>']).is_some_and(|bracket| body[bracket..].starts_with('<'))
}

fn is_in_syntax(scan: &Scan, at: usize) -> bool {
    let mark = scan.marks[..scan.marks.partition_point(|mark| mark.range.start <= at)].last();
    let link = scan.links[..scan.links.partition_point(|link| link.range.start <= at)].last();
    mark.is_some_and(|mark| mark.range.contains(&at))
        || link
            .is_some_and(|link| link.range.contains(&at) && !link.label.as_ref().is_some_and(|own| own.contains(&at)))
}

/// `None` for an apostrophe.
fn side(body: &str, scan: &Scan, block: &Block, range: &Range<usize>, sign: char) -> Option<Side> {
    let before = body[block.range.start..range.start.max(block.range.start)].chars().next_back().unwrap_or(' ');
    let is_cited = !scan.marks_in(&(range.end..range.end + 1)).is_empty();
    let after =
        if is_cited { None } else { body[range.end..block.range.end].trim_start_matches(['*', '_']).chars().next() };
    let after = after.unwrap_or(' ');
    let has_gap_before = before.is_whitespace() || "([{*_>:—–=/|".contains(before);
    let has_gap_after = after.is_whitespace() || ".,;:!?)]}—–|<".contains(after);
    if family(sign) == Some(Family::Single) {
        return match (has_gap_before, after.is_alphanumeric()) {
            (true, true) if !is_decade(&body[range.end..]) => Some(Side::Opens),
            (_, false) if !before.is_whitespace() => Some(Side::Closes),
            _ => None,
        };
    }
    Some(match (sign, has_gap_before, has_gap_after) {
        ('„' | '〝' | '❝' | '「' | '『' | '｢', ..) => Side::Opens,
        ('〞' | '〟' | '❞' | '」' | '』' | '｣', ..) => Side::Closes,
        (_, true, false) => Side::Opens,
        (_, false, true) => Side::Closes,
        ('“' | '‟' | '«' | '‹', ..) => Side::Opens,
        ('”' | '»' | '›', ..) => Side::Closes,
        _ => Side::Either,
    })
}

/// What follows the apostrophe of `'90s`.
fn is_decade(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', b'0', b's', ..])
}
