//! The pin: 48 bytes that say whether cited text is unchanged, and find it again if it moved.
//! `docs/format.md` gives the layout, which stored wikis depend on.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::shape::{Passage, Shape, Sighting, Surroundings, Trace};
use crate::source::{Fingerprint, Lines, Text};
use crate::workspace::RelPath;

const PREFIX: &str = "v1:";
const SIZE: usize = 48;
const UNCOUNTED: u8 = u8::MAX;

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub passage: Passage,
    pub indent: u8,
    /// Its first and last line that isn't blank.
    pub edges: [Trace; 2],
    pub surroundings: Surroundings,
    pub twins: Twins,
    /// `None` where the tree was too large to search when the pin was made.
    pub copies: Option<Copies>,
}

/// The same text in the same file, this passage included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Twins {
    pub count: u16,
    /// Which of them was meant, from 0.
    pub ordinal: u16,
    /// How like this passage's surroundings the closest other one's were.
    pub likeness: u8,
}

impl Twins {
    /// Whether surroundings this alike are clearly more so than any other twin's were. An edit nearby can make a
    /// twin's a little more alike by chance.
    pub fn is_outdone_by(&self, likeness: u8) -> bool {
        let margin = if self.count <= 1 { 1 } else { 4 };
        likeness > self.likeness && likeness >= self.likeness.saturating_add(margin).min(Surroundings::BEST)
    }
}

/// The same text in other files.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Copies {
    pub files: u8,
    pub likeness: u8,
    /// A Bloom filter of those files' paths.
    pub paths: u16,
}

impl Copies {
    pub const MOST: u8 = UNCOUNTED - 1;

    pub fn path_bits(path: &RelPath) -> u16 {
        let hash = Fingerprint::of_parts([path.as_str()]).0;
        1 << (hash % 16) | 1 << (hash / 16 % 16)
    }

    pub fn may_include(&self, path: &RelPath) -> bool {
        self.paths & Self::path_bits(path) == Self::path_bits(path)
    }
}

impl Pin {
    /// Pins lines that exist. Copies in other files are for the census to fill in.
    pub fn new(shape: &Shape, lines: Lines) -> Self {
        let passage = shape.passage(lines);
        let Sighting { indent, surroundings, .. } = shape.sighting(lines);
        let all = shape.find(&passage);
        let others = all.iter().filter(|twin| twin.lines != lines);
        let clamped = |count: usize| count.min(u16::MAX.into()) as u16;
        let twins = Twins {
            count: clamped(all.len()),
            ordinal: clamped(all.partition_point(|twin| twin.lines < lines)),
            likeness: others.map(|twin| surroundings.likeness(&twin.surroundings)).max().unwrap_or(0),
        };
        let filled = shape.text.trimmed(lines).unwrap_or(lines);
        Self {
            passage,
            indent,
            edges: [filled.start, filled.end].map(|edge| shape.trace(edge)),
            surroundings,
            twins,
            copies: None,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut bytes = [0; SIZE];
        URL_SAFE_NO_PAD.decode_slice(text.strip_prefix(PREFIX)?, &mut bytes).ok().filter(|size| *size == SIZE)?;
        let mut rest = bytes.iter();
        let mut take =
            |width: usize| rest.by_ref().take(width).fold(0u64, |number, byte| number << 8 | u64::from(*byte));
        Some(Self {
            passage: Passage {
                text: take(8),
                length: take(4) as u32,
                anchor: take(4) as u32,
                anchor_offset: take(2) as u16,
            },
            indent: take(1) as u8,
            edges: std::array::from_fn(|_| take(2) as Trace),
            surroundings: Surroundings {
                context: std::array::from_fn(|_| std::array::from_fn(|_| take(2) as Trace)),
                landmarks: std::array::from_fn(|_| take(2) as Trace),
            },
            twins: Twins { count: take(2) as u16, ordinal: take(2) as u16, likeness: take(1) as u8 },
            copies: Some(Copies { files: take(1) as u8, likeness: take(1) as u8, paths: take(2) as u16 })
                .filter(|copies| copies.files != UNCOUNTED),
        })
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { passage, surroundings, twins, .. } = self;
        let copies = self.copies.unwrap_or(Copies { files: UNCOUNTED, ..Copies::default() });
        let mut bytes = Vec::with_capacity(SIZE);
        bytes.extend(passage.text.to_be_bytes());
        bytes.extend([passage.length, passage.anchor].into_iter().flat_map(u32::to_be_bytes));
        bytes.extend(passage.anchor_offset.to_be_bytes());
        bytes.push(self.indent);
        let traces = self.edges.iter().chain(surroundings.context.as_flattened()).chain(&surroundings.landmarks);
        bytes.extend(traces.chain([&twins.count, &twins.ordinal]).flat_map(|number| number.to_be_bytes()));
        bytes.extend([twins.likeness, copies.files, copies.likeness]);
        bytes.extend(copies.paths.to_be_bytes());
        write!(out, "{PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes))
    }
}

/// For each pin in a page's text, the hash of its passage's longest line. A file that holds no such line doesn't hold
/// the passage, so this tells without parsing which pages a file can't concern.
pub fn pinned_lines(text: &str) -> impl Iterator<Item = u32> {
    let pins =
        text.match_indices(PREFIX).filter_map(|(at, _)| Pin::parse(text.get(at..at + PREFIX.len() + SIZE / 3 * 4)?));
    pins.map(|pin| pin.passage.anchor)
}

/// The hashes that [`pinned_lines`] would give for the lines of a source.
pub fn line_hashes(text: &Text) -> Vec<u32> {
    Shape::new(text).hashes
}
