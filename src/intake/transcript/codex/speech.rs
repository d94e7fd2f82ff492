//! Telling what a person typed from what Codex wrote in their name, or around their words.

use serde_json::Value;

use crate::intake::transcript::questions::strings;
use crate::intake::transcript::{Speaker, inside, parts, texts};

/// How the host's text opens. Stored keys depend on this list, so it can't grow: the next one can.
const NOT_SPEECH: &[&str] = &[
    "<environment_context>",
    "# AGENTS.md instructions",
    "<skill>",
    "<user_instructions>",
    "<INSTRUCTIONS>",
    "<turn_aborted>",
    "<user_shell_command>",
    "<subagent_notification>",
    "<image",
    "</image>",
];
const ALSO_NOT_SPEECH: &[&str] = &[
    "<recommended_plugins>",
    "<hook_prompt",
    "<codex_internal_context",
    "<goal_context>",
    "<agent_message_board_notification>",
    "<heartbeat>",
    "Warning: The maximum number of unified exec processes",
    "Warning: apply_patch was requested via ",
    "Warning: Your account was flagged",
];
/// An editor or the desktop app puts open files, comments and the like above one of these.
const REQUEST: [&str; 2] = ["## My request for Codex:", "## My request:"];

fn opens_with(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.trim_start().starts_with(opening))
}

/// The text that a message's key is made of.
pub fn key_text(speaker: Speaker, content: &Value) -> String {
    let kept = texts(content).filter(|text| speaker == Speaker::Assistant || !opens_with(text, NOT_SPEECH));
    Vec::from_iter(kept).join("\n\n").rsplit(REQUEST[0]).next().unwrap_or_default().to_owned()
}

/// `last_goal` is the whole of a goal that is too long to be repeated.
pub fn typed(content: &Value, last_goal: &str) -> String {
    let unwrapped = |text: &str| {
        if opens_with(text, &["<codex_internal_context source=\"user_goal\""]) {
            goal(text, last_goal)
        } else if opens_with(text, &["<external_"]) && text.contains("</external_") {
            None
        } else if opens_with(text, &["<realtime_delegation>"]) {
            inside(text, "input").map(|said| html_escape::decode_html_entities(said).into())
        } else {
            (!opens_with(text, NOT_SPEECH) && !opens_with(text, ALSO_NOT_SPEECH)).then(|| text.to_owned())
        }
    };
    let text = Vec::from_iter(texts(content).filter_map(unwrapped)).join("\n\n");
    // A person may quote the heading too, but what the host puts above it opens with a heading or a tag.
    let split = REQUEST.iter().filter_map(|heading| text.split_once(heading)).max_by_key(|(_, request)| request.len());
    let (above, request) = split.filter(|_| opens_with(&text, &["#", "<"])).unwrap_or(("", &text));
    let replies =
        inside(request, "send_user_message_question_reply").and_then(|json| serde_json::from_str::<Value>(json).ok());
    let reply =
        |it: &Value| format!("(Asked: {})\n{}", strings(&it["question"]).concat(), strings(&it["answer"]).join("\n"));
    let request =
        replies.map_or(vec![request.trim().to_owned()], |replies| parts(&replies).iter().map(reply).collect());
    [comments(above), request].concat().join("\n\n")
}

fn goal(text: &str, whole: &str) -> Option<String> {
    let json = text.split_once("User set the goal: ")?.1.lines().next()?;
    let goal = serde_json::from_str::<String>(json).ok().filter(|goal| !goal.starts_with("[objective omitted"));
    Some(format!("(Setting the goal.)\n{}", goal.as_deref().unwrap_or(whole)))
}

/// What was typed beside a reply or a diff.
fn comments(above: &str) -> Vec<String> {
    let notes: Value =
        inside(above, "response-annotations").and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let on_reply = |note: &Value| Some(format!("(On “{}”.)\n{}", note["text"].as_str()?, note["annotation"].as_str()?));
    let on_diff = |comment: &str| {
        let (about, words) = comment.split_once("\nComment:\n")?;
        let file = about.lines().find_map(|line| line.strip_prefix("File: ")).unwrap_or("the diff");
        Some(format!("(On {file}.)\n{}", words.split("\n# ").next()?.trim()))
    };
    parts(&notes)
        .iter()
        .filter_map(on_reply)
        .chain(above.split("## User Comment ").skip(1).filter_map(on_diff))
        .collect()
}
