//! Writing the footnotes of citations.
//!
//! They stand at the end, in a group for each paragraph with a blank line between groups. Git then merges two branches
//! that cite anew in different paragraphs.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Page;
use crate::source::{InOriginal, Span};
use crate::wiki::markdown::edits::Edits;
use crate::wiki::markdown::{Footnote, PLACE_MARK, encode_path, escape, one_line, without_place};

impl Page {
    /// What follows a footnote's link when it cites a conversion.
    pub fn place_in_original(&self, InOriginal { place, original, fragment }: &InOriginal) -> String {
        let place = escape(place);
        match original {
            Some(original) => {
                format!("{PLACE_MARK}[{place}]({}{fragment})", encode_path(&original.relative_to(&self.path)))
            }
            None => format!("{PLACE_MARK}{place}"),
        }
    }

    /// A commit has no file to lead to, so its link leads to `commit_page` if there is one.
    pub fn link_for(&self, span: &Span, commit_page: Option<String>) -> String {
        if span.path.is_commit() {
            return format!("[{span}]({})", commit_page.unwrap_or_else(|| span.path.to_string()));
        }
        let (name, target) = (escape(span.path.name()), encode_path(&span.path.relative_to(&self.path)));
        format!("[{name}:{}]({target}#{})", span.lines, span.lines.fragment())
    }

    /// Makes each footnote lead to its span, in these words. What is already right keeps its bytes, and so does a note
    /// that a person has added.
    pub fn write_footnotes(&mut self, footnotes: &[(&str, Span, String)]) {
        let (body, newline, mut edits) = (self.body(), self.newline(), Edits::default());
        let defined: HashMap<&str, &Footnote> = self.scan().footnotes.iter().rev().map(|it| (&*it.label, it)).collect();
        let mut added = BTreeMap::<usize, Vec<String>>::new();
        for (label, span, link) in footnotes {
            match defined.get(label) {
                // A fork would give the same commit another address.
                Some(footnote) if self.commit_in(footnote).as_ref() == Some(span) => {}
                Some(footnote) => {
                    let old =
                        self.opening_link(footnote).zip(footnote.link_end).map(|(link, end)| link.range.start..end);
                    let is_ours = |old: &std::ops::Range<usize>| {
                        body[old.clone()].contains("#L") || footnote.names_lines || footnote.is_only_a_link()
                    };
                    if let Some(old) = old.filter(is_ours).filter(|old| one_line(&body[old.clone()]) != *link) {
                        edits.replace(old, link);
                    }
                }
                None => self
                    .paragraph_of(label)
                    .into_iter()
                    .for_each(|at| added.entry(at).or_default().push(format!("[^{label}]: {link}"))),
            }
        }
        // For each paragraph, the last footnote that it is the first to use.
        let last_of: BTreeMap<usize, &Footnote> =
            self.scan().footnotes.iter().filter_map(|it| Some((self.paragraph_of(&it.label)?, it))).collect();
        let mut at_the_end = String::new();
        for (paragraph, lines) in added {
            let lines = lines.join(newline);
            match (last_of.range(..=paragraph).next_back(), self.scan().footnotes.first()) {
                (Some((own, last)), _) => {
                    let gap = newline.repeat(if *own == paragraph && last.is_only_a_link() { 1 } else { 2 });
                    edits.insert(last.range.end, gap + &lines);
                }
                (None, Some(first)) => edits.insert(first.range.start, lines + &newline.repeat(2)),
                (None, None) => at_the_end.extend([newline, &lines, newline]),
            }
        }
        if !at_the_end.is_empty() {
            // A line's trailing blanks belong to the user's prose.
            let end = body.trim_end().len();
            let end = body[end..].find(['\r', '\n']).map_or(body.len(), |more| end + more);
            edits.replace(end..body.len(), newline.to_owned() + &at_the_end);
        }
        self.edit_body(edits);
    }

    /// Writes footnotes afresh and in their groups, each with the place in the original that it had.
    pub(in crate::wiki) fn rewrite_footnotes(&mut self, footnotes: &[(&str, Span)]) {
        let (body, mut edits, mut places) = (self.body(), Edits::default(), HashMap::default());
        let labels: HashSet<&str> = footnotes.iter().map(|(label, _)| *label).collect();
        for footnote in self.scan().footnotes.iter().filter(|it| labels.contains(&*it.label)) {
            places.insert(footnote.label.clone(), self.place_in(footnote));
            if footnote.is_only_a_link() {
                edits.replace(footnote.range.start..body.len() - body[footnote.range.end..].trim_start().len(), "");
            }
        }
        self.edit_body(edits);
        let with_place = |(label, span): &(&'_ str, Span)| {
            (label.to_string(), span.clone(), self.link_for(span, None) + &places.remove(*label).unwrap_or_default())
        };
        let all = Vec::from_iter(footnotes.iter().map(with_place));
        self.write_footnotes(&Vec::from_iter(
            all.iter().map(|(label, span, place)| (&**label, span.clone(), place.clone())),
        ));
    }

    /// Makes the footnotes with these labels lead where they do in another version of the page.
    pub fn copy_footnotes(&mut self, other: &Self, labels: &HashSet<&str>) {
        let copy = |footnote: &Footnote| {
            let label = *labels.get(footnote.label.as_str())?;
            let citation = other.citations().iter().find(|citation| citation.label() == Some(label))?;
            let (span, address) = (citation.span()?, other.opening_link(footnote).map(|link| link.target.clone()));
            let link = self.link_for(&span, address) + &other.place_in(footnote);
            Some((label, span, link))
        };
        self.write_footnotes(&Vec::from_iter(other.scan().footnotes.iter().filter_map(copy)));
    }

    /// What a footnote gives as its place in the original.
    fn place_in(&self, footnote: &Footnote) -> String {
        let written = one_line(&self.body()[footnote.range.start..footnote.link_end.unwrap_or(footnote.range.start)]);
        written[without_place(&written).len()..].to_owned()
    }

    /// Where the paragraph starts that is the first to use a footnote.
    fn paragraph_of(&self, label: &str) -> Option<usize> {
        let first = *self.uses_of(label).first()?;
        Some(self.scan().block_at(first).map_or(first, |block| block.range.start))
    }

    /// The footnotes with these labels, as they are written and grouped, to stand below another body.
    pub fn footnotes_among(&self, labels: &HashSet<&str>) -> String {
        let (body, mut kept, mut is_apart, mut end) = (self.body(), String::new(), true, 0);
        for footnote in &self.scan().footnotes {
            is_apart |= body[end..footnote.range.start].matches('\n').count() > 1;
            end = footnote.range.end;
            if labels.contains(&*footnote.label) {
                let gap = if std::mem::take(&mut is_apart) { "\n" } else { "" };
                kept.extend([gap, &body[footnote.range.clone()].replace("\r\n", "\n"), "\n"]);
            }
        }
        kept
    }
}
