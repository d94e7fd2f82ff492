//! A block of a page's text, and the measures of the running text that it is compared with.

use super::hyphens::Spelling;
use super::lines::{Line, usual};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Prose,
    Item,
    Heading(usize),
    /// A caption, or text that runs another way. No sentence runs into or out of it.
    Aside,
    Code,
    /// Its text is Markdown already.
    Table,
}

pub struct Block {
    pub kind: Kind,
    pub text: String,
    /// From 0.
    pub page: usize,
    pub last_page: usize,
    pub first: Line,
    pub last: Line,
    pub lines: usize,
    /// The edges of its lines after the first, which may be indented.
    pub left: f64,
    pub right: f64,
    /// More than the usual space stands above it.
    pub is_apart: bool,
}

impl Block {
    pub fn new(kind: Kind, text: String, page: usize, line: &Line) -> Self {
        let (first, last) = (line.clone(), line.clone());
        Self {
            kind,
            text,
            page,
            last_page: page,
            first,
            last,
            lines: 1,
            left: line.left,
            right: line.right,
            is_apart: true,
        }
    }

    /// Whether the first word of `next` would have had room on its last line.
    pub fn stops_short(&self, next: &Line, layout: &Layout) -> bool {
        let word = next.text.split(' ').next().unwrap_or_default().chars().count().min(14);
        let needed = (word as f64 + 3.0) * 0.55 * next.size;
        let left = self.left.min(self.first.left);
        let edge = match self.lines {
            1 if next.drop_from(&self.last).is_some() => self.right.max(next.right).max(left + 0.3 * layout.measure),
            1 => left + 0.85 * layout.measure,
            _ => self.right,
        };
        if self.last.is_right_to_left {
            self.last.left - left.min(next.left) > needed
        } else {
            edge - self.last.right > needed
        }
    }
}

/// How a document's running text is laid out.
pub struct Layout {
    pub size: f64,
    /// The width of a full line.
    pub measure: f64,
    /// From one line to the next, in ems.
    pub pitch: f64,
    pub spelling: Spelling,
}

impl Layout {
    pub fn of(pages: &[Vec<Line>], size: f64) -> Self {
        let lines = || pages.iter().flatten();
        let running = lines().filter(|line| line.has_size(size) && line.cells.len() == 1);
        let pairs = pages.iter().flat_map(|lines| lines.windows(2)).filter(|pair| pair[1].has_size(size));
        let drops = pairs
            .filter(|pair| !ends_sentence(&pair[0].text))
            .filter_map(|pair| Some((pair[1].drop_from(&pair[0])?, pair[0].text.len())));
        Self {
            size,
            measure: usual(10.0, running.map(|line| (line.width(), line.text.len()))).unwrap_or(400.0),
            pitch: usual(0.05, drops.filter(|(drop, _)| *drop < 2.6)).unwrap_or(1.2).max(1.15),
            spelling: Spelling::of(lines().map(|line| line.text.as_str())),
        }
    }
}

pub fn ends_sentence(text: &str) -> bool {
    let bare = text.trim_end_matches(|c| "\"”’')]⁰¹²³⁴⁵⁶⁷⁸⁹†‡∗".contains(c));
    bare.ends_with(['.', '!', '?', ':', '。', '！', '？', '؟', '।'])
        && !["e.g.", "i.e.", " al.", "Fig.", " vs.", " cf."].iter().any(|it| bare.ends_with(it))
}
