use foldhash::HashSet;

use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::evidence::{PlacedCitation, ProblemKind};
use crate::source::{Lines, Span, SpanSet};
use crate::wiki::markdown::{Link, botched_marks};
use crate::wiki::{Author, Page, StoredCitation};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "bad-citation",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Error),
    check: Check::Page(check),
    explanation: r"A citation names a file or lines that don't exist, is malformed, or is a footnote with no definition.

The claim looks supported and isn't. Only documents and code can be cited, not pages. A pinned citation whose text
has since changed is `stale-page` instead. At the gate it is also lines that a model over HTTP wasn't shown, and as
a warning, a commit that the default branch lacks.

    Retries stop after three.^[raw/adr.md:1-999]   broken
    Retries stop after three.^[12-14]              broken
    Retries stop after three.^[raw/adr.md:12]      corrected",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    check_marks(subject, report);
    if let Some(landing) = subject.landing {
        return check_draft(subject, landing, report);
    }
    for checked in &subject.freshness.citations {
        if let Some(fault) = &checked.fault {
            report.page(page, checked.citation.line(page), &fault.message, &fault.hint).about(checked.citation.label());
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
            report
                .page(page, page.line_at(mark.range.start), format!("the footnote [^{label}] is not defined"), hint)
                .about(label);
        }
    }
}

fn check_marks(subject: &Subject, report: &mut Reporter) {
    let (page, sources) = (subject.page, &subject.wiki.sources);
    // Elsewhere `^[1990]` is an inline footnote, and `[a.md:3]` a mention.
    let is_writers = subject.landing.is_some() || page.is_ours();
    if page.meta.is_archived() || (!is_writers && subject.freshness.citations.is_empty() && !page.body().contains("^["))
    {
        return;
    }
    let is_source = |path: &str| sources.named(path).is_some_and(|path| sources.get(&path).is_ok());
    for mark in botched_marks(page.body(), page.scan()) {
        let written = &page.body()[mark.range.clone()];
        let is_year = written.len() == "^[1990]".len() && written[2..6].parse::<u16>().is_ok();
        let is_meant =
            mark.bare_path.map_or(is_writers || !is_year, |path| subject.landing.is_some() && is_source(path));
        if is_meant {
            let hint = "cite as ^[path:first-last], or put \\ before it if it is only text";
            report.page(page, page.line_at(mark.range.start), format!("{written} is no citation"), hint).about(written);
        }
    }
}

fn check_draft(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let page = subject.page;
    for problem in subject.problems(ProblemKind::BadCitation) {
        report.page(page, page.line_at(problem.offset), &problem.fault.message, &problem.fault.hint);
    }
    for checked in subject.freshness.citations.iter().filter(|checked| checked.state.is_lost() && checked.now.is_none())
    {
        let link = checked.citation.stored().and_then(|stored| same_link(landing.after, stored));
        if let Some(link) = link {
            let line = page.body().find(&link.target).map_or(1, |at| page.line_at(at));
            let message =
                format!("the link to {} leads to lines that no longer say what they did", checked.citation.label());
            report.page(page, line, message, "link to the lines that support the claim now, or remove the link");
        }
    }
    check_commits(subject, report);
    if matches!(landing.author, Author::Model { is_blind: true, .. }) {
        check_shown(subject, landing, report);
    }
}

/// A squash or a rebase would take such a commit from every other clone.
fn check_commits(subject: &Subject, report: &mut Reporter) {
    let (page, had) = (subject.page, HashSet::from_iter(subject.freshness.files_cited()));
    let new = subject.placed().iter().filter(|placed| !had.contains(&placed.span.path));
    let new = Vec::from_iter(new.filter_map(|placed| Some((placed.span.path.commit()?, placed.range.start))));
    if new.is_empty() {
        return;
    }
    let unmerged = subject.wiki.workspace.unmerged_commits(&Vec::from_iter(new.iter().map(|(hash, _)| *hash)));
    for (hash, at) in new.into_iter().filter(|(hash, _)| unmerged.lines().any(|full| full.starts_with(hash))) {
        let message = format!("git:{hash} is not on the default branch, so a squash or a rebase would lose it");
        report.page(page, page.line_at(at), message, "cite the code, or cite the commit once it is merged").severity =
            Level::Warning;
    }
}

/// Lines that a model was never shown are a guess, even if they exist.
fn check_shown(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let in_prompt =
        landing.task.evidence.iter().flat_map(|shown| shown.shown_lines().map(|lines| Span::new(&shown.path, lines)));
    let in_page = subject.freshness.citations.iter().filter_map(|checked| checked.now.clone());
    let shown = SpanSet::new(&Vec::from_iter(in_prompt.chain(in_page)));
    for PlacedCitation { span, range, .. } in subject.placed().iter().filter(|placed| !shown.contains(&placed.span)) {
        let listed: Vec<String> = shown.lines_of(&span.path).iter().map(Lines::to_string).collect();
        let hint = if listed.is_empty() {
            "cite only the evidence in the prompt, or drop the claim".into()
        } else {
            format!("of that file, cite only within lines {}", listed.join(", "))
        };
        report.page(subject.page, subject.page.line_at(range.start), format!("{span} was not in the prompt"), hint);
    }
}

/// A link of the new body that the same pin has.
fn same_link<'p>(after: &'p Page, old: &StoredCitation) -> Option<&'p Link> {
    let kept = after.citations().iter().find(|new| new.is_link() && new.span() == old.span() && new.pin == old.pin)?;
    after.links_of(kept).next()
}
