//! Which paragraphs say most: those that use the document's own vocabulary, come early, and repeat no other.

use foldhash::{HashMap, HashSet};

use super::paragraphs::Paragraph;
use crate::evidence::Quotation;
use crate::search::terms;
use crate::source::{Span, Text, secrets};
use crate::wiki::names::word_count;
use crate::workspace::RelPath;

/// Sections that every project has, and that say nothing about this one.
const BOILERPLATE: &[&str] =
    &["licen", "contribut", "sponsor", "acknowledg", "table of contents", "code of conduct", "credits"];
/// Only so many are weighed, spread evenly over the document.
const MOST_WEIGHED: usize = 2_000;

/// In the document's order. The first is its opening statement.
pub fn most_telling<'a>(all: &'a [Paragraph], path: &RelPath, text: &Text) -> Vec<&'a Paragraph> {
    let sample = all.iter().enumerate().filter(|(at, _)| *at < 20 || at % all.len().div_ceil(MOST_WEIGHED) == 0);
    let compared_replacements: Vec<(&Paragraph, HashSet<String>)> =
        sample.map(|(_, paragraph)| (paragraph, terms(&paragraph.plain).into_iter().collect())).collect();
    let mut spread = HashMap::<&str, f32>::default();
    compared_replacements.iter().flat_map(|(_, terms)| terms).for_each(|term| *spread.entry(term).or_default() += 1.0);
    let mut worth: Vec<f32> = compared_replacements
        .iter()
        .enumerate()
        .map(|(at, (paragraph, terms))| {
            let centrality =
                terms.iter().map(|term| spread[term.as_str()].ln_1p()).sum::<f32>() / (terms.len() as f32 + 8.0).sqrt();
            centrality * form(paragraph) * (1.0 + 1.0 / (at as f32 + 2.0).sqrt())
        })
        .collect();
    let best = worth.iter().copied().fold(0.0, f32::max);
    let is_statement =
        |at: &usize| form(compared_replacements[*at].0) >= 0.45 && word_count(&compared_replacements[*at].0.plain) >= 5;
    let mut opening = (0..compared_replacements.len().min(8)).find(is_statement);
    let wanted = (3.0 + (all.len() as f32).sqrt() / 1.5).min(10.0) as usize;
    let mut chosen = Vec::new();
    while chosen.len() < wanted {
        let next = (0..worth.len()).rev().max_by(|a, b| worth[*a].total_cmp(&worth[*b]));
        let is_enough = |at: &usize| worth[*at] > if chosen.is_empty() { 0.0 } else { best / 8.0 };
        let Some(at) = opening.take().or(next.filter(is_enough)) else { break };
        worth[at] = 0.0;
        let (paragraph, terms) = &compared_replacements[at];
        if is_quotable(paragraph, path, text) {
            chosen.push(*paragraph);
            for ((other, other_terms), worth) in compared_replacements.iter().zip(&mut worth) {
                let repeated = other_terms.intersection(terms).count() as f32 / other_terms.len().max(1) as f32;
                *worth *= (1.0 - repeated) * if other.section == paragraph.section { 0.7 } else { 1.0 };
            }
        }
    }
    chosen.sort_by_key(|paragraph| paragraph.lines);
    chosen
}

/// How well a paragraph stands alone, from 0 to about 1.
fn form(paragraph: &Paragraph) -> f32 {
    let (words, section) = (word_count(&paragraph.plain), paragraph.section.to_lowercase());
    let factors = [
        (words < 5, 0.2),
        (paragraph.plain.ends_with([':', '：']), 0.3),
        (!paragraph.plain.ends_with(['.', '!', '。', ')', '।']), 0.7),
        (paragraph.linked > 0.5, 0.2),
        (paragraph.plain.starts_with(['[', '.', '|', ':']), 0.3),
        (BOILERPLATE.iter().any(|name| section.contains(name)), 0.05),
        (paragraph.opens_section, 1.2),
    ];
    factors.into_iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
}

/// Whether the gate will take it: word for word in its lines, with no credential and no clash of quotation marks.
pub fn is_quotable(paragraph: &Paragraph, path: &RelPath, text: &Text) -> bool {
    let words = Quotation::new(&paragraph.markdown);
    let body = super::quotation(&RelPath::root().join("a.md"), &paragraph.markdown, paragraph.lines);
    let scan = crate::wiki::markdown::scan(&body);
    text.has(paragraph.lines)
        && matches!((&scan.quotes[..], &scan.marks[..]), ([quote], [_]) if body[quote.range.clone()] == paragraph.markdown)
        && words.is_in(&Span::new(path, paragraph.lines), text)
        && [text.slice(paragraph.lines), &body, &paragraph.plain].iter().all(|text| secrets::find(text).is_empty())
}
