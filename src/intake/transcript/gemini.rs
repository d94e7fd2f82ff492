//! Gemini CLI. A later record can replace or take back earlier ones, so what was said is held until the end.

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;

use super::{Conversation, Entry, Event, Host, Reader, Sink, Speaker, called, joined};

pub struct Gemini {
    conversation: Conversation,
    user: Speaker,
    messages: Vec<(String, Vec<Event>)>,
    places: foldhash::HashMap<String, usize>,
}

impl Gemini {
    pub fn new(file: &Path) -> Self {
        Self {
            conversation: Conversation::new(Host::Gemini, file),
            user: Speaker::User,
            messages: Vec::new(),
            places: Default::default(),
        }
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied().filter(|at| self.messages.get(*at).is_some_and(|(own, _)| own == id))
    }

    fn message(&mut self, message: &Value) {
        let speaker = match message["type"].as_str() {
            Some("user") => self.user,
            Some("gemini") => Speaker::Assistant,
            _ => return,
        };
        self.conversation.note_time(&message["timestamp"]);
        // `displayContent` is what was typed, before commands and files were expanded into it.
        let text =
            joined(message.get("displayContent").filter(|typed| !typed.is_null()).unwrap_or(&message["content"]));
        let said = (!text.starts_with("<session_context>")).then_some(Event::Said(speaker, text));
        let calls = message["toolCalls"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|call| Some(called(call["name"].as_str()?, &call["args"])));
        let id = message["id"].as_str().map_or_else(|| self.messages.len().to_string(), str::to_owned);
        let events = said.into_iter().chain(calls).collect();
        match self.place_of(&id) {
            Some(at) => self.messages[at].1 = events,
            None => {
                self.places.insert(id.clone(), self.messages.len());
                self.messages.push((id, events));
            }
        }
    }
}

impl Reader for Gemini {
    fn record(&mut self, record: &Value, _: &mut dyn Sink) -> ControlFlow<()> {
        let (settings, conversation) = (record.get("$set").unwrap_or(record), &mut self.conversation);
        let text = |key: &str| settings[key].as_str().map(str::to_owned);
        conversation.note_time(&settings["startTime"]);
        conversation.note_time(&settings["lastUpdated"]);
        conversation.title = text("summary").or(conversation.title.take());
        if let Some(id) = text("sessionId").filter(|_| conversation.session.is_none()) {
            (conversation.id, conversation.session, conversation.folder_hash) =
                (id.clone(), Some(id), text("projectHash"));
            self.user = if settings["kind"] == "subagent" { Speaker::Parent } else { Speaker::User };
        }
        if let Some(messages) = settings["messages"].as_array() {
            self.messages.clear();
            messages.iter().for_each(|message| self.message(message));
        }
        if let Some(at) = record["$rewindTo"].as_str().and_then(|id| self.place_of(id)) {
            self.messages.truncate(at);
        }
        self.message(record);
        ControlFlow::Continue(())
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        let conversation = &self.conversation;
        let mut entries = self.messages.drain(..).flat_map(|(id, events)| {
            events
                .into_iter()
                .enumerate()
                .map(move |(at, event)| Entry::new(&format!("{} {id} {at}", conversation.id), event))
        });
        let _ = entries.try_for_each(|entry| sink.take(conversation, entry));
        sink.finish(conversation);
    }
}
