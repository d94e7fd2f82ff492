//! Having a model judge whether cited lines bear their claims out, which the gate can't know.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::outcome::Outcome;
use super::reply::json_in;
use super::session::{Session, Step};
use crate::check::rules::unsupported_claim;
use crate::claims::{ShownClaim, shown_claims};
use crate::evidence::assess;
use crate::lint;
use crate::wiki::Snapshot;
use crate::wiki::markdown::fenced;
use crate::workspace::{Level, RelPath, Workspace, fault};
use crate::writer::{Message, Model};

const JUDGE: &str = include_str!("../../prompts/maintain/judge.md");

#[derive(Deserialize)]
struct Verdict {
    claim: usize,
    supported: bool,
    #[serde(default)]
    reason: String,
}

fn claims(wiki: &Snapshot, page: &RelPath) -> Vec<ShownClaim> {
    assess(wiki, wiki.page(page).as_slice())
        .iter()
        .flat_map(|freshness| shown_claims(&wiki.sources, freshness))
        .collect()
}

fn show((at, claim): (usize, &ShownClaim)) -> String {
    let evidence: String =
        claim.evidence.iter().map(|lines| format!("{}\n\n{}", lines.span, fenced("text", &lines.text))).collect();
    format!("### Claim {}\n\n{}\n\n{evidence}", at + 1, claim.text)
}

/// Each claim of a page, numbered, beside its cited lines.
pub fn listed(workspace: &Workspace, page: &RelPath) -> Vec<String> {
    claims(&Snapshot::new(workspace), page).iter().enumerate().map(show).collect()
}

pub fn check(session: &mut Session, policy: &str, pages: &[RelPath]) -> Result<Value> {
    let model =
        session.options.backend.model().ok_or_else(|| fault("there is no model to judge", "choose a model backend"))?;
    let (wiki, before) = (Snapshot::new(session.workspace), session.findings.len());
    if session.options.dry_run {
        return Ok(json!([]));
    }
    for page in pages {
        session.host.progress(Step { tool: "check_claims", page: Some(page), status: "started", message: "" });
        let claims = claims(&wiki, page);
        let (verdicts, failure) = judge(model, policy, &claims);
        let (mut unsupported, mut unjudged) = (0, 0);
        for (at, claim) in claims.iter().enumerate() {
            match verdicts.iter().find(|verdict| verdict.claim == at + 1) {
                Some(verdict) if verdict.supported => {}
                Some(verdict) => {
                    unsupported += 1;
                    let message = format!("{} doesn't support: {}", claim.evidence[0].span, claim.text);
                    let hint = format!("the model says: {}", verdict.reason);
                    session.findings.push(unsupported_claim::RULE.finding(page, claim.line, message, hint));
                }
                None => unjudged += 1,
            }
        }
        match (unjudged, failure) {
            (0, _) => {
                session.record(page, Outcome::Checked, format!("{unsupported} of {} claims unsupported", claims.len()))
            }
            (_, why) => {
                let why = why.unwrap_or("the model gave no verdict".into());
                session.record(
                    page,
                    Outcome::Failed,
                    format!("{unjudged} of {} claims were not judged: {why}", claims.len()),
                )
            }
        }
    }
    let findings = lint::lint(session.workspace, pages)?.findings;
    session.findings.extend(findings.into_iter().filter(|finding| finding.severity != Level::Info));
    Ok(json!(session.findings[before..]))
}

/// The verdicts, and the last thing that went wrong.
fn judge(model: &Model, policy: &str, claims: &[ShownClaim]) -> (Vec<Verdict>, Option<String>) {
    let system = format!("{policy}\n\n{JUDGE}");
    let (room, mut batches) = (model.prompt_bytes().saturating_sub(system.len()).min(40_000), Vec::<String>::new());
    for claim in claims.iter().enumerate().map(show) {
        match batches.last_mut().filter(|batch| batch.len() + claim.len() <= room) {
            Some(batch) => *batch += &claim,
            None => batches.push(claim),
        }
    }
    let (mut verdicts, mut failure) = (Vec::new(), None);
    for batch in batches {
        match model.ask(&[Message::System(system.trim().into()), Message::User(batch)]) {
            Ok(reply) => verdicts.extend(
                json_in(&reply)
                    .and_then(|json| Vec::<Verdict>::deserialize(&json["verdicts"]).ok())
                    .into_iter()
                    .flatten(),
            ),
            Err(error) => failure = Some(error.message().to_owned()),
        }
    }
    (verdicts, failure)
}
