//! Markdown with tokens for links and citations, as HTML.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd, TextMergeStream};
use serde::Serialize;

use super::evidence::Exhibit;
use super::highlight;
use super::sanitise::{self, escape};
use crate::wiki::{Page, markdown};

/// Stands on each side of a citation's number. Unicode keeps this character for such private use.
pub const CITATION: char = '\u{fdd0}';
/// Stands before the number of a destination.
pub const LINK: &str = "llmwiki:";

#[derive(Default)]
pub struct Body {
    pub html: String,
    pub contents: Vec<Heading>,
    /// The plain text, for search.
    pub words: String,
}

#[derive(Serialize)]
pub struct Heading {
    id: String,
    level: usize,
    text: String,
}

pub enum Destination {
    Page(String),
    Image(String),
    /// With its class, and why it leads nowhere.
    Nowhere(&'static str, &'static str),
}

pub fn render(page: &Page, markdown: &str, exhibits: &[Exhibit], destinations: Vec<Destination>) -> Body {
    let mut writer = Writer {
        page,
        exhibits,
        destinations,
        out: Vec::new(),
        closers: Vec::new(),
        changes: Vec::new(),
        body: Body::default(),
        has_raw_html: false,
    };
    writer.write(markdown);
    pulldown_cmark::html::push_html(&mut writer.body.html, writer.out.into_iter());
    if writer.has_raw_html {
        let images = writer
            .destinations
            .into_iter()
            .filter_map(|to| if let Destination::Image(address) = to { Some(address) } else { None });
        writer.body.html = sanitise::clean(&writer.body.html, images.collect());
    }
    writer.body
}

struct Writer<'a> {
    page: &'a Page,
    exhibits: &'a [Exhibit],
    destinations: Vec<Destination>,
    out: Vec<Event<'static>>,
    /// For each open link.
    closers: Vec<&'static str>,
    /// The citations in doubt whose changes are to follow the open block.
    changes: Vec<usize>,
    body: Body,
    has_raw_html: bool,
}

impl Writer<'_> {
    fn html(&mut self, html: impl Into<String>) {
        self.out.push(Event::InlineHtml(html.into().into()));
    }

    fn write(&mut self, markdown: &str) {
        let mut events =
            TextMergeStream::new(Parser::new_ext(markdown, markdown::OPTIONS)).map(Event::into_static).peekable();
        let mut headings = self.page.heading_ids().into_iter().zip(&self.page.scan().headings);
        let text_until = |events: &mut dyn Iterator<Item = Event<'static>>, end: TagEnd| -> String {
            let inside = events.take_while(|event| *event != Event::End(end));
            inside
                .filter_map(|event| {
                    if let Event::Text(text) | Event::Code(text) = event { Some(text.into_string()) } else { None }
                })
                .collect()
        };
        while let Some(event) = events.next() {
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let (id, text) =
                        headings.next().map(|(id, heading)| (id, heading.text.clone())).unwrap_or_default();
                    // The template shows the title.
                    if level == HeadingLevel::H1 && self.out.is_empty() {
                        text_until(&mut events, TagEnd::Heading(level));
                        self.html(format!("<span id=\"{}\"></span>", escape(&id)));
                        continue;
                    }
                    // An id is made from the heading's words, and so would give a masked credential away.
                    let id = if crate::source::secrets::find(&text).is_empty() { id } else { String::new() };
                    self.body.contents.extend((level <= HeadingLevel::H3).then(|| Heading {
                        id: id.clone(),
                        level: level as usize,
                        text: crate::search::readable(&text),
                    }));
                    self.out.push(Event::Start(Tag::Heading {
                        level,
                        id: Some(id.into()),
                        classes: Vec::new(),
                        attrs: Vec::new(),
                    }));
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let code = text_until(&mut events, TagEnd::CodeBlock);
                    self.html(highlight::code_block(
                        if let CodeBlockKind::Fenced(info) = &kind { info } else { "" },
                        &code,
                    ));
                    self.body.words += &code;
                }
                Event::Start(Tag::Image { dest_url, .. }) => {
                    self.image(&dest_url, &text_until(&mut events, TagEnd::Image))
                }
                Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                    self.open_link(&format!("mailto:{dest_url}"))
                }
                Event::Start(Tag::Link { dest_url, .. }) => self.open_link(&dest_url),
                Event::End(TagEnd::Link) => self.close_link(),
                Event::Html(html) | Event::InlineHtml(html) => {
                    self.has_raw_html = true;
                    self.around_citations(&sanitise::show_unknown_tags(&html), |writer, piece| writer.html(piece));
                }
                Event::Text(text) => self.text(&text),
                Event::Code(code) | Event::InlineMath(code) | Event::DisplayMath(code) => {
                    self.body.words += &code;
                    self.out.push(Event::Code(code));
                }
                Event::TaskListMarker(is_done) => self.html(if is_done { "☑ " } else { "☐ " }),
                Event::End(end @ (TagEnd::Item | TagEnd::Paragraph | TagEnd::Table | TagEnd::Heading(_))) => {
                    let place = self.out.len() + usize::from(end != TagEnd::Item);
                    self.out.push(Event::End(end));
                    let changes: String = self.changes.drain(..).map(|at| self.exhibits[at].change.as_str()).collect();
                    self.out.insert(place, Event::Html(changes.into()));
                    self.body.words.push(' ');
                }
                other => {
                    self.body.words.extend(
                        matches!(other, Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell))
                            .then_some(' '),
                    );
                    self.out.push(other);
                }
            }
        }
    }

    fn text(&mut self, mut text: &str) {
        if let [.., quote @ Event::Start(Tag::BlockQuote(_)), Event::Start(Tag::Paragraph)] = &mut self.out[..]
            && let Some((kind, rest)) = text.strip_prefix("[!").and_then(|rest| rest.split_once(']'))
        {
            *quote = Event::Html("<blockquote class=\"callout\">".into());
            self.html(format!("<strong class=\"kind\">{}</strong> ", escape(&kind.to_lowercase())));
            text = rest.trim_start_matches(['+', '-']);
        }
        self.around_citations(text, |writer, piece| {
            writer.body.words += piece;
            writer.out.push(Event::Text(piece.to_owned().into()));
        });
    }

    /// Writes the citations in `text`, and has `write` do the rest.
    fn around_citations(&mut self, text: &str, write: fn(&mut Self, &str)) {
        for (at, piece) in text.split(CITATION).enumerate() {
            match piece.parse::<usize>().ok().filter(|number| at % 2 == 1 && *number < self.exhibits.len()) {
                Some(number) => self.citation(number),
                None => write(self, piece),
            }
        }
    }

    fn citation(&mut self, at: usize) {
        let (exhibit, number) = (&self.exhibits[at], at + 1);
        if exhibit.in_doubt {
            self.mark_claim();
            self.changes.extend((!self.changes.contains(&at)).then_some(at));
        }
        let class = if exhibit.in_doubt { "cite doubt" } else { "cite" };
        self.html(format!("<a class=\"{class}\" href=\"#cite-{number}\">{number}</a>"));
    }

    /// Marks the words written so far, back to the start of their sentence.
    fn mark_claim(&mut self) {
        let mut has_words = false;
        for event in self.out.iter_mut().rev() {
            match event {
                Event::Text(text) => {
                    let ends = crate::evidence::sentence_ends(text).last();
                    let is_closed = has_words && text.trim_end().ends_with(['.', '!', '?', '。']);
                    let start = if is_closed { text.len() } else { ends.unwrap_or(0) };
                    has_words |= text.contains(char::is_alphanumeric);
                    *event = Event::InlineHtml(
                        format!("{}<mark>{}</mark>", escape(&text[..start]), escape(&text[start..])).into(),
                    );
                    if is_closed || ends.is_some() {
                        return;
                    }
                }
                Event::Code(code) => {
                    (*event, has_words) =
                        (Event::InlineHtml(format!("<mark><code>{}</code></mark>", escape(code)).into()), true)
                }
                Event::InlineHtml(html) if has_words && html.starts_with("<a class=\"cite") => return,
                Event::Start(Tag::Paragraph | Tag::Item | Tag::TableRow | Tag::Heading { .. }) => return,
                _ => {}
            }
        }
    }

    fn destination(&self, address: &str) -> Option<&Destination> {
        self.destinations.get(address.strip_prefix(LINK)?.parse::<usize>().ok()?)
    }

    fn open_link(&mut self, address: &str) {
        let (opening, closer) = match self.destination(address) {
            Some(Destination::Page(href)) => (format!("<a href=\"{}\">", escape(href)), "</a>"),
            Some(Destination::Nowhere(class, why)) => (format!("<a class=\"{class}\" title=\"{why}\">"), "</a>"),
            None if sanitise::is_safe_address(address) => {
                (format!("<a class=\"external\" rel=\"noopener noreferrer\" href=\"{}\">", escape(address)), "</a>")
            }
            _ => (String::new(), ""),
        };
        self.html(opening);
        self.closers.push(closer);
    }

    fn close_link(&mut self) {
        let closer = self.closers.pop().unwrap_or_default();
        self.html(closer);
    }

    /// An image from elsewhere would be a request to another host, so it becomes a link.
    fn image(&mut self, address: &str, description: &str) {
        if let Some(Destination::Image(source)) = self.destination(address) {
            return self.html(format!("<img src=\"{}\" alt=\"{}\">", escape(source), escape(description)));
        }
        self.open_link(if self.closers.is_empty() { address } else { "" });
        self.text(if description.is_empty() { "image" } else { description });
        self.close_link();
    }
}
