//! A ChatGPT export, in which each record is a whole conversation.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Conversation, Entry, Event, Reader, Sink, Speaker, called, joined};

/// Pointers into search results, which are not kept.
static CITATIONS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("【[^】]*†[^】]*】|\u{e200}[^\u{e201}]*\u{e201}|[\u{e203}-\u{e206}]").expect("the pattern is valid")
});

/// What the file's conversations start from.
pub struct ChatGpt(pub Conversation);

impl Reader for ChatGpt {
    fn record(&mut self, record: &Value, sink: &mut dyn Sink) -> ControlFlow<()> {
        let Some(nodes) = record["mapping"].as_object() else { return ControlFlow::Continue(()) };
        let id = record["conversation_id"].as_str().or(record["id"].as_str());
        let id = id.map_or_else(|| format!("{} {}", record["title"], record["create_time"]), str::to_owned);
        let mut conversation =
            Conversation { id, title: record["title"].as_str().map(str::to_owned), ..self.0.clone() };
        conversation.note_time(&record["create_time"]);
        conversation.note_time(&record["update_time"]);

        // The other branches are edits and regenerations.
        let node = |id: &Value| nodes.get_key_value(id.as_str()?);
        let last = node(&record["current_node"]).or_else(|| nodes.iter().next_back());
        let path: Vec<_> = std::iter::successors(last, |(_, child)| node(&child["parent"])).take(nodes.len()).collect();
        let mut entries = path.iter().rev().filter_map(|(id, node)| {
            Some(Entry::new(&format!("{id} {}", node["message"]["create_time"]), event(&node["message"])?))
        });
        let _ = entries.try_for_each(|entry| sink.take(&conversation, entry));
        sink.finish(&conversation);
        ControlFlow::Continue(())
    }

    fn finish(&mut self, _: &mut dyn Sink) {}
}

fn event(message: &Value) -> Option<Event> {
    let content = &message["content"];
    let speaker = match message["author"]["role"].as_str()? {
        _ if message["metadata"]["is_visually_hidden_from_conversation"] == true => return None,
        "user" => Speaker::User,
        "assistant" => Speaker::Assistant,
        _ => return None,
    };
    match (message["recipient"].as_str().unwrap_or("all"), content["content_type"].as_str()?) {
        ("all", "text" | "multimodal_text") => {
            Some(Event::Said(speaker, CITATIONS.replace_all(&joined(&content["parts"]), "").into_owned()))
        }
        ("all", _) => None,
        (tool, _) => Some(called(tool, &content["text"])),
    }
}
