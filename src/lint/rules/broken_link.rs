use crate::lint::LinkState;
use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "broken-link",
    level: Level::Error,
    check: Check::Text(check),
    explanation: r"A link leads to no page and no file.

The reader meets a dead end, and whatever the link once meant is lost. A link that a writer made in order to ask for a
page is `wanted-page` instead.

    See [[retry-polcy]].    broken
    See [[retry-policy]].   corrected",
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    for outbound in subject.links.iter().filter(|link| link.state == LinkState::Broken) {
        let name = outbound.link.name();
        let hint = match subject.wiki.closest(&name) {
            Some(near) => format!("did you mean {near}"),
            None => "correct the link, write the page, or make it plain text".into(),
        };
        report.page(subject.page, outbound.line, format!("the link to \"{name}\" leads nowhere"), hint);
    }
}
