//! Landing what passed the gate. The order of writes is history, page, index, log, then the prompt goes;
//! so a prompt whose page is no longer pending is the sign of a landing that was cut short.

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use rayon::prelude::*;
use uuid::Uuid;

use crate::check::Finding;
use crate::check::rules::{bad_body, page_changed};
use crate::claims::record_landing;
use crate::evidence::{CopySearch, pin_all, pin_constants, repin_links, store};
use crate::gate::{Accepted, GateResult, record_upheld};
use crate::wiki::{Page, Snapshot, TaskKind, history, index, log, prompts, proposal};
use crate::workspace::{Fault, Lock, Role, is_collision};

/// Pins the new citations of what passed, and writes them into its page. A page that grows too large is refused.
pub(super) fn store_citations(wiki: &Snapshot, results: &mut [GateResult]) {
    for Accepted { records, standing, .. } in results.iter_mut().flat_map(|result| &mut result.accepted) {
        let kept: HashMap<_, _> =
            standing.iter().map(|old| ((old.record.anchor.clone(), old.now.clone()), &old.record)).collect();
        for record in records {
            *record =
                kept.get(&(record.anchor.clone(), record.span.clone())).map_or(record.clone(), |old| (*old).clone());
        }
    }
    let records = results.iter().flat_map(|result| &result.accepted).flat_map(|accepted| &accepted.records);
    let reach = if results.len() > 1 { CopySearch::Everywhere } else { CopySearch::SmallTrees };
    let pins = pin_all(&wiki.sources, records.filter(|record| record.pin.is_none()).map(|record| &record.span), reach);
    results.par_iter_mut().for_each(|result| {
        let Some(Accepted { before, after, records, was_told, task, upheld, .. }) = &mut result.accepted else {
            return;
        };
        for record in records.iter_mut().filter(|record| record.pin.is_none()) {
            record.pin = pins.get(&record.span).map(ToString::to_string);
        }
        store(after, records, &wiki.sources);
        forget_unused_sources(after, before);
        repin_links(wiki, after, task.doubts.as_deref().unwrap_or_default());
        pin_constants(wiki, before, after, task.doubts.as_deref().unwrap_or_default());
        let extract = after.record.extract.map(|_| after.version());
        after.edit_record(|record| record.extract = extract);
        record_upheld(wiki, after, upheld);
        let has_rejection = before.record.verdicts.iter().any(|verdict| !verdict.supported);
        record_landing(wiki, after, *was_told, task.kind == TaskKind::Repair && has_rejection);
        if let Err(error) = after.check_storable() {
            let Fault { message, hint } = Fault::from(&error);
            result.findings.insert(0, bad_body::RULE.finding(&after.path, 1, message, hint));
            result.accepted = None;
        }
    });
}

/// An item of the owner's `sources` goes with the last claim that cited it.
fn forget_unused_sources(after: &mut Page, before: &Page) {
    let cited = before
        .citations()
        .iter()
        .filter(|it| it.lines.is_some() && it.label().is_none_or(|id| after.uses_of(id).is_empty()));
    let unused = Vec::from_iter(cited.filter_map(|citation| Some((citation.listed_as.as_deref()?, citation.label()))));
    if !unused.is_empty() {
        after.edit(|frontmatter| {
            let mut items = frontmatter.items("sources");
            items.retain(|item| {
                !unused.contains(&(item.value["resource"].as_str().unwrap_or_default(), item.value["id"].as_str()))
            });
            frontmatter.set_items("sources", &items);
        });
    }
}

/// Returns a refusal for each page that someone saved after the gate had read it.
pub(super) fn land(lock: &Lock, accepted: &[&Accepted]) -> Result<Vec<Finding>> {
    let is_confirmed =
        |Accepted { before, after, .. }: &Accepted| !before.is_placeholder() && before.has_text_of(after);
    let began = match accepted {
        [only] if is_confirmed(only) => lock.begin(&confirming(only.uuid)),
        [only] => lock.begin(&format!("land {}", only.uuid)),
        _ => lock.now(),
    };
    for Accepted { before, .. } in accepted {
        history::keep(lock, before)?;
    }
    let (mut landed, mut overtaken) = (Vec::new(), Vec::new());
    let outcomes: Vec<Result<()>> = accepted.par_iter().map(|accepted| save(lock, accepted, began)).collect();
    for (accepted, outcome) in accepted.iter().zip(outcomes) {
        let Accepted { uuid, after, .. } = accepted;
        match outcome {
            Ok(()) if is_confirmed(accepted) => {
                landed.push((*uuid, after, Some(log::Entry::new(lock, began, "Confirmed", after))))
            }
            Ok(()) => landed.push((*uuid, after, landing_entry(lock, *uuid, after))),
            Err(error) if is_collision(&error) => {
                let hint = "run `llmwiki synth` for a prompt that includes the edit";
                overtaken.push(page_changed::RULE.finding(&after.path, 1, error.to_string(), hint));
            }
            Err(error) => return Err(error),
        }
    }
    finish(lock, &landed)?;
    Ok(overtaken)
}

/// A merged page is archived first, since only the survivor's task says that it must be.
fn save(lock: &Lock, accepted: &Accepted, began: Timestamp) -> Result<()> {
    let survivor = &accepted.after;
    let merged =
        accepted.task.merges.as_ref().filter(|merged| lock.role(merged) == Role::Page && **merged != survivor.path);
    let Some(merged) = merged.and_then(|merged| Page::load(lock, merged).ok()) else {
        return survivor.save(lock).map(drop);
    };
    let mut archived = merged.clone();
    archived.clear_task();
    archived.edit(|frontmatter| {
        frontmatter.set("status", &"deprecated");
        frontmatter.set("superseded_by", &survivor.path.relative_to(&merged.path));
    });
    prompts::drop_prompt(lock, &merged)?;
    archived.save(lock)?;
    index::update(lock, &[&archived], &[])?;
    let entry = log::Entry::new(lock, began, "Archived", &archived);
    log::record(lock, std::slice::from_ref(&entry))?;
    if let Err(error) = survivor.save(lock) {
        merged.save(lock)?;
        index::update(lock, &[&merged], &[])?;
        log::take_back(lock, &entry)?;
        return Err(error);
    }
    Ok(())
}

fn confirming(uuid: Uuid) -> String {
    format!("confirm {uuid}")
}

/// Made from what is on disk alone, so that it comes out the same after a kill.
pub(super) fn landing_entry(lock: &Lock, uuid: Uuid, page: &Page) -> Option<log::Entry> {
    if let Some(began) = lock.unfinished(&confirming(uuid)) {
        return Some(log::Entry::new(lock, began, "Confirmed", page));
    }
    let written = page.record.written.get()?;
    Some(log::Entry::new(lock, written.at.parse().ok()?, "Wrote", page))
}

pub(super) fn finish(lock: &Lock, landed: &[(Uuid, &Page, Option<log::Entry>)]) -> Result<()> {
    if landed.is_empty() {
        return Ok(());
    }
    index::update(lock, &landed.iter().map(|(_, page, _)| *page).collect::<Vec<_>>(), &[])?;
    log::record(lock, &landed.iter().flat_map(|(.., entry)| entry.clone()).collect::<Vec<_>>())?;
    landed.iter().try_for_each(|(_, page, _)| proposal::forget_reasons(lock, &page.path))?;
    landed.iter().try_for_each(|(uuid, ..)| prompts::remove(lock, *uuid))
}

/// The page of a task whose prompt is still there although the page has been written.
pub(super) fn interrupted(lock: &Lock, uuid: Uuid) -> Option<Page> {
    let path = prompts::page_of(lock, uuid)
        .filter(|path| lock.role(path) == Role::Page && !lock.exists(&proposal::file(lock, path)))?;
    Page::load(lock, &path).ok().filter(|page| page.sentinel.is_none() && !page.is_placeholder())
}
