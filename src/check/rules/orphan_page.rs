use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::WikiSubject;
use crate::wiki::names;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "orphan-page",
    on_pages: Some(Level::Info),
    on_drafts: None,
    check: Check::Wiki(check),
    explanation: r"No other page links to this one.

Readers find it only through the index or search. Link it from a page on a related subject, or archive it.",
};

fn check(subject: &WikiSubject, report: &mut Reporter) {
    let linked: foldhash::HashSet<_> = subject.links.iter().flatten().collect();
    for page in subject.pages.iter().map(|freshness| freshness.page) {
        if !(linked.contains(&page.path)
            || names::is_overview(&subject.wiki.workspace.config, &page.path)
            || page.is_placeholder()
            || page.is_a_listing()
            || page.meta.is_archived())
        {
            report.page(page, 1, "no other page links here", "link it from a related page, or archive it");
        }
    }
}
