use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::wiki::Page;
use crate::wiki::markdown::Scan;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "merge-conflict",
    on_pages: Some(Level::Error),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r"A page still holds Git's conflict markers.

`--fix` resolves all but the sentences and keys that both sides changed. For those, keep the side that is right and
delete the marker lines. Markers shown in a code block are not reported.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    if let Some(line) = conflict_line(subject.page) {
        report.page(
            subject.page,
            line,
            "an unresolved merge conflict",
            "`llmwiki lint --fix` resolves what it can; then keep the side that is right, and delete the marker lines",
        );
    } else if subject.page.record.has_conflict {
        let message = "its record holds Git's conflict markers";
        report.page(
            subject.page,
            1,
            message,
            "`llmwiki lint --fix` keeps the lines of both sides, which is always right",
        );
    }
}

/// The line where a page's first conflict starts.
pub fn conflict_line(page: &Page) -> Option<usize> {
    let in_frontmatter = page.yaml().lines().position(|line| line.starts_with(OPENING)).map(|at| at + 2);
    in_frontmatter.or_else(|| Some(page.line_at(conflict_marker(page.body(), page.scan())?)))
}

const OPENING: &str = "<<<<<<<";

/// Where a body's first conflict starts.
fn conflict_marker(body: &str, scan: &Scan) -> Option<usize> {
    let opens = |at: &usize| (*at == 0 || body[..*at].ends_with('\n')) && !scan.in_code_block(*at);
    memchr::memchr_iter(b'<', body.as_bytes())
        .filter(|at| body[*at..].starts_with(OPENING))
        .find(opens)
        .filter(|at| body[*at..].contains("\n>>>>>>>"))
}
