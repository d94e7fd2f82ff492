//! How pages are named. Letters of every script are kept; case and Unicode form are not.

use foldhash::HashSet;
use unicode_normalization::char::is_combining_mark;

use crate::source::{Fingerprint, fold};
use crate::workspace::{Config, RelPath};

/// In bytes. File systems stop at 255, and Windows at about that for the whole path.
const LONGEST: usize = 80;

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// Scripts written without spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Words, taking two characters for one in scripts without spaces.
pub fn word_count(text: &str) -> usize {
    let spaced = text.split_whitespace().filter(|word| word.contains(|c: char| c.is_alphanumeric() && !is_unspaced(c)));
    spaced.count() + text.chars().filter(|c| is_unspaced(*c)).count() / 2
}

/// Lower-case words joined by hyphens. `C`, `C++` and `C#` stay three names.
pub fn slug(name: &str) -> String {
    let name = fold(name);
    let mut slug = String::with_capacity(name.len());
    let mut rest = name.chars().peekable();
    let mut in_word = false;
    while let Some(c) = rest.next() {
        let ends_word = in_word && !rest.peek().is_some_and(|next| is_word_char(*next));
        match c {
            _ if is_word_char(c) => {
                if !in_word && !slug.is_empty() {
                    slug.push('-');
                }
                slug.push(c);
                in_word = true;
            }
            '+' if ends_word => slug.push_str("-plus"),
            '#' if ends_word => slug.push_str("-sharp"),
            '\'' | '’' => {}
            _ => in_word = false,
        }
    }
    slug
}

/// Ends the squashed form of a text that may spell a name with escapes or markup, and so may hold any name.
pub const ANY_NAME: &str = "\0";

/// Only the letters and digits of a text, in lower case. However a page spells a name, its squashed text holds the
/// [`squashed_name`] or [`ANY_NAME`]; so a page whose text holds neither need not be parsed.
pub fn squash(text: &str) -> String {
    let mut squashed = letters(text);
    if text.contains('%') {
        squashed += &letters(&percent_encoding::percent_decode_str(text).decode_utf8_lossy());
    }
    let title_line =
        text.strip_prefix("# ").or_else(|| Some(text.split_once("\n# ")?.1)).and_then(|rest| rest.lines().next());
    let has_escape =
        text.contains(['\\', '&']) && ["\\u", "\\x", "&#", "&amp;"].iter().any(|escape| text.contains(escape));
    if has_escape || title_line.is_some_and(|line| line.contains(['[', '&', '<', '%'])) {
        squashed += ANY_NAME;
    }
    squashed
}

fn letters(text: &str) -> String {
    if text.is_ascii() {
        // The hook does this to every page, and a branch on each byte would make it several times slower.
        let (mut bytes, mut kept) = (text.as_bytes().to_ascii_lowercase(), 0);
        for at in 0..bytes.len() {
            let byte = bytes[at];
            bytes[kept] = byte;
            kept += usize::from(byte.is_ascii_lowercase() | byte.is_ascii_digit());
        }
        bytes.truncate(kept);
        return String::from_utf8(bytes).unwrap_or_default();
    }
    fold(text).chars().filter(|c| is_word_char(*c)).collect()
}

/// As much of a name as every spelling shares: `C++` has the slug `c-plus-plus`.
pub fn squashed_name(name: &str) -> String {
    slug(name).split('-').take_while(|word| !["plus", "sharp"].contains(word)).map(letters).collect()
}

/// A name that may nest, slugged part by part.
pub fn slug_path(name: &str) -> String {
    name.split('/').map(slug).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

/// A slug that every file system takes: not empty, too long or a device's name.
pub fn file_slug(name: &str) -> String {
    let slug = slug(name);
    if slug.is_empty() || slug.len() > LONGEST || crate::workspace::is_device(&slug) {
        let start = slug[..slug.floor_char_boundary(LONGEST)].trim_end_matches('-');
        return format!("{}-{}", if start.is_empty() { "page" } else { start }, short_hash(&fold(name)));
    }
    slug
}

fn short_hash(text: &str) -> String {
    format!("{:06x}", Fingerprint::of_parts([text]).0 >> 40)
}

pub fn is_reserved(stem: &str) -> bool {
    ["index", "log"].iter().any(|reserved| stem.eq_ignore_ascii_case(reserved))
}

/// `top` is the wiki, or its private folder. Each has its own overview, topics and so on.
pub fn overview_path(top: &RelPath) -> RelPath {
    top.join("overview.md")
}

pub fn is_overview(config: &Config, page: &RelPath) -> bool {
    page.name() == "overview.md" && *page == overview_path(&config.top_of(page))
}

/// Whether a name's slashes are a path's, as in `storage/wal`, and not a part of its words, as in `CI/CD` and
/// `read/write locks`. A folder's name is in lower case.
pub fn nests(name: &str) -> bool {
    let Some((first, rest)) = name.trim().split_once('/') else { return false };
    let is_phrase = rest.contains(' ') && rest.starts_with(|c: char| c.is_lowercase() || c == ' ');
    !first.contains(char::is_uppercase) && !is_phrase
}

/// Where the page for a topic goes.
pub fn topic_path(top: &RelPath, name: &str) -> RelPath {
    if nests(name) { nested_topic_path(top, name) } else { nested_topic_path(top, &name.replace('/', " ")) }
}

/// The same with a folder for every slash. Stored pages may link there, whatever the name.
pub fn nested_topic_path(top: &RelPath, name: &str) -> RelPath {
    let name = name.trim().trim_end_matches(".md");
    let parts = name.split('/').filter(|part| !matches!(part.trim(), "" | "." | ".."));
    let mut parts: Vec<String> =
        parts.map(file_slug).skip_while(|part| part == top.name() || part == "topics").collect();
    let last = parts.pop().unwrap_or_else(|| file_slug(name));
    parts.push(if is_reserved(&last) { format!("{last}-topic.md") } else { format!("{last}.md") });
    top.join("topics").join(&parts.join("/"))
}

/// Hands out page paths that differ from all others by more than case or Unicode form.
pub struct Namer<'a> {
    config: &'a Config,
    taken: HashSet<String>,
}

impl<'a> Namer<'a> {
    pub fn new<'p>(config: &'a Config, existing: impl Iterator<Item = &'p RelPath>) -> Self {
        Self { config, taken: existing.map(|path| fold(path.as_str())).collect() }
    }

    /// The page for a document, mirroring its folders. Only a clash adds the extension, and then a hash.
    pub fn source_path(&mut self, top: &RelPath, document: &RelPath) -> RelPath {
        let inside = RelPath::root().join(document.below(&self.config.documents).unwrap_or(document.as_str()));
        let folders = inside.folder().split('/').filter(|part| !part.is_empty());
        let folder = folders.fold(top.join("sources"), |folder, part| folder.join(&file_slug(part)));
        self.first_free(&folder, [file_slug(inside.stem()), file_slug(inside.name())], document.as_str())
    }

    pub fn answer_path(&mut self, top: &RelPath, question: &str) -> RelPath {
        self.first_free(&top.join("answers"), [file_slug(question)], question)
    }

    fn first_free<const N: usize>(&mut self, folder: &RelPath, stems: [String; N], identity: &str) -> RelPath {
        let base = stems[0].clone();
        let hashed = (0..).map(|attempt| format!("{base}-{}", short_hash(&format!("{attempt}{identity}"))));
        let mut paths = stems
            .into_iter()
            .chain(hashed)
            .filter(|stem| !is_reserved(stem))
            .map(|stem| folder.join(&format!("{stem}.md")));
        paths.find(|path| self.taken.insert(fold(path.as_str()))).expect("the hashed names never run out")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_keep_what_tells_names_apart() {
        for (name, expected) in [
            ("Exponential  Backoff!", "exponential-backoff"),
            ("C++", "c-plus-plus"),
            ("C# basics", "c-sharp-basics"),
            ("Moore’s law", "moores-law"),
            ("किताब", "किताब"),
            ("Cafe\u{301}", "café"),
        ] {
            assert_eq!(slug(name), expected);
        }
    }

    #[test]
    fn documents_never_share_a_page() {
        let config = Config::default();
        let mut namer = Namer::new(&config, [RelPath::from("wiki/sources/Taken.md")].iter());
        let documents = ["a.md", "A.md", "a.txt", "a.TXT", "index.md", "!!.md", "??.md", "taken.md", "nul.md"];
        let pages = documents.map(|name| namer.source_path(&config.wiki, &config.documents.join(name)));
        assert_eq!(pages.iter().collect::<HashSet<_>>().len(), documents.len());
        assert_eq!(pages[0].as_str(), "wiki/sources/a.md");
        assert_eq!(pages[4].as_str(), "wiki/sources/index-md.md");
        assert_eq!(pages[7].as_str(), "wiki/sources/taken-md.md");
    }

    #[test]
    fn a_topic_stays_under_topics() {
        let config = Config::default();
        for (name, expected) in [
            ("storage/WAL", "storage/wal"),
            ("CI/CD", "ci-cd"),
            ("Read/write locks", "read-write-locks"),
            ("Client/server", "client-server"),
            ("storage/Write-ahead log", "storage/write-ahead-log"),
            ("../../etc", "etc"),
            ("topics/x.md", "x"),
            ("Index", "index-topic"),
            ("Topics", "topics"),
        ] {
            assert_eq!(topic_path(&config.wiki, name).as_str(), format!("wiki/topics/{expected}.md"));
        }
    }
}
