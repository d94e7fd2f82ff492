use foldhash::{HashMap, HashSet};

use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::claims::Rewordings;
use crate::evidence::{CitationRecord, Freshness, brief};
use crate::source::{Span, SpanSet};
use crate::wiki::{Page, Part, TaskKind, names};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "dropped-text",
    on_pages: None,
    on_drafts: Some(Level::Warning),
    check: Check::Landing(check),
    explanation: r"The body leaves out text of the page, or of the page that it folds in, that was not in doubt.

It is a refusal if a person wrote that text, and a warning otherwise. Rewording is fine, unless it gives a person's
sentence another number, or adds or drops a negation. `complete --force` goes on, and keeps the old page in
`.llmwiki/history/`.",
};

fn check(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    // After an edit that the writer never saw, `page-changed` says it all.
    if landing.is_outdated && !landing.is_forced {
        return;
    }
    let is_mended = landing.task.kind == TaskKind::Repair && landing.merged.is_none();
    let own = (subject.freshness, if is_mended { Relation::Mended } else { Relation::Refreshed });
    for (old, relation) in [own].into_iter().chain(landing.merged.map(|merged| (merged, Relation::FoldedIn))) {
        for Dropped { line, text, is_by_hand } in dropped(old, relation, landing.after, landing.records) {
            let place = format!("{}:{line}: \"{}\"", old.page.path, brief(&text, 200));
            if is_by_hand && !landing.is_forced {
                let hint = "put it back as it was; `--force` drops it, and keeps it in .llmwiki/history";
                report
                    .page(subject.page, 1, format!("the body leaves out what a person wrote at {place}"), hint)
                    .severity = Level::Error;
            } else {
                let hint = "nothing had put it in doubt: restore it, unless you meant to drop it";
                report.page(subject.page, 1, format!("the body leaves out the text at {place}"), hint);
            }
        }
    }
}

/// The share of a part's words that a rewording must keep. A person's own words get the closer look.
const KEPT_OF_WRITER: f32 = 0.5;
const KEPT_OF_PERSON: f32 = 0.7;
/// A shorter scrap of a paragraph that otherwise survives is not worth a refusal.
const FEWEST_WORDS: usize = 3;

struct Dropped {
    /// In the old page's file.
    line: usize,
    text: String,
    is_by_hand: bool,
}

/// How an old page relates to the new body.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Refreshed,
    /// The writer was asked to put its citations and contradictions right, so it may remove those.
    Mended,
    FoldedIn,
}

/// `records` are the citations of `new`.
fn dropped(old: &Freshness, relation: Relation, new: &Page, records: &[CitationRecord]) -> Vec<Dropped> {
    let page = old.page;
    if page.is_placeholder() || (page.is_unedited_extract() && relation == Relation::Refreshed) {
        return Vec::new();
    }
    let (parts, by_hand) = (page.parts(), page.keys_by_hand());
    let new_parts = new.parts();
    let body = NewBody::new(page, &parts, relation, (new, &new_parts), records);
    let mut uses = [old.uses(), old.link_uses()].concat();
    uses.sort_by_key(|(offset, _)| *offset);
    // With no record of who wrote what, a repair or a doubt on the whole page may be about any of it.
    let is_all_in_doubt =
        page.meta.landed().is_none() && (relation == Relation::Mended || old.is_in_doubt_as_a_whole());
    let mut dropped = Vec::new();
    for paragraph in parts.chunk_by(|a, b| a.paragraph == b.paragraph) {
        let (mut lost, mut any_kept) = (Vec::<&Part>::new(), false);
        for (at, part) in paragraph.iter().enumerate() {
            // A citation covers the text back to the citation before it.
            let cited_in = |part: &Part| {
                let before = |offset: usize| uses.partition_point(|(at, _)| *at < offset);
                &uses[before(part.range.start)..before(part.range.end)]
            };
            let covering = paragraph[at..].iter().map(cited_in).find(|cited| !cited.is_empty()).unwrap_or_default();
            let is_by_hand = by_hand.contains(&part.key);
            // A person's uncited sentence among a writer's is their own remark, and doesn't rest on those lines.
            let is_remark = is_by_hand && page.meta.landed().is_some() && cited_in(part).is_empty();
            let is_in_doubt = covering.iter().any(|(_, checked)| relation == Relation::Mended || checked.is_doubtful());
            if (is_in_doubt && !is_remark) || (relation == Relation::Mended && is_a_contradiction(page, part)) {
                continue;
            }
            let evidence: Vec<&Span> = cited_in(part).iter().filter_map(|(_, checked)| checked.now.as_ref()).collect();
            if body.keeps(part, &evidence, is_by_hand) {
                any_kept = true;
            } else {
                lost.push(part);
            }
        }
        let is_whole = !any_kept && lost.len() == paragraph.len();
        let is_substantial = |part: &&Part| is_whole || names::word_count(&without_links(page, part)) >= FEWEST_WORDS;
        let own: Vec<&Part> =
            lost.iter().copied().filter(|part| by_hand.contains(&part.key)).filter(is_substantial).collect();
        // A real writer is meant to replace an extract's passages.
        let is_expected = page.meta.extract.is_some() && relation == Relation::Refreshed;
        let reported = if own.is_empty() && !any_kept && !is_expected { &lost } else { &own };
        if let Some(first) = reported.first() {
            dropped.push(Dropped {
                line: page.line_at(first.range.start),
                text: reported.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" "),
                is_by_hand: !own.is_empty() && !is_all_in_doubt,
            });
        }
    }
    dropped
}

fn is_a_contradiction(page: &Page, part: &Part) -> bool {
    page.scan()
        .heading_before(part.range.start)
        .is_some_and(|heading| heading.text.eq_ignore_ascii_case("contradictions"))
}

fn without_links(page: &Page, part: &Part) -> String {
    let links = &page.scan().links;
    let first = links.partition_point(|link| link.range.start < part.range.start);
    let within = links[first..].iter().take_while(|link| link.range.start < part.range.end);
    within.fold(part.text.clone(), |text, link| text.replacen(&page.body()[link.range.clone()], "", 1))
}

/// The new body, ready to be asked what it keeps.
struct NewBody<'p> {
    keys: HashSet<&'p str>,
    /// Its new or changed sentences. Only those can be a rewording: a sentence that was there before is itself,
    /// however like another it is.
    rewordings: Rewordings<'p>,
    /// What those sentences cite.
    evidence: SpanSet,
}

impl<'p> NewBody<'p> {
    fn new(
        old: &Page,
        old_parts: &[Part],
        relation: Relation,
        (new, new_parts): (&Page, &'p [Part]),
        records: &[CitationRecord],
    ) -> Self {
        let mut known = HashSet::default();
        if relation != Relation::FoldedIn {
            known.extend(old_parts.iter().map(|part| part.key.as_str()));
            // The last writer's sentence, brought back over a person's correction of it, keeps nothing of theirs.
            known.extend(old.meta.landed().iter().flat_map(|landed| landed.keys()));
        }
        let spans: HashMap<&str, &Span> =
            records.iter().filter_map(|record| Some((record.id.as_deref()?, &record.span))).collect();
        // Words in a comment are lost to the reader, so they reword nothing.
        let hidden = || new.scan().comments.iter().chain(&new.scan().hidden);
        let is_hidden =
            |part: &Part| hidden().any(|range| range.start <= part.range.start && part.range.end <= range.end);
        let is_changed = |part: &&Part| !known.contains(part.key.as_str()) && !is_hidden(part);
        let changed = Vec::from_iter(new_parts.iter().filter(|part| !part.is_verbatim).filter(is_changed));
        let marks = changed.iter().flat_map(|part| &new.scan().marks[new.scan().marks_in(&part.range)]);
        let evidence: Vec<&Span> = marks.filter_map(|mark| spans.get(mark.label()?).copied()).collect();
        Self {
            keys: new_parts.iter().map(|part| part.key.as_str()).collect(),
            evidence: SpanSet::new(evidence),
            rewordings: Rewordings::among(changed),
        }
    }

    fn keeps(&self, part: &Part, evidence: &[&Span], is_by_hand: bool) -> bool {
        if part.is_verbatim || self.keys.contains(part.key.as_str()) {
            return self.keys.contains(part.key.as_str());
        }
        if is_by_hand && self.rewordings.alter(part) {
            return false;
        }
        if evidence.iter().any(|old| self.evidence.overlaps(old)) {
            return true;
        }
        self.rewordings.a_paragraph_keeps(part, if is_by_hand { KEPT_OF_PERSON } else { KEPT_OF_WRITER })
    }
}
