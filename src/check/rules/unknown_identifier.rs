use foldhash::HashSet;

use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject};
use crate::wiki::TaskKind;
use crate::workspace::{Level, RelPath};

pub static RULE: Rule = Rule {
    name: "unknown-identifier",
    on_pages: None,
    on_drafts: Some(Level::Warning),
    check: Check::Landing(check),
    explanation: r"Inline code names something that no cited file holds.

It is the commonest sign of an invented name. Check its spelling, or cite the file that it comes from.",
};

fn check(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let (page, sources) = (subject.page, &subject.wiki.sources);
    let files: HashSet<&RelPath> =
        subject.placed().iter().map(|placed| &placed.span.path).chain(subject.document()).collect();
    let texts: Vec<_> = files.iter().filter_map(|path| Some((*path, sources.get(path).ok()?))).collect();
    if texts.is_empty() || landing.task.kind == TaskKind::Outline {
        return;
    }
    let is_known =
        |word: &str| texts.iter().any(|(path, text)| path.as_str().contains(word) || text.as_str().contains(word));
    let mut seen = HashSet::default();
    for range in &page.scan().inline_code {
        let code = page.body()[range.clone()].trim_matches(['`', ' ']);
        let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 2);
        let is_file = || RelPath::parse(code).is_some_and(|path| sources.workspace.exists(&path));
        if seen.insert(code) && !words.all(is_known) && !is_file() {
            let hint = "check its spelling, or cite the file that it comes from";
            report.page(page, page.line_at(range.start), format!("`{code}` is in no cited file"), hint).about(code);
        }
    }
}
