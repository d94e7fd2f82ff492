use foldhash::HashSet;

use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "bad-citation",
    level: Level::Error,
    check: Check::Page(check),
    explanation: r"A citation names a file or lines that don't exist, or a footnote has no definition.

The claim looks supported and isn't. Only documents and code can be cited, not pages. A pinned citation whose text
has since changed is `stale-page` instead.

    Retries stop after three.^[raw/adr.md:1-999]   broken
    Retries stop after three.^[raw/adr.md:12]      corrected",
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    let page = subject.page;
    for checked in &subject.freshness.citations {
        if let Some(fault) = &checked.fault {
            report.page(page, checked.citation.line(page), &fault.message, &fault.hint);
        }
    }
    let scan = page.scan();
    let defined: HashSet<&str> = scan.footnotes.iter().map(|footnote| footnote.label.as_str()).collect();
    let folded = std::cell::LazyCell::new(|| defined.iter().map(|label| label.to_lowercase()).collect::<HashSet<_>>());
    for mark in &scan.marks {
        if let Some(label) =
            mark.label().filter(|label| !defined.contains(label) && !folded.contains(&label.to_lowercase()))
        {
            let hint = "define it, cite as ^[path:first-last] and run `llmwiki pin`, or write \\[ if it is only text";
            report.page(page, page.line_at(mark.range.start), format!("the footnote [^{label}] is not defined"), hint);
        }
    }
}
