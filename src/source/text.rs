//! A source's text, by line.

use std::fmt::{self, Write};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Lines;
use std::sync::OnceLock;

/// Opens the second line of a conversion, and is followed by the hash of its original.
pub const ORIGINAL_KEY: &str = "x-llmwiki-original: ";

pub struct Text {
    content: String,
    /// Where each line starts, and then where one more would.
    starts: Vec<u32>,
    fingerprint: OnceLock<Fingerprint>,
}

impl Text {
    pub fn new(mut content: String) -> Self {
        if !content.contains('\n') {
            content = content.replace('\r', "\n");
        }
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', content.as_bytes()).map(|at| at as u32 + 1));
        if !content.is_empty() && !content.ends_with('\n') {
            starts.push(content.len() as u32);
        }
        Self { content, starts, fingerprint: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn all(&self) -> Lines {
        Lines::new(1, self.line_count())
    }

    pub fn has(&self, lines: Lines) -> bool {
        1 <= lines.start && lines.start <= lines.end && lines.end <= self.line_count()
    }

    pub fn is_blank(&self) -> bool {
        self.content.trim().is_empty()
    }

    /// A line that exists, without its ending and trailing blanks.
    pub fn line(&self, number: usize) -> &str {
        self.slice(Lines::new(number, number)).trim_end()
    }

    pub fn lines(&self, lines: Lines) -> impl DoubleEndedIterator<Item = &str> + Clone {
        lines.numbers().map(|number| self.line(number))
    }

    /// Lines that exist, as they stand in the file.
    pub fn slice(&self, lines: Lines) -> &str {
        &self.content[self.starts[lines.start - 1] as usize..self.starts[lines.end] as usize]
    }

    /// Lines that exist, each ending in a plain newline.
    pub fn excerpt(&self, lines: Lines) -> String {
        self.lines(lines).flat_map(|line| [line, "\n"]).collect()
    }

    /// The line that holds a byte.
    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start as usize <= offset).min(self.line_count())
    }

    /// `lines` without the blank ones at either end; `None` if all are blank.
    pub fn trimmed(&self, lines: Lines) -> Option<Lines> {
        let filled = |number: &usize| !self.line(*number).is_empty();
        Some(Lines::new(lines.numbers().find(filled)?, lines.numbers().rfind(filled)?))
    }

    /// The same for any line endings, trailing blanks and blank lines at the end.
    pub fn fingerprint(&self) -> Fingerprint {
        let last = self.trimmed(self.all()).map_or(0, |filled| filled.end);
        // An original can be saved again with the same words, and that changes only this line of its conversion.
        let is_said = |(at, line): &(usize, &str)| *at != 1 || !line.starts_with(ORIGINAL_KEY);
        let said = self.lines(Lines::new(1, last)).enumerate().filter(is_said).map(|(_, line)| line);
        *self.fingerprint.get_or_init(|| Fingerprint::of_parts(said))
    }
}

/// Lines with their numbers, as `show` prints them and prompts quote them.
pub fn numbered(text: &Text, lines: Lines) -> String {
    let mut out = String::with_capacity(text.slice(lines).len() + 8 * lines.count());
    for number in lines.numbers() {
        let line = text.line(number);
        let _ = writeln!(out, "{number}|{}{line}", if line.is_empty() { "" } else { " " });
    }
    out
}

/// A hash that is stored in pages. It tells accidental change; it is no defence against a forger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn of_parts<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> Self {
        Self(parts.into_iter().fold(0, |hash, part| xxh3_64_with_seed(part.as_ref().as_bytes(), hash)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text.strip_prefix("v1:")?, 16).ok().map(Self)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The prefix also keeps YAML from reading an all-digit hash as a number.
        write!(out, "v1:{:016x}", self.0)
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("not a v1 hash"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_endings_and_trailing_blanks_are_not_content() {
        let clean = Text::new("one\n\ntwo\n".into());
        for saved in ["one\r\n\r\ntwo\r\n", "one \n\t\ntwo", "one\r\rtwo\r", "one\n\ntwo\n\n\n"] {
            let text = Text::new(saved.into());
            assert_eq!(text.fingerprint(), clean.fingerprint(), "{saved:?}");
            assert_eq!(text.line(3), "two");
        }
        assert_ne!(Text::new("one\ntwo\n".into()).fingerprint(), clean.fingerprint());
    }

    #[test]
    fn an_empty_file_has_no_lines() {
        let text = Text::new(String::new());
        assert_eq!(text.line_count(), 0);
        assert!(!text.has(Lines::new(1, 1)));
        assert_eq!(text.trimmed(text.all()), None);
    }
}
