//! How loud a rule is: by default, by the settings, by glob, and by a comment in the page.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashSet;
use globset::{GlobBuilder, GlobSet};

use super::Page;
use crate::workspace::{CONFIG_FILE, Config, Level, RelPath, fault};

const DISABLE: &str = "llmwiki-disable";

#[derive(Default)]
pub struct Levels {
    everywhere: BTreeMap<String, Level>,
    overrides: Vec<(GlobSet, BTreeMap<String, Level>)>,
}

impl Levels {
    pub fn new(config: &Config) -> Result<Self> {
        let compile = |patterns: &[String]| {
            let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
            let set = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
            set.map_err(|error| {
                fault(format!("{CONFIG_FILE}: {error}"), "write paths from the root, such as \"wiki/drafts/**\"")
            })
        };
        let overrides = config.overrides.iter().map(|entry| Ok((compile(&entry.paths)?, entry.rules.clone())));
        Ok(Self { everywhere: config.rules.clone(), overrides: overrides.collect::<Result<_>>()? })
    }

    /// The level that the settings give a rule, if they give one. The last override that fits wins.
    pub fn of(&self, rule: &str, path: &RelPath) -> Option<Level> {
        let matching =
            self.overrides.iter().rev().filter(|(globs, _)| globs.is_match(path.as_str())).map(|(_, levels)| levels);
        matching.chain([&self.everywhere]).find_map(|levels| levels.get(rule)).copied()
    }
}

/// `<!-- llmwiki-disable RULE… -->` silences rules in the whole page, and `llmwiki-disable-next-line` on one line.
#[derive(Default)]
pub struct Suppressions(HashSet<(String, Option<usize>)>);

impl Suppressions {
    pub fn of(page: &Page) -> Self {
        let mut suppressions = Self::default();
        for comment in page.directives() {
            let inner = page.body()[comment.clone()].trim_start_matches("<!--").trim_end_matches("-->");
            let mut words = inner.split([' ', ',', ':', '\t', '\r', '\n']).filter(|word| !word.is_empty());
            let line = match words.next().and_then(|first| first.strip_prefix(DISABLE)) {
                Some("") => None,
                Some("-next-line") => Some(page.line_at(comment.end) + 1),
                _ => continue,
            };
            suppressions.0.extend(words.map(|rule| (rule.to_owned(), line)));
        }
        suppressions
    }

    /// Those that hold wherever a line has gone.
    pub fn of_whole_page(mut self) -> Self {
        self.0.retain(|(_, line)| line.is_none());
        self
    }

    pub fn cover(&self, rule: &str, line: usize) -> bool {
        !self.0.is_empty() && [None, Some(line)].iter().any(|line| self.0.contains(&(rule.to_owned(), *line)))
    }
}
