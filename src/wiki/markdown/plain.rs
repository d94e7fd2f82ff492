//! Markdown as its reader sees it: no markup, no citations and no comments.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, TagEnd};

use super::{LinkForm, Ranges, Scan, scan};
use crate::workspace::ascii::is_printable;

/// Inline HTML of any other name is text, such as the `<T>` of `Vec<T>`.
const FORMATTING: &[&str] = &[
    "a", "abbr", "b", "br", "code", "del", "em", "i", "img", "ins", "kbd", "mark", "q", "s", "small", "span", "strong",
    "sub", "sup", "u",
];

/// A piece of a body that its reader sees.
#[derive(Clone)]
pub(super) struct Run {
    pub range: Range<usize>,
    /// What it shows, if that is not what is written.
    shown: Option<Cow<'static, str>>,
}

impl Run {
    fn text<'a>(&'a self, body: &'a str) -> &'a str {
        self.shown.as_deref().unwrap_or(&body[self.range.clone()])
    }
}

/// Records what one of the parser's events shows.
pub(super) fn add_runs(body: &str, event: &Event, range: Range<usize>, scan: &mut Scan) {
    let (range, shown) = match event {
        Event::Text(text) | Event::Code(text) => (range.clone(), respelt(text, &body[range])),
        Event::InlineHtml(html) if is_text(html) => (range.clone(), respelt(html, &body[range])),
        Event::InlineHtml(html) if html.starts_with("<br") => (range, Some(" ".into())),
        Event::InlineHtml(html) if html.starts_with("<sup") => (range, Some("^".into())),
        Event::Html(_) if scan.block_at(range.end - 1).is_some() => return scan.runs.extend(between_tags(body, range)),
        Event::SoftBreak | Event::HardBreak => (range, Some(" ".into())),
        Event::End(TagEnd::TableCell) => (range.end..range.end, Some(" | ".into())),
        Event::End(TagEnd::Heading(_)) => (range.end..range.end, Some(" · ".into())),
        Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock) => (range.end..range.end, Some(" ".into())),
        _ => return,
    };
    match scan.runs.last_mut() {
        Some(last) if last.shown.is_none() && shown.is_none() && last.range.end == range.start => {
            last.range.end = range.end
        }
        _ => scan.runs.push(Run { range, shown }),
    }
}

fn respelt(shown: &str, written: &str) -> Option<Cow<'static, str>> {
    (shown != written).then(|| shown.to_owned().into())
}

/// The words of a whole body by their places. A sentence cut out first would lose emphasis that spans it, and its
/// reference links.
pub struct PlainText<'a> {
    body: &'a str,
    runs: &'a [Run],
    /// Syntax that the parser takes for text.
    unseen: Ranges,
}

impl<'a> PlainText<'a> {
    pub fn new(body: &'a str, scan: &'a Scan) -> Self {
        let mut unseen: Vec<Range<usize>> = scan.marks.iter().map(|mark| mark.range.clone()).collect();
        for link in scan.links.iter().filter(|link| link.form == LinkForm::Wiki) {
            let shown = link.label.clone().unwrap_or(link.target_range.clone());
            unseen.extend([link.range.start..shown.start, shown.end..link.range.end]);
        }
        Self { body, runs: &scan.runs, unseen: Ranges::new([&unseen, &scan.hidden, &scan.comments]) }
    }

    /// The lines of a code block, without its fences.
    pub fn code(&self, block: &Range<usize>) -> String {
        let first = self.runs.partition_point(|run| run.range.start < block.start);
        let within = self.runs[first..].iter().take_while(|run| run.range.start < block.end);
        // An empty run is the gap after the block before.
        let lines = within.filter(|run| !run.range.is_empty());
        lines.map(|run| run.text(self.body)).collect::<String>().replace("\r\n", "\n").trim_end().to_owned()
    }

    /// The words within `range`, on one line.
    pub fn of(&self, range: &Range<usize>) -> String {
        let first = self.runs.partition_point(|run| run.range.start < range.start).saturating_sub(1);
        let mut words = String::with_capacity(range.len());
        for Run { range: run, shown } in self.runs[first..].iter().take_while(|run| run.range.start < range.end) {
            if shown.is_none() {
                let (mut start, end) = (run.start.max(range.start), run.end.min(range.end));
                let unseen = &self.unseen.0[self.unseen.0.partition_point(|it| it.end <= start)..];
                for gap in unseen.iter().take_while(|gap| gap.start < end) {
                    words += self.body.get(start..gap.start).unwrap_or_default();
                    start = gap.end;
                }
                words += self.body.get(start..end).unwrap_or_default();
            } else if run.start >= range.start && run.end > range.start && !self.unseen.contains(run.start) {
                words.extend(shown.as_deref());
            }
        }
        if !is_printable(&words) || words.contains("  ") {
            words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        words.truncate(words.trim_end_matches([' ', '|']).len());
        words.drain(..words.len() - words.trim_start_matches([' ', '|']).len());
        words
    }
}

/// The text in a line of an HTML blockquote.
fn between_tags(body: &str, line: Range<usize>) -> impl Iterator<Item = Run> {
    let mut end = line.start;
    body[line].split_inclusive('>').map(move |piece| {
        let (start, text) = (end, piece.split('<').next().unwrap_or_default());
        end += piece.len();
        Run { range: start..start + text.len(), shown: None }
    })
}

fn is_text(html: &str) -> bool {
    let name =
        html.trim_start_matches(['<', '/']).split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    !name.is_empty() && !FORMATTING.contains(&name)
}

/// A passage that stands alone, on one line.
pub fn readable(passage: &str) -> String {
    PlainText::new(passage, &scan(passage)).of(&(0..passage.len()))
}
