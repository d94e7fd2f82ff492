//! A source reduced to line hashes, for finding a passage and describing what stands around it.

use std::cell::OnceCell;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::source::{Fingerprint, Lines, Syntax, Text, hash_of_names, is_prose, offerings};
use crate::workspace::RelPath;

/// A short hash of one line. Zero stands for "no such line": the edge of the file.
pub type LineHash = u16;
pub const CONTEXT: usize = 3;
const BLANK: u32 = 0;

/// Identifies a passage's text, wherever it stands and however far it is indented as a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    pub text: u64,
    pub length: u32,
    /// The hash of its longest line, which is the least likely to stand elsewhere, and that line's offset.
    pub anchor: u32,
    pub anchor_offset: u16,
}

/// What stands around a passage. Index 0 is above it, 1 below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// The nearest lines that aren't blank, nearest first.
    pub context: [[LineHash; CONTEXT]; 2],
    /// The nearest line beyond those that stands only once in the file. It tells repeated blocks apart.
    pub landmarks: [LineHash; 2],
}

impl Surroundings {
    pub const BEST: u8 = 18;

    /// From 0 to [`Self::BEST`]. A line in its old position counts twice what a shifted one does.
    pub fn likeness(&self, other: &Self) -> u8 {
        let side = |side: usize| {
            let theirs = &other.context[side];
            let line =
                |(at, trace): (usize, &LineHash)| u8::from(theirs[at] == *trace) + u8::from(theirs.contains(trace));
            let lines: u8 = self.context[side].iter().enumerate().map(line).sum();
            lines + 3 * u8::from(self.landmarks[side] == other.landmarks[side])
        };
        side(0) + side(1)
    }
}

/// One place where a passage stands.
#[derive(Clone, Debug)]
pub struct Occurrence {
    pub lines: Lines,
    pub indent: u8,
    pub surroundings: Surroundings,
    /// So short that finding it somewhere proves little.
    pub is_trivial: bool,
}

pub struct LineIndex<'a> {
    pub path: &'a RelPath,
    pub text: &'a Text,
    syntax: OnceCell<Option<Syntax>>,
    names_hash: OnceCell<Option<u16>>,
    /// By line number less one.
    pub hashes: Vec<u32>,
    /// The numbers of the lines that aren't blank, and of those that stand only once.
    landmarks: OnceCell<(Vec<usize>, Vec<usize>)>,
    by_hash: OnceCell<HashMap<u32, Vec<usize>>>,
}

impl<'a> LineIndex<'a> {
    pub fn new(path: &'a RelPath, text: &'a Text) -> Self {
        let hashes = text.lines(text.all()).map(line_hash).collect();
        Self {
            path,
            text,
            syntax: OnceCell::new(),
            names_hash: OnceCell::new(),
            hashes,
            landmarks: OnceCell::new(),
            by_hash: OnceCell::new(),
        }
    }

    /// Parsing is slow beside all else here, so it waits until lines can't answer.
    pub fn syntax(&self) -> Option<&Syntax> {
        self.syntax.get_or_init(|| Syntax::of(self.path, self.text)).as_ref()
    }

    /// Of what a file of code offers.
    pub fn names_hash(&self) -> Option<u16> {
        let syntax = self.syntax().filter(|_| !is_prose(self.path))?;
        *self.names_hash.get_or_init(|| hash_of_names(offerings(syntax, self.text).iter().map(|it| &*it.name)))
    }

    pub fn short_hash(&self, number: usize) -> LineHash {
        trace(self.hashes[number - 1])
    }

    pub fn lines_with(&self, hash: u32) -> &[usize] {
        let by_hash = self.by_hash.get_or_init(|| {
            let mut by_hash = HashMap::<u32, Vec<usize>>::default();
            for (at, hash) in self.hashes.iter().enumerate() {
                by_hash.entry(*hash).or_default().push(at + 1);
            }
            by_hash
        });
        by_hash.get(&hash).map_or(&[], Vec::as_slice)
    }

    /// The numbers of the lines that aren't blank.
    pub fn filled(&self) -> &[usize] {
        &self.landmarks().0
    }

    fn landmarks(&self) -> &(Vec<usize>, Vec<usize>) {
        self.landmarks.get_or_init(|| {
            let filled: Vec<usize> =
                (1..=self.hashes.len()).filter(|number| self.hashes[number - 1] != BLANK).collect();
            let unique =
                filled.iter().copied().filter(|number| self.lines_with(self.hashes[number - 1]).len() == 1).collect();
            (filled, unique)
        })
    }

    pub fn passage(&self, lines: Lines) -> Passage {
        let candidates = lines.numbers().take(u16::MAX.into());
        let anchor = candidates.min_by_key(|number| std::cmp::Reverse(self.text.line(*number).trim_start().len()));
        let anchor = anchor.unwrap_or(lines.start);
        Passage {
            text: hash_block(self.text, lines).0,
            length: lines.count() as u32,
            anchor: self.hashes[anchor - 1],
            anchor_offset: (anchor - lines.start) as u16,
        }
    }

    /// The lines that a passage would cover if its anchor were line `number`.
    pub fn around_anchor(&self, number: usize, offset: u16, length: u32) -> Option<Lines> {
        let start = number.checked_sub(offset.into())?;
        Some(Lines::new(start, (start + length as usize).checked_sub(1)?)).filter(|lines| self.text.has(*lines))
    }

    /// Every place where `passage` stands, in order.
    pub fn find(&self, passage: &Passage) -> Vec<Occurrence> {
        let anchors = self.lines_with(passage.anchor).iter();
        let places = anchors.filter_map(|number| self.around_anchor(*number, passage.anchor_offset, passage.length));
        places
            .filter(|lines| hash_block(self.text, *lines).0 == passage.text)
            .map(|lines| self.occurrence(lines))
            .collect()
    }

    pub fn occurrence(&self, lines: Lines) -> Occurrence {
        let mut letters = self.text.slice(lines).chars().filter(|c| c.is_alphanumeric());
        Occurrence {
            lines,
            indent: indent_width(common_indent(self.text, lines)),
            surroundings: self.surroundings(lines),
            is_trivial: letters.nth(15).is_none(),
        }
    }

    pub fn surroundings(&self, lines: Lines) -> Surroundings {
        let (filled, unique) = self.landmarks();
        let above = &filled[..filled.partition_point(|number| *number < lines.start)];
        let above = &above[above.len().saturating_sub(CONTEXT)..];
        let below = &filled[filled.partition_point(|number| *number <= lines.end)..];
        let below = &below[..below.len().min(CONTEXT)];
        let (top, bottom) = (*above.first().unwrap_or(&lines.start), *below.last().unwrap_or(&lines.end));
        let traced = |number: Option<&usize>| number.map_or(0, |number| self.short_hash(*number));
        Surroundings {
            context: [
                std::array::from_fn(|at| traced(above.iter().rev().nth(at))),
                std::array::from_fn(|at| traced(below.get(at))),
            ],
            landmarks: [
                traced(unique[..unique.partition_point(|number| *number < top)].last()),
                traced(unique.get(unique.partition_point(|number| *number <= bottom))),
            ],
        }
    }
}

fn line_hash(line: &str) -> u32 {
    match line.trim_start() {
        "" => BLANK,
        words => (xxh3_64(words.as_bytes()) as u32).max(1),
    }
}

pub fn trace(line_hash: u32) -> LineHash {
    (line_hash as LineHash).max(1)
}

/// The hash of lines that exist with their common indentation removed, and the width of that indentation.
pub fn hash_block(text: &Text, lines: Lines) -> (u64, u8) {
    let indent = common_indent(text, lines);
    (Fingerprint::of_parts(text.lines(lines).map(|line| line.get(indent..).unwrap_or(""))).0, indent_width(indent))
}

fn indent_width(bytes: usize) -> u8 {
    bytes.min(u8::MAX.into()) as u8
}

fn common_indent(text: &Text, lines: Lines) -> usize {
    let mut filled = text.lines(lines).filter(|line| !line.is_empty());
    let first = filled.next().unwrap_or_default();
    let mut common = first.len() - first.trim_start_matches([' ', '\t']).len();
    while common > 0
        && let Some(line) = filled.next()
    {
        common = first.bytes().zip(line.bytes()).take(common).take_while(|(a, b)| a == b).count();
    }
    common
}
