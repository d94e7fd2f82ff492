use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{LinkFault, Subject};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "broken-anchor",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Warning),
    check: Check::Page(check),
    explanation: r"A link names a heading or block that its page doesn't have.

Headings may be spelt as GitHub does (`#rate-limits`) or as Obsidian does (`#Rate limits`). Blocks are `#^id`.

    See [[retries#Limit]].    broken
    See [[retries#Limits]].   corrected",
};

fn check(subject: &Subject, report: &mut Reporter) {
    if let Some(landing) = subject.landing {
        // The gate has looked already, as it stores such a link without its anchor.
        for (offset, fault) in landing.link_faults {
            if let LinkFault::DeadAnchor(fault) = fault {
                report.page(subject.page, subject.page.line_at(*offset), &fault.message, &fault.hint);
            }
        }
        return;
    }
    for outbound in subject.links().iter().filter(|link| link.resolved.rivals.is_empty()) {
        let (Some(anchor), Some(path)) = (&outbound.resolved.anchor, outbound.page()) else { continue };
        let target = if *path == subject.page.path { Some(subject.page) } else { subject.wiki.page(path) };
        let Some(target) = target.filter(|target| target.anchors().find(anchor).is_none()) else { continue };
        let likeness = |heading: &&str| (strsim::jaro(&heading.to_lowercase(), &anchor.to_lowercase()) * 100.0) as u32;
        let headings = target.scan().headings.iter().take(200).map(|heading| heading.text.as_str());
        let hint = match headings.max_by_key(likeness).filter(|heading| likeness(heading) > 75) {
            Some(heading) => format!("did you mean \"{heading}\""),
            None => "name a heading that it has, or link to the page alone".into(),
        };
        report
            .page(subject.page, outbound.line, format!("{} has no heading or block \"{anchor}\"", path.name()), hint)
            .about(&outbound.link.target);
    }
}
