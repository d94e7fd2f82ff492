//! A marked block in a file that belongs to the user.

use std::ops::Range;

pub struct Markers {
    pub begin: String,
    pub end: String,
}

impl Markers {
    /// For a file whose comments start with `#`. Each wiki of a repository, told by its `prefix`, has a block of its own.
    pub fn in_script(prefix: &str) -> Self {
        let label = format!("llmwiki ./{}", prefix.replace(char::is_control, " "));
        Self { begin: format!("# >>> {label} >>>"), end: format!("# <<< {label} <<<") }
    }

    /// The block's lines, markers included.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let end = text.find(&self.end)?;
        let start = text[..end].rfind(&self.begin)?;
        Some(start..text[end..].find('\n').map_or(text.len(), |newline| end + newline + 1))
    }

    /// `content` between the markers, with the line endings of `text`.
    pub fn around(&self, content: &str, text: &str) -> String {
        like(text, &format!("{}\n{content}{}\n", self.begin, self.end))
    }
}

/// `lines` with the line endings of `text`.
pub fn like(text: &str, lines: &str) -> String {
    let lines = lines.replace("\r\n", "\n");
    if text.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines }
}

/// `text`, a blank line, then `addition`.
pub fn appended(text: &str, addition: &str) -> String {
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    [text, &like(text, gap), &like(text, addition)].concat()
}
