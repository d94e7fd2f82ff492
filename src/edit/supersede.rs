//! Recording that one document replaces another.

use anyhow::Result;
use serde::Serialize;

use crate::evidence::{assess, document_of};
use crate::source::title_of;
use crate::wiki::names::Namer;
use crate::wiki::{Page, PageKind, Snapshot, index, repo_uri};
use crate::workspace::{Lock, RelPath, Role, conversion_of, fault, is_original};

#[derive(Serialize)]
pub struct Superseded {
    pub old: RelPath,
    /// `None` if the record was taken back.
    pub new: Option<RelPath>,
    /// The old document's page.
    pub page: RelPath,
    pub changed: bool,
    /// The pages whose claims are now in doubt.
    pub stale: Vec<RelPath>,
}

/// The document that the user means: by its path, its original's, or its page.
fn document(wiki: &Snapshot, typed: &str) -> Result<RelPath> {
    // An original in `raw/` is converted beside itself, and one that `add` brought under its stem.
    let conversions = |path: RelPath| [conversion_of(&path), path.parent().join(&format!("{}.md", path.stem()))];
    let paths = wiki.workspace.argument(typed).ok().into_iter();
    let mut paths = paths.flat_map(|path| if is_original(&path) { conversions(path).to_vec() } else { vec![path] });
    let is_document = |path: &RelPath| wiki.workspace.role(path) == Role::Document && wiki.workspace.exists(path);
    let by_page = || document_of(wiki.find(typed).ok()?, &wiki.sources);
    paths.find(is_document).or_else(by_page).ok_or_else(|| {
        let hint = format!(
            "name a file in {}/ or its page; `llmwiki synth` converts an original",
            wiki.workspace.config.documents
        );
        fault(format!("{typed} is not a document"), hint)
    })
}

pub fn supersede(lock: &Lock, old: &str, new: Option<&str>) -> Result<Superseded> {
    let wiki = Snapshot::new(lock);
    let (old, new) = (document(&wiki, old)?, new.map(|new| document(&wiki, new)).transpose()?);
    if let Some(new) = new.as_ref().filter(|new| wiki.audience_of_source(new) > wiki.audience_of_source(&old)) {
        return Err(fault(
            format!("{new} is private or unpublished, and the pages that cite {old} would be told of it"),
            "list it under `share` in llmwiki.toml first",
        ));
    }
    let page_of = |document: &RelPath| {
        let own = wiki.pages().into_iter().filter(|page| document_of(page, &wiki.sources).as_ref() == Some(document));
        own.min_by_key(|page| (page.record.replaced_by.is_none(), page.meta.is_archived()))
    };
    let newer = std::iter::successors(new.clone(), |newer| page_of(newer)?.record.replaced_by.clone());
    if newer.take(wiki.paths().len() + 1).any(|newer| newer == old) {
        return Err(fault(
            format!("{old} would come to supersede itself"),
            "give the older document first, or `--undo` the other record",
        ));
    }
    let mut page = match page_of(&old) {
        Some(page) => page.clone(),
        None if new.is_none() => return Err(fault(format!("{old} has no page"), "so nothing is recorded of it")),
        None => {
            let path = Namer::new(&lock.config, wiki.paths().iter())
                .source_path(&wiki.top_for(wiki.audience_of_source(&old)), &old);
            Page::placeholder(&path, PageKind::Source, &title_of(&old, &*wiki.sources.get(&old)?), Some(&old))
        }
    };
    let changed = page.record.replaced_by != new;
    if changed {
        let hash = new.as_ref().and_then(|new| Some(wiki.sources.get(new).ok()?.fingerprint()));
        if page.meta.document.is_none() {
            page.edit(|frontmatter| frontmatter.set("resource", &repo_uri(&old, None)));
        }
        page.edit_record(|record| (record.replaced_by, record.replacement_hash) = (new.clone(), hash));
        page.remember(wiki.restrictions_from([&old].into_iter().chain(&new)));
        page.check_storable()?;
        index::update(lock, &[&page], &[])?;
        page.save(lock)?;
    }
    let after = Snapshot::new(lock);
    let doubted = assess(&after, &after.pages())
        .into_iter()
        .filter(|it| it.replacements().iter().any(|(cited, _)| **cited == old));
    let stale = doubted.map(|freshness| freshness.page.path.clone()).collect();
    Ok(Superseded { old, new, page: page.path, changed, stale })
}
