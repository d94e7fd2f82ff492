//! Merging frontmatter, one key at a time.

use super::{Sides, markers};
use crate::source::yaml::{self, Value};
use crate::wiki::{Item, Page, frontmatter};

/// Lists in which both sides' additions and removals can stand together.
const SETS: &[&str] = &["tags", "aliases", "verified"];

fn lines<'p>(page: &'p Page, key: &str) -> &'p str {
    frontmatter::find(page.yaml(), key).map_or("", |range| &page.yaml()[range])
}

fn value(page: &Page, key: &str) -> Value {
    yaml::parse(lines(page, key)).map(|fields| fields[key].clone()).unwrap_or_default()
}

/// Brings their changes into `page`, which starts as ours. Returns the keys that only a person can settle.
pub fn merge(pages: Sides<&Page>, page: &mut Page) -> Vec<String> {
    let mut names = frontmatter::keys(pages.ours.yaml());
    names.extend(frontmatter::keys(pages.theirs.yaml()).into_iter().filter(|key| lines(pages.ours, key).is_empty()));
    let mut disputed = Vec::new();
    for key in names {
        let values = pages.map(|page| Some(value(page, key)).filter(|_| !lines(page, key).is_empty()));
        // With no ancestor, a key that only one side has was added there.
        let values = Sides { base: values.base.or(Some(None)), ..values };
        match values.clone().settled() {
            Some(settled) if settled == values.ours => {}
            Some(_) => page.edit(|frontmatter| frontmatter.copy(key, pages.theirs.yaml())),
            None if key == "sources" => merge_sources(pages, page),
            None if SETS.contains(&key) => {
                let items = values.map(|value| yaml::items(value.unwrap_or_default())).union();
                page.edit(|frontmatter| frontmatter.set_or_remove(key, &items));
            }
            None => disputed.push(key.to_owned()),
        }
    }
    merge_task(pages, page);
    disputed
}

/// Our items keep their text.
fn merge_sources(pages: Sides<&Page>, page: &mut Page) {
    let sides = pages.map(|page| yaml::items(value(page, "sources")));
    let (ours, merged) = (sides.ours.clone(), sides.union());
    page.edit(|frontmatter| {
        let mut items = frontmatter.items("sources");
        items.retain(|item| merged.contains(&item.value));
        items.extend(merged.iter().filter(|item| !ours.contains(item)).cloned().map(Item::new));
        frontmatter.set_items("sources", &items);
    });
}

/// A task goes with its sentinel. One that the merge has outdated is staged again by `synth`.
fn merge_task(pages: Sides<&Page>, page: &mut Page) {
    if pages.map(|page| page.sentinel).settled().is_some_and(|settled| settled != pages.ours.sentinel) {
        page.set_sentinel(pages.theirs.sentinel);
    }
}

/// The page's text, with both sides of each disputed key between markers.
pub fn with_conflicts(pages: Sides<&Page>, page: &Page, disputed: &[String]) -> String {
    if disputed.is_empty() {
        return page.text().to_owned();
    }
    let mut yaml = String::new();
    let mut rest = page.yaml().to_owned();
    for key in disputed {
        yaml += &markers::conflict(lines(pages.ours, key), lines(pages.theirs, key));
        rest = frontmatter::replace(&rest, key, "");
    }
    format!("---\n{yaml}{rest}---\n{}", &page.text()[page.frontmatter_length()..])
}
