//! The rules, and the one run over a wiki that applies them. Only [`fix`] writes.

mod fix;
mod levels;
mod links;
mod rules;
mod staged;

use std::cell::OnceCell;

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

pub use fix::fix;
pub use links::{LinkState, Outbound, outbound};
pub use rules::{RULES, conflict_marker, find_rule, prompt_files, uncited_claims};
pub use staged::lint_staged;

use crate::evidence::{Freshness, assess};
use crate::source::Sources;
use crate::wiki::{Page, Wiki};
use crate::workspace::{Level, RelPath, Workspace};
use levels::Levels;

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Level,
    pub path: RelPath,
    pub line: usize,
    pub message: String,
    pub hint: String,
}

pub struct Rule {
    pub name: &'static str,
    pub level: Level,
    /// Markdown, for `lint --explain` and the docs. Its first paragraph is one line that stands alone.
    pub explanation: &'static str,
    check: Check,
}

enum Check {
    Page(fn(&PageUnderCheck, &mut Reporter)),
    /// Like `Page`, but also applied to indexes that a person keeps.
    Text(fn(&PageUnderCheck, &mut Reporter)),
    Wiki(fn(&WikiUnderCheck, &mut Reporter)),
}

impl Rule {
    pub fn summary(&self) -> &'static str {
        self.explanation.lines().next().unwrap_or_default()
    }
}

struct PageUnderCheck<'a> {
    wiki: &'a Wiki<'a>,
    sources: &'a Sources<'a>,
    page: &'a Page,
    freshness: &'a Freshness<'a>,
    links: Vec<Outbound<'a>>,
    conflict: OnceCell<Option<usize>>,
}

struct WikiUnderCheck<'a> {
    wiki: &'a Wiki<'a>,
    pages: &'a [Freshness<'a>],
    /// For each page, the other pages that it links to.
    links: &'a [Vec<RelPath>],
}

/// Takes one rule's findings, and applies the user's levels and comments to them.
struct Reporter<'a> {
    wiki: &'a Wiki<'a>,
    levels: &'a Levels,
    rule: &'static Rule,
    findings: &'a mut Vec<Finding>,
}

impl Reporter<'_> {
    fn page(&mut self, page: &Page, line: usize, message: impl Into<String>, hint: impl Into<String>) {
        if !levels::is_silenced(page, self.rule.name, line) {
            self.file(&page.path, line, message, hint);
        }
    }

    fn file(&mut self, path: &RelPath, line: usize, message: impl Into<String>, hint: impl Into<String>) {
        let severity = self.levels.of(self.rule, path);
        if severity != Level::Off {
            let allowed = &self.wiki.workspace.config.allow_secrets;
            let message = crate::source::secrets::mask(&message.into(), allowed).into_owned();
            self.findings.push(Finding {
                rule: self.rule.name,
                severity,
                path: path.clone(),
                line,
                message,
                hint: hint.into(),
            });
        }
    }
}

pub struct Linted {
    /// By path and line.
    pub findings: Vec<Finding>,
    pub pages: usize,
}

/// Lints the pages at `paths` and those that rest on sources there; with no paths, everything.
pub fn lint(workspace: &Workspace, paths: &[RelPath]) -> Result<Linted> {
    lint_within(workspace, paths, Scope::Whole)
}

fn lint_within(workspace: &Workspace, paths: &[RelPath], scope: Scope) -> Result<Linted> {
    let (wiki, sources) = (Wiki::new(workspace), Sources::new(workspace));
    let pages = assess(&wiki, &sources, &wiki.pages());
    let findings = check(&wiki, &sources, &pages, scope)?;
    let chosen = |path: &RelPath| path.is_selected_by(paths);
    let mut linted = Linted { findings, pages: pages.len() };
    if !paths.is_empty() {
        let covered = pages.iter().filter(|freshness| chosen(&freshness.page.path) || freshness.depends_on(chosen));
        let covered: HashSet<&RelPath> = covered.map(|freshness| &freshness.page.path).collect();
        linted.findings.retain(|finding| chosen(&finding.path) || covered.contains(&finding.path));
        linted.pages = covered.len();
    }
    // Freeing every page takes a tenth of the run, and gains nothing so near the end of it.
    std::mem::forget(pages);
    std::mem::forget(wiki);
    Ok(linted)
}

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Whole,
    /// The rules about one page are applied only to these. `orphan-page` then says too much.
    Only(&'a (dyn Fn(&Freshness) -> bool + Sync)),
    /// The given pages are only some, so rules about the whole wiki are left out.
    PagesAlone,
}

pub fn check(wiki: &Wiki, sources: &Sources, pages: &[Freshness], scope: Scope) -> Result<Vec<Finding>> {
    let levels = Levels::new(&wiki.workspace.config)?;
    let check_page = |freshness: &Freshness, is_page: bool| {
        // A copy, so that what the rules parse is freed with it and memory doesn't grow by every page's syntax.
        let page = &freshness.page.clone();
        let subject =
            PageUnderCheck { wiki, sources, page, freshness, links: outbound(wiki, page), conflict: OnceCell::new() };
        let mut findings = Vec::new();
        for rule in RULES {
            match rule.check {
                Check::Page(check) if is_page => {
                    check(&subject, &mut Reporter { wiki, levels: &levels, rule, findings: &mut findings })
                }
                Check::Text(check) => {
                    check(&subject, &mut Reporter { wiki, levels: &levels, rule, findings: &mut findings })
                }
                _ => {}
            }
        }
        let targets = subject
            .links
            .iter()
            .filter_map(Outbound::page)
            .filter(|target| **target != page.path && !page.meta.is_archived());
        (findings, targets.cloned().collect::<Vec<_>>())
    };
    let (findings, linked): (Vec<Vec<Finding>>, Vec<Vec<RelPath>>) = pages
        .par_iter()
        .filter(|page| if let Scope::Only(wanted) = scope { wanted(page) } else { true })
        .map(|page| check_page(page, true))
        .unzip();
    let mut findings: Vec<Finding> = findings.into_iter().flatten().collect();
    for page in &wiki.foreign_indexes() {
        findings.extend(check_page(&Freshness::of_nothing(page), false).0);
    }
    if !matches!(scope, Scope::PagesAlone) {
        let subject = WikiUnderCheck { wiki, pages, links: &linked };
        findings.par_extend(RULES.par_iter().with_max_len(1).flat_map_iter(|rule| {
            let mut findings = Vec::new();
            if let Check::Wiki(check) = rule.check {
                check(&subject, &mut Reporter { wiki, levels: &levels, rule, findings: &mut findings });
            }
            findings
        }));
    }
    findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(findings)
}
