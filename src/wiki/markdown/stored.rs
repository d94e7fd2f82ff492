//! The footnotes that llmwiki writes at the end of a body. They are a third of the parser's work and all of one shape,
//! so they are read here. A property test holds this to the parser's own reading.

use super::{Footnote, Link, LinkForm, Scan};

#[derive(Default)]
pub struct Stored {
    /// Where the first one starts.
    pub start: usize,
    footnotes: Vec<Footnote>,
    links: Vec<Link>,
}

/// `None` unless the body ends in a block of nothing else.
pub fn read(body: &str) -> Option<Stored> {
    let mut stored = Stored { start: body.len(), ..Stored::default() };
    for line in body.split_inclusive('\n').rev() {
        if matches!(line, "\n" | "\r\n") {
            stored.footnotes.reverse();
            return Some(stored).filter(|stored| !stored.footnotes.is_empty());
        }
        stored.start -= line.len();
        stored.add(line.trim_end_matches(['\r', '\n']))?;
    }
    None
}

fn is_plain(byte: u8, more: &[u8]) -> bool {
    byte.is_ascii_alphanumeric()
        || !byte.is_ascii()
        || matches!(byte, b'-' | b'.' | b'_' | b'/')
        || more.contains(&byte)
}

impl Stored {
    /// `[^id]: [words](path#L1)`, with nothing in it that could be other syntax.
    fn add(&mut self, line: &str) -> Option<()> {
        let take =
            |text: &str, more: &[u8]| text.bytes().position(|byte| !is_plain(byte, more)).filter(|length| *length > 0);
        let rest = line.strip_prefix("[^")?;
        let (id, rest) = rest.split_at(take(rest, b"")?);
        let rest = rest.strip_prefix("]: [")?;
        let (words, rest) = rest.split_at(take(rest, b": ")?);
        let rest = rest.strip_prefix("](")?;
        let (target, ")") = rest.split_at(take(rest, b"#%")?) else { return None };
        let (label, end) = (self.start + "[^]: [".len() + id.len(), self.start + line.len());
        self.footnotes.push(Footnote { label: id.to_owned(), range: self.start..end, is_only_a_link: true });
        self.links.push(Link {
            form: LinkForm::Inline,
            embed: false,
            target: target.to_owned(),
            target_range: end - 1 - target.len()..end - 1,
            label: Some(label..label + words.len()),
            range: label - 1..end,
            in_footnote: None,
        });
        Some(())
    }

    /// The text above, with commas for the brackets of plain footnote references and wikilinks. They are found
    /// without the parser, which would try each of them as a link.
    pub fn text_above(&self, body: &str) -> String {
        let (text, mut above) = (&body.as_bytes()[..self.start], body.as_bytes()[..self.start].to_vec());
        // With a definition about, any brackets may be a link.
        if memchr::memchr_iter(b']', text).all(|at| text.get(at + 1) != Some(&b':')) {
            for open in memchr::memchr_iter(b'[', text).filter(|at| *at == 0 || !b"[]\\!".contains(&text[at - 1])) {
                let closer: &[u8] = match text[open + 1] {
                    b'^' => b"]",
                    b'[' => b"]]",
                    _ => continue,
                };
                let close = open + 2 + text[open + 2..].iter().take_while(|byte| is_plain(**byte, b" ")).count();
                if text[close..].strip_prefix(closer).is_some_and(|after| !matches!(after, [b'(' | b'[', ..])) {
                    above[open..open + closer.len()].fill(b',');
                    above[close..close + closer.len()].fill(b',');
                }
            }
        }
        String::from_utf8(above).expect("only ASCII was replaced")
    }

    /// Whether the text above reads the same without these footnotes, and leaves no block open that would swallow them.
    pub fn can_follow(&self, body: &str, above: &Scan) -> bool {
        let prose = body[..self.start].trim_end();
        let reaches_end =
            [above.code_blocks.last(), above.html.last()].into_iter().flatten().any(|last| last.end >= prose.len());
        let holds_reference =
            |range: &std::ops::Range<usize>| body[range.clone()].contains('^') || body[range.clone()].contains("[[");
        !reaches_end
            && !above
                .headings
                .iter()
                .map(|heading| &heading.range)
                .chain(above.links.iter().map(|link| &link.range))
                .any(holds_reference)
    }

    pub fn add_to(self, scan: &mut Scan) {
        scan.footnotes.extend(self.footnotes);
        scan.links.extend(self.links);
    }
}
