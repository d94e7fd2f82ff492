//! Codex CLI, in its present shape and in the older one with no wrappers.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;

use super::{Conversation, Entry, Event, Host, Reader, Sink, Speaker, called, texts};
use crate::source::Fingerprint;

/// How text opens that the host wrote in the user's name.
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
/// The two copies of a message stand close together.
const MOST_UNPAIRED: usize = 8;

pub struct Codex {
    conversation: Conversation,
    user: Speaker,
    /// A fork copies its parent's turns under the same ids, so an entry is known by its turn and its place there.
    turn: String,
    entries: usize,
    /// Prose is stored as an item, as an event, or as both. These have been seen in one form: true for an event.
    unpaired: VecDeque<(bool, Fingerprint)>,
}

impl Codex {
    pub fn new(file: &Path) -> Self {
        let conversation = Conversation::new(Host::Codex, file);
        Self { turn: conversation.id.clone(), conversation, user: Speaker::User, entries: 0, unpaired: VecDeque::new() }
    }

    fn header(&mut self, header: &Value) {
        if let Some(id) = header["id"].as_str().filter(|_| self.conversation.session.is_none()) {
            (self.conversation.id, self.conversation.session) = (id.to_owned(), Some(id.to_owned()));
            self.turn = header["forked_from_id"].as_str().unwrap_or(id).to_owned();
            if header["source"].get("subagent").is_some() {
                self.user = Speaker::Parent;
            }
        }
    }

    fn said(&mut self, speaker: Speaker, content: &Value, is_event: bool) -> Option<Event> {
        let folder = texts(content)
            .find_map(|text| text.strip_prefix("<environment_context>")?.split_once("<cwd>")?.1.split('<').next());
        self.conversation.note_folder(folder);
        let is_speech = |text: &&str| {
            speaker == Speaker::Assistant || !NOT_SPEECH.iter().any(|opening| text.trim_start().starts_with(opening))
        };
        let text = texts(content).filter(is_speech).collect::<Vec<_>>().join("\n\n");
        // An editor puts the open files above the request.
        let text = text.rsplit("## My request for Codex:").next().unwrap_or_default();
        let words = Fingerprint::of_parts([text.split_whitespace().collect::<String>()]);
        if let Some(twin) = self.unpaired.iter().position(|seen| *seen == (!is_event, words)) {
            self.unpaired.remove(twin);
            return None;
        }
        self.unpaired.push_front((is_event, words));
        self.unpaired.truncate(MOST_UNPAIRED);
        (!text.trim().is_empty()).then(|| Event::Said(speaker, text.to_owned()))
    }

    fn event(&mut self, item: &Value, is_event: bool) -> Option<Event> {
        match (item["type"].as_str()?, item["role"].as_str(), is_event) {
            ("user_message", _, true) => self.said(self.user, &item["message"], true),
            ("agent_message", _, true) => self.said(Speaker::Assistant, &item["message"], true),
            (_, _, true) => None,
            ("message", Some("user"), _) => self.said(self.user, &item["content"], false),
            ("message", Some("assistant"), _) => self.said(Speaker::Assistant, &item["content"], false),
            (kind, ..) => {
                let arguments =
                    ["arguments", "input", "action"].iter().find_map(|key| item.get(key)).unwrap_or(&Value::Null);
                kind.strip_suffix("_call").map(|kind| called(item["name"].as_str().unwrap_or(kind), arguments))
            }
        }
    }
}

impl Reader for Codex {
    fn record(&mut self, record: &Value, sink: &mut dyn Sink) -> ControlFlow<()> {
        let item = record.get("payload").unwrap_or(record);
        self.conversation.note_time(&record["timestamp"]);
        self.conversation.note_folder(item["cwd"].as_str());
        self.conversation.title = item["thread_name"].as_str().map(str::to_owned).or(self.conversation.title.take());
        match (record["type"].as_str(), item["turn_id"].as_str()) {
            (Some("session_meta") | None, _) => self.header(item),
            (Some("turn_context"), Some(turn)) if turn != self.turn => (self.turn, self.entries) = (turn.to_owned(), 0),
            _ => {}
        }
        let Some(event) = self.event(item, record["type"] == "event_msg") else { return ControlFlow::Continue(()) };
        self.entries += 1;
        sink.take(&self.conversation, Entry::new(&format!("{} {}", self.turn, self.entries), event))
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        sink.finish(&self.conversation);
    }
}
