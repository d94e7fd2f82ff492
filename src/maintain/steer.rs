//! The one loop in which a model steers. It speaks plain JSON, so it works on every backend.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::outcome::Outcome;
use super::outcome::Status;
use super::session::{Job, Session, Step};
use super::tool::Tool;
use super::tools::{Arguments, audience_of};
use super::workflow::Scope;
use crate::source::secrets;
use crate::wiki::markdown::fenced;
use crate::wiki::reply::json_in;
use crate::wiki::{Audience, Snapshot};
use crate::workspace::{Fault, RelPath, fault};
use crate::writer::{Message, Model};

const LONGEST_RESULT: usize = 16_000;
const FORGOTTEN: &str = "(This result no longer fits. Call the tool again if you need it.)";

pub fn steer(session: &mut Session, job: &mut Job, model: &Model, words: &str) {
    let (workflow, room) = (job.workflow, LONGEST_RESULT.min(model.prompt_bytes() / 4));
    let limit = workflow.calls.unwrap_or_default();
    let tools: String = workflow.tools.iter().map(|tool| format!("- {tool} {}\n", tool.usage())).collect();
    let protocol = include_str!("../../prompts/maintain/steer.md");
    let system =
        format!("{protocol}\n## Tools\n\nYou have {limit} calls.\n\n{tools}\n## Policy\n\n{}", workflow.policy);
    // One model can't work on both: what it read of a private page could reach a tracked one.
    let wiki = Snapshot::new(session.workspace);
    if audience_of(job, &wiki) != Audience::Owner {
        let is_private = |page: &RelPath, _: &mut Vec<String>| wiki.workspace.is_private_page(page);
        let private = Vec::from_iter(job.scope.extract_if(.., is_private).map(|(page, _)| page));
        for page in private.iter().filter(|_| workflow.scope != Scope::Wiki) {
            session.record(
                page,
                Outcome::Skipped,
                "it is private, and the others aren't; run the workflow again for it",
            );
        }
    }
    let scope = match workflow.scope {
        Scope::Wiki => "Every page.".into(),
        _ => job.scope.iter().map(|(page, faults)| format!("- {page}: {}\n", faults.join("; "))).collect::<String>(),
    };
    let request = format!(
        "# Request\n\n{}\n\n# Scope\n\n{}",
        if words.is_empty() { &workflow.name } else { words },
        bounded(&scope, room)
    );
    let mut messages = vec![Message::System(system), Message::User(request)];
    let (outcomes_before, mut last_failed) = (session.outcomes.len(), false);
    for calls in 0.. {
        if session.options.is_spent() && model.stopped().is_none() {
            return session.end(Status::Unfinished, "the token budget is spent", "run the command again for the rest");
        }
        let reply = match model.ask(&messages) {
            Ok(reply) => reply,
            Err(error) => {
                return session.end(
                    Status::Stopped,
                    error.message(),
                    model.stopped().map_or("run the command again", |fault| &fault.hint),
                );
            }
        };
        let json = json_in(&reply).unwrap_or_default();
        if let Some(summary) = json["summary"].as_str()
            && json["tool"].is_null()
        {
            session.summary = (!workflow.writes()).then(|| summary.to_owned());
            if last_failed && workflow.writes() && session.outcomes.len() == outcomes_before {
                session.end(
                    Status::Unfinished,
                    "the model gave up after a call that failed, and changed nothing",
                    "run the command again, or use a stronger model",
                );
            }
            return;
        }
        if calls == limit {
            return session.end(
                Status::Unfinished,
                format!("{} reached its limit of {limit} calls", workflow.name),
                "run the command again for what is left",
            );
        }
        let name = json["tool"].as_str().unwrap_or("none");
        session.host.progress(Step { tool: name, page: None, status: "started", message: "" });
        let (status, result) = match call(session, job, &json) {
            Ok(Value::String(text)) => ("finished", text),
            Ok(other) => ("finished", other.to_string()),
            Err(error) => ("failed", format!("Error: {error:#}; {}", Fault::from(&error).hint)),
        };
        last_failed = status == "failed";
        let result = secrets::mask(&result, &session.workspace.config.allow_secrets);
        session.host.progress(Step {
            tool: name,
            page: None,
            status,
            message: if status == "failed" { &result } else { "" },
        });
        if job.confirmed.as_ref().is_some_and(|confirmed| confirmed.is_empty()) {
            return;
        }
        messages.extend([
            Message::Assistant(reply),
            Message::User(format!("Result:\n\n{}", fenced("text", &bounded(&result, room)))),
        ]);
        forget_oldest(&mut messages, model.prompt_bytes());
    }
}

fn call(session: &mut Session, job: &mut Job, json: &Value) -> Result<Value> {
    let Some(name) = json["tool"].as_str() else {
        return Err(fault("that is no tool call", r#"reply with {"tool": …, "arguments": {…}} or {"summary": …}"#));
    };
    let tool = Tool::deserialize(&json["tool"]).ok().filter(|tool| job.workflow.tools.contains(tool));
    let tool = tool.ok_or_else(|| fault(format!("there is no tool called {name}"), "use one that is listed"))?;
    let given = ["arguments", "args", "input"].iter().find_map(|key| json.get(key)).filter(|given| !given.is_null());
    let arguments = given.map_or(Ok(Arguments::default()), Arguments::deserialize);
    let arguments = arguments
        .map_err(|error| fault(format!("bad arguments: {error}"), format!("{tool} takes {}", tool.usage())))?;
    let pages = arguments.pages(&Snapshot::new(session.workspace))?;
    session.call(job, tool, &arguments, &pages)
}

fn bounded(text: &str, most: usize) -> String {
    match text.split_at(text.floor_char_boundary(most)) {
        (all, "") => all.to_owned(),
        (start, rest) => format!("{start}\n(Cut here: {} more bytes. Ask for fewer pages or lines.)", rest.len()),
    }
}

/// Results come second in each pair after the opening two messages. The newest is always kept.
fn forget_oldest(messages: &mut [Message], room: usize) {
    for at in (3..messages.len() - 1).step_by(2) {
        if messages.iter().map(|message| message.text().len()).sum::<usize>() > room {
            messages[at] = Message::User(FORGOTTEN.into());
        }
    }
}
