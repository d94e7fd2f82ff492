//! Edits to a page's links, made by code on the body as a writer sees it.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::evidence::WriterView;
use crate::wiki::markdown::{self, BlockKind, Link, LinkForm, Scan, encode_path, escape, readable};
use crate::wiki::{Edits, Page, Snapshot, Target};
use crate::workspace::{RelPath, fault};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fix {
    link: String,
    to: Option<String>,
}

fn view(wiki: &Snapshot, page: &Page) -> (String, Scan) {
    let body = WriterView::of(wiki, page).text;
    let scan = markdown::scan(&body);
    (body, scan)
}

fn is_dead(wiki: &Snapshot, page: &Page, link: &Link) -> bool {
    let resolved = wiki.resolve(&page.path, link);
    match (&resolved.target, &resolved.anchor) {
        (Target::Dead, _) => wiki.wanted_as(page, link).is_none(),
        (Target::Page(path), Some(anchor)) => {
            wiki.page(path).is_some_and(|target| target.anchors().find(anchor).is_none())
        }
        _ => false,
    }
}

pub fn find(wiki: &Snapshot, pages: &[RelPath]) -> Value {
    let of_page = |page: &Page| {
        let (body, scan) = view(wiki, page);
        let describe = |link: &Link| {
            let sentence = scan.block_at(link.range.start).map(|block| readable(&body[block.range.clone()]));
            json!({ "page": page.path, "link": link.target, "in": sentence, "nearest": wiki.closest(&page.path, &link.name()) })
        };
        scan.links.iter().filter(|link| is_dead(wiki, page, link)).map(describe).collect::<Vec<_>>()
    };
    pages.iter().filter_map(|path| wiki.page(path)).flat_map(of_page).collect()
}

/// Only a dead link can be changed, and only into a link to a page or into its own words.
pub fn fixed(wiki: &Snapshot, page: &Page, fixes: &[Fix]) -> Result<String> {
    let ((body, scan), mut edits) = (view(wiki, page), Edits::default());
    for Fix { link: named, to } in fixes {
        let target = to.as_deref().map(|to| destination(wiki, page, to)).transpose()?;
        let named = named.trim_matches(['[', ']']);
        let is_meant = |link: &&Link| (link.target == named || link.name() == named) && is_dead(wiki, page, link);
        let meant: Vec<&Link> = scan.links.iter().filter(is_meant).collect();
        if meant.is_empty() {
            return Err(fault(
                format!("the body of {} has no dead link to \"{named}\"", page.path),
                "`find_links` lists them",
            ));
        }
        for link in meant {
            let words = link.label.clone().map_or_else(|| escape(&link.name()), |label| body[label].to_owned());
            match &target {
                Some(target) if link.form == LinkForm::Definition => edits.replace(link.target_range.clone(), target),
                Some(target) => edits.replace(link.range.clone(), format!("[{words}]({target})")),
                None if link.form == LinkForm::Definition => edits.replace(link.range.clone(), ""),
                None => edits.replace(link.range.clone(), words),
            }
        }
    }
    Ok(edits.apply(&body))
}

fn destination(wiki: &Snapshot, from: &Page, name: &str) -> Result<String> {
    let (target, anchor) = match (wiki.find(name), name.rsplit_once('#')) {
        (Err(_), Some((name, anchor))) => (wiki.find(name)?, Some(anchor)),
        (whole, _) => (whole?, None),
    };
    if target.path == from.path && anchor.is_none() {
        return Err(fault(
            format!("{} would link to itself", from.path),
            "name another page, or leave out `to` to keep only the words",
        ));
    }
    let id = |anchor| {
        target
            .anchors()
            .find(anchor)
            .ok_or_else(|| fault(format!("{} has no heading \"{anchor}\"", target.path), "name the page alone"))
    };
    let anchor = anchor.map(id).transpose()?.map(|id: String| format!("#{}", encode_path(&id)));
    Ok(encode_path(&target.path.relative_to(&from.path)) + &anchor.unwrap_or_default())
}

pub fn added(wiki: &Snapshot, page: &Page, targets: &[RelPath]) -> String {
    let (mut body, scan) = view(wiki, page);
    let is_new = |target: &&RelPath| {
        **target != page.path && scan.links.iter().all(|link| wiki.resolve(&page.path, link).page() != Some(target))
    };
    let item = |target: &Page| {
        format!("\n- [{}]({})", escape(target.title()), encode_path(&target.path.relative_to(&page.path)))
    };
    let items: String = targets.iter().filter(is_new).filter_map(|target| wiki.page(target)).map(item).collect();
    let section = ["see also", "related", "connections"].iter().find_map(|heading| scan.section(heading, body.len()));
    let end = body[..section.as_ref().map_or(body.len(), |section| section.end)].trim_end().len();
    let opening = match section {
        _ if items.is_empty() => "",
        Some(_) if scan.block_at(end - 1).is_some_and(|block| block.kind == BlockKind::ListItem) => "",
        Some(_) => "\n",
        None => "\n\n## See also\n",
    };
    body.insert_str(end, &format!("{opening}{items}"));
    body
}
