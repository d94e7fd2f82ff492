//! How citations are stored: an item of `sources` with the pin, and a footnote with the same id.

use foldhash::{HashMap, HashSet};

use crate::source::yaml::{Mapping, Value};
use crate::source::{Fingerprint, Sources, Span, yaml};
use crate::wiki::markdown::{GITHUB_LINK, without_place};
use crate::wiki::{
    Edits, Item, LinkPin, Page, SourceEntry, footnote_for, footnote_place, is_format_2_pin, keys, names, repo_uri,
};
use crate::workspace::RelPath;

#[derive(Clone, Debug)]
pub struct CitationRecord {
    pub id: Option<String>,
    /// The `resource` of the item that this replaces, for an item with no id.
    pub replaces: Option<String>,
    pub span: Span,
    pub pin: Option<String>,
    pub link: Option<LinkPin>,
    /// See [`SourceEntry::sentence`].
    pub sentence: Option<Fingerprint>,
}

impl CitationRecord {
    pub fn new(id: Option<String>, span: Span) -> Self {
        Self { id, replaces: None, span, pin: None, link: None, sentence: None }
    }

    pub fn replacing(entry: &SourceEntry, span: Span, pin: Option<String>) -> Self {
        let (link, sentence) = (entry.link.clone(), entry.sentence);
        Self { id: entry.id.clone(), replaces: Some(entry.resource.clone()), span, pin, link, sentence }
    }
}

/// Which of a page's other citations to keep. Pinned links, and items that aren't citations, are always kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Retain {
    All,
    OnlyThese,
}

/// What tells one item of `sources` from the others.
#[derive(PartialEq, Eq, Hash)]
struct ItemKey {
    /// Its id, or else its resource.
    name: Option<String>,
    link: Option<String>,
    sentence: Option<Fingerprint>,
}

impl ItemKey {
    fn of(item: &Item) -> Self {
        let field = |name: &str| yaml::text(item.value[name].clone());
        Self {
            name: field("id").or(field("resource")),
            link: field(keys::LINK),
            sentence: field(keys::SENTENCE).as_deref().and_then(Fingerprint::parse),
        }
    }
}

/// Writes `records` into the frontmatter and the footnotes. What is already right keeps its bytes. Without
/// `sources`, a footnote has the place in the original that it had.
pub fn store(page: &mut Page, records: &[CitationRecord], retain: Retain, sources: Option<&Sources>) {
    store_footnotes(page, records, sources);
    page.edit(|frontmatter| {
        let mut items = frontmatter.items("sources");
        let record_key = |record: &CitationRecord| ItemKey {
            name: record.id.clone().or(record.replaces.clone()),
            link: record.link.as_ref().map(|link| link.as_str().to_owned()),
            sentence: record.sentence,
        };
        if retain == Retain::OnlyThese {
            let kept: HashSet<_> = records.iter().map(record_key).collect();
            let is_citation = |item: &Item| {
                item.value["resource"].as_str().is_some_and(|uri| uri.starts_with("repo://") && uri.contains("#L"))
            };
            items.retain(|item| {
                !is_citation(item) || item.value.get(keys::LINK).is_some() || kept.contains(&ItemKey::of(item))
            });
        }
        let places: HashMap<_, usize> = items.iter().enumerate().map(|(at, item)| (ItemKey::of(item), at)).collect();
        for record in records {
            let at = places.get(&record_key(record)).copied().unwrap_or_else(|| {
                items.push(Item::new(Value::Mapping(Mapping::new())));
                items.len() - 1
            });
            let resource = repo_uri(&record.span.path, Some(record.span.lines));
            let link = record.link.as_ref().map(|link| link.as_str().to_owned());
            for (field, value) in [
                ("id", &record.id),
                ("resource", &Some(resource)),
                (keys::LINK, &link),
                (keys::SENTENCE, &record.sentence.map(|hash| hash.to_string())),
                (keys::PIN, &record.pin),
            ] {
                value.iter().for_each(|value| items[at].set(field, value));
            }
        }
        frontmatter.set_items("sources", &items);
    });
}

/// Takes items out of `sources`.
pub fn forget(page: &mut Page, entries: &[&SourceEntry]) {
    if entries.is_empty() {
        return;
    }
    let key = |entry: &&SourceEntry| ItemKey {
        name: entry.id.clone().or(Some(entry.resource.clone())),
        link: entry.link.as_ref().map(|link| link.as_str().to_owned()),
        sentence: entry.sentence,
    };
    let forgotten: HashSet<ItemKey> = entries.iter().map(key).collect();
    page.edit(|frontmatter| {
        let mut items = frontmatter.items("sources");
        items.retain(|item| !forgotten.contains(&ItemKey::of(item)));
        frontmatter.set_items("sources", &items);
    });
}

fn store_footnotes(page: &mut Page, records: &[CitationRecord], sources: Option<&Sources>) {
    let (body, scan, newline) = (page.body(), page.scan(), page.newline());
    let defined: HashMap<&str, _> = scan.footnotes.iter().map(|footnote| (footnote.label.as_str(), footnote)).collect();
    let used: HashSet<&str> = scan.marks.iter().filter_map(|mark| mark.label()).collect();
    let (mut edits, mut added) = (Edits::default(), String::new());
    for (id, record) in records.iter().filter_map(|record| Some((record.id.as_deref()?, record))) {
        let mut written = footnote_for(&page.path, id, &record.span, record.pin.as_deref());
        let is_format_2 = record.pin.as_deref().is_some_and(is_format_2_pin);
        let place = sources.filter(|_| is_format_2).and_then(|sources| sources.in_original(&record.span));
        written.extend(place.map(|place| footnote_place(&page.path, &place)));
        // Git merges changes to two lines only if a third stands between them.
        let gap = if is_format_2 { newline } else { "" };
        match defined.get(id) {
            // A person may have added a note after the link, or put words of their own in its place.
            Some(footnote) => {
                let link = footnote.link_end.map(|end| footnote.range.start..end);
                if let Some(link) = link.filter(|link| body[link.clone()].contains("#L") || footnote.is_only_a_link()) {
                    if sources.is_none() && without_place(&body[link.clone()]) == written {
                        written = body[link.clone()].to_owned();
                    }
                    let next = body[link.end..].strip_prefix(newline).unwrap_or_default();
                    // A note may have been put between the two links.
                    let rest = body[link.end..].lines().next().unwrap_or_default();
                    if let Some(at) = rest.find(GITHUB_LINK)
                        && without_place(rest).ends_with("))")
                    {
                        edits.replace(link.end + at..link.end + rest.len(), "");
                    }
                    edits.replace(link, written + if next.starts_with("[^") { gap } else { "" });
                }
            }
            None if used.contains(id) => added.extend([gap, &written, newline]),
            _ => {}
        }
    }
    if !added.is_empty() {
        let end = body.trim_end().len();
        let follows_footnote = scan.footnotes.last().is_some_and(|last| last.range.end == end);
        // A line's trailing blanks belong to the user's prose.
        let end = body[end..].find(['\r', '\n']).map_or(body.len(), |more| end + more);
        let is_apart = follows_footnote || added.starts_with(newline);
        edits.replace(end..body.len(), newline.repeat(if is_apart { 1 } else { 2 }) + &added);
    }
    page.edit_body(edits);
}

/// Footnote references to stand at `range` of `body`, guarded so that what follows can't turn them into other syntax.
pub fn reference(ids: &[String], body: &str, range: &std::ops::Range<usize>) -> String {
    let starts_line = !body[..range.start].chars().rev().take_while(|c| *c != '\n').any(char::is_alphanumeric);
    let needs_guard = body[range.end..].starts_with('(') || (starts_line && body[range.end..].starts_with(':'));
    ids.iter().map(|id| format!("[^{id}]")).chain(needs_guard.then(|| "\\".into())).collect()
}

/// Hands out footnote ids that the page has not used: `http-1`, `http-2`.
pub struct Ids {
    highest: HashMap<String, u64>,
}

impl Ids {
    pub fn new<'a>(taken: impl Iterator<Item = &'a str>) -> Self {
        let mut highest = HashMap::<String, u64>::default();
        for (stem, number) in taken.filter_map(|id| id.rsplit_once('-')) {
            let known = highest.entry(stem.to_lowercase()).or_default();
            *known = (*known).max(number.parse::<u32>().unwrap_or(0).into());
        }
        Self { highest }
    }

    pub fn of(page: &Page) -> Self {
        let footnotes = page.scan().footnotes.iter().map(|footnote| footnote.label.as_str());
        let items = page.yaml().split(|c: char| !names::is_word_char(c) && c != '-');
        let stored = page.meta.sources.iter().filter_map(|entry| entry.id.as_deref());
        // Other tools' items have ids too, so with any of those about, every word of the frontmatter is avoided.
        let has_foreign = page.yaml().matches("id:").count() > page.meta.sources.len();
        Self::new(footnotes.chain(stored).chain(items.filter(|_| has_foreign)))
    }

    /// Also avoids these ids.
    pub fn avoid<'a>(&mut self, taken: impl Iterator<Item = &'a str>) {
        for (stem, number) in Self::new(taken).highest {
            let known = self.highest.entry(stem).or_default();
            *known = number.max(*known);
        }
    }

    pub fn next(&mut self, source: &RelPath) -> String {
        let slug: String = names::slug(source.stem()).chars().take(24).collect();
        let stem = Some(slug.trim_end_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("source");
        let number = self.highest.entry(stem.to_owned()).or_default();
        *number += 1;
        format!("{stem}-{number}")
    }
}
