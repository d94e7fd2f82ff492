//! The pin: a few bytes that say whether cited text is unchanged, and find it again if it moved.

use super::context::{Context, definition_headed_by, has_code_below};
use super::enclosing_function::EnclosingFunction;
use super::line_index::{LineHash, LineIndex, Occurrence, Passage, Surroundings, hash_block};
use super::token_fingerprint::TokenFingerprint;
use crate::source::{Fingerprint, Lines, Sources, Span, Text};
use crate::workspace::RelPath;

pub(super) const UNCOUNTED: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinKind {
    /// It knows lines alone, as those of format 1 do.
    Lines,
    /// It knows the file's syntax too, where the file has one.
    Parsed,
}

impl PinKind {
    pub(super) fn prefix(self) -> &'static str {
        if self == Self::Lines { "v1:" } else { "v2:" }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub passage: Passage,
    pub indent: u8,
    /// Its first and last line that isn't blank.
    pub edges: [LineHash; 2],
    pub surroundings: Surroundings,
    pub duplicates: Duplicates,
    /// `None` where the tree was too large to search when the pin was made.
    pub copies: Option<Copies>,
    pub kind: PinKind,
    pub fingerprint: Option<TokenFingerprint>,
    pub enclosure: Option<EnclosingFunction>,
    /// A hash of the file's public names, options and errors.
    pub names: Option<u16>,
    /// `None` in a pin of format 1 or 2, and for lines that don't parse.
    pub context: Option<Context>,
}

/// The same text in the same file, this passage included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Duplicates {
    pub count: u16,
    /// Which of them was meant, from 0.
    pub ordinal: u16,
    /// How like this passage's surroundings the closest other one's were.
    pub likeness: u8,
}

impl Duplicates {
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
    pub fn new(index: &LineIndex, lines: Lines) -> Self {
        let passage = index.passage(lines);
        let Occurrence { indent, surroundings, .. } = index.occurrence(lines);
        let all = index.find(&passage);
        let others = all.iter().filter(|twin| twin.lines != lines);
        let clamped = |count: usize| count.min(u16::MAX.into()) as u16;
        let duplicates = Duplicates {
            count: clamped(all.len()),
            ordinal: clamped(all.partition_point(|twin| twin.lines < lines)),
            likeness: others.map(|twin| surroundings.likeness(&twin.surroundings)).max().unwrap_or(0),
        };
        let filled = index.text.trimmed(lines).unwrap_or(lines);
        let syntax = index.syntax();
        let enclosure = syntax.and_then(|syntax| {
            let enclosure = EnclosingFunction::new(syntax, index.text, lines)?;
            let within = all.iter().filter(|twin| enclosure.holds(syntax, twin.lines));
            Some(EnclosingFunction { is_sole: within.count() == 1, ..enclosure })
        });
        Self {
            passage,
            indent,
            edges: [filled.start, filled.end].map(|edge| index.short_hash(edge)),
            surroundings,
            duplicates,
            copies: None,
            kind: PinKind::Parsed,
            fingerprint: syntax.and_then(|syntax| TokenFingerprint::new(syntax, index.text, lines)),
            enclosure,
            names: index.names_hash(),
            context: Context::new(index.path, index.text, syntax, lines),
        }
    }

    /// This pin as the successor of one whose text only moved. No writer has looked, so what was news stays news, and
    /// verdicts stay under the hashes that they have.
    pub fn following(self, old: &Self) -> Self {
        let is_whole = old.context.is_some_and(|context| context.is_whole);
        let context = self.context.filter(|it| old.context.is_some_and(|old| old.scope == it.scope));
        let context = context.map(|context| Context { is_whole, ..context }).or(old.context);
        match old.kind {
            PinKind::Lines => Self { kind: old.kind, fingerprint: None, enclosure: None, names: None, context, ..self },
            PinKind::Parsed => {
                let fingerprint = self.fingerprint.map(|new| TokenFingerprint { hash: old.text_hash().0, ..new });
                Self { names: old.names, context, fingerprint, ..self }
            }
        }
    }

    /// Of the cited text. Neither a move nor restyling alters it.
    pub fn text_hash(&self) -> Fingerprint {
        Fingerprint(self.fingerprint.map_or(self.passage.text, |fingerprint| fingerprint.hash))
    }

    /// A hash of all that a verdict rests on.
    pub fn evidence(&self) -> Fingerprint {
        with_context(self.text_hash(), self.context)
    }

    /// The pinned text stands at `lines`. If its context has changed, these are the lines to cite now.
    pub fn changed_context(&self, index: &LineIndex, lines: Lines) -> Option<Lines> {
        let whole = || {
            let definition = definition_headed_by(index.syntax()?, index.text, lines)?.lines;
            Some(Lines::new(definition.start.min(lines.start), definition.end.max(lines.end)))
        };
        match self.context {
            Some(context) if !context.differs_at(index, lines) => None,
            Some(context) if context.is_whole => whole().or(Some(lines)),
            Some(_) => Some(lines),
            None if self.has_grown(index, lines) => whole(),
            None => None,
        }
    }

    /// For a pin with no context: whether it was of a whole definition that now goes on below `lines`.
    fn has_grown(&self, index: &LineIndex, lines: Lines) -> bool {
        let next_line = |lines: Lines| index.surroundings(lines).context[1][0];
        let old_next_line = self.surroundings.context[1][0];
        let syntax = (next_line(lines) != old_next_line).then(|| index.syntax()).flatten();
        let Some((syntax, definition)) = syntax.and_then(|it| Some((it, definition_headed_by(it, index.text, lines)?)))
        else {
            return false;
        };
        let ended_its_function = self.enclosure.is_some_and(|function| function.margins[1] <= 1);
        (ended_its_function || next_line(definition.lines) == old_next_line)
            && has_code_below(syntax, definition, lines)
    }
}

fn with_context(text: Fingerprint, context: Option<Context>) -> Fingerprint {
    Fingerprint(text.0 ^ u64::from(context.map_or(0, |context| context.scope)) << 32)
}

/// What [`Pin::text_hash`] would be for a new pin of these lines.
pub fn text_hash(sources: &Sources, span: &Span) -> Option<Fingerprint> {
    let text = sources.get(&span.path).ok().filter(|text| text.has(span.lines))?;
    let tokens = sources.syntax(&span.path).and_then(|syntax| TokenFingerprint::hash_of(&syntax, span.lines));
    Some(Fingerprint(tokens.unwrap_or_else(|| hash_block(&text, span.lines).0)))
}

/// The same for [`Pin::evidence`].
pub fn evidence_hash(sources: &Sources, span: &Span) -> Option<Fingerprint> {
    let (hash, text) = (text_hash(sources, span)?, sources.get(&span.path).ok()?);
    Some(with_context(hash, Context::new(&span.path, &text, sources.syntax(&span.path).as_deref(), span.lines)))
}

/// For each pin in a record's text, the hash of its passage's longest line. A file that holds no such line doesn't hold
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
    LineIndex::new(path, text).hashes
}
