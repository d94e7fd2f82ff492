//! Who wrote each part of a body. A landing records a short hash of each part that the writer supplied, so every
//! other part is a person's.

use std::ops::Range;

use foldhash::HashSet;

use super::markdown::{BlockKind, sentences};
use super::meta::Landed;
use super::{Edits, Event, Page};
use crate::source::Fingerprint;

/// Hexadecimal digits in the key of one part.
const KEY_LENGTH: usize = 6;
/// A page with more parts gets no record, which would crowd out its citations.
const MOST_PARTS: usize = 4_000;

fn key_of(text: &str) -> String {
    format!("{:016x}", Fingerprint::of_parts([text]).0)[..KEY_LENGTH].to_owned()
}

impl Landed {
    pub fn keys(&self) -> HashSet<&str> {
        (0..self.parts.len()).step_by(KEY_LENGTH).filter_map(|at| self.parts.get(at..at + KEY_LENGTH)).collect()
    }
}

/// A sentence, a table row, a quote, a code block, a piece of HTML, a comment, a block's id or a ticked box.
pub struct Part {
    pub range: Range<usize>,
    /// Where the paragraph or other block starts that holds it. A verbatim part counts as a paragraph of its own.
    pub paragraph: usize,
    /// Without citation marks, on one line.
    pub text: String,
    pub key: String,
    /// It is not a matter of words, so no rewording keeps it.
    pub is_verbatim: bool,
}

impl Page {
    /// All of the body but its headings and the footnotes of citations, in order.
    pub fn parts(&self) -> Vec<Part> {
        let (body, scan) = (self.body(), self.scan());
        let mut places = Vec::new();
        let mut verbatim: Vec<Range<usize>> = scan.comments.iter().chain(&scan.hidden).cloned().collect();
        for block in scan.blocks.iter().filter(|block| block.kind != BlockKind::Heading) {
            if self.is_in_citation_footnote(block.range.start) {
                continue;
            }
            let sentences = sentences(body, scan, block);
            let (before, text) = (&body[..block.range.start], body[block.range.clone()].trim_end());
            if let Some(first) = sentences.first().filter(|_| before.ends_with("[x] ") || before.ends_with("[X] ")) {
                verbatim.push(block.range.start - "[x] ".len()..first.end);
            }
            let is_id =
                |id: &str| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            if let Some((words, _)) = text.rsplit_once(" ^").filter(|(_, id)| is_id(id)) {
                verbatim.push(block.range.start + words.len() + 1..block.range.start + text.len());
            }
            places.extend(sentences.into_iter().map(|range| (range, block.range.start, false)));
        }
        let is_comment = |html: &&Range<usize>| {
            body[(*html).clone()].trim().starts_with("<!--") && body[(*html).clone()].trim().ends_with("-->")
        };
        let standing_alone = scan.code_blocks.iter().chain(scan.html.iter().filter(|html| !is_comment(html)));
        for range in standing_alone.filter(|range| scan.block_at(range.start).is_none()) {
            places.push((range.clone(), range.start, false));
        }
        places.extend(verbatim.into_iter().map(|range| (range.clone(), range.start + 1, true)));
        places.sort_by_key(|(range, paragraph, _)| (*paragraph, range.start));
        let part = |(range, paragraph, is_verbatim): (Range<usize>, usize, bool)| {
            let mut edits = Edits::default();
            for mark in scan.marks[scan.marks_in(&range)].iter().filter(|mark| mark.range.end <= range.end) {
                edits.replace(mark.range.start - range.start..mark.range.end - range.start, "");
            }
            let text = edits.apply(&body[range.clone()]);
            let text = text.split_whitespace().filter(|word| *word != ">").collect::<Vec<_>>().join(" ");
            Part { range, paragraph, key: key_of(&text), text, is_verbatim }
        };
        places.into_iter().map(part).collect()
    }

    /// The keys of the parts that a person wrote, as far as that can be told.
    pub fn keys_by_hand(&self) -> HashSet<String> {
        let mut parts = self.parts();
        if let Some(landed) = self.meta.landed() {
            let by_writer = landed.keys();
            parts.retain(|part| !by_writer.contains(part.key.as_str()));
        } else if self.is_placeholder() || self.meta.is_generated() {
            // Some program wrote the page, and nothing says what was added since.
            parts.clear();
        } else {
            // The page may have been adopted from another tool. What it cites can be written again from the
            // source; the rest exists nowhere else.
            let scan = self.scan();
            let is_cited = |part: &Part| {
                scan.block_at(part.paragraph)
                    .is_some_and(|block| !scan.marks_in(&(part.range.start..block.range.end)).is_empty())
            };
            parts.retain(|part| !is_cited(part));
        }
        let description = self.description_key().filter(|_| self.is_described_by_hand());
        parts.into_iter().map(|part| part.key).chain(description).collect()
    }

    pub fn description_key(&self) -> Option<String> {
        self.meta.description.as_deref().map(key_of)
    }

    /// Whether a person wrote the description, as far as that can be told.
    pub fn is_described_by_hand(&self) -> bool {
        let Some(description) = &self.meta.description else { return false };
        match self.meta.landed() {
            Some(landed) => landed.description != Some(key_of(description)),
            None => self.is_placeholder() || !self.meta.is_generated(),
        }
    }

    /// Records that a writer has just supplied this body, apart from the parts with these keys.
    pub fn record_landing(&mut self, by_hand: &HashSet<String>, is_extract: bool) {
        let parts = self.parts();
        let landed = (parts.len() <= MOST_PARTS).then(|| Landed {
            parts: parts.into_iter().map(|part| part.key).filter(|key| !by_hand.contains(key)).collect(),
            description: self.description_key().filter(|key| !by_hand.contains(key)),
            extract: is_extract.then(|| self.extract_hash()),
        });
        self.set_landed(landed);
    }

    /// For a body that was brought back from `old`.
    pub fn record_authors_as_in(&mut self, old: &Self) {
        if old.meta.landed().is_none() && !old.meta.is_generated() {
            return self.record_landing(&old.keys_by_hand(), false);
        }
        let mut landed = old.meta.landed().cloned();
        if let Some(landed) = landed.as_mut().filter(|_| old.is_unedited_extract()) {
            landed.extract = Some(self.extract_hash());
        }
        self.set_landed(landed);
    }

    pub(super) fn set_landed(&mut self, landed: Option<Landed>) {
        if let Some(written) = self.meta.generated.clone().filter(|written| written.landed != landed) {
            self.edit(|frontmatter| frontmatter.set("generated", &Event { landed, ..written }));
        }
    }
}

/// Who wrote a body.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Author {
    /// A coding agent or a person, through `complete`. They can read any source.
    #[default]
    Agent,
    Extract,
    Model {
        name: String,
        /// It saw nothing but its prompt, so it can't know any other lines.
        is_blind: bool,
    },
}

impl Author {
    /// Who wrote the body that a page has.
    pub fn of(page: &Page) -> Self {
        match &page.meta.writer {
            _ if page.is_unedited_extract() => Self::Extract,
            Some(name) => Self::Model { name: name.clone(), is_blind: false },
            None => Self::Agent,
        }
    }
}
