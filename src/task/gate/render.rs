//! The bookkeeping that turns a draft into the stored page: footnotes, link paths and frontmatter.

use super::checks::Judged;
use super::{Check, Report, ids};
use crate::evidence::{Reason, Record, record_document};
use crate::lint::{LinkState, outbound};
use crate::task::Author;
use crate::task::draft::Draft;
use crate::task::links::{Flaw, Linker};
use crate::task::syntax::{WriterView, one_line};
use crate::wiki::markdown::{self, BlockKind};
use crate::wiki::{Edits, Event, Page, Target, Task, TaskKind, Wiki, keys};

/// The overview remembers its files only until its entries have passed them on, which takes a round or two.
const REMEMBERED_BY_OUTLINE: usize = 200;

pub fn page(
    wiki: &Wiki,
    judged: &Judged,
    view: WriterView,
    author: &Author,
    report: &mut Report,
) -> (Page, Vec<Record>) {
    let (before, draft) = (judged.freshness.page, judged.draft);
    let mut edits = Edits::default();
    draft.directives.iter().for_each(|directive| edits.replace(directive.clone(), ""));
    let records = ids::assign(draft, judged.placed, judged.freshness, &mut edits);
    let mut linker = Linker::new(wiki, &before.path, view.stored_links);
    store_links(draft, &mut linker, &mut edits, report);
    let opening = if before.is_placeholder() { "" } else { before.body() };
    let blank_lines = opening.lines().take_while(|line| line.is_empty()).count();
    let body =
        format!("{}{}\n", "\n".repeat(blank_lines), edits.apply(&draft.body).trim_start_matches('\n').trim_end());
    if leaves_block_open(&body) {
        let message = "the body ends inside a code fence or a comment, which would swallow its footnotes";
        report.add(Check::BadBody, draft.line_at(draft.body.trim_end().len()), message, "close it");
    }
    let mut after = before.clone();
    after.clear_task();
    after.set_body(&body);
    let wanted = still_wanted(wiki, &after, linker.wanted);
    describe(&mut after, before, draft, judged.task);
    if let Some(document) = judged.freshness.document_now() {
        record_document(&mut after, judged.sources, document, true);
    }
    stamp(wiki, &mut after, judged, author, &wanted);
    if !judged.task.mend.is_empty() {
        for left in outbound(wiki, &after).iter().filter(|link| link.state == LinkState::Broken) {
            report.add(
                Check::BrokenLink,
                1,
                format!("the link to \"{}\" still leads nowhere", left.link.name()),
                "point it at a page that exists, or leave its words as plain text",
            );
        }
    }
    (after, records)
}

fn store_links(draft: &Draft, linker: &mut Linker, edits: &mut Edits, report: &mut Report) {
    let scan = &draft.scan;
    let in_quote = |offset: usize| {
        scan.quotes
            .get(scan.quotes.partition_point(|quote| quote.range.end <= offset))
            .is_some_and(|quote| quote.range.start <= offset)
    };
    // What a source wrote stays text, for us and for every other reader of Markdown.
    scan.quoted_syntax.iter().for_each(|offset| edits.insert(*offset, "\\"));
    for html in scan.html.iter().filter(|html| in_quote(html.start)) {
        draft.body[html.clone()].match_indices('<').for_each(|(at, _)| edits.insert(html.start + at, "\\"));
    }
    for link in scan.links.iter().filter(|link| !draft.directives.iter().any(|gone| gone.contains(&link.range.start))) {
        if in_quote(link.range.start) {
            edits.insert(link.range.start + usize::from(link.embed), "\\");
            continue;
        }
        let in_table = scan.block_at(link.range.start).is_some_and(|block| block.kind == BlockKind::TableRow);
        let (stored, flaw) = linker.store(&draft.body, link, in_table);
        stored.into_iter().for_each(|stored| edits.replace(link.range.clone(), stored));
        let (check, fault) = match flaw {
            Some(Flaw::DeadLink(fault)) => (Check::BrokenLink, fault),
            Some(Flaw::DeadAnchor(fault)) => (Check::BrokenAnchor, fault),
            None => continue,
        };
        report.add(check, draft.line_at(link.range.start), fault.message, fault.hint);
    }
}

fn leaves_block_open(body: &str) -> bool {
    let probe = format!("{body}\n[^probe]: x\n");
    markdown::scan(&probe).footnotes.last().is_none_or(|last| last.range.start <= body.len())
}

/// The new requests, after those of the old body that are still linked and still unanswered.
fn still_wanted(wiki: &Wiki, page: &Page, new: Vec<String>) -> Vec<String> {
    let links = page.body_links().filter(|_| !page.meta.wanted.is_empty());
    let dead = links.filter(|link| wiki.resolve(&page.path, link).target == Target::Dead);
    let old: Vec<&str> = dead.filter_map(|link| wiki.wanted_as(page, link)).collect();
    let mut wanted: Vec<String> =
        page.meta.wanted.iter().filter(|name| old.contains(&name.as_str())).cloned().collect();
    let added: Vec<String> = new.into_iter().filter(|name| !wanted.contains(name)).collect();
    wanted.extend(added);
    wanted
}

/// Takes the writer's title, description and tags, except over what a person typed and the writer never saw.
fn describe(page: &mut Page, before: &Page, draft: &Draft, task: &Task) {
    let meta = &before.meta;
    let is_first_body = (before.is_placeholder() || before.is_unedited_extract()) && !task.is_retitled(before);
    let unseen = (before.is_placeholder() && meta.description.is_some()) || task.is_redescribed(before);
    let description = draft
        .description
        .as_ref()
        .filter(|new| !unseen && meta.description.as_deref().map(one_line).as_ref() != Some(new));
    let mut tags = meta.tags.clone();
    for tag in &draft.tags {
        if !tags.iter().any(|known| known.eq_ignore_ascii_case(tag)) {
            tags.push(tag.clone());
        }
    }
    page.edit(|frontmatter| {
        if meta.kind.is_none() && !frontmatter.has("type") {
            frontmatter.set("type", &"topic");
        }
        draft.title.iter().filter(|_| is_first_body).for_each(|title| frontmatter.set("title", title));
        description.into_iter().for_each(|description| frontmatter.set_after("description", description, "title"));
        if tags != meta.tags {
            frontmatter.set_after("tags", &tags, "description");
        }
    });
}

/// Records who wrote the page and what it has been shown. A body handed back unchanged keeps its date.
fn stamp(wiki: &Wiki, page: &mut Page, judged: &Judged, author: &Author, wanted: &[String]) {
    let (before, prose) = (judged.freshness.page, page.prose_hash());
    let meta = &before.meta;
    let is_rewritten = before.is_placeholder() || !page.reads_like(before);
    let new = judged.task.evidence.iter().filter(|evidence| evidence.new).map(|evidence| evidence.hash);
    let mut offered = meta.offered.clone();
    offered.extend(new.filter(|hash| !meta.offered.contains(hash)));
    if judged.task.kind == TaskKind::Outline {
        offered.drain(..offered.len().saturating_sub(REMEMBERED_BY_OUTLINE));
    }
    page.edit(|frontmatter| {
        if is_rewritten {
            frontmatter.set("generated", &Event::generated(wiki.workspace.now()));
            match author {
                Author::Model { name, .. } => frontmatter.set_after(keys::WRITER, name, "generated"),
                _ => frontmatter.remove(keys::WRITER),
            }
        }
        match author {
            Author::Extract => {
                frontmatter.set("status", &"draft");
                frontmatter.set(keys::EXTRACT, &prose);
            }
            _ if meta.extract.is_some() => {
                frontmatter.remove("status");
                frontmatter.remove(keys::EXTRACT);
            }
            _ => {}
        }
        if wanted != meta.wanted {
            frontmatter.set_or_remove(keys::WANTED, wanted);
        }
        if offered != meta.offered {
            frontmatter.set_or_remove(keys::OFFERED, &offered);
        }
        if judged.freshness.reasons.contains(&Reason::Expired) {
            frontmatter.remove("stale_after");
        }
        frontmatter.remove(keys::DECLINED);
    });
    if is_rewritten || meta.extract.is_some() {
        let mut by_hand = before.keys_by_hand();
        let merged = judged.task.merges.as_ref().and_then(|merged| wiki.page(merged));
        by_hand.extend(merged.iter().flat_map(|merged| merged.keys_by_hand()));
        page.record_landing(&by_hand, *author == Author::Extract);
    }
}
