//! The hashes of evidence that verdicts of formats 1 and 2 were stored under. They took in the function around it.

use super::citation::CheckedCitation;
use crate::evidence::pins::enclosing_function::EnclosingFunction;
use crate::evidence::pins::line_index::hash_block;
use crate::evidence::pins::pin::text_hash;
use crate::source::{Fingerprint, Sources};

impl CheckedCitation<'_> {
    /// As the citation was pinned.
    pub fn older_pinned_hash(&self) -> Option<Fingerprint> {
        let pin = self.citation.pin()?;
        Some(with_function(pin.text_hash(), pin.enclosure.map(|function| function.tokens)))
    }

    /// As it reads today, by format 1 and by format 2.
    pub fn older_evidence_hashes(&self, sources: &Sources) -> Option<[Fingerprint; 2]> {
        if let Some(pin) = self.citation.pin().filter(|_| !self.state.is_lost()) {
            let function = self.nearby.as_ref().map(|it| it.tokens).or(pin.enclosure.map(|it| it.tokens));
            return Some([with_function(pin.text_hash(), function); 2]);
        }
        let now = self.now.as_ref()?;
        let (hash, text) = (text_hash(sources, now)?, sources.get(&now.path).ok()?);
        let function = sources.syntax(&now.path).and_then(|syntax| EnclosingFunction::new(&syntax, &text, now.lines));
        Some([Fingerprint(hash_block(&text, now.lines).0), with_function(hash, function.map(|it| it.tokens))])
    }
}

fn with_function(passage: Fingerprint, function: Option<u32>) -> Fingerprint {
    Fingerprint(passage.0 ^ u64::from(function.unwrap_or(0)))
}
