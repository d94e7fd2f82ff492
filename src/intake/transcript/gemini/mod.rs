//! Gemini CLI. A later record can replace or take back earlier ones, so what was said is held until the end.

mod history;
mod message;

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;

use self::history::History;
use self::message::Message;
use super::{Conversation, Host, Reader, Sink, Speaker, kinds};

pub struct Gemini {
    conversation: Conversation,
    user: Speaker,
    history: History,
}

impl Gemini {
    pub fn new(file: &Path) -> Self {
        Self { conversation: Conversation::new(Host::Gemini, file), user: Speaker::User, history: History::default() }
    }

    /// `number` stands in for an id that is missing.
    fn message(&mut self, record: &Value, number: usize) -> Option<Message> {
        self.conversation.note_kind("", &record["type"], kinds::GEMINI);
        let speaker = match record["type"].as_str()? {
            "user" => self.user,
            "gemini" => Speaker::Assistant,
            _ => return None,
        };
        self.conversation.note_time(&record["timestamp"]);
        let id = record["id"].as_str().map_or_else(|| number.to_string(), str::to_owned);
        Some(Message::read(&self.conversation.id, id, speaker, record))
    }
}

impl Reader for Gemini {
    fn record(&mut self, record: &Value, _: &mut dyn Sink) -> ControlFlow<()> {
        let (settings, conversation) = (record.get("$set").unwrap_or(record), &mut self.conversation);
        let text = |key: &str| settings[key].as_str().map(str::to_owned);
        conversation.note_time(&settings["startTime"]);
        conversation.note_time(&settings["lastUpdated"]);
        conversation.title = text("summary").or(conversation.title.take());
        if let Some(id) = text("sessionId")
            && conversation.session.is_none()
        {
            (conversation.id, conversation.session, conversation.folder_hash) =
                (id.clone(), Some(id), text("projectHash"));
            self.user = if settings["kind"] == "subagent" { Speaker::Parent } else { Speaker::User };
        }
        for order in record.as_object().into_iter().flat_map(|record| record.keys()).filter(|key| key.starts_with('$'))
        {
            self.conversation.note_kind("", &order.as_str().into(), kinds::GEMINI_ORDERS);
        }
        if let Some(records) = settings["messages"].as_array() {
            let mut messages = Vec::new();
            records.iter().for_each(|record| messages.extend(self.message(record, messages.len())));
            self.history.restate(messages);
        }
        if let Some(id) = record["$rewindTo"].as_str() {
            self.history.rewind_to(id);
        }
        if let Some(message) = self.message(record, self.history.len()) {
            self.history.put(message);
        }
        ControlFlow::Continue(())
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        let _ = std::mem::take(&mut self.history).entries().try_for_each(|entry| sink.take(&self.conversation, entry));
        sink.finish(&self.conversation);
    }
}
