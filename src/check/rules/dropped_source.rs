use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::source::SpanSet;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "dropped-source",
    on_pages: None,
    on_drafts: Some(Level::Warning),
    check: Check::Landing(check),
    explanation: r"The body no longer cites lines that the page did, though their text is unchanged.

The claim that they backed was probably left out by mistake.",
};

fn check(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let cited = SpanSet::new(subject.placed().iter().map(|placed| &placed.span));
    // A real writer is meant to replace an extract's passages.
    for old in [subject.freshness].into_iter().chain(landing.merged).filter(|old| !old.page.is_unedited_extract()) {
        let holding = old.citations.iter().filter(|checked| checked.state.holds() && !checked.is_doubtful());
        for now in holding.filter_map(|checked| checked.now.as_ref()).filter(|now| !cited.overlaps(now)) {
            let hint = "its text is unchanged: restore the claim, unless you meant to drop it";
            report.page(subject.page, 1, format!("the page no longer cites {now}"), hint);
        }
    }
}
