use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::evidence::ProblemKind;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "corrected-citation",
    on_pages: None,
    on_drafts: Some(Level::Info),
    check: Check::Page(check),
    explanation: r"A quote is true, but stands at other lines than the body says.

The gate stores the right lines. There is nothing to do.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    for problem in subject.problems(ProblemKind::Corrected) {
        report.page(subject.page, subject.page.line_at(problem.offset), &problem.fault.message, &problem.fault.hint);
    }
}
