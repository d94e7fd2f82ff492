//! Links in both styles, with the bytes that name their target.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Ranges, Scan, covers, is_escaped};
use crate::source::Lines;
use crate::workspace::ascii::split_first;

/// No name or address is longer. The bound keeps unclosed brackets from costing quadratic time.
const LONGEST: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkForm {
    /// `[[target|label]]`
    Wiki,
    /// `[label](target)`
    Inline,
    /// `[name]: target`, which reference links use.
    Definition,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub form: LinkForm,
    /// Written with a leading `!`.
    pub embed: bool,
    /// With its anchor, and still percent-encoded if it is a Markdown link's.
    pub target: String,
    pub target_range: Range<usize>,
    pub label: Option<Range<usize>>,
    pub range: Range<usize>,
    /// The index of the footnote definition that holds it.
    pub in_footnote: Option<usize>,
}

impl Link {
    pub(super) fn defined(body: &str, range: Range<usize>, target: &str) -> Option<Self> {
        let after = range.start + body[range.clone()].find("]:")? + 2;
        let target_range = destination(body, after..range.end);
        let form = LinkForm::Definition;
        Some(Self { form, embed: false, target: target.into(), target_range, label: None, range, in_footnote: None })
    }

    pub(super) fn with_label_ending(mut self, body: &str, label_end: usize) -> Option<Self> {
        let close = label_end + split_first(body.get(label_end..self.range.end)?, b"](")?.0.len();
        self.label = self.label.map(|label| label.start..close);
        self.target_range = destination(body, close + 2..self.range.end - 1);
        Some(self)
    }

    /// The lines that it leads to, as in `#L3-L5` or `#L3C2-L5C9`.
    pub fn lines(&self) -> Option<Lines> {
        let (_, fragment) = self.target.rsplit_once('#').filter(|_| self.form != LinkForm::Wiki && !self.embed)?;
        let fragment = fragment.strip_prefix('L')?;
        let number = |place: &str| match place.split_once('C') {
            Some((line, column)) => column.parse::<u32>().ok().and(line.parse().ok()),
            None => place.parse().ok(),
        };
        let (first, last) = fragment.split_once('-').unwrap_or((fragment, fragment));
        Some(Lines::new(number(first)?, number(last.strip_prefix('L').unwrap_or(last))?))
    }

    /// Whether the target is an address with a scheme, and so no file of ours.
    pub fn is_external(&self) -> bool {
        let is_scheme =
            |name: &str| name.len() > 1 && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"+.-".contains(&b));
        match self.form {
            LinkForm::Wiki => self.target.contains("://"),
            _ => {
                self.target.starts_with("//")
                    || split_first(&self.target, b":").is_some_and(|(name, _)| is_scheme(name))
            }
        }
    }
}

/// The address at the start of `range`, without angle brackets or a title.
fn destination(body: &str, range: Range<usize>) -> Range<usize> {
    let text = body[range.clone()].trim_start();
    let start = range.end - text.len();
    match text.strip_prefix('<').and_then(|inner| inner.find('>')) {
        Some(length) => start + 1..start + 1 + length,
        None => start..start + text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()),
    }
}

/// Adds the links that the parser doesn't know, and drops those that aren't links.
pub(super) fn complete(body: &str, scan: &mut Scan, opaque: &Ranges) {
    let marks: Vec<Range<usize>> = scan.marks.iter().map(|mark| mark.range.clone()).collect();
    scan.links.retain(|link| !covers(&marks, link.range.start + usize::from(link.embed)));
    let parsed = Ranges::new([&scan.links.iter().map(|link| link.range.clone()).collect(), &marks]);
    let extra = wikilinks(body).into_iter().chain(links_with_spaces(body, &parsed));
    scan.links.extend(extra.filter(|link| !parsed.contains(link.range.start)));
    scan.links.retain(|link| !opaque.contains(link.range.start) && !is_template(&link.target));
    scan.links.sort_by_key(|link| link.range.start);
    for link in &mut scan.links {
        let at = scan.footnotes.partition_point(|footnote| footnote.range.end <= link.range.start);
        link.in_footnote =
            scan.footnotes.get(at).filter(|footnote| footnote.range.contains(&link.range.start)).map(|_| at);
    }
}

/// A template's placeholder becomes a link only when the template is filled in.
pub(super) fn is_template(target: &str) -> bool {
    memchr::memchr2(b'{', b'<', target.as_bytes()).is_some() && (target.contains("{{") || target.contains("<%"))
}

/// Every `[[…]]` in a text, code or not.
pub fn wikilinks(text: &str) -> Vec<Link> {
    let wikilink = |found: usize| {
        // In `[[[a]]]`, a YAML list of one link, the link is the inner pair.
        let open = found + usize::from(text.as_bytes().get(found + 2) == Some(&b'['));
        let rest = &text.as_bytes()[open + 2..text.len().min(open + 2 + LONGEST)];
        let close = open + 2 + memchr::memchr3(b']', b'[', b'\n', rest)?;
        let inner = text[close..].starts_with("]]").then(|| &text[open + 2..close])?;
        let is_shell_test = inner.starts_with(' ') && !inner.trim_start().starts_with(char::is_alphanumeric);
        let (name, label) = inner.split_once('|').map_or((inner, None), |(name, label)| (name, Some(label)));
        let target = name.trim_end_matches('\\').trim();
        if is_escaped(text, open) || is_shell_test || target.is_empty() || is_template(target) {
            return None;
        }
        let start = open + 2 + (name.len() - name.trim_start().len());
        let embed = text[..open].ends_with('!');
        Some(Link {
            form: LinkForm::Wiki,
            embed,
            target: target.to_owned(),
            target_range: start..start + target.len(),
            label: label.map(|label| close - label.len()..close),
            range: open - usize::from(embed)..close + 2,
            in_footnote: None,
        })
    };
    static OPENING: LazyLock<Finder> = LazyLock::new(|| Finder::new("[["));
    OPENING.find_iter(text.as_bytes()).filter_map(wikilink).collect()
}

/// `[label](my page.md)`, which CommonMark rejects and people write.
fn links_with_spaces(body: &str, parsed: &Ranges) -> Vec<Link> {
    let bytes = body.as_bytes();
    let link = |close: usize| {
        let from = close.saturating_sub(LONGEST);
        let open = from + memchr::memrchr3(b'[', b']', b'\n', &bytes[from..close])?;
        let mut depth = 0;
        let length = bytes[close + 2..].iter().take(LONGEST).take_while(|byte| **byte != b'\n').position(|byte| {
            depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
            depth < 0
        })?;
        let target_range = close + 2..close + 2 + length;
        let target = &body[target_range.clone()];
        let (_, extension) = target.split('#').next()?.rsplit_once('.')?;
        let names_file =
            (1..=5).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let embed = body[..open].ends_with('!');
        (bytes[open] == b'[' && names_file && !is_escaped(body, open)).then(|| Link {
            form: LinkForm::Inline,
            embed,
            target: target.to_owned(),
            range: open - usize::from(embed)..target_range.end + 1,
            target_range,
            label: Some(open + 1..close),
            in_footnote: None,
        })
    };
    static MIDDLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("]("));
    MIDDLE.find_iter(bytes).filter(|close| !parsed.contains(*close)).filter_map(link).collect()
}

/// A path as a link's address. Letters of any script stay readable.
pub fn encode_path(path: &str) -> String {
    let mut encoded = String::with_capacity(path.len());
    for c in path.chars() {
        if c.is_ascii_alphanumeric()
            || matches!(c, '/' | '.' | '-' | '_' | '~' | '+' | ',' | '=' | '@')
            || (!c.is_ascii() && !c.is_whitespace())
        {
            encoded.push(c);
        } else {
            encoded.extend(c.encode_utf8(&mut [0; 4]).bytes().map(percent_encoding::percent_encode_byte));
        }
    }
    encoded
}
