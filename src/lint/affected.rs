//! Finding the pages that a file or a page can concern, from their text alone, so that only those are parsed.
//! It errs towards too many.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;

use crate::check::rules::duplicate_page;
use crate::evidence::{Freshness, assess, line_hashes, pinned_lines};
use crate::source;
use crate::wiki::near_names::near_clue;
use crate::wiki::{Page, Snapshot, names};
use crate::workspace::{RelPath, Role, Workspace};

/// What such a page must hold.
#[derive(Default)]
pub struct PagePrefilter {
    /// Squashed, as [`names::squash`] does.
    names: Vec<String>,
    /// Hashes of lines, one of which a pin would hold.
    lines: HashSet<u32>,
    /// The first words of pages, all of which a copy would hold.
    openings: Vec<Vec<String>>,
}

impl PagePrefilter {
    /// For the pages that link to a file or a folder, or cite it.
    pub fn add_path(&mut self, path: &RelPath) {
        self.names.push(names::squashed_name(path.stem()));
    }

    /// Also for the pages whose cited text has moved into a source, and that name its old file still.
    pub fn add_source(&mut self, workspace: &Workspace, path: &RelPath) {
        // A document or a note may be named without its extension. Code never is, and its stem is often an everyday word.
        let is_code = workspace.role(path) == Role::Code && !source::is_markdown(path);
        self.names.push(names::squashed_name(if is_code { path.name() } else { path.stem() }));
        if let Ok(text) = source::read(workspace, path) {
            self.lines.extend(line_hashes(path, &text));
            self.names.push(names::squashed_name(&text.fingerprint().to_string()));
        }
    }

    /// For the pages that link to this one by any of its names, or that have the same.
    pub fn add_names_of(&mut self, page: &Page) {
        self.add_path(&page.path);
        self.names
            .extend(page.other_names().map(|name| names::squashed_name(name.rsplit('/').next().unwrap_or_default())));
    }

    /// For the pages that `duplicate-page` could take for this one.
    pub fn add_likeness_of(&mut self, page: &Page) {
        self.names.extend(page.is_on_a_subject().then(|| near_clue(page.title())));
        self.add_names_of(page);
        for document in page
            .meta
            .document
            .iter()
            .cloned()
            .chain(page.meta.listed_files().filter_map(|named| RelPath::parse(named.bare())))
        {
            self.add_path(&document);
        }
        self.add_text_of(page);
    }

    /// For the pages that could have the same text as this one.
    pub fn add_text_of(&mut self, page: &Page) {
        let Some(mut words) = duplicate_page::opening(page) else { return };
        // A long word is the likeliest to be missing, which ends the search.
        words.sort_by_key(|word| Reverse(word.len()));
        self.openings.push(words.into_iter().map(str::to_owned).collect());
    }

    /// Sorted.
    pub fn pages<'w>(&self, wiki: &'w Snapshot) -> Vec<&'w RelPath> {
        if self.names.is_empty() && self.openings.is_empty() {
            return Vec::new();
        }
        let Ok(names) = AhoCorasick::new(self.names.iter().map(String::as_str).chain([names::ANY_NAME])) else {
            return wiki.paths().iter().collect();
        };
        let is_named_in = |text: &str| !self.names.is_empty() && names.is_match(&names::squash(text));
        let fits = wiki.skim_with_records(|path, text, record| {
            let holds_a_line = |text: &str| pinned_lines(text).any(|line| self.lines.contains(&line));
            is_named_in(text)
                || is_named_in(record)
                || is_named_in(path.stem())
                || self.openings.iter().any(|words| words.iter().all(|word| text.contains(word)))
                || (!self.lines.is_empty() && (holds_a_line(record) || holds_a_line(text)))
        });
        wiki.paths().iter().zip(fits).filter_map(|(path, fits)| fits.then_some(path)).collect()
    }
}

/// These pages, assessed, in the order of their paths.
pub fn assess_paths<'w>(wiki: &'w Snapshot, paths: impl IntoIterator<Item = &'w RelPath>) -> Vec<Freshness<'w>> {
    let paths: BTreeSet<&RelPath> = paths.into_iter().filter(|path| wiki.has(path)).collect();
    assess(wiki, &wiki.pages_at(&Vec::from_iter(paths)))
}
