//! Frontmatter that is odd or invalid. An edit that would damage it is refused, so that the page stays as it is.

use std::sync::LazyLock;

use regex::Regex;

use super::frontmatter;
use super::yaml::{Invalid, Node};
use crate::workspace::Fault;

/// What other programs may take for frontmatter, and llmwiki reads as the start of the body.
pub struct OddHeader {
    pub length: usize,
    what: &'static str,
    hint: &'static str,
}

impl OddHeader {
    pub fn find(text: &str) -> Option<Self> {
        static KEY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"^\s*(?:#.*\s+)*["']?[\w-]+["']?:(?:\s|$)"#).expect("the pattern is valid"));
        let start = text.trim_start();
        let (fence, rest) = start.split_once('\n')?;
        let (closer, what, hint) = match fence.trim_end() {
            "+++" => ("+++", "is TOML", "write it as YAML between two `---` lines"),
            ";;;" => (";;;", "is JSON", "write it as YAML between two `---` lines"),
            "{" if rest.trim_start().starts_with('"') => ("}", "is JSON", "write it as YAML between two `---` lines"),
            "---toml" | "---json" | "---js" | "---yaml" => {
                ("---", "names its language", "write it as YAML between two bare `---` lines")
            }
            "---" if KEY.is_match(rest) && start.len() < text.len() => {
                ("---", "doesn't start the file", "delete the blank space above its first `---`")
            }
            "---" if KEY.is_match(rest) => ("---", "is never closed", "end it with a `---` line"),
            _ => return None,
        };
        let mut length = text.len() - rest.len();
        for line in rest.split_inclusive('\n') {
            length += line.len();
            if line.trim_end() == closer {
                return Some(Self { length, what, hint });
            }
        }
        // With no closing line, it is taken to end at the first blank one.
        let unclosed: usize = rest.split_inclusive('\n').take_while(|line| !line.trim().is_empty()).map(str::len).sum();
        Some(Self { length: text.len() - rest.len() + unclosed, what, hint })
    }

    pub(super) fn fault(&self) -> Fault {
        Fault { message: format!("it {}", self.what), hint: self.hint.into() }
    }
}

/// How a page's frontmatter has been edited since the page was read.
#[derive(Clone, Default)]
pub(super) struct Changes {
    pub yaml_before: String,
    /// The keys that were set or removed.
    pub keys: Vec<String>,
    /// Text within values was replaced, so any value may differ.
    pub has_raw_edits: bool,
    /// A reason to refuse that was plain at once.
    pub obstacle: Option<Fault>,
}

impl Changes {
    /// Why `yaml` may not take the place of what was read, if it may not.
    pub fn damage(&self, yaml: &str) -> Option<Fault> {
        if self.obstacle.is_some() || yaml == self.yaml_before {
            return self.obstacle.clone();
        }
        let refuse = |message: String| {
            let hint = "keep it to unindented `key: value` lines; split a page with very many citations".into();
            Some(Fault { message, hint })
        };
        let ((old, was_invalid), (new, is_invalid)) = (frontmatter::read(&self.yaml_before), frontmatter::read(yaml));
        let value =
            |fields: &'_ [(std::borrow::Cow<str>, Node)], key: &str| fields.iter().position(|(own, _)| own == key);
        match (was_invalid, is_invalid) {
            (None, Some(Invalid { message, .. })) => return refuse(message),
            (Some(Invalid { message, refused, .. }), Some(_)) if !self.keys.is_empty() => {
                // Each key is then read by itself, which is safe only where the lines are plainly keys.
                let is_unread =
                    |key: &String| frontmatter::find(&self.yaml_before, key).is_some() && value(&old, key).is_none();
                if refused || !frontmatter::is_list_of_keys(&self.yaml_before) || self.keys.iter().any(is_unread) {
                    return refuse(message);
                }
            }
            _ => {}
        }
        let others = old.iter().filter(|(key, _)| !self.has_raw_edits && !self.keys.iter().any(|set| set == key));
        let mut altered = others.filter(|(key, before)| value(&new, key).is_none_or(|at| new[at].1 != *before));
        altered.next().and_then(|(key, _)| refuse(format!("the value of `{key}` would change")))
    }
}
