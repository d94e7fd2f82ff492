//! One pass of the Markdown parser, keeping offsets.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::footnote_line::opening_link;
use super::plain::add_runs;
use super::{Block, BlockKind, Footnote, Heading, Link, LinkForm, Scan};
use crate::source::markdown::{Dialect, parse};

#[derive(Default)]
struct Reader {
    scan: Scan,
    /// For each open blockquote, whether it is a callout.
    quotes: Vec<bool>,
    /// Open list items.
    items: usize,
    in_footnote: bool,
    in_heading: bool,
    /// Inside a block that was recorded whole: a heading, a table row or a blockquote.
    whole_until: usize,
    /// The text of the paragraph or list item being read.
    run: Option<Range<usize>>,
    /// Inline links whose label is being read, and how far it has got.
    open_links: Vec<(Option<Link>, usize)>,
}

pub fn read(body: &str) -> Scan {
    let mut reader = Reader::default();
    let mut events = parse(body, Dialect::Page).into_offset_iter();
    let mut definitions = foldhash::HashSet::default();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::Link { id, dest_url, .. } | Tag::Image { id, dest_url, .. }) = &event
            && !id.is_empty()
            && let Some(definition) = events.reference_definitions().get(id)
            && definitions.insert(definition.span.start)
        {
            reader.scan.links.extend(Link::defined(body, definition.span.clone(), dest_url));
        }
        add_runs(body, &event, range.clone(), &mut reader.scan);
        reader.take(body, event, range);
    }
    reader.scan.runs.sort_by_key(|run| run.range.start);
    reader.scan
}

impl Reader {
    fn take(&mut self, body: &str, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. }) => self.open_link(link_type, &dest_url, range, false),
            Event::Start(Tag::Image { link_type, dest_url, .. }) => self.open_link(link_type, &dest_url, range, true),
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some((Some(link), label_end)) = self.open_links.pop() {
                    self.scan.links.extend(link.with_label_ending(body, label_end));
                }
                self.inline(range);
            }
            Event::Start(Tag::Strikethrough) => {
                self.scan.struck.push(range.clone());
                self.inline(range);
            }
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough)
            | Event::FootnoteReference(_) => self.inline(range),
            Event::Start(tag) => self.open_block(body, tag, range),
            Event::End(tag) => self.close_block(tag),
            Event::Text(_) if self.scan.code_blocks.last().is_some_and(|code| code.contains(&range.start)) => {}
            Event::Text(text) => self.words(&text, range),
            Event::Code(text) => {
                self.scan.inline_code.push(range.clone());
                self.words(&text, range);
            }
            Event::InlineHtml(_) => {
                self.html(body, range.clone());
                self.inline(range);
            }
            Event::SoftBreak | Event::HardBreak => self.words(" ", range),
            Event::Rule => self.end_run(),
            Event::Html(_) | Event::TaskListMarker(_) | Event::InlineMath(_) | Event::DisplayMath(_) => {}
        }
    }

    fn open_link(&mut self, kind: LinkType, target: &str, range: Range<usize>, embed: bool) {
        self.inline(range.clone());
        if kind != LinkType::Inline {
            self.scan.indirect_links.push((range.clone(), target.to_owned()));
        }
        let label_start = range.start + 1 + usize::from(embed);
        let link = (kind == LinkType::Inline).then(|| Link {
            form: LinkForm::Inline,
            embed,
            target: target.to_owned(),
            target_range: range.end..range.end,
            label: Some(label_start..label_start),
            range,
            in_footnote: None,
        });
        self.open_links.push((link, label_start));
    }

    fn words(&mut self, text: &str, range: Range<usize>) {
        if self.in_heading
            && let Some(heading) = self.scan.headings.last_mut()
        {
            heading.text.push_str(text);
        }
        self.inline(range);
    }

    fn inline(&mut self, range: Range<usize>) {
        if let Some((_, label_end)) = self.open_links.last_mut() {
            *label_end = range.end.max(*label_end);
        }
        if range.start >= self.whole_until {
            let run = self.run.get_or_insert(range.clone());
            run.end = run.end.max(range.end);
        }
    }

    fn open_block(&mut self, body: &str, tag: Tag, range: Range<usize>) {
        self.end_run();
        let scan = &mut self.scan;
        match tag {
            Tag::Heading { level, .. } => {
                scan.headings.push(Heading {
                    level: level as usize,
                    text: String::new(),
                    custom_id: None,
                    range: range.clone(),
                });
                self.in_heading = true;
                self.whole(BlockKind::Heading, range);
            }
            Tag::TableHead => self.whole(BlockKind::Heading, range),
            Tag::TableRow => self.whole(BlockKind::TableRow, range),
            Tag::BlockQuote(_) => {
                let opening = body[range.clone()].trim_start().get(1..).unwrap_or_default();
                let kind = opening.trim_start().strip_prefix("[!").and_then(|rest| rest.split_once(']'));
                let quotes = |kind: &str| ["quote", "cite"].iter().any(|name| kind.eq_ignore_ascii_case(name));
                let is_callout = kind.is_some_and(|(kind, _)| !kind.starts_with('[') && !quotes(kind));
                if !is_callout {
                    self.whole(BlockKind::Blockquote, range);
                }
                self.quotes.push(is_callout);
            }
            Tag::List(_) => scan.lists.push(range),
            Tag::Table(_) => scan.tables.push(range),
            Tag::Item => self.items += 1,
            Tag::CodeBlock(_) => scan.code_blocks.push(range),
            Tag::HtmlBlock => {
                self.html(body, range.clone());
                self.html_blockquote(body, range);
            }
            Tag::FootnoteDefinition(label) => {
                let whole = body[range.clone()].trim_end();
                let (link_end, names_lines) =
                    opening_link(whole).map_or((None, false), |(end, names)| (Some(end), names));
                // To Markdown, a line appended to the file continues the last footnote. Under a citation's, it is prose.
                let ends_line = |end: &usize| whole[*end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
                let first = link_end.filter(|end| names_lines && ends_line(end));
                let written = &whole[..first.unwrap_or(whole.len())];
                let range = range.start..range.start + written.len();
                self.in_footnote = first.is_none();
                if !self.in_footnote {
                    self.whole_until = range.end + whole[written.len()..].find('\n').map_or(0, |at| at + 1);
                }
                let link_end = link_end.map(|end| range.start + end);
                scan.footnotes.push(Footnote { label: label.into_string(), range, link_end, names_lines });
            }
            _ => {}
        }
    }

    fn close_block(&mut self, tag: TagEnd) {
        self.end_run();
        match tag {
            TagEnd::Heading(_) => self.close_heading(),
            TagEnd::BlockQuote(_) => drop(self.quotes.pop()),
            TagEnd::Item => self.items -= 1,
            TagEnd::FootnoteDefinition => self.in_footnote = false,
            _ => {}
        }
    }

    fn close_heading(&mut self) {
        self.in_heading = false;
        let Some(heading) = self.scan.headings.last_mut() else { return };
        let Some((words, id)) = heading.text.strip_suffix('}').and_then(|text| text.rsplit_once("{#")) else { return };
        if let Some(id) = id.split_whitespace().next() {
            (heading.custom_id, heading.text) = (Some(id.to_owned()), words.trim_end().to_owned());
        }
    }

    fn whole(&mut self, kind: BlockKind, range: Range<usize>) {
        if range.start >= self.whole_until {
            self.whole_until = range.end;
            self.scan.blocks.push(Block { kind, range });
        }
    }

    fn end_run(&mut self) {
        let Some(range) = self.run.take() else { return };
        let kind = match (self.in_footnote || !self.quotes.is_empty(), self.items) {
            (true, _) => BlockKind::Aside,
            (_, 0) => BlockKind::Paragraph,
            _ => BlockKind::ListItem,
        };
        self.scan.blocks.push(Block { kind, range });
    }

    /// It runs to the end of the line that closes it, over any blank lines, where the parser stops.
    fn html_blockquote(&mut self, body: &str, html: Range<usize>) {
        let Some(start) = body[html.clone()].find("<blockquote").map(|at| html.start + at) else { return };
        if start >= self.whole_until && !super::covers(&self.scan.comments, start) {
            let close = body[start..].find("</blockquote>").map_or(body.len(), |at| start + at);
            let end = body[close..].find('\n').map_or(body.len(), |at| close + at + 1);
            self.whole(BlockKind::Blockquote, start..end);
        }
    }

    fn html(&mut self, body: &str, range: Range<usize>) {
        let mut at = range.start;
        while let Some(open) = body[at..range.end].find("<!--").map(|found| at + found) {
            at = body[open + 2..range.end].find("-->").map_or(range.end, |found| open + 2 + found + 3);
            self.scan.comments.push(open..at);
        }
        self.scan.html.push(range);
    }
}
