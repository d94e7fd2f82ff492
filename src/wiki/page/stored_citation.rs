//! One citation of a stored page, and how far the page's record vouches for it.

use crate::source::{Lines, Span};
use crate::wiki::record::facts::{Anchor, PinLine};
use crate::wiki::record::keys::TextKey;
use crate::workspace::RelPath;

const NEWEST_PIN: u32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredCitation {
    pub anchor: Anchor,
    /// `None` if it names something outside the root.
    pub path: Option<RelPath>,
    /// `None` for the whole file.
    pub lines: Option<Lines>,
    /// The `resource` of the owner's item of `sources`, if that is what gives its place.
    pub listed_as: Option<String>,
    pub pin: Option<String>,
    /// The claims on it that the record names with this pin's text.
    pub vouched: Vec<TextKey>,
    /// The other claims on it, whose words nobody has held against that text.
    pub unvouched: Vec<TextKey>,
    /// Sentences with no citation of their own that were added beside those claims, which all still stand. They are a
    /// person's notes, and are in neither list.
    pub notes: Vec<TextKey>,
    /// Some unvouched claims were pinned to another text, as after a merge. So one of the two texts is not today's.
    pub has_two_texts: bool,
    /// Its footnote's link doesn't lead to the file, since the page has moved.
    pub is_misdirected: bool,
    /// For a pinned link: where those links start in the body.
    pub links: Vec<usize>,
}

impl StoredCitation {
    pub fn new(anchor: Anchor, path: Option<RelPath>, lines: Option<Lines>) -> Self {
        let (listed_as, pin, vouched, unvouched, notes, links) = Default::default();
        Self {
            anchor,
            path,
            lines,
            listed_as,
            pin,
            vouched,
            unvouched,
            notes,
            has_two_texts: false,
            is_misdirected: false,
            links,
        }
    }

    pub fn label(&self) -> Option<&str> {
        if let Anchor::Footnote(label) = &self.anchor { Some(label) } else { None }
    }

    pub fn span(&self) -> Option<Span> {
        Some(Span::new(self.path.as_ref()?, self.lines?))
    }

    pub fn is_link(&self) -> bool {
        matches!(self.anchor, Anchor::Link | Anchor::Permalink(_))
    }

    /// The kind of its pin, if that is one which only a later release knows.
    pub fn unknown_pin(&self) -> Option<&str> {
        let (kind, _) = self.pin.as_ref()?.split_once(':')?;
        (kind.strip_prefix('v')?.parse::<u32>().ok()? > NEWEST_PIN).then_some(kind)
    }

    /// Takes `own` for its pin. `lines` are all that the record has for its anchor, and `resting` the claims on it.
    /// A claim `is_unmarked` if it has no citation of its own.
    pub(super) fn take_pin(
        &mut self,
        own: &PinLine,
        lines: &[&PinLine],
        resting: Vec<TextKey>,
        is_unmarked: impl Fn(&TextKey) -> bool,
    ) {
        let is_named = |claim: &TextKey, with_own_text: bool| {
            lines.iter().any(|line| line.claims.contains(claim) && line.pins_same_text_as(&own.pin) == with_own_text)
        };
        (self.vouched, self.unvouched) = resting.into_iter().partition(|claim| is_named(claim, true));
        self.has_two_texts = self.unvouched.iter().any(|claim| is_named(claim, false));
        let mut named = lines.iter().flat_map(|line| &line.claims);
        if !self.unvouched.is_empty() && !self.has_two_texts && named.all(|claim| self.vouched.contains(claim)) {
            self.notes = self.unvouched.extract_if(.., |claim| is_unmarked(claim)).collect();
        }
        (self.path, self.lines, self.pin) = (Some(own.span.path.clone()), Some(own.span.lines), Some(own.pin.clone()));
    }
}
