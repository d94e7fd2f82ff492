//! A commit must take each page's record along with it, and never that of a private page.

use crate::check::Finding;
use crate::check::rules::{lost_record, private_source};
use crate::workspace::{Commit, Level, RelPath, Role, SOURCE_LIMIT, Workspace, page_of_record, record_of};

pub fn check_records(commit: &Commit, working: &Workspace) -> Vec<Finding> {
    let staged = &commit.after;
    let is_staged_whole = |file: &RelPath| {
        let [staged, working] = [staged, working].map(|side| side.read_text(file, SOURCE_LIMIT).unwrap_or_default());
        staged.lines().eq(working.lines())
    };
    let mut findings = Vec::new();
    for file in commit.changed.iter().filter(|file| staged.exists(file) && !staged.is_beside_commit(file)) {
        if let Some(page) =
            page_of_record(file).filter(|page| staged.role(page) == Role::Page && working.is_private_page(page))
        {
            let (message, hint) = (
                "it is the record of a page that Git ignores",
                "take it out with `git rm --cached`; `llmwiki lint --fix` then has Git ignore it",
            );
            findings.extend(
                working.exists(&page).then(|| Finding {
                    severity: Level::Error,
                    ..private_source::RULE.finding(file, 1, message, hint)
                }),
            );
        }
        let record = record_of(file);
        // With only a part of the page staged, the working tree's record may be for the rest.
        if staged.role(file) == Role::Page
            && is_staged_whole(file)
            && !commit.changed.contains(&record)
            && !is_staged_whole(&record)
        {
            let hint = format!("run `git add {}`", record.for_shell());
            findings.push(lost_record::RULE.finding(file, 1, "it is staged without its record", hint));
        }
    }
    findings
}
