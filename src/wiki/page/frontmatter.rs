//! Frontmatter is edited as text, one top-level key at a time, so the user's keys, order and comments survive.

use std::ops::Range;

use serde::Serialize;

use crate::source::yaml::{self, Invalid, Mapping, Value};
use crate::wiki::Edits;
use crate::workspace::Fault;
use regex::Regex;

/// Where the YAML stands between its fences, and where the text after them starts.
pub fn locate(text: &str) -> Option<(Range<usize>, usize)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|fence| fence.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((start..end, end + line.len()));
        }
        end += line.len();
    }
    None
}

/// The keys and values. Where the whole doesn't parse, each key that does is still read, so that one bad line
/// doesn't cost a page its citations or its document.
pub fn read(text: &str) -> (Mapping, Option<Invalid>) {
    if text.is_empty() {
        return (Mapping::new(), None);
    }
    let invalid = match yaml::parse(text) {
        Ok(Value::Mapping(fields)) => return (fields, None),
        Ok(Value::Null) => return (Mapping::new(), None),
        Ok(_) => Invalid { message: "it is not a list of `key: value` lines".into(), line: 1, refused: false },
        Err(invalid) => invalid,
    };
    let mut fields = Mapping::new();
    if !invalid.refused {
        for (_, range) in blocks(text) {
            if let Ok(Value::Mapping(field)) = yaml::parse(&text[range]) {
                fields.extend(field);
            }
        }
    }
    (fields, Some(invalid))
}

/// Each top-level key with its lines. Comments and blank lines after a value belong to no key.
fn blocks(text: &str) -> Vec<(&str, Range<usize>)> {
    let (mut blocks, mut at) = (Vec::<(&str, Range<usize>)>::new(), 0);
    for line in text.split_inclusive('\n') {
        let range = at..at + line.len();
        at = range.end;
        if line.trim().is_empty() || line.starts_with('#') {
            continue;
        }
        let continues = line.starts_with([' ', '\t', ']', '}']) || line.starts_with("- ") || line.trim_end() == "-";
        match (line.split_once(':').filter(|_| !continues), blocks.last_mut()) {
            (Some((key, _)), _) => blocks.push((key.trim().trim_matches(['"', '\'']), range)),
            (None, Some((_, open))) => open.end = range.end,
            (None, None) => {}
        }
    }
    blocks
}

/// The comments among one key's lines. Only the parser knows whether a `#` is within a string.
fn comments_in(block: &str) -> impl Iterator<Item = &str> {
    let value = std::cell::LazyCell::new(|| yaml::parse(block).ok());
    let mut searched = 0;
    block.match_indices('#').filter_map(move |(at, _)| {
        if at < searched || !block[..at].ends_with(char::is_whitespace) {
            return None;
        }
        let end = block[at..].find(['\r', '\n']).map_or(block.len(), |length| at + length);
        let is_comment = value.is_some() && yaml::parse(&[&block[..at], &block[end..]].concat()).ok() == *value;
        is_comment.then(|| {
            searched = end;
            block[at..end].trim_end()
        })
    })
}

/// Whether every line is a key, belongs to one, or is a comment, so that another key can follow.
pub fn is_list_of_keys(text: &str) -> bool {
    let mut lines =
        text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')).peekable();
    let is_key = |line: &str| !line.starts_with(['{', '[', ' ', '\t', '-']) && line.contains(':');
    lines.peek().is_none_or(|first| is_key(first))
        && lines.all(|line| is_key(line) || line.starts_with([' ', '\t', '-', ']', '}']))
}

pub fn keys(text: &str) -> Vec<&str> {
    blocks(text).into_iter().map(|(key, _)| key).collect()
}

pub fn find(text: &str, key: &str) -> Option<Range<usize>> {
    blocks(text).into_iter().rfind(|(name, _)| *name == key).map(|(_, range)| range)
}

/// Puts `lines` in the place of `key`, or at the end. Empty `lines` remove the key.
pub fn replace(text: &str, key: &str, lines: &str) -> String {
    let range = find(text, key).unwrap_or(text.len()..text.len());
    [&text[..range.start], lines, &text[range.end..]].concat()
}

/// One item of a list, with the text that it was written as.
#[derive(Clone)]
pub struct Item {
    pub value: Value,
    written: Option<String>,
}

impl Item {
    pub fn new(value: Value) -> Self {
        Self { value, written: None }
    }

    /// Takes one field out of a mapping. The rest of the item keeps its text.
    pub fn remove(&mut self, key: &str) {
        if self.value.as_mapping_mut().and_then(|fields| fields.shift_remove(key)).is_none() {
            return;
        }
        let field = format!(r#"(?:,|\r?\n)[ \t]*{}:[ \t]*(?:"[^"]*"|'[^']*'|[^\s,}}]*)"#, regex::escape(key));
        let edited = self.written.take().zip(Regex::new(&field).ok()).map(|(text, it)| it.replace(&text, "").into());
        self.written = edited.filter(|edited: &String| yaml::parse(edited).is_ok_and(|list| list[0] == self.value));
    }

    /// Sets one field of a mapping. The rest of the item keeps its text, comments included.
    pub fn set(&mut self, key: &str, text: &str) {
        let Value::Mapping(fields) = &mut self.value else { return };
        let old = fields.insert(key.into(), text.into());
        if old.as_ref().and_then(Value::as_str) == Some(text) {
            return;
        }
        let Some(written) = self.written.take() else { return };
        let (value, lines) = (yaml::line(&text), written.trim_end_matches(['\r', '\n']));
        let tries = match old.as_ref().and_then(Value::as_str) {
            Some(old) => [format!("\"{old}\""), format!("'{old}'"), old.to_owned()]
                .map(|old| written.replacen(&old, &value, 1))
                .to_vec(),
            None => {
                let indent = " ".repeat(written.len() - written.trim_start_matches([' ', '-']).len());
                let newline = if written.contains('\r') { "\r\n" } else { "\n" };
                let in_braces = written
                    .rfind('}')
                    .map(|end| format!("{}, {key}: {value}{}", written[..end].trim_end(), &written[end..]));
                let on_a_line = format!("{lines}{newline}{indent}{key}: {value}{}", &written[lines.len()..]);
                in_braces.into_iter().chain([on_a_line]).collect()
            }
        };
        // The parser says which of them, if any, has the right value.
        self.written = tries.into_iter().find(|edited| yaml::parse(edited).is_ok_and(|list| list[0] == self.value));
    }
}

pub fn items(text: &str, key: &str) -> Vec<Item> {
    let Some(block) = find(text, key).map(|range| &text[range]) else { return Vec::new() };
    let Ok(Value::Mapping(field)) = yaml::parse(block) else { return Vec::new() };
    let values: Vec<Value> = field.into_values().flat_map(yaml::items).collect();
    let dash = format!("{}-", indent(block));
    let mut texts = Vec::<String>::new();
    for line in block.split_inclusive('\n').skip(1) {
        match texts.last_mut() {
            _ if line.starts_with(&dash) => texts.push(line.into()),
            Some(open) => open.push_str(line),
            None => {}
        }
    }
    // A list in brackets has no lines of its own to keep.
    let mut texts = (texts.len() == values.len()).then_some(texts).into_iter().flatten();
    values.into_iter().map(|value| Item { value, written: texts.next() }).collect()
}

/// The lines of `key` as a list of `items`, indented as the list already is.
pub fn list_lines(text: &str, key: &str, items: &[Item], newline: &str) -> String {
    if items.is_empty() {
        return String::new();
    }
    let block = find(text, key).map_or("", |range| &text[range]);
    let is_item = |line: &&str| line.trim_start().starts_with('-');
    let opening: String = block.split_inclusive('\n').take_while(|line| !is_item(line)).collect();
    let only_comments = opening
        .split_once(':')
        .is_some_and(|(_, rest)| rest.lines().all(|line| line.trim().is_empty() || line.trim_start().starts_with('#')));
    let mut lines = if only_comments { opening } else { format!("{key}:{newline}") };
    for item in items {
        let afresh = || format!("{}- {}{newline}", indent(block), yaml::line(&item.value));
        lines.push_str(&item.written.clone().unwrap_or_else(afresh));
    }
    lines
}

fn indent(block: &str) -> &str {
    let first = block.lines().skip(1).find(|line| line.trim_start().starts_with('-'));
    first.map_or("  ", |line| &line[..line.len() - line.trim_start().len()])
}

/// How a page's frontmatter has been edited since the page was read.
#[derive(Clone, Default)]
pub struct Changes {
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
            let hint = "keep it to unindented `key: value` lines".into();
            Some(Fault { message, hint })
        };
        let ((old, was_invalid), (new, is_invalid)) = (read(&self.yaml_before), read(yaml));
        match (was_invalid, is_invalid) {
            (None, Some(_)) if !is_list_of_keys(&self.yaml_before) => {
                return refuse("it is indented or in braces, so no key can be added".into());
            }
            (None, Some(Invalid { message, .. })) => return refuse(message),
            (Some(Invalid { message, refused, .. }), Some(_)) if !self.keys.is_empty() => {
                // Each key is then read by itself, which is safe only where the lines are plainly keys.
                let is_unread = |key: &String| find(&self.yaml_before, key).is_some() && !old.contains_key(key);
                if refused || !is_list_of_keys(&self.yaml_before) || self.keys.iter().any(is_unread) {
                    return refuse(message);
                }
            }
            _ => {}
        }
        let others = old.iter().filter(|(key, _)| !self.has_raw_edits && !self.keys.iter().any(|set| *key == set));
        let (key, _) = others.into_iter().find(|(key, before)| new.get(key) != Some(before))?;
        refuse(format!("the value of {} would change", yaml::line(key)))
    }
}

/// Frontmatter being edited.
pub struct Frontmatter {
    pub yaml: String,
    pub newline: &'static str,
    pub changes: Changes,
}

impl Frontmatter {
    fn put(&mut self, key: &str, lines: &str) {
        let old = find(&self.yaml, key).map_or("", |range| &self.yaml[range]);
        // A comment whose line goes stays, above the key.
        let lost = comments_in(old).filter(|comment| !lines.contains(comment));
        let kept: String = lost.flat_map(|comment| [comment, self.newline]).collect();
        let edited = replace(&self.yaml, key, &(kept + lines));
        if edited != self.yaml {
            self.changes.keys.push(key.to_owned());
            self.yaml = edited;
        }
    }

    pub fn set(&mut self, key: &str, value: &impl Serialize) {
        self.put(key, &format!("{key}: {}{}", yaml::line(value), self.newline));
    }

    /// Like [`Self::set`], but a new key goes below `neighbour` if that is there.
    pub fn set_after(&mut self, key: &str, value: &impl Serialize, neighbour: &str) {
        if let Some(above) = find(&self.yaml, neighbour)
            && !self.has(key)
        {
            self.yaml.insert_str(above.end, &format!("{key}:{}", self.newline));
        }
        self.set(key, value);
    }

    pub fn has(&self, key: &str) -> bool {
        find(&self.yaml, key).is_some()
    }

    /// Sets a list, or removes its key if the list is empty.
    pub fn set_or_remove<T: Serialize>(&mut self, key: &str, values: &[T]) {
        if values.is_empty() { self.remove(key) } else { self.set(key, &values) }
    }

    pub fn remove(&mut self, key: &str) {
        self.put(key, "");
    }

    /// Makes a key read as it does in other frontmatter, which may not have it.
    pub fn copy(&mut self, key: &str, other: &str) {
        let lines = find(other, key).map_or("", |range| &other[range]);
        self.put(key, &lines.replace("\r\n", "\n").replace('\n', self.newline));
    }

    pub fn items(&self, key: &str) -> Vec<Item> {
        items(&self.yaml, key)
    }

    pub fn set_items(&mut self, key: &str, items: &[Item]) {
        let old = find(&self.yaml, key).map_or("", |range| &self.yaml[range]);
        let lines = list_lines(&self.yaml, key, items, self.newline);
        let value = |lines: &str| yaml::parse(lines).map(|fields| fields[key].clone());
        let before = value(old).unwrap_or_default();
        // A list that is too long to parse is put in all the same, so that `damage` refuses it.
        if value(&lines).is_ok_and(|after| yaml::items(after) == yaml::items(before.clone())) {
            return;
        }
        // Another tool may keep a count or a table under the same key.
        let is_list =
            matches!(before, Value::Sequence(_) | Value::Null | Value::String(_)) || before.get("resource").is_some();
        if !is_list {
            self.changes.obstacle = Some(Fault {
                message: format!("`{key}` is not a list with one item to a line"),
                hint: "write it as such a list, or give that key another name".into(),
            });
        }
        self.put(key, &lines);
    }

    /// Adds tags after those that are there, in the style that the list has.
    pub fn add_tags(&mut self, old: &[String], new: &[String]) {
        if new.is_empty() {
            return;
        }
        let block = find(&self.yaml, "tags").map_or("", |range| &self.yaml[range]);
        if block.lines().any(|line| line.trim_start().starts_with('-')) {
            let added = new.iter().map(|tag| Item::new(tag.as_str().into()));
            self.set_items("tags", &Vec::from_iter(self.items("tags").into_iter().chain(added)));
        } else {
            self.set_after("tags", &[old, new].concat(), "description");
        }
    }

    pub fn apply(&mut self, edits: Edits) {
        self.changes.has_raw_edits |= !edits.is_empty();
        self.yaml = edits.apply(&self.yaml);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn one_bad_line_spares_the_other_keys() {
        let (fields, invalid) = read("title: a: b\ntype: topic\n");
        assert_eq!(invalid.unwrap().line, 1);
        assert_eq!(fields["type"], Value::from("topic"));
    }

    #[test]
    fn a_list_keeps_its_other_items_as_written() {
        let text = "sources: # why\n-   id: a # mine\n    resource: x\n- {id: b}\n# next\nz: 1.50\n";
        let mut list = items(text, "sources");
        list[1].set("resource", "repo://y");
        let edited = replace(text, "sources", &list_lines(text, "sources", &list, "\n"));
        assert_eq!(edited, text.replace("{id: b}", "{id: b, resource: \"repo://y\"}"));
    }

    #[test]
    fn a_list_in_brackets_grows_into_lines() {
        let text = "sources: [a.md, b.md]\n";
        let list = [items(text, "sources"), vec![Item::new("c".into())]].concat();
        assert_eq!(list_lines(text, "sources", &list, "\n"), "sources:\n  - a.md\n  - b.md\n  - c\n");
    }

    #[test]
    fn no_edit_loses_a_comment() {
        let edited = |yaml: &str, edit: fn(&mut Frontmatter)| {
            let mut frontmatter = Frontmatter { yaml: yaml.into(), newline: "\n", changes: Changes::default() };
            edit(&mut frontmatter);
            frontmatter.yaml
        };
        let add_tag = |it: &mut Frontmatter| it.add_tags(&["a".into()], &["b".into()]);
        assert_eq!(edited("tags:\n  - a # why\n", add_tag), "tags:\n  - a # why\n  - b\n");
        assert_eq!(edited("tags: [a] # why\n", add_tag), "# why\ntags: [a, b]\n");
        assert_eq!(edited("title: 'a #1' # why #2\n", |it| it.set("title", &"b")), "# why #2\ntitle: b\n");
        assert_eq!(edited("status: draft # why\n", |it| it.remove("status")), "# why\n");
    }

    fn users_lines() -> impl Strategy<Value = String> {
        let value = prop::sample::select(vec![
            " 1.50\n",
            " 'x: y' # note\r\n",
            "\n  - a\n\n  - b\n",
            "\n- a\n# between\n- b\n",
            " |\n  status: inner\n  ---x\n",
            " [a,\n  b\n]\n\n# comment\n",
        ]);
        prop::collection::vec(("u[a-z]{6}", value), 0..4)
            .prop_map(|keys| keys.iter().map(|(k, v)| format!("{k}:{v}")).collect())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_edit_keeps_every_other_byte(before in users_lines(), after in users_lines()) {
            let text = format!("{before}status:\n  - old\n{after}");
            prop_assert_eq!(replace(&text, "status", "status: new\n"), format!("{before}status: new\n{after}"));
            prop_assert_eq!(replace(&text, "status", ""), format!("{before}{after}"));
            prop_assert_eq!(replace(&text, "fresh", "fresh: 1\n"), format!("{text}fresh: 1\n"));
        }

        #[test]
        fn nothing_panics(text in "[-a-c:# \\[\\]{}\"'\r\n\té&*]{0,60}") {
            read(&text);
            locate(&format!("---\n{text}"));
            list_lines(&text, "a", &items(&text, "a"), "\n");
        }
    }
}
