//! A verdict that rests on code alone outlasts a change of the comments and the type annotations around it.

use super::citation::{CheckedCitation, CitationState};
use super::page::Freshness;
use crate::evidence::pins::context::Context;
use crate::evidence::pins::layers::Change;
use crate::evidence::pins::line_index::LineIndex;
use crate::evidence::pins::pin::Pin;
use crate::source::{Fingerprint, Sources, Span, is_prose};

/// A hash of what some lines do, and of what they stand under. `None` for prose, and for lines that don't parse.
pub fn code_hash(sources: &Sources, span: &Span) -> Option<Fingerprint> {
    let text = sources.get(&span.path).ok().filter(|text| text.has(span.lines) && !is_prose(&span.path))?;
    let syntax = sources.syntax(&span.path)?;
    let context = Context::new(&span.path, &text, Some(&syntax), span.lines)?;
    let code = syntax.untyped_hash(span.lines)?;
    Some(Fingerprint(code ^ u64::from(context.scope) ^ u64::from(context.is_whole) << 32))
}

impl Freshness<'_> {
    /// Takes a changed citation for restyled, if each of its claims was upheld on the very code that it still has.
    pub(super) fn pass_over_comments_and_types(&mut self, sources: &Sources) {
        let verdicts = &self.page.record.verdicts;
        let holds_at = |checked: &CheckedCitation, place: &Span| {
            let stored = checked.citation.stored().filter(|it| it.unvouched.is_empty() && !it.vouched.is_empty())?;
            let hash = code_hash(sources, place)?;
            let is_upheld = |claim| verdicts.iter().any(|it| it.claim_id == Some(claim) && it.code.contains(&hash));
            Some(stored.vouched.iter().copied().all(is_upheld))
        };
        let has_code = verdicts.iter().any(|verdict| !verdict.code.is_empty());
        for checked in
            self.citations.iter_mut().filter(|it| it.state == CitationState::Changed && !it.has_other_context())
        {
            // A claim states only a constant's value.
            let keeps_value =
                checked.citation.is_constant() && matches!(checked.change, Some(Change::Comments | Change::Types));
            let place = if keeps_value {
                checked.now.clone()
            } else if has_code {
                checked.likely_places(sources).into_iter().find(|place| holds_at(checked, place) == Some(true))
            } else {
                None
            };
            if place.is_some() {
                (checked.state, checked.change, checked.is_restyled, checked.now) =
                    (CitationState::Moved, None, true, place);
            }
        }
    }
}

impl CheckedCitation<'_> {
    /// A passage whose first line changed often can't be placed by its pin. It may still be its whole function, or
    /// stand on its old lines within that.
    fn likely_places(&self, sources: &Sources) -> Vec<Span> {
        let guesses = || {
            let (was, pin) = (self.was()?, self.citation.pin()?);
            let (syntax, function) = (sources.syntax(&was.path)?, pin.enclosure?);
            let whole =
                syntax.outline.functions().map(|it| it.lines).filter(|_| pin.context.is_some_and(|it| it.is_whole));
            let all = whole.chain([was.lines]).filter(|lines| function.holds(&syntax, *lines));
            Some(all.map(|lines| Span::new(&was.path, lines)).collect())
        };
        self.now.clone().map(|now| vec![now]).or_else(guesses).unwrap_or_default()
    }

    /// A new pin for a citation that holds only by its verdicts, since the claims that a writer adds to it have none.
    pub fn pin_for_new_claims(&self, sources: &Sources) -> Option<String> {
        let (old, now) = (self.citation.pin().filter(|_| self.is_restyled)?, self.now.as_ref()?);
        let text = sources.get(&now.path).ok()?;
        let new = Pin::new(&LineIndex::new(&now.path, &text), now.lines);
        (new.text_hash() != old.text_hash()).then(|| Pin { copies: old.copies, ..new }.following(&old).to_string())
    }
}
