//! Telling versions of a body apart: exactly, to notice any edit; or by their words alone.

use foldhash::HashMap;

use crate::source::{Fingerprint, InOriginal, Span};
use crate::wiki::markdown::{self, GITHUB_LINK, LinkForm, PLACE_MARK, Scan, encode_path, escape};
use crate::wiki::{Edits, PLACEHOLDER, Page, is_format_2_pin, names, parse_repo_uri};
use crate::workspace::RelPath;

/// Files that GitHub renders, and whose lines it shows only to `?plain=1`.
const RENDERED: &[&str] =
    &["md", "markdown", "mdx", "rst", "adoc", "asciidoc", "org", "textile", "rdoc", "pod", "csv", "tsv"];

/// The footnote that llmwiki writes for a citation with this pin.
pub fn footnote_for(page: &RelPath, id: &str, span: &Span, pin: Option<&str>) -> String {
    let (target, lines) = (encode_path(&span.path.relative_to(page)), span.lines.fragment());
    let link = format!("[^{id}]: [{}]({target}#{lines})", escape(&span.to_string()));
    // Obsidian takes `?plain=1` for a part of the file's name, so no one link serves both.
    let needs_second = pin.is_some_and(is_format_2_pin) && span.path.has_extension(RENDERED);
    if needs_second { format!("{link}{GITHUB_LINK}{target}?plain=1#{lines}))") } else { link }
}

/// What follows that footnote's links when it cites a conversion.
pub fn footnote_place(page: &RelPath, InOriginal { place, original, fragment }: &InOriginal) -> String {
    let place = escape(place);
    match original {
        Some(original) => format!("{PLACE_MARK}[{place}]({}{fragment})", encode_path(&original.relative_to(page))),
        None => format!("{PLACE_MARK}{place}"),
    }
}

impl Page {
    /// A hash that any edit of the body changes. Left out are only line endings, blank lines at either end, and the
    /// footnotes that merely repeat the frontmatter.
    pub fn body_hash(&self) -> Fingerprint {
        if self.is_bare_placeholder() {
            return Fingerprint::of_parts([PLACEHOLDER]);
        }
        let mut generated = HashMap::default();
        for entry in &self.meta.sources {
            if let (Some(id), Some((path, Some(lines)))) = (&entry.id, parse_repo_uri(&entry.resource)) {
                generated
                    .insert(id.as_str(), footnote_for(&self.path, id, &Span::new(&path, lines), entry.pin.as_deref()));
            }
        }
        let is_generated = |line: &str| {
            let id = line.strip_prefix("[^").and_then(|rest| rest.split_once(']')).map(|(id, _)| id);
            id.and_then(|id| generated.get(id)).is_some_and(|footnote| footnote == markdown::without_place(line))
        };
        let lines: Vec<&str> = self.body().lines().filter(|line| !is_generated(line)).collect();
        let is_filled = |line: &&str| !line.trim().is_empty();
        let start = lines.iter().position(is_filled).unwrap_or(0);
        let end = lines.iter().rposition(is_filled).map_or(start, |last| last + 1);
        Fingerprint::of_parts(&lines[start..end])
    }

    /// A hash of the body's words alone: link targets, citations and wrapping are left out. It can't tell whether a
    /// page was edited; [`Self::body_hash`] does.
    pub fn prose_hash(&self) -> Fingerprint {
        if self.is_placeholder() {
            prose_hash(PLACEHOLDER, &Scan::default())
        } else {
            prose_hash(self.body(), self.scan())
        }
    }

    /// The body as it stands, less its citations.
    pub fn wording(&self) -> String {
        let (scan, mut edits) = (self.scan(), Edits::default());
        let footnotes = scan.footnotes.iter().map(|footnote| &footnote.range);
        let cited = footnotes.filter(|footnote| self.is_in_citation_footnote(footnote.start));
        cited.chain(scan.marks.iter().map(|mark| &mark.range)).for_each(|range| edits.replace(range.clone(), ""));
        edits.apply(self.body()).trim().replace("\r\n", "\n")
    }

    /// Whether two bodies have the same words and the same links, however they are wrapped and cited.
    pub fn reads_like(&self, other: &Self) -> bool {
        fn links(page: &Page) -> impl Iterator<Item = &str> {
            page.body_links().flat_map(|link| page.body()[link.range.clone()].split_whitespace())
        }
        self.prose_hash() == other.prose_hash() && links(self).eq(links(other))
    }

    /// Whether the page is still exactly what the `extract` backend wrote.
    pub fn is_unedited_extract(&self) -> bool {
        let Some(prose) = self.meta.extract else { return false };
        if let Some(whole) = self.meta.landed().and_then(|landed| landed.extract) {
            return whole == self.extract_hash();
        }
        // An older extract records only its words. But the backend writes no marker, and links only in the overview.
        let has_marker = self.scan().marks.iter().any(|mark| mark.label().is_none());
        let has_link = self.body_links().next().is_some() && names::slug(self.path.stem()) != "overview";
        prose == self.prose_hash() && !has_marker && !has_link
    }

    /// Whether the body is an extract, though it may have been edited or marked as active since.
    pub fn began_as_extract(&self) -> bool {
        let is_recorded =
            self.meta.extract.is_some() || self.meta.landed().is_some_and(|landed| landed.extract.is_some());
        is_recorded || self.body().contains("llmwiki's `extract` backend chose these passages")
    }

    /// Of all that the next writer would replace.
    pub fn extract_hash(&self) -> Fingerprint {
        let [title, description] =
            [&self.meta.title, &self.meta.description].map(|text| text.as_deref().unwrap_or_default());
        Fingerprint::of_parts([&self.body_hash().to_string(), title, description])
    }
}

fn prose_hash(body: &str, scan: &markdown::Scan) -> Fingerprint {
    let mut edits = Edits::default();
    for link in &scan.links {
        edits.replace(if link.form == LinkForm::Wiki { link.range.clone() } else { link.target_range.clone() }, "");
    }
    for mark in &scan.marks {
        edits.replace(mark.range.clone(), "");
    }
    // Stored tasks hold this hash, so what it takes for a bare link can't be made more exact.
    let looks_like_a_link = |text: &str| markdown::without_place(text).ends_with(')') && !text.contains('\n');
    let linking = scan.footnotes.iter().filter(|footnote| footnote.link_end.is_some());
    for footnote in linking.filter(|footnote| looks_like_a_link(&body[footnote.range.clone()])) {
        edits.replace(footnote.range.clone(), "");
    }
    Fingerprint::of_parts(edits.apply(body).split_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(text: &str) -> Page {
        Page::new(&"wiki/a.md".into(), text.into())
    }

    #[test]
    fn bookkeeping_is_not_prose() {
        let before = page("See [b](b.md) and [[c]].^[raw/a.md:1]\n").prose_hash();
        let after = "See [b](../x/b.md) and [[d|c]].[^a-1]\r\n\r\n[^a-1]: [raw/a.md:2](../raw/a.md#L2)\r\n";
        assert_eq!(page(after).prose_hash(), before);
        assert_ne!(page("See [b](b.md) or [[c]].^[raw/a.md:1]\n").prose_hash(), before);
    }

    #[test]
    fn every_edit_makes_another_edition() {
        let stored = "---\nsources:\n  - {id: a-1, resource: \"repo://raw/a.md#L2\"}\n---\n\
            See [b](https://b.example) and [[c|see]].[^a-1]\n\n    code\n\n[^a-1]: [raw/a.md:2](../raw/a.md#L2)\n";
        let body_hash = page(stored).body_hash();
        for (old, new) in [
            ("b.example", "c.example"),
            ("[[c|", "[[d|"),
            ("|see", "|look"),
            ("    code", "      code"),
            (".[^a-1]", "."),
            ("L2)", "L3)"),
        ] {
            assert_ne!(page(&stored.replace(old, new)).body_hash(), body_hash, "{new}");
        }
        assert_eq!(page(&stored.replace('\n', "\r\n")).body_hash(), body_hash);
        assert_eq!(page(&stored.replace('2', "7")).body_hash(), body_hash);
    }
}
