use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::wiki::{Author, TaskKind};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "no-citation",
    on_pages: None,
    on_drafts: Some(Level::Error),
    check: Check::Landing(check),
    explanation: r"The body cites nothing.

Nothing could then say when it stops being true. The repair of a page that never cited is only warned, and the
overview is exempt.",
};

fn check(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    if cites_nothing(landing) && !subject.is_overview() {
        let finding = report.page(subject.page, 1, "the body cites nothing", "put ^[path:first-last] after each claim");
        // A repair is not asked to find sources for a page that never had any.
        let never_cited = landing.task.kind == TaskKind::Repair && subject.freshness.citations.is_empty();
        if never_cited || *landing.author == Author::Extract {
            finding.severity = Level::Warning;
        }
    }
}

/// A body whose citations are all wrong has tried, and hears of each.
pub(super) fn cites_nothing(landing: &Landing) -> bool {
    let had_pinned_links = landing.after.record.has_pinned_links();
    let links_to_lines = had_pinned_links && landing.after.body_links().any(|link| link.target.contains("#L"));
    landing.records.is_empty() && landing.verified.1.is_empty() && !links_to_lines
}
