//! Maths between dollar signs. Prices and shell variables use the same sign, so it takes more than a pair of them.

use std::ops::Range;

use super::{Ranges, Scan, is_escaped};

pub(super) fn find(body: &str, scan: &Scan, opaque: &Ranges) -> Vec<Range<usize>> {
    let is_sign = |at: &usize| !opaque.contains(*at) && !is_escaped(body, *at);
    let signs: Vec<usize> = memchr::memchr_iter(b'$', body.as_bytes()).filter(is_sign).collect();
    let block_of = |at: usize| scan.block_at(at).map(|block| block.range.start);
    // Not the sign of `5$`, nor the second of a pair.
    let may_open = |at: usize| !body[..at].ends_with(|c: char| c.is_ascii_digit() || c == '$');
    let (mut found, mut rest) = (Vec::new(), signs.as_slice());
    while let [open, others @ ..] = rest {
        rest = match others {
            [second, third, fourth, after @ ..]
                if *second == open + 1 && *fourth == third + 1 && is_display(body, *open, *third) =>
            {
                found.push(*open..fourth + 1);
                after
            }
            [close, after @ ..]
                if block_of(*open) == block_of(*close)
                    && may_open(*open)
                    && is_formula(&body[open + 1..*close], &body[close + 1..]) =>
            {
                found.push(*open..close + 1);
                after
            }
            _ => others,
        };
    }
    found
}

/// Whether two pairs of signs enclose maths. Only pairs on lines of their own may have a blank line between them, and
/// `($$)` rates a restaurant.
fn is_display(body: &str, open: usize, close: usize) -> bool {
    let inner = &body[open + 2..close];
    let is_fenced = inner.starts_with(['\r', '\n']) && inner.ends_with('\n');
    is_fenced || !(inner.contains("\n\n") || inner.starts_with([')', ',', '.', '/']) || inner.ends_with('('))
}

/// Pandoc's rule is that no blank touches either sign, and no digit follows. Plain words inside tell against it too.
fn is_formula(inner: &str, after: &str) -> bool {
    let spans_cells = inner.starts_with(|c: char| c.is_ascii_digit()) && inner.contains(" | ");
    if inner.is_empty() || spans_cells || inner.trim() != inner || after.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let is_word = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() >= 2;
    let has_words = inner.contains(' ') && inner.split([' ', '/', ',']).any(is_word);
    let looks_like_prose = inner.starts_with(|c: char| c.is_ascii_digit()) || after.starts_with(char::is_alphabetic);
    inner.contains(['\\', '=', '{']) || !(has_words && looks_like_prose)
}
