//! Codex CLI, in its present shape and in the older one with no wrappers.

mod speech;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;

use super::questions::{answered, asked, strings};
use super::{Conversation, Entry, Event, Host, Reader, Sink, Speaker, called, inside, joined, kinds, texts, unpacked};
use crate::source::Fingerprint;

/// Prose is stored as an item, as an event, or as both. These have been seen in one form: true for an event.
#[derive(Default)]
struct Unpaired(VecDeque<(bool, Fingerprint)>);

impl Unpaired {
    /// The two copies of a message stand close together.
    const MOST: usize = 8;

    /// The text, unless it is blank or the twin of an earlier one.
    fn first(&mut self, text: String, is_event: bool) -> Option<String> {
        let words = Fingerprint::of_parts([text.split_whitespace().collect::<String>()]);
        if let Some(twin) = self.0.iter().position(|seen| *seen == (!is_event, words)) {
            self.0.remove(twin);
            return None;
        }
        self.0.push_front((is_event, words));
        self.0.truncate(Self::MOST);
        Some(text).filter(|text| !text.trim().is_empty())
    }
}

pub struct Codex {
    conversation: Conversation,
    user: Speaker,
    /// Codex is talking to itself, as when it reviews a request for approval.
    is_internal: bool,
    /// A fork copies its parent's turns under the same ids, so an entry is known by its turn and its place there.
    turn: String,
    /// Stored keys hold this count, so what is counted may not change.
    entries: usize,
    counted: Unpaired,
    shown: Unpaired,
    /// The id of the call that last asked questions, and those.
    questions: (Value, Value),
    /// A plan, until it is known that no reply of its turn holds it.
    plan: Option<Entry>,
    last_reply: String,
    goal: String,
}

impl Codex {
    pub fn new(file: &Path) -> Self {
        let conversation = Conversation::new(Host::Codex, file);
        let (counted, shown, questions, plan, last_reply, goal) = Default::default();
        let (turn, user) = (conversation.id.clone(), Speaker::User);
        Self {
            conversation,
            user,
            is_internal: false,
            turn,
            entries: 0,
            counted,
            shown,
            questions,
            plan,
            last_reply,
            goal,
        }
    }

    fn header(&mut self, header: &Value) {
        if let Some(id) = header["id"].as_str()
            && self.conversation.session.is_none()
        {
            (self.conversation.id, self.conversation.session) = (id.to_owned(), Some(id.to_owned()));
            self.turn = header["forked_from_id"].as_str().unwrap_or(id).to_owned();
            let (source, subagent) = (&header["source"], &header["source"]["subagent"]);
            self.user = if subagent.is_null() { Speaker::User } else { Speaker::Parent };
            let is_chore = |it: &Value| {
                ["guardian", "guardian_review", "memory_consolidation", "compact"].iter().any(|chore| it == chore)
            };
            self.is_internal = source.get("internal").is_some()
                || [subagent, &subagent["other"], &header["thread_source"]].into_iter().any(is_chore);
        }
    }

    fn counted(&mut self, event: Event) -> Entry {
        self.entries += 1;
        Entry::new(&format!("{} {}", self.turn, self.entries), event)
    }

    fn uncounted(&self, event: Event) -> Entry {
        Entry::new(&format!("{} after {}", self.turn, self.entries), event)
    }

    fn said(&mut self, speaker: Speaker, content: &Value, is_event: bool) -> Option<Entry> {
        let folder = texts(content)
            .filter(|text| text.starts_with("<environment_context>"))
            .find_map(|text| inside(text, "cwd"));
        self.conversation.note_folder(folder);
        let keyed = self.counted.first(speech::key_text(speaker, content), is_event);
        let entry = keyed.clone().map(|text| self.counted(Event::Said(speaker, text)));
        let text = if speaker == Speaker::Assistant { joined(content) } else { speech::typed(content, &self.goal) };
        let text = self.shown.first(text, is_event)?;
        if speaker == Speaker::Assistant {
            self.last_reply = text.clone();
        }
        // Words that stand above the keyed text give it another key, and a stored copy may have either.
        let has_more = keyed.and_then(|keyed| text.strip_suffix(keyed.trim())).is_some_and(|it| !it.trim().is_empty());
        Some(match (entry, Event::Said(speaker, text)) {
            (Some(entry), event) if !has_more => entry.showing(event),
            (entry, event) => Entry { aliases: Vec::from_iter(entry.map(|entry| entry.key)), ..self.uncounted(event) },
        })
    }

    fn event(&mut self, event: &Value) -> Option<Entry> {
        self.conversation.note_kind("event_msg ", &event["type"], kinds::CODEX_EVENTS);
        match event["type"].as_str()? {
            "user_message" => self.said(self.user, &event["message"], true),
            "agent_message" => self.said(Speaker::Assistant, &event["message"], true),
            "item_completed" if event["item"]["type"] == "Plan" => {
                let plan = self.uncounted(Event::Said(Speaker::Assistant, event["item"]["text"].as_str()?.into()));
                let earlier = self.unsaid_plan();
                self.plan = Some(plan);
                earlier
            }
            "thread_goal_updated" => {
                self.goal = event["goal"]["objective"].as_str()?.into();
                None
            }
            "thread_rolled_back" => {
                let turns = match event["num_turns"].as_u64()? {
                    1 => "turn".into(),
                    turns => format!("{turns} turns"),
                };
                Some(self.uncounted(Event::Interjected(format!("(Taking back the last {turns}.)"))))
            }
            "task_started" | "task_complete" | "turn_aborted" => self.unsaid_plan(),
            _ => None,
        }
    }

    fn unsaid_plan(&mut self) -> Option<Entry> {
        self.plan
            .take()
            .filter(|plan| !matches!(&plan.event, Event::Said(_, text) if self.last_reply.contains(text.trim())))
    }

    fn item(&mut self, item: &Value) -> Vec<Entry> {
        self.conversation.note_kind("response_item ", &item["type"], kinds::CODEX_ITEMS);
        let kind = item["type"].as_str().unwrap_or_default();
        match (kind, item["role"].as_str(), kind.strip_suffix("_call")) {
            ("message", Some("user"), _) => Vec::from_iter(self.said(self.user, &item["content"], false)),
            ("message", Some("assistant"), _) => Vec::from_iter(self.said(Speaker::Assistant, &item["content"], false)),
            ("function_call_output", ..) if item["call_id"] == self.questions.0 => {
                let answers = &unpacked(&item["output"])["answers"];
                let answer_to =
                    |_, question: &Value| strings(&answers[question["id"].as_str().unwrap_or_default()]["answers"]);
                Vec::from_iter(answered(&self.questions.1, answer_to).map(|event| self.uncounted(event)))
            }
            (.., Some(tool)) => {
                let arguments =
                    ["arguments", "input", "action"].iter().find_map(|key| item.get(key)).unwrap_or(&Value::Null);
                let mut entries = vec![self.counted(called(item["name"].as_str().unwrap_or(tool), arguments))];
                if item["name"] == "request_user_input" {
                    self.questions = (item["call_id"].clone(), unpacked(arguments)["questions"].clone());
                    entries.extend(asked(&self.questions.1).map(|event| self.uncounted(event)));
                }
                entries
            }
            _ => Vec::new(),
        }
    }
}

impl Reader for Codex {
    fn record(&mut self, record: &Value, sink: &mut dyn Sink) -> ControlFlow<()> {
        let (item, kind) = (record.get("payload").unwrap_or(record), record["type"].as_str());
        self.conversation.note_time(&record["timestamp"]);
        self.conversation.note_folder(item["cwd"].as_str());
        self.conversation.title = item["thread_name"].as_str().map(str::to_owned).or(self.conversation.title.take());
        match (kind, item["turn_id"].as_str()) {
            (Some("session_meta") | None, _) => self.header(item),
            (Some("turn_context"), Some(turn)) if turn != self.turn => (self.turn, self.entries) = (turn.to_owned(), 0),
            _ => {}
        }
        if self.is_internal {
            return ControlFlow::Break(());
        }
        let entries = match kind {
            Some("event_msg") => Vec::from_iter(self.event(item)),
            _ if kind == Some("response_item") || record.get("payload").is_none() => self.item(item),
            _ => {
                self.conversation.note_kind("", &record["type"], kinds::CODEX);
                Vec::new()
            }
        };
        entries.into_iter().try_for_each(|entry| sink.take(&self.conversation, entry))
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        let _ = self.unsaid_plan().into_iter().try_for_each(|entry| sink.take(&self.conversation, entry));
        sink.finish(&self.conversation);
    }
}
