//! Merging frontmatter, one key at a time. Citations have a file of their own.

use super::{Sides, markers};
use crate::source::yaml::{self, Value};
use crate::wiki::frontmatter;
use crate::wiki::{Event, Item, Page, keys};

/// Lists in which both sides' additions and removals can stand together.
const SETS: &[&str] = &["tags", "aliases", "verified", keys::WANTED, keys::OFFERED, keys::STOOD, keys::WEIGHED];
const SETS_BY_LINE: &[&str] = &[keys::VERDICTS, keys::TIES];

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
    for key in names.into_iter().filter(|key| *key != keys::TASK) {
        let values = pages.map(|page| Some(value(page, key)).filter(|_| !lines(page, key).is_empty()));
        // With no ancestor, a key that only one side has was added there.
        let values = Sides { base: values.base.or(Some(None)), ..values };
        let is_set = SETS.contains(&key) || SETS_BY_LINE.contains(&key);
        match values.clone().settled() {
            _ if key == "sources" => merge_foreign_sources(pages, page),
            Some(settled) if settled == values.ours => {}
            Some(_) => page.edit(|frontmatter| frontmatter.copy(key, pages.theirs.yaml())),
            None if is_set => {
                let items = union(values.map(|value| yaml::items(value.unwrap_or_default())));
                page.edit(|frontmatter| {
                    if SETS.contains(&key) {
                        frontmatter.set_or_remove(key, &items)
                    } else {
                        frontmatter.set_lines(key, &items)
                    }
                });
            }
            None if key == "generated" => {
                let both = pages.ours.meta.generated.clone().zip(pages.theirs.meta.generated.clone());
                both.into_iter().for_each(|(ours, theirs)| page.edit(|it| it.set(key, &written_by_both(ours, theirs))));
            }
            // Where both recorded the document, the merged one matches neither hash, and the page is stale.
            None if key.starts_with("x-llmwiki-") => {}
            None => disputed.push(key.to_owned()),
        }
    }
    merge_task(pages, page);
    disputed
}

fn union(Sides { base, ours, theirs }: Sides<Vec<Value>>) -> Vec<Value> {
    let base = base.unwrap_or_default();
    let kept = ours.iter().filter(|item| theirs.contains(item) || !base.contains(item));
    kept.chain(theirs.iter().filter(|item| !ours.contains(item) && !base.contains(item))).cloned().collect()
}

/// The items of `sources` that are other tools', and so no citations.
fn merge_foreign_sources(pages: Sides<&Page>, page: &mut Page) {
    let is_foreign =
        |item: &Value| !item["resource"].as_str().is_some_and(|it| it.starts_with("repo://") && it.contains("#L"));
    let sides = pages.map(|page| Vec::from_iter(yaml::items(value(page, "sources")).into_iter().filter(is_foreign)));
    let (ours, merged) = (sides.ours.clone(), union(sides));
    if merged != ours {
        page.edit(|frontmatter| {
            let mut items = frontmatter.items("sources");
            items.retain(|item| !is_foreign(&item.value) || merged.contains(&item.value));
            items.extend(merged.iter().filter(|item| !ours.contains(item)).cloned().map(Item::new));
            frontmatter.set_items("sources", &items);
        });
    }
}

/// The later of two landings, with the sentences of both counted as a writer's.
pub(super) fn written_by_both(ours: Event, theirs: Event) -> Event {
    let (mut later, earlier) = if theirs.at > ours.at { (theirs, ours) } else { (ours, theirs) };
    if let Some((landed, other)) = later.landed.as_mut().zip(earlier.landed) {
        landed.include(&other);
    }
    later
}

/// A task goes with its sentinel. One that the merge has outdated is staged again by `synth`.
fn merge_task(pages: Sides<&Page>, page: &mut Page) {
    if pages.map(|page| page.sentinel).settled().is_some_and(|settled| settled != pages.ours.sentinel) {
        match pages.theirs.sentinel.zip(pages.theirs.meta.task.as_ref()) {
            Some((uuid, task)) => page.set_task(uuid, task),
            None => page.clear_task(),
        }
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
