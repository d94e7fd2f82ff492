//! The only module that names the YAML crate: bounded reading, and writing of single-line values.

use std::fmt::Write;

use serde::Serialize;
use serde::de::DeserializeOwned;
pub use serde_yaml::{Mapping, Value};

const SIZE_LIMIT: usize = 256 << 10;
const DEPTH_LIMIT: usize = 64;

#[derive(Clone, Debug)]
pub struct Invalid {
    pub message: String,
    /// Counted from 1 within the YAML.
    pub line: usize,
    /// The text is past a limit, so not even its parts are parsed.
    pub refused: bool,
}

pub fn parse(text: &str) -> Result<Value, Invalid> {
    if let Some(message) = past_limits(text) {
        return Err(Invalid { message: message.into(), line: 1, refused: true });
    }
    serde_yaml::from_str(text).map_err(|error| {
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default().to_owned();
        Invalid { message, line: error.location().map_or(1, |place| place.line()), refused: false }
    })
}

/// The parser's time and memory explode on aliases and on deep brackets, so it never sees them.
fn past_limits(text: &str) -> Option<&'static str> {
    if text.len() > SIZE_LIMIT {
        return Some("it is over the limit of 256 KB");
    }
    let mut depth = 0usize;
    let may_be_deep = memchr::memchr2_iter(b'[', b'{', text.as_bytes()).nth(DEPTH_LIMIT).is_some();
    for byte in if may_be_deep { text } else { "" }.bytes() {
        match byte {
            b'[' | b'{' if depth == DEPTH_LIMIT => return Some("its brackets are nested more than 64 deep"),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    has_alias(text).then_some("it uses YAML aliases")
}

/// Only the parser knows whether a `*` is an alias or text. With each one pointed at an anchor that isn't there, it
/// stops at the first real alias, before it has expanded any.
fn has_alias(text: &str) -> bool {
    if !text.contains('&') || !text.contains('*') {
        return false;
    }
    let name = format!("x{:016x}", super::Fingerprint::of_parts([text]).0);
    let stop = |sigil: char| {
        let error =
            serde_yaml::from_str::<serde::de::IgnoredAny>(&text.replace('*', &format!("{sigil}{name}"))).err()?;
        Some(error.location().map(|place| place.index()))
    };
    stop('*') != stop('_')
}

pub fn to_value(value: &impl Serialize) -> Value {
    serde_yaml::to_value(value).unwrap_or(Value::Null)
}

/// `None` for a value of another shape.
pub fn typed<T: DeserializeOwned>(value: Value) -> Option<T> {
    serde_yaml::from_value(value).ok()
}

/// Reads a whole document into a type, or says which key doesn't fit.
pub fn strictly<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    past_limits(text)
        .map_or_else(|| serde_yaml::from_str(text).map_err(|error| error.to_string()), |why| Err(why.into()))
}

/// A string, number or boolean as text.
pub fn text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}

/// A list's items; a lone value counts as a list of one.
pub fn items(value: Value) -> Vec<Value> {
    match value {
        Value::Sequence(items) => items,
        Value::Null => Vec::new(),
        lone => vec![lone],
    }
}

/// Whether any string within a value holds these words.
pub fn holds(value: &Value, words: &str) -> bool {
    match value {
        Value::String(text) => text.contains(words),
        Value::Sequence(items) => items.iter().any(|item| holds(item, words)),
        Value::Mapping(fields) => fields.values().any(|field| holds(field, words)),
        _ => false,
    }
}

/// A value on one line, to stand after `key: `.
pub fn line(value: &impl Serialize) -> String {
    let mut out = String::new();
    write_value(&mut out, &to_value(value), false);
    out
}

fn write_value(out: &mut String, value: &Value, in_flow: bool) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(_) | Value::Number(_) => out.push_str(&text(value.clone()).unwrap_or_default()),
        Value::String(text) if is_plain(text, in_flow) => out.push_str(text),
        Value::String(text) => write_quoted(out, text),
        Value::Tagged(tagged) => write_value(out, &tagged.value, in_flow),
        Value::Sequence(items) => {
            out.push('[');
            for (at, item) in items.iter().enumerate() {
                out.push_str(if at == 0 { "" } else { ", " });
                write_value(out, item, true);
            }
            out.push(']');
        }
        Value::Mapping(fields) => {
            out.push('{');
            for (at, (key, item)) in fields.iter().enumerate() {
                out.push_str(if at == 0 { "" } else { ", " });
                write_value(out, key, true);
                out.push_str(": ");
                write_value(out, item, true);
            }
            out.push('}');
        }
    }
}

/// Whether every YAML reader, 1.1 included, takes these characters for this string.
fn is_plain(text: &str, in_flow: bool) -> bool {
    const KEYWORDS: &[&str] = &["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf"];

    text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_' | '.') || (!in_flow && ",;()'/?!+".contains(c)))
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword))
}

fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
                let _ = write!(out, "\\u{:04x}", c as u32);
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn text_that_looks_like_yaml_stays_text() {
        for text in ["C# is #1", "a: b", "1e5", "no", "[[A]]", "- x", "2026-12-25", "\"q\"\n---\nx: y", "*a", ""] {
            assert_eq!(parse(&format!("k: {}", line(&text))).unwrap()["k"], Value::from(text));
        }
    }

    #[test]
    fn aliases_and_deep_nesting_are_refused() {
        assert!(parse("a: &x [1]\nb: [*x, *x]").unwrap_err().refused);
        assert!(parse(&format!("a: {}", "[".repeat(20_000))).unwrap_err().refused);
        assert!(parse("title: R&D and *D, Q &A").is_ok());
        assert_eq!(parse("title: \"&mut versus *mut\"\nweight: 1").unwrap()["weight"], Value::from(1));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_string_reads_back(text in any::<String>()) {
            let parsed = parse(&format!("a: {}\nb: {}", line(&text), line(&[&text]))).unwrap();
            prop_assert_eq!(parsed["a"].as_str(), Some(text.as_str()));
            prop_assert_eq!(parsed["b"][0].as_str(), Some(text.as_str()));
        }
    }
}
