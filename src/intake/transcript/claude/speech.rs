//! Telling what a person typed from what Claude Code wrote in their name.

use std::sync::LazyLock;

use regex::Regex;

use crate::intake::transcript::{Entry, Event, Speaker, inside};
use crate::wiki::names;

/// How the host's text opens. Stored keys depend on this list, so it can't grow: the next one can.
const NOT_SPEECH: &[&str] = &[
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification>",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Caveat: The messages below were generated",
];
const ALSO_NOT_SPEECH: &[&str] = &[
    "<agent-notification>",
    "<agent-message",
    "<cross-session-message",
    "<teammate-message",
    "Stop hook feedback:",
    "Operation stopped by hook:",
];

static ASIDES: LazyLock<Regex> = LazyLock::new(|| {
    let spans = ["system-reminder", "ide_opened_file", "ide_selection"].map(|tag| format!("<{tag}>.*?</{tag}>"));
    Regex::new(&format!("(?s){}", spans.join("|"))).expect("the pattern is valid")
});

pub fn without_asides(text: &str) -> String {
    ASIDES.replace_all(text, "").into_owned()
}

pub fn typed(speaker: Speaker, text: &str) -> Option<Event> {
    let text = without_asides(text);
    if !NOT_SPEECH.iter().any(|opening| text.trim_start().starts_with(opening)) {
        return Some(Event::Said(speaker, text));
    }
    Some(command(
        speaker,
        inside(&text, "command-name")?.trim_start_matches('/'),
        inside(&text, "command-args").unwrap_or_default(),
    ))
}

/// Flags and single words are settings. A sentence after the command is the request itself.
pub fn command(speaker: Speaker, name: &str, words: &str) -> Event {
    if !words.starts_with('-') && names::word_count(words) >= 4 {
        Event::Said(speaker, format!("/{name} {words}"))
    } else {
        Event::Command(name.to_owned())
    }
}

pub fn is_newly_known_aside(event: &Event) -> bool {
    let is_hosts = |text: &str| ALSO_NOT_SPEECH.iter().any(|opening| text.trim_start().starts_with(opening));
    matches!(event, Event::Said(Speaker::User | Speaker::Parent, text) if is_hosts(text))
}

/// On approving a plan with a fresh context, the host opens a session with that plan in the user's name.
pub fn with_plan_unwrapped(entry: Entry) -> Entry {
    let Event::Said(speaker, text) = &entry.event else { return entry };
    let Some(plan) = text.strip_prefix("Implement the following plan:\n") else { return entry };
    // The user may have added words after the host's footer.
    let lines = plan
        .trim()
        .lines()
        .filter(|line| !line.starts_with("If you need specific details from before exiting plan mode"));
    let event = Event::Said(
        *speaker,
        format!("(Approving this plan, which the agent wrote.)\n{}", Vec::from_iter(lines).join("\n")),
    );
    entry.showing(event)
}
