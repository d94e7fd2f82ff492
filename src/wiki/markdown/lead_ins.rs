//! A citation on a sentence that ends in a colon also covers the list, table, quote or code that follows.

use std::ops::Range;

use super::sentences::sentences;
use super::{Block, BlockKind, Mark, Scan};

#[derive(Clone)]
pub struct LeadIn {
    sentence: Range<usize>,
    covers: Range<usize>,
    /// The index of the lead-in whose list holds this one.
    outer: Option<usize>,
}

pub(super) fn find(body: &str, scan: &Scan) -> Vec<LeadIn> {
    let mut found = Vec::<LeadIn>::new();
    for (at, block) in scan.blocks.iter().enumerate().filter(|(_, block)| is_cited_lead_in(body, scan, block)) {
        let end = block.range.end;
        let next = |all: &[Range<usize>]| all.get(all.partition_point(|range| range.start < end)).cloned();
        let opens_quote = |next: &Block| {
            body[next.range.clone()].trim_start_matches(['*', '_']).starts_with(['"', '“', '„', '«', '‘', '「', '『'])
        };
        let quote = scan.blocks.get(at + 1).filter(|next| next.kind == BlockKind::Blockquote || opens_quote(next));
        let following =
            [next(&scan.lists), next(&scan.tables), next(&scan.code_blocks), quote.map(|it| it.range.clone())];
        let is_next = |range: &Range<usize>| body[end..range.start].chars().all(|c| c.is_whitespace() || c == '>');
        let sentence = || sentences(body, scan, block).pop().filter(|last| !scan.marks_in(last).is_empty());
        if let Some(covers) = following.into_iter().flatten().find(is_next)
            && let Some(sentence) = sentence()
        {
            let outer = covering(&found, block.range.start).next();
            found.push(LeadIn { sentence, covers, outer });
        }
    }
    found
}

fn is_cited_lead_in(body: &str, scan: &Scan, block: &Block) -> bool {
    let marks = &scan.marks[scan.marks_in(&block.range)];
    let shown = |end: usize| body[block.range.start..end].trim_end_matches(['*', '_', ' ', '\t', '\r', '\n']);
    let mut words = shown(block.range.end);
    for mark in marks.iter().rev() {
        if mark.range.end == block.range.start + words.len() {
            words = shown(mark.range.start);
        }
    }
    !marks.is_empty() && block.kind != BlockKind::Heading && words.ends_with([':', '：'])
}

/// Indexes of the lead-ins that cover a byte, innermost first.
fn covering(lead_ins: &[LeadIn], offset: usize) -> impl Iterator<Item = usize> {
    let last = lead_ins.partition_point(|lead_in| lead_in.covers.start <= offset).checked_sub(1);
    std::iter::successors(last, |at| lead_ins[*at].outer).filter(move |at| lead_ins[*at].covers.contains(&offset))
}

impl Scan {
    /// The marks of the lead-ins that cover a byte.
    pub fn marks_leading_to(&self, offset: usize) -> impl Iterator<Item = &Mark> {
        covering(&self.lead_ins, offset).flat_map(|at| &self.marks[self.marks_in(&self.lead_ins[at].sentence)])
    }
}
