use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, LinkFault, Subject};
use crate::wiki::{LinkState, outbound};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "broken-link",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Warning),
    check: Check::Page(check),
    explanation: r"A link leads to no page and no file.

The reader meets a dead end, and whatever the link once meant is lost. A link that a writer made in order to ask for a
page is `wanted-page` instead.

    See [[retry-polcy]].    broken
    See [[retry-policy]].   corrected",
};

fn check(subject: &Subject, report: &mut Reporter) {
    if let Some(landing) = subject.landing {
        return check_draft(subject, landing, report);
    }
    for outbound in subject.links().iter().filter(|link| link.state == LinkState::Broken) {
        let name = outbound.link.name();
        let hint = match subject.wiki.closest(&name) {
            Some(near) => format!("did you mean {near}"),
            None => "correct the link, write the page, or make it plain text".into(),
        };
        report.page(subject.page, outbound.line, format!("the link to \"{name}\" leads nowhere"), hint).about(&name);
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
