//! A body as HTML. Links and citations are resolved in the Markdown first, by the reading that lint uses, and left
//! there as numbered tokens; the parser then only has ordinary Markdown to deal with.

use std::sync::PoisonError;

use base64::Engine;
use foldhash::{HashMap, HashSet};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd, TextMergeStream};
use serde::Serialize;

use super::evidence::Exhibit;
use super::sanitise::{self, escape};
use super::{Site, highlight};
use crate::evidence::Freshness;
use crate::lint::{LinkState, Outbound, outbound};
use crate::wiki::markdown::{self, LinkForm, encode_path};
use crate::wiki::{Edits, Page, Target};
use crate::workspace::RelPath;

/// Stands on each side of a citation's number. Unicode keeps this character for such private use.
const CITATION: char = '\u{fdd0}';
const LINK: &str = "llmwiki:";
const LARGEST_DRAWING: u64 = 256 << 10;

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

enum Destination {
    Page(String),
    Image(String),
    /// With its class, and why it leads nowhere.
    Nowhere(&'static str, &'static str),
}

impl Site<'_> {
    pub(super) fn body(&self, freshness: &Freshness, exhibits: &[Exhibit], root: &str) -> Body {
        let (markdown, destinations) = self.tokenised(freshness, root);
        let mut writer = Writer {
            page: freshness.page,
            exhibits,
            destinations,
            out: Vec::new(),
            closers: Vec::new(),
            changes: Vec::new(),
            body: Body::default(),
            has_raw_html: false,
        };
        writer.write(&self.mask(&markdown));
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

    fn tokenised(&self, freshness: &Freshness, root: &str) -> (String, Vec<Destination>) {
        let (page, mut edits, mut destinations) = (freshness.page, Edits::default(), Vec::new());
        let (body, scan) = (page.body(), page.scan());
        let stored: HashSet<&str> = freshness.citations.iter().filter_map(|checked| checked.citation.id()).collect();
        let footnotes = scan
            .footnotes
            .iter()
            .filter(|footnote| stored.contains(footnote.label.as_str()))
            .map(|footnote| &footnote.range);
        footnotes.chain(&scan.hidden).chain(&scan.comments).for_each(|range| edits.replace(range.clone(), ""));
        body.match_indices(CITATION).for_each(|(at, found)| edits.replace(at..at + found.len(), ""));

        let numbers: HashMap<_, usize> =
            freshness.citations.iter().enumerate().map(|(at, checked)| (std::ptr::from_ref(checked), at)).collect();
        for mark in freshness.uses().chunk_by(|a, b| a.0 == b.0) {
            let tokens: String = mark
                .iter()
                .map(|(_, checked)| format!("{CITATION}{}{CITATION}", numbers[&std::ptr::from_ref(*checked)]))
                .collect();
            edits.replace(scan.marks[scan.marks_in(&(mark[0].0..body.len())).start].range.clone(), tokens);
        }
        let is_markdown = |found: &&Outbound| !found.in_frontmatter() && !scan.in_html(found.link.range.start);
        for found in outbound(self.wiki, page).iter().filter(is_markdown).filter(|found| !found.link.is_external()) {
            let (link, token) = (&found.link, format!("{LINK}{}", destinations.len()));
            destinations.push(self.destination(page, found, root));
            if link.form != LinkForm::Wiki {
                edits.replace(link.target_range.clone(), token);
                continue;
            }
            // In an embed, what follows the pipe is a size.
            let label = link.label.clone().filter(|_| !link.embed).map(|label| body[label].trim().to_owned());
            let label = label.unwrap_or_else(|| markdown::escape(link.target.trim_start_matches('#')));
            edits.replace(link.range.clone(), format!("{}[{label}]({token})", if link.embed { "!" } else { "" }));
        }
        (edits.apply(body), destinations)
    }

    fn destination(&self, from: &Page, link: &Outbound, root: &str) -> Destination {
        match (&link.resolved.target, link.state) {
            (_, LinkState::Wanted(_)) => Destination::Nowhere("wanted", "This page is wanted, and not written yet"),
            (Target::Page(path), _) if *path == from.path || self.find(path).is_some() => {
                let target = self.wiki.page(path).unwrap_or(from);
                let anchor = link
                    .resolved
                    .anchor
                    .as_ref()
                    .and_then(|anchor| target.find_anchor(anchor))
                    .map(|id| format!("#{}", encode_path(&id)));
                Destination::Page(match anchor {
                    anchor if *path == from.path => anchor.unwrap_or("#".into()),
                    anchor => format!("{root}{}{}", encode_path(&self.file_of(path)), anchor.unwrap_or_default()),
                })
            }
            (Target::File(path), _)
                if self.wiki.workspace.is_reserved(path)
                    || (path.is_in(&self.wiki.workspace.config.wiki) && self.wiki.workspace.is_folder(path)) =>
            {
                Destination::Page(format!("{root}pages.html"))
            }
            (Target::File(path), _)
                if link.link.embed
                    && let Some(address) = self.image(path, root) =>
            {
                Destination::Image(address)
            }
            (Target::Dead, _) => Destination::Nowhere("dead", "This link leads nowhere"),
            _ => Destination::Nowhere("unpublished", "This file is not part of the site"),
        }
    }

    fn image(&self, file: &RelPath, root: &str) -> Option<String> {
        if !self.is_public(file) || file.as_str().split('/').any(|part| part.starts_with('.')) {
            return None;
        }
        // Opened by itself, a drawing could run script. As an address of data it can only be an image.
        if file.has_extension(&["svg"]) {
            let drawing = self.mask(&self.wiki.workspace.read_text(file, LARGEST_DRAWING).ok()?);
            return Some(format!(
                "data:image/svg+xml;base64,{}",
                base64::engine::general_purpose::STANDARD.encode(drawing)
            ));
        }
        file.has_extension(&["png", "jpg", "jpeg", "gif", "webp", "avif"]).then(|| {
            self.images.lock().unwrap_or_else(PoisonError::into_inner).insert(file.clone());
            format!("{root}files/{}", encode_path(file.as_str()))
        })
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
