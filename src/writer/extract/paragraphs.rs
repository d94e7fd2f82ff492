//! A source's paragraphs as they could be quoted: words and code spans, without links or other markup.

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::source::markdown::{Dialect, parse};
use crate::source::{Lines, Text, doc_comments, secrets};
use crate::wiki::markdown::{escape, without_comments};
use crate::wiki::names::word_count;

/// In bytes. A longer paragraph is quoted up to the end of the sentence that passes this.
const QUOTED: usize = 300;
const LONGEST: usize = 700;

#[derive(Clone, Default)]
pub struct Paragraph {
    pub plain: String,
    pub markdown: String,
    pub lines: Lines,
    /// The heading above it.
    pub section: String,
    pub opens_section: bool,
    /// The share of its text that was link labels.
    pub linked: f32,
}

#[derive(Default)]
struct Reader {
    found: Vec<Paragraph>,
    open: Option<Paragraph>,
    section: String,
    since_heading: usize,
    in_heading: bool,
    in_link: bool,
    /// Inside code blocks, tables, images or frontmatter.
    skipping: usize,
    /// The open paragraph is long enough, or can't be quoted without a hole.
    is_closed: bool,
}

pub fn of_document(text: &Text) -> Vec<Paragraph> {
    // An author's comments are not for readers.
    let text = &Text::new(without_comments(text.as_str()).into_owned());
    let prose = of_markdown(text.as_str(), |offset| text.line_at(offset));
    if prose.iter().any(|paragraph| word_count(&paragraph.plain) >= 3) {
        return prose;
    }
    // Data, or text that is all indented: its first lines say most about it.
    let filled = text.all().numbers().filter(|number| text.line(*number).contains(char::is_alphanumeric)).take(3);
    let line = |number| {
        let plain = up_to_sentence_end(text.line(number).trim(), QUOTED).to_owned();
        Paragraph { markdown: escape(&plain), plain, lines: Lines::new(number, number), ..Paragraph::default() }
    };
    filled.map(line).collect()
}

/// The first paragraph of each doc comment, and every paragraph of the file's opening comment.
pub fn of_code(text: &Text) -> Vec<Paragraph> {
    let mut comments = doc_comments(text);
    comments.sort_by_key(|comment| !comment.is_opening);
    let paragraphs = comments.iter().flat_map(|comment| {
        let line_at = |offset: usize| {
            comment.lines.start + comment.text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
        };
        of_markdown(&comment.text, line_at).into_iter().take(if comment.is_opening { usize::MAX } else { 1 })
    });
    paragraphs.collect()
}

fn of_markdown(markdown: &str, line_at: impl Fn(usize) -> usize) -> Vec<Paragraph> {
    let mut reader = Reader::default();
    for (event, range) in parse(markdown, Dialect::Source).into_offset_iter() {
        match event {
            Event::Start(Tag::Image { .. } | Tag::Strikethrough) => {
                reader.skipping += 1;
                reader.is_closed |= reader.open.is_some();
            }
            Event::End(TagEnd::Image | TagEnd::Strikethrough) => reader.skipping -= 1,
            Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => {
                reader.in_link = matches!(event, Event::Start(_))
            }
            Event::Start(Tag::Emphasis | Tag::Strong) | Event::End(TagEnd::Emphasis | TagEnd::Strong) => {}
            Event::Start(tag) => reader.block(tag.to_end(), true),
            Event::End(tag) => reader.block(tag, false),
            Event::Text(words) => reader.words(&words, false, line_at(range.start)),
            Event::Code(code) => reader.words(&code, true, line_at(range.end - 1)),
            Event::SoftBreak | Event::HardBreak => reader.words(" ", false, line_at(range.start)),
            _ => {}
        }
    }
    reader.found
}

impl Reader {
    fn block(&mut self, tag: TagEnd, opens: bool) {
        if let Some(mut paragraph) = self.open.take() {
            paragraph.linked /= paragraph.plain.len() as f32;
            for text in [&mut paragraph.plain, &mut paragraph.markdown] {
                let unticked = ["[ ] ", "[x] ", r"\[ \] ", r"\[x\] "].iter().find_map(|tick| text.strip_prefix(tick));
                *text = unticked.unwrap_or(text).trim().into();
            }
            self.found.push(paragraph);
            self.since_heading += 1;
        }
        self.is_closed = false;
        match tag {
            TagEnd::CodeBlock | TagEnd::Table | TagEnd::MetadataBlock(_) if opens => self.skipping += 1,
            TagEnd::CodeBlock | TagEnd::Table | TagEnd::MetadataBlock(_) => self.skipping -= 1,
            TagEnd::Heading(_) if opens => {
                (self.in_heading, self.section, self.since_heading) = (true, String::new(), 0)
            }
            TagEnd::Heading(_) => {
                self.in_heading = false;
                if self.section.len() > QUOTED || !secrets::find(&self.section).is_empty() {
                    self.section.clear();
                }
            }
            _ => {}
        }
    }

    fn words(&mut self, words: &str, is_code: bool, line: usize) {
        if self.skipping > 0 || self.is_closed || (self.open.is_none() && !self.in_heading && words.trim().is_empty()) {
            return;
        }
        if self.in_heading {
            return self.section.push_str(words);
        }
        let (section, opens_section) = (self.section.trim().to_owned(), self.since_heading == 0);
        let open = self.open.get_or_insert_with(|| Paragraph {
            lines: Lines::new(line, line),
            section,
            opens_section,
            ..Paragraph::default()
        });
        let ends_here = open.plain.len() >= QUOTED && words == " " && open.plain.ends_with(['.', '!', '?', '。']);
        let kept = if is_code { words } else { up_to_sentence_end(words, QUOTED.saturating_sub(open.plain.len())) };
        if ends_here || open.plain.len() + kept.len() > 2 * LONGEST {
            self.is_closed = true;
            return;
        }
        self.is_closed = kept.len() < words.len();
        open.plain += kept;
        open.markdown += &if is_code && !kept.contains('`') {
            format!("`{kept}`")
        } else {
            kept.split(' ').map(escape).collect::<Vec<_>>().join(" ")
        };
        open.linked += if self.in_link { kept.len() as f32 } else { 0.0 };
        open.lines.end = line;
    }
}

/// `text` up to the first end of a sentence at or after byte `from`, and in any case not far beyond it.
pub fn up_to_sentence_end(text: &str, from: usize) -> &str {
    let ends = |(at, c): &(usize, char)| {
        let rest = &text[at + c.len_utf8()..];
        *at >= from
            && (*c == '。'
                || (".!?".contains(*c) && rest.starts_with(' ') && rest.trim_start().starts_with(char::is_uppercase)))
    };
    let most = text.floor_char_boundary(from + LONGEST - QUOTED);
    match text[..most].char_indices().find(ends) {
        Some((at, c)) => &text[..at + c.len_utf8()],
        None if most < text.len() => &text[..text[..most].rfind(' ').unwrap_or(most)],
        None => text,
    }
}
