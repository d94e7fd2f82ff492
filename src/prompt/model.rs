//! The prompt for a model that can't read on by itself: all the evidence, in parts if it doesn't fit at once.

use crate::wiki::markdown::fenced;

const ENDING: &str =
    "## Your reply\n\nReply with the page's body and nothing else: no greeting, and no fence around it.\n";
const JSON_ENDING: &str = "## Your reply\n\nReply with the JSON object and nothing else.\n";
const NOTES_ENDING: &str = "## Your reply\n\nReply with the notes and nothing else.\n";
const FROM_NOTES: &str = "## Evidence\n\nThe evidence was too long to show, so it was read in parts. These are the notes on all \
                          of it. Copy their citations and quotes exactly, and make no others.\n\n";

pub struct ModelPrompt {
    pub(super) is_by_claim: bool,
    /// The task, the format and the wiki's side of it.
    pub(super) opening: String,
    /// What to take notes for, and how.
    pub(super) for_notes: String,
    pub(super) parts: Vec<String>,
    /// The bytes of evidence or notes that one request has room for.
    pub room: usize,
}

impl ModelPrompt {
    fn ending(&self) -> &'static str {
        if self.is_by_claim { JSON_ENDING } else { ENDING }
    }

    pub fn is_in_parts(&self) -> bool {
        self.parts.len() > 1
    }

    pub fn evidence_bytes(&self) -> usize {
        self.parts.iter().map(String::len).sum()
    }

    pub fn whole(&self) -> String {
        let heading = if self.parts.is_empty() { "" } else { super::excerpts::HEADING };
        [&self.opening, heading, &self.parts.concat(), self.ending()].concat()
    }

    /// One request for notes on each part of the evidence.
    pub fn part_prompts(&self) -> impl Iterator<Item = String> {
        self.parts.iter().enumerate().map(|(at, part)| {
            let position = format!("This is part {} of {}.\n\n", at + 1, self.parts.len());
            [&self.for_notes, &position, super::excerpts::HEADING, part, NOTES_ENDING].concat()
        })
    }

    /// A request to shorten notes that are still too long together.
    pub fn condensing(&self, notes: &str) -> String {
        let asked = "The evidence is itself notes. Keep the most important half, with citations and quotes exactly as they are.\n\n";
        [&self.for_notes, asked, &fenced("markdown", notes), NOTES_ENDING].concat()
    }

    pub fn merging(&self, notes: &str) -> String {
        [&self.opening, FROM_NOTES, &fenced("markdown", notes), self.ending()].concat()
    }
}
