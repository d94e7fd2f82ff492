//! Anchors within a page, as GitHub and as Obsidian spell them.

use foldhash::{HashMap, HashSet};

use super::{Page, names};
use crate::source::{Lines, fold};

/// GitHub's id for a heading, before any number that tells repeats apart.
pub fn github_slug(heading: &str) -> String {
    let kept = fold(heading.trim()).replace(|c: char| !names::is_word_char(c) && !" -_".contains(c), "");
    kept.replace(' ', "-")
}

impl Page {
    /// GitHub's id for each heading, in order.
    pub fn heading_ids(&self) -> Vec<String> {
        let mut seen = HashMap::<String, usize>::default();
        let numbered = |slug: String| match *seen.entry(slug.clone()).and_modify(|count| *count += 1).or_default() {
            0 => slug,
            repeat => format!("{slug}-{repeat}"),
        };
        self.scan().headings.iter().map(|heading| github_slug(&heading.text)).map(numbered).collect()
    }

    /// The id of the place that `anchor` names; `None` if the page has no such place.
    pub fn find_anchor(&self, anchor: &str) -> Option<String> {
        let (anchors, folded) = (self.anchors(), fold(anchor));
        // Obsidian spells a heading out, and may put its parents first: `#Setup#Linux`.
        let spelt = |anchor: &str| anchors.by_words.get(&names::slug(anchor));
        let heading = anchors.ids.get(&folded).or_else(|| spelt(anchor)).or_else(|| spelt(anchor.rsplit_once('#')?.1));
        if anchor.starts_with('^') {
            return anchors.named.contains(&folded).then(|| anchor.to_owned());
        }
        let is_line = anchor.starts_with('L') && anchor.parse::<Lines>().is_ok();
        heading
            .cloned()
            .or_else(|| (anchors.named.contains(anchor) || is_line || folded == "top").then(|| anchor.to_owned()))
    }
}

/// The places in a page that a link can name.
#[derive(Clone, Default)]
pub(super) struct Anchors {
    ids: HashSet<String>,
    /// The id of the first heading with these words.
    by_words: HashMap<String, String>,
    /// By `^block`, by `{#id}` or in HTML.
    named: HashSet<String>,
}

impl Anchors {
    pub fn of(page: &Page) -> Self {
        let (body, scan, mut anchors) = (page.body(), page.scan(), Self::default());
        for (id, heading) in page.heading_ids().into_iter().zip(&scan.headings) {
            anchors.by_words.entry(names::slug(&heading.text)).or_insert(id.clone());
            anchors.ids.insert(id);
            anchors
                .named
                .extend(heading.text.strip_suffix('}').and_then(|text| Some(text.rsplit_once("{#")?.1.to_owned())));
        }
        anchors.named.extend(body.lines().filter_map(|line| Some(fold(line[line.rfind('^')?..].trim_end()))));
        for (html, opening) in
            scan.html.iter().flat_map(|html| ["id=\"", "name=\"", "id='"].map(|opening| (&body[html.clone()], opening)))
        {
            let values = html.split(opening).skip(1).filter_map(|rest| rest.split_once(&opening[opening.len() - 1..]));
            anchors.named.extend(values.map(|(value, _)| value.to_owned()));
        }
        anchors
    }
}
