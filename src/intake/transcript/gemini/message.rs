//! One message of Gemini CLI's, without what the host wrote into it.

use serde_json::Value;

use crate::intake::transcript::questions::{answered, approval, asked, rejection, strings};
use crate::intake::transcript::{Entry, Event, Speaker, called, inside, joined, parts, texts, unpacked};

/// What the model is made to say after the summary of a compressed conversation.
const AFTER_SUMMARY: &str = "Got it. Thanks for the additional context!";
/// How a part opens that the host wrote.
const NOT_SPEECH: &[&str] = &[
    "<session_context>",
    "<hook_context>",
    "<state_snapshot>",
    "System: Potential loop detected.",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context",
    "User has manually exited Plan Mode.",
    "I ran the following shell command:",
    "[The previous response was interrupted",
    AFTER_SUMMARY,
];
const BEFORE_FILES: &str = "--- Content from referenced files ---";

pub struct Message {
    pub id: String,
    pub speaker: Speaker,
    /// The speech among the parts that the model was sent, by which a copy of it is known.
    pub sent: Vec<String>,
    /// What was typed, if commands or files were expanded into it.
    typed: Option<String>,
    /// With its key, and no text yet.
    pub said: Entry,
    calls: Vec<Entry>,
    pub follows_summary: bool,
}

fn speech(content: &Value) -> Vec<String> {
    let unwrapped = |part: &str| match part.trim() {
        part if part.starts_with("User steering update:") || part.starts_with("User hints:") => {
            inside(part, "user_input").map(str::to_owned)
        }
        part => {
            (!part.is_empty() && !NOT_SPEECH.iter().any(|opening| part.starts_with(opening))).then(|| part.to_owned())
        }
    };
    texts(content).take_while(|part| !part.trim_start().starts_with(BEFORE_FILES)).filter_map(unwrapped).collect()
}

impl Message {
    pub fn read(conversation: &str, id: String, speaker: Speaker, record: &Value) -> Self {
        let (content, typed) = (&record["content"], record.get("displayContent").filter(|typed| !typed.is_null()));
        let keyed = joined(typed.unwrap_or(content));
        let first_call = usize::from(!keyed.starts_with("<session_context>"));
        let said = Entry::new(&format!("{conversation} {id} 0"), Event::Said(speaker, keyed))
            .showing(Event::Said(speaker, String::new()));
        let mut calls = Vec::new();
        let named = parts(&record["toolCalls"]).iter().filter_map(|call| Some((call["name"].as_str()?, call)));
        for (at, (name, call)) in (first_call..).zip(named) {
            let place = format!("{conversation} {id} {at}");
            calls.push(Entry::new(&place, called(name, &call["args"])));
            calls.extend(decisions(name, call).into_iter().map(|event| Entry::new(&place, event)));
        }
        let follows_summary = speaker == Speaker::Assistant && texts(content).next() == Some(AFTER_SUMMARY);
        Self { id, speaker, sent: speech(content), typed: typed.map(joined), said, calls, follows_summary }
    }

    /// What a copy of it has too, however that is cut into parts.
    pub fn signature(&self) -> String {
        let call = |entry: &Entry| {
            if let Event::Called(name, subject) = &entry.event { format!("{name}{subject}") } else { String::new() }
        };
        let text = if self.sent.is_empty() { self.calls.iter().map(call).collect() } else { self.sent.concat() };
        text.replace(char::is_whitespace, "")
    }

    pub fn is_empty(&self) -> bool {
        self.sent.is_empty() && self.calls.is_empty()
    }

    pub fn entries(self) -> impl Iterator<Item = Entry> {
        let text = self.typed.unwrap_or_else(|| self.sent.join("\n\n"));
        std::iter::once(self.said.showing(Event::Said(self.speaker, text))).chain(self.calls)
    }
}

fn decisions(tool: &str, call: &Value) -> Vec<Event> {
    let output = &parts(&call["result"]).first().unwrap_or(&Value::Null)["functionResponse"]["response"]["output"];
    match (tool, output.as_str().unwrap_or_default()) {
        ("ask_user", _) => {
            let (questions, answers) = (&call["args"]["questions"], &unpacked(output)["answers"]);
            asked(questions).into_iter().chain(answered(questions, |at, _| strings(&answers[at.to_string()]))).collect()
        }
        ("exit_plan_mode", text) if text.starts_with("Plan approved") => vec![approval()],
        ("exit_plan_mode", text) => {
            let words = text
                .strip_prefix("Plan rejected. User feedback: ")
                .and_then(|it| it.split("\n\nThe plan is stored at").next());
            Vec::from_iter(words.map(|words| rejection("the plan", words)))
        }
        _ => Vec::new(),
    }
}
