use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::wiki::LinkState;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "ambiguous-link",
    on_pages: Some(Level::Warning),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A link's name fits several files.

Programs differ in which they open. A file in the linking page's own folder is not ambiguous.

    See [[setup]].         ambiguous
    See [[linux/setup]].   corrected",
};

fn check(subject: &Subject, report: &mut Reporter) {
    for outbound in subject.links().iter().filter(|link| link.state == LinkState::Ambiguous) {
        let Some(chosen) = outbound.resolved.path() else { continue };
        let others: Vec<&str> = outbound.resolved.rivals.iter().take(3).map(|rival| rival.as_str()).collect();
        let message = format!("\"{}\" could be {chosen} or {}", outbound.link.name(), others.join(" or "));
        let name = if outbound.page().is_some() { subject.wiki.full_name(chosen) } else { chosen.to_string() };
        report
            .page(subject.page, outbound.line, message, format!("give its path, as in [[{name}]]"))
            .about(outbound.link.name());
    }
}
