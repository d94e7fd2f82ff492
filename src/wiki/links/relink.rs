//! Pointing a page's links somewhere else, in the style that each already has and with the words that it shows.

use crate::source::yaml;
use crate::wiki::markdown::{BlockKind, Link, LinkForm, encode_path};
use crate::wiki::{Edits, Page, Resolved};
use crate::workspace::RelPath;

pub struct Relinker<'p> {
    page: &'p Page,
    /// Where the page will stand.
    place: &'p RelPath,
    body: Edits,
    frontmatter: Edits,
}

impl<'p> Relinker<'p> {
    pub fn new(page: &'p Page, place: &'p RelPath) -> Self {
        Self { page, place, body: Edits::default(), frontmatter: Edits::default() }
    }

    /// Makes `link` lead to `target`, which a wikilink calls `name`. It keeps the anchor of `resolved`.
    pub fn point(&mut self, link: &Link, in_frontmatter: bool, resolved: &Resolved, target: &RelPath, name: &str) {
        let written = match link.form {
            LinkForm::Wiki => {
                let anchor = resolved.anchor.as_ref().map(|anchor| format!("#{anchor}")).unwrap_or_default();
                let block = if in_frontmatter { None } else { self.page.scan().block_at(link.range.start) };
                let pipe =
                    if block.is_some_and(|block| matches!(block.kind, BlockKind::TableRow)) { "\\|" } else { "|" };
                let keeps_words = resolved.is_loose && link.label.is_none() && !link.embed;
                format!("{name}{anchor}{}", if keeps_words { format!("{pipe}{}", link.target) } else { String::new() })
            }
            _ => {
                let old = &self.page.body()[link.target_range.clone()];
                let suffix = old
                    .find(['#', '?'])
                    .filter(|_| resolved.anchor.is_some() || !old.contains('#'))
                    .map_or("", |at| &old[at..]);
                let slash = if link.name().ends_with('/') { "/" } else { "" };
                format!("{}{slash}{}", encode_path(&target.relative_to(self.place)), suffix.replace(' ', "%20"))
            }
        };
        if in_frontmatter {
            self.frontmatter.replace(link.target_range.clone(), self.spelt_for_yaml(link, written));
        } else {
            self.body.replace(link.target_range.clone(), written);
        }
    }

    /// A link's new target, escaped as the quotes around it require. The parser says which spelling reads back.
    fn spelt_for_yaml(&self, link: &Link, target: String) -> String {
        if !target.contains(['\'', '"', '\\']) {
            return target;
        }
        let (text, wanted) = (self.page.yaml(), format!("[[{target}"));
        let reads_back = |spelling: &String| {
            let edited = [&text[..link.target_range.start], spelling, &text[link.target_range.end..]].concat();
            yaml::parse(&edited).is_ok_and(|fields| yaml::holds(&fields, &wanted))
        };
        let spellings = [target.clone(), target.replace('\'', "''"), target.replace('\\', "\\\\").replace('"', "\\\"")];
        spellings.into_iter().find(reads_back).unwrap_or(target)
    }

    /// The page at its place, or `None` if nothing about it differs.
    pub fn finish(self) -> Option<Page> {
        if self.body.is_empty() && self.frontmatter.is_empty() && *self.place == self.page.path {
            return None;
        }
        let mut page = self.page.clone();
        page.set_path(self.place);
        page.edit_body(self.body);
        page.edit(|frontmatter| frontmatter.apply(self.frontmatter));
        (page.text() != self.page.text() || page.path != self.page.path).then_some(page)
    }
}
