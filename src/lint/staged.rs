//! Judging a commit: only what it brings in counts, so that a wiki with old faults can still be worked on.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::levels::Levels;
use super::rules::{broken_link, orphan_page, stale_page};
use super::{Check, Finding, LinkState, Reporter, Scope, check, find_rule, outbound};
use crate::evidence::{CitationState, Freshness, assess};
use crate::source::Sources;
use crate::wiki::{Page, Wiki, names};
use crate::workspace::{Commit, Level, RelPath, Role, Workspace};

pub struct Verdict {
    /// New errors, pages made stale, and new warnings on the pages being committed.
    pub findings: Vec<Finding>,
    /// Errors that `HEAD` already had, on the pages that were looked at.
    pub old_errors: usize,
    pub pages: usize,
}

pub fn lint_staged(workspace: &Workspace, paths: &[RelPath]) -> Result<Verdict> {
    let commit = workspace.commit_in_progress()?;
    if commit.changed.is_empty() {
        return Ok(Verdict { findings: Vec::new(), old_errors: 0, pages: 0 });
    }
    let changed: HashSet<&RelPath> = commit.changed.iter().collect();
    let is_touched = |freshness: &Freshness| {
        changed.contains(&freshness.page.path)
            || freshness.depends_on(|path| changed.contains(path))
            || freshness.citations.iter().any(|checked| checked.state != CitationState::Intact)
            || may_name_an_anchor(freshness.page.text())
    };
    let after = super::lint_within(
        &commit.after,
        paths,
        if keeps_every_name(&commit)? { Scope::Only(&is_touched) } else { Scope::Whole },
    )?;
    let concerns_commit = |finding: &Finding| match finding.severity {
        Level::Error => true,
        _ if finding.rule == stale_page::RULE.name => true,
        severity => severity == Level::Warning && changed.contains(&finding.path),
    };
    let mut findings: Vec<Finding> = after.findings.into_iter().filter(concerns_commit).collect();
    findings.extend(links_to_deleted_topics(&commit)?.into_iter().filter(|finding| finding.path.is_selected_by(paths)));
    let errors = |findings: &[Finding]| findings.iter().filter(|finding| finding.severity == Level::Error).count();
    let all_errors = errors(&findings);
    if !findings.is_empty() {
        drop_old(&commit, &mut findings)?;
    }
    let old_errors = all_errors - errors(&findings);
    for finding in findings
        .iter_mut()
        .filter(|finding| workspace.config.hook.fail_on_stale && finding.rule == stale_page::RULE.name)
    {
        finding.severity = Level::Error;
    }
    Ok(Verdict { findings, old_errors, pages: after.pages })
}

/// Whether every link that led somewhere still does, and nobody needs to know which pages are linked. A page that
/// the commit doesn't touch can then gain an error only through what it cites, or an anchor that it names.
fn keeps_every_name(commit: &Commit) -> Result<bool> {
    let (after, config) = (&commit.after, &commit.after.config);
    let mut orphan_levels = [&config.rules]
        .into_iter()
        .chain(config.overrides.iter().map(|entry| &entry.rules))
        .filter_map(|rules| rules.get(orphan_page::RULE.name));
    if orphan_levels.any(|level| *level <= Level::Warning) || commit.changed.iter().any(|path| !after.exists(path)) {
        return Ok(false);
    }
    let before = commit.before()?;
    let keeps_names = |path: &RelPath| match (Page::load(&before, path), Page::load(after, path)) {
        (Ok(old), Ok(new)) => old.other_names().eq(new.other_names()),
        (old, _) => old.is_err(),
    };
    Ok(commit.changed.iter().filter(|path| after.role(path) == Role::Page).all(keeps_names))
}

/// Errs towards yes. `#L12` is no anchor, and a `#` that opens a line is a heading.
fn may_name_an_anchor(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'#', bytes).any(|at| {
        let after_lines = |lines: &str| {
            lines.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-' || c == 'L').starts_with([')', '"'])
        };
        let is_line = matches!(bytes[at + 1..], [b'L', b'0'..=b'9', ..]) && after_lines(&text[at + 1..]);
        !is_line && at > 0 && !matches!(bytes[at - 1], b'\n' | b'#')
    })
}

/// A page goes on recording that it asked for a topic, so a link to a deleted one would pass for a request.
fn links_to_deleted_topics(commit: &Commit) -> Result<Vec<Finding>> {
    let (after, mut findings) = (&commit.after, Vec::new());
    let topics = after.config.wiki.join("topics");
    let mut deleted: Vec<&RelPath> =
        commit.changed.iter().filter(|path| path.is_in(&topics) && !after.exists(path)).collect();
    if deleted.is_empty() {
        return Ok(findings);
    }
    let (before, wiki, levels) = (commit.before()?, Wiki::new(after), Levels::new(&after.config)?);
    deleted.retain(|path| Page::load(&before, path).is_ok_and(|page| !page.is_placeholder()));
    let mut report = Reporter { wiki: &wiki, levels: &levels, rule: &broken_link::RULE, findings: &mut findings };
    for page in wiki.pages().into_iter().filter(|page| !page.meta.wanted.is_empty()) {
        for link in outbound(&wiki, page) {
            let LinkState::Wanted(name) = link.state else { continue };
            let target = names::topic_path(&after.config, name);
            if deleted.contains(&&target) {
                let hint = "remove the link, or archive the page in place of deleting it";
                report.page(page, link.line, format!("it links to {target}, which this commit deletes"), hint);
            }
        }
    }
    Ok(findings)
}

fn drop_old(commit: &Commit, findings: &mut Vec<Finding>) -> Result<()> {
    let before = commit.before()?;
    let (wiki, sources) = (Wiki::new(&before), Sources::new(&before));
    let is_about_wiki =
        |finding: &Finding| find_rule(finding.rule).is_ok_and(|rule| matches!(rule.check, Check::Wiki(_)));
    let scope = if findings.iter().any(is_about_wiki) { Scope::Whole } else { Scope::PagesAlone };
    let deleted: HashSet<&RelPath> = commit.changed.iter().filter(|path| !commit.after.exists(path)).collect();
    let pages: Vec<&Page> = match scope {
        Scope::Whole | Scope::Only(_) => wiki.pages(),
        Scope::PagesAlone => {
            let paths: HashSet<&RelPath> =
                findings.iter().map(|finding| &finding.path).chain(deleted.iter().copied()).collect();
            paths.into_iter().filter_map(|path| wiki.page(path)).collect()
        }
    };
    let old_findings = check(&wiki, &sources, &assess(&wiki, &sources, &pages), scope)?;
    // Lines shift, so a finding is known by its words. A renamed page brings its old faults along: deleted
    // and added pages share the key `None`.
    let mut old = HashMap::<(Option<&RelPath>, &str, &str), usize>::default();
    for finding in &old_findings {
        *old.entry((Some(&finding.path).filter(|path| !deleted.contains(path)), finding.rule, &finding.message))
            .or_default() += 1;
    }
    let new = findings.iter().filter(|finding| {
        let key = (Some(&finding.path).filter(|path| before.exists(path)), finding.rule, finding.message.as_str());
        old.get_mut(&key).and_then(|count| count.checked_sub(1).map(|left| *count = left)).is_none()
    });
    *findings = new.cloned().collect();
    Ok(())
}
