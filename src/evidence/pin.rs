//! The pin: a few bytes that say whether cited text is unchanged, and find it again if it moved.
//! `docs/format.md` gives the layout, which stored wikis depend on.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::enclosure::{Enclosure, public_names};
use super::shape::{Passage, Shape, Sighting, Surroundings, Trace, hash_block};
use super::wording::{Makeup, Wording};
use crate::source::{Fingerprint, Lines, Sources, Span, Text};
use crate::workspace::{RelPath, Workspace};

/// Of the part that both kinds begin with.
const LINES_SIZE: usize = 48;
const UNCOUNTED: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinKind {
    /// It knows lines alone. Format 1 has no other.
    Lines,
    /// It knows the file's syntax too, where the file has one.
    Parsed,
}

impl PinKind {
    pub fn of(workspace: &Workspace) -> Self {
        if workspace.config.format < 2 { Self::Lines } else { Self::Parsed }
    }

    fn prefix(self) -> &'static str {
        if self == Self::Lines { "v1:" } else { "v2:" }
    }
}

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
    pub kind: PinKind,
    pub wording: Option<Wording>,
    pub enclosure: Option<Enclosure>,
    /// A hash of the file's public names.
    pub names: Option<u16>,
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
    pub fn new(shape: &Shape, lines: Lines, kind: PinKind) -> Self {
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
        let syntax = (kind == PinKind::Parsed).then(|| shape.syntax()).flatten();
        let enclosure = syntax.and_then(|syntax| {
            let enclosure = Enclosure::new(syntax, shape.text, lines)?;
            let within = all.iter().filter(|twin| enclosure.holds(syntax, twin.lines));
            Some(Enclosure { is_sole: within.count() == 1, ..enclosure })
        });
        Self {
            passage,
            indent,
            edges: [filled.start, filled.end].map(|edge| shape.trace(edge)),
            surroundings,
            twins,
            copies: None,
            kind,
            wording: syntax.and_then(|syntax| Wording::new(syntax, shape.text, lines)),
            enclosure,
            names: syntax.and_then(public_names),
        }
    }

    /// This pin as the successor of one whose text only moved. No writer has looked, so what was news stays news.
    pub(super) fn following(self, old: &Self, has_nearby_change: bool) -> Self {
        match old.kind {
            PinKind::Lines => Self { kind: old.kind, wording: None, enclosure: None, names: None, ..self },
            PinKind::Parsed if has_nearby_change => Self { enclosure: old.enclosure, names: old.names, ..self },
            PinKind::Parsed => Self { names: old.names, ..self },
        }
    }

    /// A hash of all that a verdict rests on. Neither a move nor restyling alters it.
    pub fn evidence(&self, function_now: Option<u32>) -> Fingerprint {
        let passage = self.wording.map_or(self.passage.text, |wording| wording.hash);
        with_function(passage, function_now.or(self.enclosure.map(|enclosure| enclosure.tokens)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let kind = [PinKind::Lines, PinKind::Parsed].into_iter().find(|kind| text.starts_with(kind.prefix()))?;
        let mut buffer = [0; 2 * LINES_SIZE + 8];
        let size = URL_SAFE_NO_PAD.decode_slice(text.strip_prefix(kind.prefix())?, &mut buffer).ok()?;
        let (mut rest, mut taken) = (buffer.iter(), 0);
        let mut take = |width: usize| {
            taken += width;
            rest.by_ref().take(width).fold(0u64, |number, byte| number << 8 | u64::from(*byte))
        };
        let mut pin = Self {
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
            kind,
            wording: None,
            enclosure: None,
            names: None,
        };
        let flags = if kind == PinKind::Parsed { take(1) } else { 0 };
        let [has_wording, has_enclosure, has_names, starts, ends, is_sole] =
            std::array::from_fn(|bit| flags >> bit & 1 == 1);
        pin.wording = has_wording.then(|| Wording {
            hash: take(8),
            count: take(3) as u32,
            sum: take(2) as u16,
            breaks: [starts, ends],
            flanks: std::array::from_fn(|_| take(2) as u16),
            context: std::array::from_fn(|_| take(2) as u16),
            twins: take(1) as u8,
            ordinal: take(1) as u8,
            twin_likeness: take(1) as u8,
            makeup: Makeup { without_comments: take(2) as u16, types: take(2) as u16, code: take(2) as u16 },
        });
        pin.enclosure = has_enclosure.then(|| Enclosure {
            name: take(2) as u16,
            tokens: take(4) as u32,
            window: take(4) as u32,
            margins: std::array::from_fn(|_| take(2) as u16),
            is_sole,
        });
        pin.names = has_names.then(|| take(2) as u16);
        (taken == size && pin.wording.is_none_or(|wording| wording.count > 0)).then_some(pin)
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { passage, surroundings, twins, .. } = self;
        let copies = self.copies.unwrap_or(Copies { files: UNCOUNTED, ..Copies::default() });
        let mut bytes = Vec::with_capacity(2 * LINES_SIZE);
        bytes.extend(passage.text.to_be_bytes());
        bytes.extend([passage.length, passage.anchor].into_iter().flat_map(u32::to_be_bytes));
        bytes.extend(passage.anchor_offset.to_be_bytes());
        bytes.push(self.indent);
        let traces = self.edges.iter().chain(surroundings.context.as_flattened()).chain(&surroundings.landmarks);
        bytes.extend(traces.chain([&twins.count, &twins.ordinal]).flat_map(|number| number.to_be_bytes()));
        bytes.extend([twins.likeness, copies.files, copies.likeness]);
        bytes.extend(copies.paths.to_be_bytes());
        if self.kind == PinKind::Parsed {
            let [starts, ends] = self.wording.map_or([false; 2], |wording| wording.breaks);
            let is_sole = self.enclosure.is_some_and(|enclosure| enclosure.is_sole);
            let flags = [self.wording.is_some(), self.enclosure.is_some(), self.names.is_some(), starts, ends, is_sole];
            bytes.push(flags.iter().rev().fold(0, |flags, flag| flags << 1 | u8::from(*flag)));
        }
        if let Some(wording @ Wording { makeup, .. }) = &self.wording {
            bytes.extend(wording.hash.to_be_bytes());
            bytes.extend(&wording.count.to_be_bytes()[1..]);
            bytes.extend(
                [wording.sum].into_iter().chain(wording.flanks).chain(wording.context).flat_map(u16::to_be_bytes),
            );
            bytes.extend([wording.twins, wording.ordinal, wording.twin_likeness]);
            bytes.extend([makeup.without_comments, makeup.types, makeup.code].into_iter().flat_map(u16::to_be_bytes));
        }
        if let Some(enclosure) = &self.enclosure {
            bytes.extend(enclosure.name.to_be_bytes());
            bytes.extend([enclosure.tokens, enclosure.window].into_iter().flat_map(u32::to_be_bytes));
            bytes.extend(enclosure.margins.into_iter().flat_map(u16::to_be_bytes));
        }
        bytes.extend(self.names.into_iter().flat_map(u16::to_be_bytes));
        write!(out, "{}{}", self.kind.prefix(), URL_SAFE_NO_PAD.encode(bytes))
    }
}

fn with_function(passage: u64, function: Option<u32>) -> Fingerprint {
    Fingerprint(passage ^ u64::from(function.unwrap_or(0)))
}

/// What [`Pin::evidence`] would be for a new pin of these lines.
pub fn evidence_hash(sources: &Sources, span: &Span) -> Option<Fingerprint> {
    let text = sources.get(&span.path).ok().filter(|text| text.has(span.lines))?;
    let syntax = (PinKind::of(sources.workspace) == PinKind::Parsed).then(|| sources.syntax(&span.path)).flatten();
    let tokens = syntax.as_ref().and_then(|syntax| Wording::hash_of(syntax, span.lines));
    let enclosure = syntax.and_then(|syntax| Enclosure::new(&syntax, &text, span.lines));
    Some(with_function(tokens.unwrap_or_else(|| hash_block(&text, span.lines).0), enclosure.map(|it| it.tokens)))
}

/// For each pin in a page's text, the hash of its passage's longest line. A file that holds no such line doesn't hold
/// the passage, so this tells without parsing which pages a file can't concern.
pub fn pinned_lines(text: &str) -> impl Iterator<Item = u32> {
    let starts = [PinKind::Lines, PinKind::Parsed].into_iter().flat_map(|kind| text.match_indices(kind.prefix()));
    let pins = starts.filter_map(|(at, _)| {
        let length = text[at..].find(|c: char| !c.is_ascii_alphanumeric() && !":-_".contains(c));
        Pin::parse(length.map_or(&text[at..], |length| &text[at..at + length]))
    });
    pins.map(|pin| pin.passage.anchor)
}

/// The hashes that [`pinned_lines`] would give for the lines of a source.
pub fn line_hashes(path: &RelPath, text: &Text) -> Vec<u32> {
    Shape::new(path, text).hashes
}
