//! The entry in Claude Code's settings that tells an agent which claims its edit put in doubt.

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::block::like;
use crate::workspace::Cause;

pub const SETTINGS: &str = ".claude/settings.json";
/// The settings are shared, and a teammate may not have llmwiki.
const COMMAND: &str = "if command -v llmwiki >/dev/null; then llmwiki after-edit; fi";

/// The settings with the hook added. All else keeps its values, its order and its indentation.
pub fn with_hook(settings: &str) -> Result<String, Cause> {
    if settings.contains("llmwiki after-edit") {
        return Ok(settings.to_owned());
    }
    let unusable = |why: String| Cause::other(why, "correct it, and run `llmwiki init --agent-hook` again");
    let text = Some(settings.trim_start_matches('\u{feff}')).filter(|text| !text.trim().is_empty()).unwrap_or("{}");
    let mut value: Value =
        serde_json::from_str(text).map_err(|error| unusable(format!("is not valid JSON: {error}")))?;
    let hooks = value.as_object_mut().map(|all| all.entry("hooks").or_insert(json!({})));
    let list = hooks.and_then(Value::as_object_mut).map(|hooks| hooks.entry("PostToolUse").or_insert(json!([])));
    let list = list
        .and_then(Value::as_array_mut)
        .ok_or_else(|| unusable("has no room for a list at hooks.PostToolUse".into()))?;
    list.push(json!({ "matcher": "Edit|MultiEdit|Write", "hooks": [{ "type": "command", "command": COMMAND }] }));
    let indents = text.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut bytes = Vec::new();
    let written =
        value.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(indent.as_bytes())));
    written.map_err(|error| unusable(error.to_string()))?;
    Ok(like(settings, &format!("{}\n", String::from_utf8_lossy(&bytes))))
}
