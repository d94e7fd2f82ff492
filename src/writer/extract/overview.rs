//! An overview with no model: the README's opening, a topic for each module or folder, and the pages that exist.

use std::collections::BTreeMap;

use super::{NOTE, choose, description, paragraphs, quotation};
use crate::plan::outline::map_code;
use crate::source::{self, doc_comments, is_prose};
use crate::wiki::markdown::{encode_path, escape};
use crate::wiki::{Page, Snapshot, names};
use crate::workspace::RelPath;

const MOST_TOPICS: usize = 30;
const MOST_LISTED: usize = 200;
/// With fewer folders than this, each file is a topic.
const FEWEST_FOLDERS: usize = 4;
const ASIDES: &[&str] = &["test", "tests", "testdata", "spec", "fixtures", "examples", "example", "bench", "benches"];
/// Files that speak for their folder.
const ENTRY_POINTS: &[&str] = &["mod", "lib", "main", "index", "__init__", "doc", "readme"];

pub fn body(wiki: &Snapshot, own: &Page) -> String {
    if wiki.is_made_private(own) {
        return format!("<!-- description: A map of this wiki. -->\n{NOTE}{}", existing_pages(wiki, own, &[]));
    }
    let files = map_code(wiki, |_, text| (text.line_count(), !doc_comments(text).is_empty()));
    let readmes = files.iter().map(|(path, _)| path).filter(|path| path.stem().eq_ignore_ascii_case("readme"));
    let readmes = readmes.filter(|path| wiki.workspace.config.code.contains(&path.parent()));
    let opening = readmes.min_by_key(|path| path.as_str().matches('/').count()).and_then(|path| {
        let text = source::read(wiki.workspace, path).ok()?;
        let all = paragraphs::of_document(&text);
        let chosen = choose::most_telling(&all, path, &text);
        let quotes: String =
            chosen.iter().take(2).map(|chosen| quotation(path, &chosen.markdown, chosen.lines)).collect();
        Some(description(chosen.first()?) + NOTE + &quotes)
    });
    let mut body = opening.unwrap_or_else(|| format!("<!-- description: A map of this wiki. -->\n{NOTE}"));
    let mut asked = Vec::new();
    let mut entries = String::new();
    for (name, paths) in topics(&files) {
        let paths: Vec<String> = paths.iter().map(|path| format!("`{path}`")).collect();
        // The full path, so that a document's page of the same name isn't taken for the topic.
        entries += &format!("- [[topics/{name}|{}]]: {}\n", escape(&name), paths.join(", "));
        asked.push(names::topic_path(&wiki.workspace.config.wiki, &name));
    }
    if !entries.is_empty() {
        body += &format!("\n## Code\n\n{entries}");
    }
    body + &existing_pages(wiki, own, &asked)
}

/// Names and paths: the largest folders, or in a flat project the largest files.
fn topics(files: &[(RelPath, (usize, bool))]) -> Vec<(String, Vec<RelPath>)> {
    let is_subject = |path: &RelPath, documented: bool| {
        let is_aside = path.as_str().split('/').any(|part| part.starts_with('.') || ASIDES.contains(&part));
        let is_config = path.has_extension(&["toml", "json", "yaml", "yml", "ini", "cfg", "orig", ""]);
        let speaks = if is_prose(path) { is_entry_point(path) && !path.folder().is_empty() } else { documented };
        speaks && !is_aside && !is_config && !path.as_str().contains('`')
    };
    let subjects: Vec<_> = files.iter().filter(|(path, (_, documented))| is_subject(path, *documented)).collect();
    let folders: foldhash::HashSet<&str> = subjects.iter().map(|(path, _)| path.folder()).collect();
    // `src/` or the package's name would only lengthen every name.
    let first = subjects.first().and_then(|(path, _)| path.as_str().split_once('/')).map(|(top, _)| format!("{top}/"));
    let shared =
        first.filter(|top| subjects.iter().all(|(path, _)| path.as_str().starts_with(top))).unwrap_or("src/".into());
    let mut groups = BTreeMap::<String, (usize, Vec<RelPath>)>::new();
    for (path, (lines, _)) in subjects {
        let inside = RelPath::root().join(path.as_str().strip_prefix(&shared).unwrap_or(path.as_str()));
        let stands_alone = inside.folder().is_empty() || (folders.len() < FEWEST_FOLDERS && !is_entry_point(path));
        let name = if stands_alone { format!("{}/{}", inside.folder(), path.stem()) } else { inside.folder().into() };
        let (size, paths) = groups.entry(names::slug_path(&name)).or_default();
        *size += lines;
        paths.push(path.clone());
    }
    let mut groups: Vec<_> = groups.into_iter().filter(|(name, _)| !name.is_empty()).collect();
    groups.sort_by_key(|(_, (size, _))| std::cmp::Reverse(*size));
    groups.truncate(MOST_TOPICS);
    groups.sort_by(|a, b| a.0.cmp(&b.0));
    let entry = |(name, (_, mut paths)): (String, (usize, Vec<RelPath>))| {
        paths.sort_by_key(|path| !is_entry_point(path));
        paths.truncate(12);
        (name, paths)
    };
    groups.into_iter().map(entry).collect()
}

fn is_entry_point(path: &RelPath) -> bool {
    ENTRY_POINTS.iter().any(|name| path.stem().eq_ignore_ascii_case(name))
}

fn existing_pages(wiki: &Snapshot, own: &Page, asked: &[RelPath]) -> String {
    let mut pages = wiki.context_for(wiki.audience_of(own));
    pages.retain(|page| {
        page.path != own.path && !page.is_placeholder() && !page.meta.is_archived() && !asked.contains(&page.path)
    });
    let line =
        |page: &&Page| format!("- [{}]({})\n", escape(page.title()), encode_path(&page.path.relative_to(&own.path)));
    let list: String = pages.iter().take(MOST_LISTED).map(line).collect();
    let more = if pages.len() > MOST_LISTED { "\nThe index has the rest.\n" } else { "" };
    if list.is_empty() { list } else { format!("\n## Pages\n\n{list}{more}") }
}
