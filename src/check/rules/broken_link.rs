use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, LinkFault, Subject};
use crate::wiki::{LinkState, Outbound, outbound};
use crate::workspace::{Level, RelPath};

pub static RULE: Rule = Rule {
    name: "broken-link",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Warning),
    check: Check::Page(check),
    explanation: r"A link leads to no page and no file.

The reader meets a dead end, and whatever the link once meant is lost. A link that a writer made in order to ask for a
page is `wanted-page` instead. The hook also reports a link to a file that Git ignores, which other clones lack.

    See [[retry-polcy]].    broken
    See [[retry-policy]].   corrected",
};

fn check(subject: &Subject, report: &mut Reporter) {
    if let Some(landing) = subject.landing {
        return check_draft(subject, landing, report);
    }
    for outbound in subject.links().iter().filter(|link| link.state == LinkState::Broken) {
        let name = outbound.link.name();
        let hint = match subject.wiki.closest(&subject.page.path, &name) {
            Some(near) => format!("did you mean {near}"),
            None => "correct the link, write the page, or make it plain text".into(),
        };
        report.page(subject.page, outbound.line, format!("the link to \"{name}\" leads nowhere"), hint).about(&name);
    }
    check_ignored_targets(subject, report);
}

/// A link to a file that Git ignores works here, and is dead in every other clone of the commit.
fn check_ignored_targets(subject: &Subject, report: &mut Reporter) {
    let stays_here = |path: &RelPath| subject.wiki.workspace.is_beside_commit(path);
    for Outbound { line, link, resolved, .. } in subject.links() {
        let Some(target) = resolved.path().filter(|target| stays_here(target)) else { continue };
        let works_elsewhere =
            !resolved.rivals.iter().all(stays_here) || subject.wiki.wanted_as(subject.page, link).is_some();
        if !works_elsewhere && !stays_here(&subject.page.path) {
            let message = format!("it links to {target}, which Git ignores, so in other clones it leads nowhere");
            let hint = "remove the link, or commit that file with `git add --force`";
            report.page(subject.page, *line, message, hint).about(link.name());
        }
    }
}

/// A draft's link to a page that doesn't exist asks for that page, so fewer links are at fault.
fn check_draft(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    for (offset, fault) in landing.link_faults {
        if let LinkFault::DeadLink(fault) = fault {
            report.page(subject.page, subject.page.line_at(*offset), &fault.message, &fault.hint);
        }
    }
    if landing.task.mend.is_empty() {
        return;
    }
    for left in outbound(subject.wiki, landing.after).iter().filter(|link| link.state == LinkState::Broken) {
        let message = format!("the link to \"{}\" still leads nowhere", left.link.name());
        report.page(subject.page, 1, message, "point it at a page that exists, or leave its words as plain text");
    }
}
