//! Markdown with tokens for links and citations, as HTML.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd, TextMergeStream};
use serde::Serialize;

use super::evidence::Exhibit;
use super::highlight;
use super::sanitise::{self, escape};
use crate::wiki::Page;
use crate::wiki::markdown::{self, readable};

/// Stands on each side of a citation's number, or of a claim's state. Unicode keeps this character for such private use.
pub const CITATION: char = '\u{fdd0}';
/// Stands on each side of a claim that is to be marked.
pub const CLAIM: char = '\u{fdd1}';
/// Stands on each side of the id of a block.
pub const BLOCK: char = '\u{fdd2}';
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

pub fn render(
    page: &Page,
    markdown: &str,
    marked: &[Range<usize>],
    exhibits: &[Exhibit],
    destinations: Vec<Destination>,
) -> Body {
    let mut writer = Writer {
        page,
        exhibits,
        destinations,
        out: Vec::new(),
        closers: Vec::new(),
        changes: Vec::new(),
        body: Body::default(),
        has_raw_html: false,
        is_marking: false,
    };
    writer.write(markdown, marked);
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

/// An event with [`CLAIM`] on each side of the words in it that are to be marked.
fn with_claim_signs<'a>(
    markdown: &'a str,
    event: Event<'a>,
    range: Range<usize>,
    marked: &[Range<usize>],
) -> Vec<Event<'a>> {
    let first = marked.partition_point(|claim| claim.end <= range.start);
    let mut claims = marked[first..].iter().take_while(|claim| claim.start < range.end).peekable();
    let signed = |text: &str| format!("{CLAIM}{text}{CLAIM}").into();
    match event {
        _ if claims.peek().is_none() => vec![event],
        Event::Code(code) => vec![Event::Code(signed(&code))],
        // An entity or an escape is not its own source, and can't be cut.
        Event::Text(text) if *text != markdown[range.clone()] => vec![Event::Text(signed(&text))],
        Event::Text(_) => {
            let (mut pieces, mut done) = (Vec::new(), range.start);
            for claim in claims {
                let (start, end) = (claim.start.max(done), claim.end.min(range.end));
                pieces.extend([Event::Text(markdown[done..start].into()), Event::Text(signed(&markdown[start..end]))]);
                done = end;
            }
            pieces.push(Event::Text(markdown[done..range.end].into()));
            pieces
        }
        other => vec![other],
    }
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
    /// Within a claim whose evidence is in doubt.
    is_marking: bool,
}

impl Writer<'_> {
    fn html(&mut self, html: impl Into<String>) {
        self.out.push(Event::InlineHtml(html.into().into()));
    }

    fn write(&mut self, markdown: &str, marked: &[Range<usize>]) {
        let events = Parser::new_ext(markdown, markdown::OPTIONS).into_offset_iter();
        let events = events.flat_map(|(event, range)| with_claim_signs(markdown, event, range, marked));
        let mut events = TextMergeStream::new(events).map(Event::into_static).peekable();
        let mut headings = self.page.anchors().heading_ids.iter().cloned().zip(&self.page.scan().headings);
        let text_until = |events: &mut dyn Iterator<Item = Event<'static>>, end: TagEnd| -> String {
            let inside = events.take_while(|event| *event != Event::End(end));
            inside
                .filter_map(|event| {
                    if let Event::Text(text) | Event::Code(text) = event { Some(text.replace(CLAIM, "")) } else { None }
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
                        text: readable(&text),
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
                    self.around_citations(&sanitise::show_unknown_tags(&html.replace(BLOCK, "")), |writer, piece| {
                        writer.html(piece)
                    });
                }
                Event::Text(text) => self.text(&text),
                Event::Code(code) => {
                    let shown = code.replace(CLAIM, "");
                    self.body.words += &shown;
                    let html = format!("<code>{}</code>", escape(&shown));
                    self.html(if code.starts_with(CLAIM) { format!("<mark>{html}</mark>") } else { html });
                }
                Event::TaskListMarker(is_done) => self.html(if is_done { "☑ " } else { "☐ " }),
                Event::End(end @ (TagEnd::Item | TagEnd::Paragraph | TagEnd::Table | TagEnd::Heading(_))) => {
                    if matches!(end, TagEnd::Heading(_)) {
                        self.drop_custom_id();
                    }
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

    fn text(&mut self, text: &str) {
        if let [.., quote @ Event::Start(Tag::BlockQuote(_)), Event::Start(Tag::Paragraph)] = &mut self.out[..]
            && let Some((kind, rest)) =
                text.trim_start_matches(CLAIM).strip_prefix("[!").and_then(|rest| rest.split_once(']'))
        {
            *quote = Event::Html("<blockquote class=\"callout\">".into());
            self.html(format!("<strong class=\"kind\">{}</strong> ", escape(&kind.replace(CLAIM, "").to_lowercase())));
            let sign = if text.starts_with(CLAIM) { CLAIM.to_string() } else { String::new() };
            return self.text(&(sign + &kind.replace(|c| c != CLAIM, "") + rest.trim_start_matches(['+', '-'])));
        }
        for (at, piece) in text.replace(&format!("{CLAIM}{CLAIM}"), "").split(CLAIM).enumerate() {
            self.is_marking = at % 2 == 1;
            self.around_citations(piece, Self::words);
        }
    }

    fn words(&mut self, text: &str) {
        for (at, piece) in text.split(BLOCK).enumerate().filter(|(_, piece)| !piece.is_empty()) {
            if at % 2 == 1 {
                self.html(format!("<span id=\"{}\"></span>", escape(piece)));
                continue;
            }
            self.body.words += piece;
            if self.is_marking {
                self.html(format!("<mark>{}</mark>", escape(piece)));
            } else {
                self.out.push(Event::Text(piece.to_owned().into()));
            }
        }
    }

    /// Takes a `{#id}` off the heading that has just been written.
    fn drop_custom_id(&mut self) {
        if let Some(Event::Text(text)) = self.out.last_mut()
            && let Some((words, _)) = text.strip_suffix('}').and_then(|text| text.rsplit_once("{#"))
        {
            *text = words.trim_end().to_owned().into();
        }
    }

    /// Writes the citations in `text`, and has `write` do the rest.
    fn around_citations(&mut self, text: &str, write: fn(&mut Self, &str)) {
        for (at, piece) in text.split(CITATION).enumerate() {
            match piece.parse::<usize>().ok().filter(|number| at % 2 == 1 && *number < self.exhibits.len()) {
                Some(number) => self.citation(number),
                None if at % 2 == 1 && ["verified", "unsupported"].contains(&piece) => {
                    self.html(format!("<span class=\"badge {piece}\" title=\"This claim is {piece}\"></span>"));
                }
                None => write(self, piece),
            }
        }
    }

    fn citation(&mut self, at: usize) {
        let (exhibit, number) = (&self.exhibits[at], at + 1);
        if exhibit.in_doubt {
            self.changes.extend((!self.changes.contains(&at)).then_some(at));
        }
        let class = if exhibit.in_doubt { "cite doubt" } else { "cite" };
        self.html(format!("<a class=\"{class}\" href=\"#cite-{number}\">{number}</a>"));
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
