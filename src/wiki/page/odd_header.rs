//! Frontmatter in a form that llmwiki doesn't read. No key is ever added to such a page.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::frontmatter;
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

    pub fn fault(&self) -> Fault {
        Fault { message: format!("it {}", self.what), hint: self.hint.into() }
    }
}

/// Whether a file's frontmatter says `publish: false` or the like. It is read line by line, so that the mark counts in
/// frontmatter that is broken, or is TOML, too.
pub fn says_unpublished(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let key = |names: &str, values: &str| {
            format!(r#"["']?(?:{names})["']?[ \t]*[:=][ \t]*["']?(?:{values})["']?[ \t]*(?:[,}}#\r\n]|$)"#)
        };
        let marks = [key("publish|published|dg-publish", "false|no|off"), key("draft", "true|yes|on")].join("|");
        Regex::new(&format!(r"(?im)(?:^[ \t]*|[{{,][ \t]*)(?:{marks})")).expect("the pattern is valid")
    });
    if !text.trim_start().starts_with(['-', '+', ';', '{']) {
        return false;
    }
    let text =
        if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")) } else { text.into() };
    let length = frontmatter::locate(&text).map(|(_, end)| end).or_else(|| Some(OddHeader::find(&text)?.length));
    length.is_some_and(|length| MARK.is_match(&text[..length]))
}

/// Whether some YAML is a page's frontmatter, and not just any settings: it has the keys that pages have.
pub fn is_frontmatter(text: &str) -> bool {
    const KEYS: &[&str] =
        &["title", "type", "description", "summary", "tags", "aliases", "sources", "created", "updated"];
    let lines = || text.trim().lines().map(str::trim_end);
    let keys: Vec<&str> = lines().filter_map(|line| line.split_once(':')).map(|(key, _)| key).collect();
    let is_fenced = lines().next() == Some("---");
    let is_whole = !is_fenced || lines().skip(1).last() == Some("---");
    let known = keys.iter().filter(|key| KEYS.contains(key)).count();
    is_whole
        && if is_fenced { known >= 1 } else { known >= 2 && keys.iter().any(|key| ["title", "tags"].contains(key)) }
}
