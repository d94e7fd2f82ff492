//! From Markdown to tokens: its words and what marks them up, however it is wrapped, escaped or bulleted.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd, TextMergeWithOffset};

use super::code;
use super::language::Language;
use super::outline::{Definition, sections};
use super::token::{Token, TokenKind, words};
use crate::source::markdown::{Dialect, parse};
use crate::source::text::Text;

/// The tokens and the sections.
pub fn read(text: &Text) -> (Vec<Token>, Vec<Definition>) {
    let mut reader = Reader {
        text,
        tokens: Vec::new(),
        headings: Vec::new(),
        open: Vec::new(),
        starts_block: true,
        depth: 0,
        numbers: Vec::new(),
        is_in_comment: false,
    };
    for (event, range) in TextMergeWithOffset::new(parse(text.as_str(), Dialect::Source).into_offset_iter()) {
        reader.read(event, range);
    }
    // The parser keeps the definitions of links to itself.
    let mut is_read = vec![false; text.line_count() + 1];
    reader.tokens.iter().for_each(|token| is_read[token.line().min(text.line_count())] = true);
    for number in text.all().numbers().filter(|number| !is_read[*number]) {
        let line = text.line(number);
        if line.contains(char::is_alphanumeric) {
            reader.starts_block = line.trim_start().starts_with('[');
            words(line).for_each(|word| reader.push(word, number));
        }
    }
    reader.tokens.sort_by_key(Token::line);
    (reader.tokens, sections(&reader.headings, text.line_count(), |lines| Some(text.trimmed(lines)?.end)))
}

struct Reader<'a> {
    text: &'a Text,
    tokens: Vec<Token>,
    /// The level, the line and the words of each.
    headings: Vec<(usize, usize, String)>,
    open: Vec<Tag<'a>>,
    starts_block: bool,
    /// How many items and quotes are open.
    depth: u32,
    /// For each open list, the number that its next item is shown with.
    numbers: Vec<Option<u64>>,
    is_in_comment: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self, event: Event<'a>, range: Range<usize>) {
        let (first, last) = (self.text.line_at(range.start), self.text.line_at(range.end.saturating_sub(1)));
        match event {
            Event::Start(tag) => {
                self.start(&tag, first);
                self.open.push(tag);
            }
            Event::End(end) => self.end(end, last),
            Event::Text(content) => match self.open.last() {
                Some(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => self.code(Language::named(name), &content, first),
                Some(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => self.code(None, &content, first),
                _ => self.prose(&content, range),
            },
            Event::Code(content) => {
                self.mark("code", first);
                self.prose(&content, range);
                self.mark("end", last);
            }
            Event::Html(content) | Event::InlineHtml(content) => {
                self.is_in_comment |= content.trim_start().starts_with("<!--");
                self.prose(&content, range);
                self.is_in_comment &= !content.contains("-->");
            }
            Event::HardBreak => self.mark("break", first),
            Event::Rule => {
                self.starts_block = true;
                self.mark("rule", first);
            }
            Event::SoftBreak => self.add_to_heading(" "),
            _ => {}
        }
    }

    fn start(&mut self, tag: &Tag, line: usize) {
        match tag {
            // A list is the same list with or without blank lines between its items.
            Tag::Paragraph => {
                let opens_item =
                    self.open.last() == Some(&Tag::Item) && self.tokens.last().is_some_and(|it| it.line() == line);
                self.starts_block |= !opens_item;
            }
            Tag::List(first) => self.numbers.push(*first),
            Tag::Item => {
                (self.depth, self.starts_block) = (self.depth + 1, true);
                let number =
                    self.numbers.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                self.mark(&format!("item {}", number.map(|it| it.to_string()).unwrap_or_default()), line);
            }
            Tag::BlockQuote(_) => {
                (self.depth, self.starts_block) = (self.depth + 1, true);
                self.mark("quote", line);
            }
            Tag::Heading { level, .. } => {
                self.starts_block = true;
                self.headings.push((*level as usize, line, String::new()));
                self.mark(&level.to_string(), line);
            }
            Tag::CodeBlock(kind) => {
                self.starts_block = true;
                let name = if let CodeBlockKind::Fenced(name) = kind { name.as_ref() } else { "" };
                self.mark(&format!("block {name}"), line);
            }
            Tag::HtmlBlock | Tag::TableHead | Tag::TableRow => self.starts_block = true,
            Tag::TableCell => self.mark("cell", line),
            Tag::Emphasis => self.mark("emphasis", line),
            Tag::Strong => self.mark("strong", line),
            Tag::Strikethrough => self.mark("struck", line),
            Tag::Link { .. } => self.mark("link", line),
            Tag::Image { .. } => self.mark("image", line),
            _ => {}
        }
    }

    fn end(&mut self, end: TagEnd, line: usize) {
        match self.open.pop() {
            Some(Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) => {
                let target =
                    if link_type == LinkType::Inline { format!("{dest_url} {title}") } else { id.to_lowercase() };
                self.mark(&format!("to {target}"), line);
            }
            Some(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => self.mark("end", line),
            Some(Tag::TableCell) => {}
            _ => self.starts_block = true,
        }
        self.numbers.pop_if(|_| matches!(end, TagEnd::List(_)));
        self.depth -= u32::from(matches!(end, TagEnd::Item | TagEnd::BlockQuote(_)));
    }

    /// `content` is what the bytes at `range` mean. Only a span of code or HTML runs over several lines.
    fn prose(&mut self, content: &str, range: Range<usize>) {
        self.add_to_heading(content);
        let (source, mut at) = (self.text.as_str(), range.start);
        let is_on_one_line = !source[range.clone()].trim_end().contains('\n');
        for word in words(content) {
            let found = (!is_on_one_line).then(|| source[at..range.end].find(word)).flatten();
            self.push(word, self.text.line_at(at + found.unwrap_or(0)));
            at += found.map_or(0, |found| found + word.len());
        }
    }

    fn add_to_heading(&mut self, content: &str) {
        let is_in_heading = self.open.iter().rev().take(4).any(|tag| matches!(tag, Tag::Heading { .. }));
        if let Some((.., words)) = self.headings.last_mut()
            && is_in_heading
        {
            *words += content;
        }
    }

    /// Formatters of Markdown also format its samples of code.
    fn code(&mut self, language: Option<Language>, content: &str, first: usize) {
        let parsed = language.and_then(|language| Some(code::tokens(language, content, &language.parse(content)?)));
        match parsed {
            Some((tokens, unparsed, _)) if unparsed.is_empty() => {
                self.tokens.extend(tokens.into_iter().map(|token| token.moved_down(first - 1)))
            }
            _ => {
                for (number, line) in (first..).zip(content.lines()).filter(|(_, line)| !line.trim().is_empty()) {
                    self.starts_block = true;
                    self.push(line.trim_end(), number);
                }
            }
        }
    }

    /// No word holds a line break, so no word can pass for markup.
    fn mark(&mut self, name: &str, line: usize) {
        self.push(&format!("\n{name}"), line);
    }

    fn push(&mut self, text: &str, line: usize) {
        let mut token = Token::new(if self.is_in_comment { TokenKind::Comment } else { TokenKind::Code }, text, line);
        if std::mem::take(&mut self.starts_block) {
            (token.nesting, token.is_fresh_start) = (1 + self.depth, true);
        }
        self.tokens.push(token);
    }
}
