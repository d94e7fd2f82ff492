//! A ChatGPT export, in which each record is a whole conversation.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{Conversation, Entry, Event, Reader, Sink, Speaker, called, joined, kinds, parts};
use std::borrow::Cow;

/// Most are pointers into search results, which are not kept. Some hold a name that is part of the sentence.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("【[^】]*†[^】]*】|\u{e200}([^\u{e201}]*)\u{e201}|[\u{e203}-\u{e206}]").expect("the pattern is valid")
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
        path.iter().for_each(|(_, node)| {
            conversation.note_kind("", &node["message"]["content"]["content_type"], kinds::CHATGPT)
        });
        let mut entries = path.iter().rev().filter_map(|(id, node)| {
            Some(entry(&format!("{id} {}", node["message"]["create_time"]), event(&node["message"])?))
        });
        let _ = entries.try_for_each(|entry| sink.take(&conversation, entry));
        sink.finish(&conversation);
        ControlFlow::Continue(())
    }

    fn finish(&mut self, _: &mut dyn Sink) {}
}

/// A stored copy may hold it under the key of its text without any marks.
fn entry(place: &str, event: Event) -> Entry {
    let Event::Said(speaker, marked) = event else { return Entry::new(place, event) };
    let said = |text: Cow<str>| Entry::new(place, Event::Said(speaker, text.into()));
    let shown = said(MARKS.replace_all(&marked, |mark: &Captures| words_of(mark).unwrap_or_default()));
    Entry { aliases: vec![said(MARKS.replace_all(&marked, "")).key], ..shown }
}

/// A mark is a kind and its arguments, parted by U+E202.
fn words_of(mark: &Captures) -> Option<String> {
    // A mark that was never closed is followed by prose.
    if let Some((unclosed, _)) = mark.get(1)?.as_str().rsplit_once('\u{e200}') {
        return Some(format!(" {}", unclosed.rsplit('\u{e202}').next()?.split_once(' ')?.1));
    }
    let mut fields = mark.get(1)?.as_str().split('\u{e202}');
    let (kind, first) = (fields.next()?, fields.next()?);
    let json = serde_json::from_str::<Value>(first).ok();
    let name = |named: &Value| named[1].as_str().or(named[0].as_str()).map(str::to_owned);
    match (kind, json) {
        ("products", Some(json)) => Some(Vec::from_iter(parts(&json["selections"]).iter().filter_map(name)).join(", ")),
        (_, Some(json @ Value::Array(_))) if kind.ends_with("entity") => name(&json),
        ("url", _) => {
            Some(fields.find(|it| it.starts_with("http")).map_or(first.into(), |url| format!("[{first}]({url})")))
        }
        ("entity" | "link_title" | "video", _) => Some(first.into()),
        _ => None,
    }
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
        ("all", "text" | "multimodal_text") => Some(Event::Said(speaker, joined(&content["parts"]))),
        ("all", _) => None,
        (tool, _) => Some(called(tool, &content["text"])),
    }
}
