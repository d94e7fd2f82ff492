use crate::lint::{Check, Reporter, Rule, WikiUnderCheck};
use crate::wiki::names;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "orphan-page",
    level: Level::Info,
    check: Check::Wiki(check),
    explanation: r"No other page links to this one.

Readers find it only through the index or search. Link it from a page on a related subject, or archive it.",
};

fn check(subject: &WikiUnderCheck, report: &mut Reporter) {
    let linked: foldhash::HashSet<_> = subject.links.iter().flatten().collect();
    let overview = names::overview_path(&subject.wiki.workspace.config);
    for page in subject.pages.iter().map(|freshness| freshness.page) {
        if !(linked.contains(&page.path) || page.path == overview || page.is_placeholder() || page.meta.is_archived()) {
            report.page(page, 1, "no other page links here", "link it from a related page, or archive it");
        }
    }
}
