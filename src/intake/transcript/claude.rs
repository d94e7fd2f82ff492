//! Claude Code. Records are taken in file order: following their parents would lose parallel calls.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Conversation, Entry, Event, Host, Reader, Sink, Speaker, called, texts};
use crate::wiki::names;

/// How text opens that the host wrote in the user's name.
const NOT_SPEECH: &[&str] = &[
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification>",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Caveat: The messages below were generated",
];

static ASIDES: LazyLock<Regex> = LazyLock::new(|| {
    let spans = ["system-reminder", "ide_opened_file", "ide_selection"].map(|tag| format!("<{tag}>.*?</{tag}>"));
    Regex::new(&format!("(?s){}", spans.join("|"))).expect("the pattern is valid")
});

pub struct Claude {
    conversation: Conversation,
    is_named_by_user: bool,
}

impl Claude {
    pub fn new(file: &Path) -> Self {
        Self { conversation: Conversation::new(Host::Claude, file), is_named_by_user: false }
    }
}

impl Reader for Claude {
    fn record(&mut self, record: &Value, sink: &mut dyn Sink) -> ControlFlow<()> {
        let (conversation, text) = (&mut self.conversation, |key: &str| record[key].as_str());
        conversation.note_time(&record["timestamp"]);
        conversation.note_folder(text("cwd"));
        conversation.session = conversation.session.take().or(text("sessionId").map(str::to_owned));
        let title = text("customTitle").or(text("aiTitle").filter(|_| !self.is_named_by_user));
        conversation.title = title.map(str::to_owned).or(conversation.title.take());
        self.is_named_by_user |= text("customTitle").is_some();

        let (content, attachment) = (&record["message"]["content"], &record["attachment"]);
        let is_bookkeeping =
            ["isMeta", "isCompactSummary", "isApiErrorMessage"].iter().any(|flag| record[flag] == true);
        let is_delegated = record["isSidechain"] == true && record["origin"]["kind"] != "human";
        let typed = |content| {
            texts(content)
                .filter_map(|text| typed(if is_delegated { Speaker::Parent } else { Speaker::User }, text))
                .collect()
        };
        let events: Vec<Event> = match text("type") {
            _ if is_bookkeeping || record["message"]["model"] == "<synthetic>" => Vec::new(),
            Some("user") => typed(content),
            Some("attachment") if attachment["type"] == "queued_command" && attachment["commandMode"] == "prompt" => {
                typed(&attachment["prompt"])
            }
            Some("assistant") => content
                .as_array()
                .map_or(std::slice::from_ref(content), Vec::as_slice)
                .iter()
                .filter_map(reply)
                .collect(),
            _ => Vec::new(),
        };
        let place = text("uuid").or(text("timestamp")).or(attachment["timestamp"].as_str()).unwrap_or(&conversation.id);
        let mut events = events.into_iter().enumerate();
        events.try_for_each(|(at, event)| sink.take(conversation, Entry::new(&format!("{place} {at}"), event)))
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        sink.finish(&self.conversation);
    }
}

fn typed(speaker: Speaker, text: &str) -> Option<Event> {
    let text = ASIDES.replace_all(text, "");
    if !NOT_SPEECH.iter().any(|opening| text.trim_start().starts_with(opening)) {
        return Some(Event::Said(speaker, text.into_owned()));
    }
    let inside = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split(&format!("</{tag}>")).next()?.trim());
    let name = inside("command-name")?.trim_start_matches('/');
    // Flags and single words are settings. A sentence after the command is the request itself.
    Some(match inside("command-args").filter(|words| !words.starts_with('-') && names::word_count(words) >= 4) {
        Some(words) => Event::Said(speaker, format!("/{name} {words}")),
        None => Event::Command(name.to_owned()),
    })
}

fn reply(block: &Value) -> Option<Event> {
    match block["type"].as_str() {
        Some("tool_use" | "server_tool_use" | "mcp_tool_use") => Some(called(block["name"].as_str()?, &block["input"])),
        Some("text") | None => Some(Event::Said(Speaker::Assistant, texts(block).next()?.to_owned())),
        Some(_) => None,
    }
}
