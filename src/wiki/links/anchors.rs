//! The places within a page that a link can name, as GitHub, Pandoc and Obsidian spell them. Lint and the site both
//! go by this.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::names;
use crate::source::{Lines, fold};
use crate::wiki::markdown::Scan;

/// GitHub's id for a heading, before any number that tells repeats apart.
fn github_slug(heading: &str) -> String {
    let kept = fold(heading.trim()).replace(|c: char| !names::is_word_char(c) && !" -_".contains(c), "");
    kept.replace(' ', "-")
}

#[derive(Clone, Default)]
pub struct Anchors {
    /// One for each heading, in order.
    pub heading_ids: Vec<String>,
    /// Where each `^block` label stands, with its id.
    pub blocks: Vec<(Range<usize>, String)>,
    /// The id that each spelling leads to.
    ids: HashMap<String, String>,
    /// Headings by their words.
    by_words: HashMap<String, Vec<usize>>,
    /// Headings by the words of any heading that they stand under, and their own.
    by_ancestor: HashMap<(String, String), Vec<usize>>,
    /// For each heading, its words and the heading that it stands under.
    outline: Vec<(String, Option<usize>)>,
    in_html: HashSet<String>,
}

impl Anchors {
    pub fn new(body: &str, scan: &Scan) -> Self {
        let mut anchors = Self::default();
        anchors.add_headings(scan);
        anchors.add_blocks(body, scan);
        for html in scan.html.iter().map(|html| &body[html.clone()]) {
            for opening in ["id=\"", "name=\"", "id='", "name='"] {
                let values =
                    html.split(opening).skip(1).filter_map(|rest| rest.split_once(&opening[opening.len() - 1..]));
                anchors.in_html.extend(values.map(|(value, _)| value.to_owned()));
            }
        }
        anchors
    }

    fn add_headings(&mut self, scan: &Scan) {
        let (mut repeats, mut open) = (HashMap::<String, usize>::default(), Vec::<usize>::new());
        for (at, heading) in scan.headings.iter().enumerate() {
            let slug = github_slug(&heading.text);
            let numbered = match *repeats.entry(slug.clone()).and_modify(|count| *count += 1).or_default() {
                0 => slug.clone(),
                repeat => format!("{slug}-{repeat}"),
            };
            let id = heading.custom_id.clone().unwrap_or(numbered.clone());
            if heading.custom_id.is_some() {
                self.ids.insert(fold(&id), id.clone());
                // GitHub takes the braces for part of the heading.
                self.ids.insert(format!("{slug}-{}", github_slug(&id)), id.clone());
            }
            self.ids.entry(numbered).or_insert(id.clone());
            self.heading_ids.push(id);
            open.retain(|parent| scan.headings[*parent].level < heading.level);
            let words = names::slug(&heading.text);
            self.by_words.entry(words.clone()).or_default().push(at);
            for above in &open {
                self.by_ancestor.entry((self.outline[*above].0.clone(), words.clone())).or_default().push(at);
            }
            self.outline.push((words, open.last().copied()));
            open.push(at);
        }
    }

    /// A label is `^name` at the end of a line, with a blank or a closing bracket before it.
    fn add_blocks(&mut self, body: &str, scan: &Scan) {
        for (at, _) in body.match_indices('^').filter(|(at, _)| !scan.in_code_block(*at)) {
            let rest = body[at + 1..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '-' || c == '_');
            let end = body.len() - rest.len();
            let ends_line = rest.trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| c == '\n' || c == '\r');
            let stands_apart = !body[..at].ends_with(char::is_alphanumeric);
            if end > at + 1 && ends_line && stands_apart {
                let id = fold(&body[at..end]);
                self.ids.insert(id.clone(), id.clone());
                self.blocks.push((at..end, id));
            }
        }
    }

    /// Whether every anchor that `old` answers to still leads somewhere.
    pub fn includes(&self, old: &Self) -> bool {
        let outline = |anchors: &Self| -> HashSet<(String, Option<String>)> {
            let parent = |at: &Option<usize>| at.map(|at| anchors.outline[at].0.clone());
            anchors.outline.iter().map(|(words, above)| (words.clone(), parent(above))).collect()
        };
        old.ids.keys().all(|id| self.ids.contains_key(id))
            && old.in_html.is_subset(&self.in_html)
            && outline(old).is_subset(&outline(self))
    }

    /// The id of the place that `anchor` names; `None` if the page has no such place.
    pub fn find(&self, anchor: &str) -> Option<String> {
        let folded = fold(anchor);
        if anchor.starts_with('^') || self.ids.contains_key(&folded) {
            return self.ids.get(&folded).cloned();
        }
        if let Some(heading) = self.spelt_out(anchor) {
            return Some(self.heading_ids[heading].clone());
        }
        let is_line = anchor.starts_with('L') && anchor.parse::<Lines>().is_ok();
        (self.in_html.contains(anchor) || is_line || folded == "top").then(|| anchor.to_owned())
    }

    /// Obsidian spells a heading out, and may put those that it stands under first: `Setup#Linux`.
    fn spelt_out(&self, anchor: &str) -> Option<usize> {
        let with_words = |words: &str| self.by_words.get(&names::slug(words));
        if let Some(whole) = with_words(anchor) {
            return whole.first().copied();
        }
        let (parents, own) = anchor.rsplit_once('#')?;
        let stands_under_them = |heading: &usize| {
            let mut above = std::iter::successors(self.outline[*heading].1, |parent| self.outline[*parent].1);
            parents.rsplit('#').all(|parent| above.any(|heading| self.outline[heading].0 == names::slug(parent)))
        };
        let under = |parent: &str| self.by_ancestor.get(&(names::slug(parent), names::slug(own)));
        let fewest = parents.split('#').map(under).min_by_key(|headings| headings.map(Vec::len))??;
        fewest.iter().copied().find(stands_under_them)
    }
}
