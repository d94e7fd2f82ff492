//! The decisions that pass through tools: questions and their answers, plans, and the reasons for a rejection.

use std::collections::VecDeque;

use serde_json::Value;

use super::speech::without_asides;
use crate::intake::transcript::questions::{answered, approval, asked, rejection, strings};
use crate::intake::transcript::{Entry, Event, Speaker, joined, parts};

/// It must open the result: a file that a tool read may hold the same words.
const REJECTED: &str = "The user doesn't want to proceed with this tool use.";
const BEFORE_THE_REASON: [&str; 2] = ["the user said:", "reason for the rejection:"];
const MOST_OPEN_CALLS: usize = 100;

struct Call {
    id: Value,
    name: String,
    questions: Value,
    plan: Option<String>,
}

#[derive(Default)]
pub struct Tools(VecDeque<Call>);

fn entries(place: &str, events: Vec<Event>) -> Vec<Entry> {
    events.into_iter().enumerate().map(|(at, event)| Entry::new(&format!("{place} tool {at}"), event)).collect()
}

impl Tools {
    /// The questions and plans among a reply's calls.
    pub fn note_calls(&mut self, place: &str, content: &Value) -> Vec<Entry> {
        let mut events = Vec::new();
        for block in parts(content).iter().filter(|block| block["type"] == "tool_use") {
            let (name, input) = (block["name"].as_str().unwrap_or_default(), &block["input"]);
            let questions = if name == "AskUserQuestion" { input["questions"].clone() } else { Value::Null };
            let plan = input["plan"].as_str().filter(|_| name == "ExitPlanMode").map(str::to_owned);
            events.extend(
                asked(&questions).into_iter().chain(plan.clone().map(|plan| Event::Said(Speaker::Assistant, plan))),
            );
            self.0.push_front(Call { id: block["id"].clone(), name: name.into(), questions, plan });
        }
        self.0.truncate(MOST_OPEN_CALLS);
        entries(place, events)
    }

    /// What the user said through the results in a record.
    pub fn answers(&self, place: &str, record: &Value) -> Vec<Entry> {
        let results = parts(&record["message"]["content"]).iter().filter(|block| block["type"] == "tool_result");
        let of_result = |result: &Value| {
            let call = self.0.iter().find(|call| call.id == result["tool_use_id"]);
            // What these print is a file's text, which may open with any words.
            if result["is_error"] != true
                && call.is_some_and(|call| ["Read", "Bash", "Grep"].contains(&call.name.as_str()))
            {
                return Vec::new();
            }
            answer(call, &without_asides(&joined(&result["content"])), &record["toolUseResult"])
        };
        entries(place, results.flat_map(of_result).collect())
    }
}

fn answer(call: Option<&Call>, text: &str, details: &Value) -> Vec<Event> {
    let name = call.map(|call| call.name.as_str());
    if let Some(rest) = text.strip_prefix(REJECTED) {
        return Vec::from_iter(reason(rest).map(|words| match name {
            Some("ExitPlanMode") => rejection("the plan", &words),
            Some("AskUserQuestion") => Event::Interjected(words),
            _ => rejection(&name.map_or("a tool call".into(), |name| format!("a call of {name}")), &words),
        }));
    }
    match name {
        Some("ExitPlanMode") if text.starts_with("User has approved") => {
            // The call may name only the plan's file, or the user may have edited it.
            let is_new =
                |plan: &&str| call.and_then(|call| call.plan.as_deref()).is_none_or(|own| own.trim() != plan.trim());
            let plan = details["plan"].as_str().filter(is_new).map(|plan| Event::Said(Speaker::Assistant, plan.into()));
            plan.into_iter().chain([approval()]).collect()
        }
        // The sentence that holds the answers changes with the version, and escapes nothing.
        Some("AskUserQuestion") | None if details["answers"].is_object() => {
            let questions = details.get("questions").or(call.map(|call| &call.questions)).unwrap_or(&Value::Null);
            let answers = answered(questions, |_, question| {
                let question = question["question"].as_str().unwrap_or_default();
                [strings(&details["answers"][question]), strings(&details["annotations"][question]["notes"])].concat()
            });
            answers.into_iter().chain(strings(&details["response"]).into_iter().map(Event::Interjected)).collect()
        }
        // A subagent's records have only the sentence.
        Some("AskUserQuestion") => {
            let said = text.strip_prefix("User has answered your questions: ");
            Vec::from_iter(
                said.and_then(|said| said.split(". You can now continue").next())
                    .map(|it| Event::Interjected(it.into())),
            )
        }
        _ => Vec::new(),
    }
}

fn reason(rejection: &str) -> Option<String> {
    let words = BEFORE_THE_REASON
        .iter()
        .filter_map(|opening| Some(rejection.split_once(opening)?.1))
        .max_by_key(|it| it.len())?;
    let words = words.split("\nNote: The user's next message").next()?.trim();
    // The host's own words, around the answers that were given so far.
    let words = if words.starts_with("The user wants to clarify these questions.") {
        Vec::from_iter(words.split("\n  Answer: ").skip(1).filter_map(|it| it.split("\n- \"").next())).join("\n")
    } else {
        words.to_owned()
    };
    Some(words).filter(|words| !words.is_empty())
}
