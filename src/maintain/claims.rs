//! `check_claims`: the judge of `verify`, under a workflow's own policy, and with nothing stored.

use anyhow::Result;
use serde_json::{Value, json};

use super::outcome::Outcome;
use super::session::{Session, Step};
use crate::check::Finding;
use crate::check::rules::unsupported_claim;
use crate::claims::{ClaimFilter, ClaimToJudge, cases};
use crate::evidence::{Freshness, assess};
use crate::gate::{RawVerdict, VerdictBatch};
use crate::lint;
use crate::prompt::{CaseWriter, judges_brief};
use crate::wiki::{Page, Snapshot};
use crate::workspace::{Level, RelPath, Workspace, fault};
use crate::writer::rulings;

/// Every claim that cites lines which exist, in the order of the page.
fn all_cases<'a>(wiki: &Snapshot, freshness: &'a Freshness<'a>) -> Vec<ClaimToJudge<'a>> {
    let mut all = Vec::from_iter(
        [false, true].into_iter().flat_map(|stale| cases(wiki, freshness, ClaimFilter { stale, again: true })),
    );
    all.sort_by_key(|case| case.claim.range.start);
    all
}

/// Each claim of a page, numbered, beside its cited lines.
pub fn listed(workspace: &Workspace, page: &RelPath) -> Vec<String> {
    let wiki = Snapshot::new(workspace);
    let (pages, mut writer) = (assess(&wiki, wiki.page(page).as_slice()), CaseWriter::new(&wiki, usize::MAX));
    let cases = pages.iter().flat_map(|freshness| all_cases(&wiki, freshness));
    cases.zip(1..).map(|(case, number)| writer.write(number, &case)).collect()
}

pub fn check(session: &mut Session, policy: &str, pages: &[RelPath]) -> Result<Value> {
    let model =
        session.options.backend.model().ok_or_else(|| fault("there is no model to judge", "choose a model backend"))?;
    let (wiki, before) = (Snapshot::new(session.workspace), session.findings.len());
    if session.options.dry_run {
        return Ok(json!([]));
    }
    for freshness in assess(&wiki, &Vec::from_iter(pages.iter().filter_map(|path| wiki.page(path)))) {
        let (page, cases) = (freshness.page, all_cases(&wiki, &freshness));
        session.host.progress(Step { tool: "check_claims", page: Some(&page.path), status: "started", message: "" });
        let brief =
            format!("{}## The workflow's policy\n\n{}\n\n", judges_brief(wiki.workspace, page, false)?, policy.trim());
        let batch =
            VerdictBatch { wiki: &wiki, page: &page.path, cases: (1..).zip(&cases).collect(), needs_quotes: false };
        let rulings = rulings(model, &brief, &batch, 1);
        let rejected = Vec::from_iter(rulings.by_number.values().filter(|ruling| !ruling.supported));
        session.findings.extend(rejected.iter().map(|ruling| finding(page, batch.cases[&ruling.claim], ruling)));
        let (all, why) = (
            cases.len(),
            rulings.error.as_ref().map_or("the model gave no verdict that holds", |error| error.message()),
        );
        match all - rulings.by_number.len() {
            0 => {
                session.record(&page.path, Outcome::Checked, format!("{} of {all} claims unsupported", rejected.len()))
            }
            left => {
                session.record(&page.path, Outcome::Failed, format!("{left} of {all} claims were not judged: {why}"))
            }
        }
    }
    let findings = lint::lint(session.workspace, pages)?.findings;
    session.findings.extend(findings.into_iter().filter(|finding| finding.severity != Level::Info));
    Ok(json!(session.findings[before..]))
}

fn finding(page: &Page, case: &ClaimToJudge, ruling: &RawVerdict) -> Finding {
    let places: Vec<String> = case.places().map(ToString::to_string).collect();
    let message =
        format!("{} doesn't support: {}", places.join(", "), crate::evidence::brief(&case.claim.text, usize::MAX));
    let hint = format!("the model says: {}", ruling.reason.as_deref().unwrap_or("nothing more"));
    let finding = unsupported_claim::RULE.finding(&page.path, page.line_at(case.claim.range.start), message, hint);
    Finding { severity: Level::Error, ..finding }
}
