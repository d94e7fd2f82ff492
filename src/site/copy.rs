//! The copy of a page that is published: without its comments, and without its links to what is left out. Every part of
//! the site takes its text from these copies, and its states from the pages themselves.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;

use super::selection::Selection;
use crate::wiki::diagram::diagrams_in;
use crate::wiki::markdown::{BlockKind, Link, LinkForm, html_links, one_line, without_comments};
use crate::wiki::{Edits, Page, Target, names};
use crate::workspace::RelPath;

pub struct PublishedCopy<'p> {
    pub page: Cow<'p, Page>,
    /// What was done to the body.
    pub edits: Edits,
}

impl Selection<'_> {
    pub fn published_copy<'p>(&self, page: &'p Page, left_out: &HashSet<&RelPath>) -> PublishedCopy<'p> {
        let mut edits = Edits::default();
        let (scan, end) = (page.scan(), page.body().len());
        let odd_header = page.odd_header().map(|header| 0..header.length);
        let comments = scan.comments.iter().chain(&scan.hidden).cloned().chain(scan.unclosed_hidden.map(|at| at..end));
        odd_header.into_iter().chain(comments).for_each(|range| edits.replace(range, ""));
        diagram_comments(page).for_each(|comment| edits.replace(comment, ""));
        self.unlink_private(page, left_out, &mut edits);
        let mut copy = Cow::Borrowed(page);
        if !page.is_placeholder() && !edits.is_empty() {
            copy.to_mut().edit_body(edits.clone());
        }
        for (key, text) in [("title", &page.meta.title), ("description", &page.meta.description)] {
            let Some(text) = text.as_ref().filter(|text| text.contains(['%', '[', '<'])) else { continue };
            let (alone, mut edits) = (Page::of_body(&page.path, without_comments(text).into_owned()), Edits::default());
            self.unlink_private(&alone, left_out, &mut edits);
            let shown =
                one_line(&edits.apply(alone.body())).replace("*(a ", "(a ").replace("published)*", "published)");
            if shown != one_line(text) {
                copy.to_mut().edit(|frontmatter| frontmatter.set(key, &shown));
            }
        }
        PublishedCopy { page: copy, edits }
    }

    /// A link to what is left out keeps only the words that its author chose for it.
    fn unlink_private(&self, page: &Page, left_out: &HashSet<&RelPath>, edits: &mut Edits) {
        let body = page.body();
        let in_html = html_links(body, page.scan());
        for link in page.body_links().chain(&in_html) {
            let resolved = self.wiki.resolve(&page.path, link);
            let wanted = if resolved.target == Target::Dead { self.wiki.wanted_as(page, link) } else { None };
            let answer = wanted.and_then(|name| self.wiki.answering_from(&page.path, name).into_iter().next());
            let (target, stand_in) = match answer.map_or(resolved.target, Target::Page) {
                Target::Page(target) if left_out.contains(&target) => (target, "*(a page that is not published)*"),
                Target::File(target) if self.is_private_file(&target) => (target, "*(a file that is not published)*"),
                Target::Dead if let Some(file) = self.ignored_file_called(&link.name()) => {
                    (file, "*(a file that is not published)*")
                }
                _ => continue,
            };
            let title = self.wiki.page(&target).map(Page::title);
            let spelt = |name: &str| format!("-{}-", names::slug(name));
            let names_it =
                |label: &str| [target.stem()].into_iter().chain(title).any(|name| spelt(label).contains(&spelt(name)));
            if let Some(item) = item_opened_by(page, link) {
                edits.replace(item, "");
            } else if link.form == LinkForm::Definition {
                // A definition's label is repeated by each of its uses.
                let label_names_it = names_it(&body[link.range.start..link.target_range.start]);
                if label_names_it {
                    edits.replace(link.range.clone(), "");
                } else {
                    edits.replace(link.target_range.clone(), "#");
                }
                words_linked_by(page, link)
                    .filter(|words| label_names_it || names_it(&body[words.clone()]))
                    .for_each(|words| edits.replace(words, stand_in));
            } else {
                let label = link.label.clone().filter(|_| !link.embed).map(|label| body[label].trim());
                let own = label.filter(|label| !label.is_empty() && !names_it(label));
                edits.replace(link.range.clone(), own.unwrap_or(stand_in));
            }
        }
    }
}

fn diagram_comments(page: &Page) -> impl Iterator<Item = Range<usize>> {
    let body = page.body();
    let comment = move |(at, _): (usize, &str), start: usize| {
        let (before, rest) = body.split_at(start + at);
        let is_comment = before.trim_end_matches([' ', '\t', '>']).ends_with('\n') && !rest.starts_with("%%{");
        is_comment.then(|| start + at..start + at + rest.find('\n').unwrap_or(rest.len()))
    };
    diagrams_in(page).flat_map(move |(block, _)| {
        body[block.clone()].match_indices("%%").filter_map(move |found| comment(found, block.start))
    })
}

/// The lines of the list item that a link opens. Such an item is an entry for the link's target, and says what that holds.
fn item_opened_by(page: &Page, link: &Link) -> Option<Range<usize>> {
    let body = page.body();
    let item = page.scan().block_at(link.range.start).filter(|block| block.kind == BlockKind::ListItem)?;
    if body[item.range.start..link.range.start].contains(char::is_alphanumeric) {
        return None;
    }
    let start = body[..item.range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = body[item.range.end..].find('\n').map_or(body.len(), |newline| item.range.end + newline + 1);
    Some(start..end)
}

/// Where the text stands that an address is for: within its `<a>`, or the reference links that use its definition.
fn words_linked_by(page: &Page, address: &Link) -> impl Iterator<Item = Range<usize>> {
    let (body, after) = (page.body(), address.range.end);
    if page.scan().in_html(address.range.start) {
        let element = body[after..]
            .split_once("</a>")
            .and_then(|(rest, _)| Some(after + rest.find('>')? + 1..after + rest.len()));
        return Vec::from_iter(element.filter(|words| !body[words.clone()].contains("<a "))).into_iter();
    }
    let uses = page.scan().indirect_links.iter().filter(|(_, target)| *target == address.target);
    Vec::from_iter(uses.map(|(range, _)| range.clone())).into_iter()
}
