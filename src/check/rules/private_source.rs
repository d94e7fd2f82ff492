use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::wiki::{Page, Snapshot, Target, outbound};
use crate::workspace::{Level, RelPath};

pub static RULE: Rule = Rule {
    name: "private-source",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Error),
    check: Check::Page(check),
    explanation: r#"A page that Git tracks, or would track, rests on a source that Git ignores.

Its words go wherever the repository goes, though the source's owner kept that out of it. The site leaves the page out.
Either say that this is fine, with `share = ["raw/papers"]` in `llmwiki.toml`, or move the page into the wiki's
`private/` folder with `llmwiki mv`. The gate refuses a body that brings in such a source, or a link to a private page."#,
};

fn check(subject: &Subject, report: &mut Reporter) {
    let (wiki, page) = (subject.wiki, subject.page);
    if wiki.workspace.is_private_page(&page.path) {
        return;
    }
    let is_private = |file: &RelPath| wiki.workspace.is_private_source(file) && !wiki.workspace.is_shared(file);
    let Some(landing) = subject.landing else {
        let cited = subject.freshness.citations.iter().flat_map(|checked| checked.files());
        let files = cited.chain(subject.freshness.document_paths());
        let remembered = || {
            page.record
                .restrictions
                .private
                .iter()
                .find(|file| !wiki.workspace.exists(file) && !wiki.workspace.is_shared(file))
        };
        let is_a_source =
            |file: &&RelPath| file.is_in(&wiki.workspace.config.documents) || wiki.workspace.role(file).is_source();
        if let Some(source) = files.filter(is_a_source).find(|file| is_private(file)).or_else(remembered) {
            let hint =
                "list it under `share` in llmwiki.toml, or `llmwiki mv` the page into the wiki's private/ folder";
            report.page(page, 1, format!("it rests on {source}, which Git ignores"), hint).about(source);
        }
        return;
    };
    let is_new = |file: &RelPath| {
        !subject.freshness.depends_on(|cited| cited == file)
            && landing.merged.is_none_or(|merged| !merged.depends_on(|cited| cited == file))
    };
    for placed in subject.placed().iter().filter(|placed| is_private(&placed.span.path) && is_new(&placed.span.path)) {
        let message = format!("{} is private, and Git would track this page", placed.span.path);
        report.page(
            page,
            page.line_at(placed.range.start),
            message,
            "leave out that claim, and all else that the file says",
        );
    }
    let old = private_targets(wiki, subject.freshness.page);
    for target in private_targets(wiki, landing.after).into_iter().filter(|target| !old.contains(target)) {
        report.page(
            page,
            1,
            format!("it links to {target}, which is private, and Git would track this page"),
            "leave out that link",
        );
    }
}

fn private_targets(wiki: &Snapshot, page: &Page) -> Vec<RelPath> {
    let workspace = wiki.workspace;
    let target = |target: Target| match target {
        Target::Page(path) => workspace.is_private_page(&path).then_some(path),
        Target::File(path) => {
            (workspace.role(&path).is_source() && workspace.is_private_source(&path) && !workspace.is_shared(&path))
                .then_some(path)
        }
        _ => None,
    };
    outbound(wiki, page).into_iter().filter_map(|link| target(link.resolved.target)).collect()
}
