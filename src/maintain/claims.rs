//! Having a model judge whether cited lines bear their claims out, which the gate can't know.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::report::Outcome;
use super::session::{Session, Step};
use super::steer::json_in;
use crate::evidence::assess;
use crate::lint::{self, Finding};
use crate::source::Sources;
use crate::task::review::{Claim, cited_claims};
use crate::wiki::Wiki;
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

/// A sentence that cites several places is one claim.
fn claims(workspace: &Workspace, page: &RelPath) -> Vec<Vec<Claim>> {
    let (wiki, sources) = (Wiki::new(workspace), Sources::new(workspace));
    let mut claims = Vec::<Vec<Claim>>::new();
    for claim in assess(&wiki, &sources, wiki.page(page).as_slice())
        .iter()
        .flat_map(|freshness| cited_claims(&sources, freshness))
    {
        match claims.last_mut().filter(|last| last[0].claim == claim.claim) {
            Some(last) => last.push(claim),
            None => claims.push(vec![claim]),
        }
    }
    claims
}

fn show((at, places): (usize, &Vec<Claim>)) -> String {
    let evidence: String =
        places.iter().map(|place| format!("{}\n\n{}", place.span, fenced("text", &place.text))).collect();
    format!("### Claim {}\n\n{}\n\n{evidence}", at + 1, places[0].claim)
}

/// Each claim of a page, numbered, beside its cited lines.
pub fn listed(workspace: &Workspace, page: &RelPath) -> Vec<String> {
    claims(workspace, page).iter().enumerate().map(show).collect()
}

pub fn check(session: &mut Session, policy: &str, pages: &[RelPath]) -> Result<Value> {
    let model =
        session.options.backend.model().ok_or_else(|| fault("there is no model to judge", "choose a model backend"))?;
    let before = session.findings.len();
    for page in pages.iter().filter(|_| !session.options.dry_run).collect::<Vec<_>>() {
        session.host.progress(Step { tool: "check_claims", page: Some(page), status: "started", message: "" });
        let claims = claims(session.workspace, page);
        let (verdicts, trouble) = judge(model, policy, &claims);
        let (mut unsupported, mut unjudged) = (0, 0);
        for (at, places) in claims.iter().enumerate() {
            match verdicts.iter().find(|verdict| verdict.claim == at + 1) {
                Some(verdict) if verdict.supported => {}
                Some(verdict) => {
                    unsupported += 1;
                    session.findings.push(Finding {
                        rule: "unsupported-claim",
                        severity: Level::Error,
                        path: page.clone(),
                        line: places[0].line,
                        message: format!("{} doesn't support: {}", places[0].span, places[0].claim),
                        hint: format!("the model says: {}", verdict.reason),
                    });
                }
                None => unjudged += 1,
            }
        }
        let findings = lint::lint(session.workspace, std::slice::from_ref(page))?.findings;
        session.findings.extend(findings.into_iter().filter(|finding| finding.severity != Level::Info));
        match (unjudged, trouble) {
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
    Ok(json!(session.findings[before..]))
}

/// The verdicts, and the last thing that went wrong.
fn judge(model: &Model, policy: &str, claims: &[Vec<Claim>]) -> (Vec<Verdict>, Option<String>) {
    let system = format!("{policy}\n\n{JUDGE}");
    let (room, mut batches) = (model.prompt_bytes().saturating_sub(system.len()).min(40_000), Vec::<String>::new());
    for claim in claims.iter().enumerate().map(show) {
        match batches.last_mut().filter(|batch| batch.len() + claim.len() <= room) {
            Some(batch) => *batch += &claim,
            None => batches.push(claim),
        }
    }
    let (mut verdicts, mut trouble) = (Vec::new(), None);
    for batch in batches {
        match model.ask(&[Message::System(system.trim().into()), Message::User(batch)]) {
            Ok(reply) => verdicts.extend(
                json_in(&reply)
                    .and_then(|json| Vec::<Verdict>::deserialize(&json["verdicts"]).ok())
                    .into_iter()
                    .flatten(),
            ),
            Err(error) => trouble = Some(error.message().to_owned()),
        }
    }
    (verdicts, trouble)
}
