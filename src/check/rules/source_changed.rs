use foldhash::HashMap;

use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::wiki::markdown::MarkKind;
use crate::workspace::{Level, RelPath};

pub static RULE: Rule = Rule {
    name: "source-changed",
    on_pages: None,
    on_drafts: Some(Level::Error),
    check: Check::Landing(check),
    explanation: r"A file that the task showed, and that the body cites, changed after staging.

The body's line numbers and claims may be of the old text. `llmwiki synth` stages the task again.",
};

fn check(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let (page, sources) = (subject.page, &subject.wiki.sources);
    let mut first_cited = HashMap::<RelPath, usize>::default();
    for mark in &page.scan().marks {
        let MarkKind::Marker(places) = &mark.kind else { continue };
        for path in places.iter().filter_map(|place| sources.named(&place.path)) {
            first_cited.entry(path).or_insert(mark.range.start);
        }
    }
    let placed = subject.placed().iter().map(|placed| (&placed.span.path, placed.range.start));
    for (path, offset) in placed.chain(subject.document().map(|path| (path, 0))) {
        first_cited.entry(path.clone()).or_insert(offset);
    }
    for shown in &landing.task.evidence {
        if let Some(offset) = first_cited.get(&shown.path)
            && !sources.get(&shown.path).is_ok_and(|text| text.fingerprint() == shown.hash)
        {
            let message = format!("{} changed after this task was staged", shown.path);
            report.page(page, page.line_at(*offset), message, "run `llmwiki synth`, and write from the new prompt");
        }
    }
}
