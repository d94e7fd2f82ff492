//! How loud a rule is: by default, by the settings, by glob, and by a comment in the page.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet};

use super::{Rule, find_rule};
use crate::wiki::Page;
use crate::workspace::{CONFIG_FILE, Config, Level, RelPath, fault};

const DISABLE: &str = "llmwiki-disable";

pub struct Levels {
    everywhere: BTreeMap<String, Level>,
    overrides: Vec<(GlobSet, BTreeMap<String, Level>)>,
}

impl Levels {
    pub fn new(config: &Config) -> Result<Self> {
        for name in config.rules.keys().chain(config.overrides.iter().flat_map(|entry| entry.rules.keys())) {
            find_rule(name).with_context(|| format!("{CONFIG_FILE} sets a level"))?;
        }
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

    /// The last override that fits wins.
    pub fn of(&self, rule: &Rule, path: &RelPath) -> Level {
        let matching =
            self.overrides.iter().rev().filter(|(globs, _)| globs.is_match(path.as_str())).map(|(_, levels)| levels);
        matching.chain([&self.everywhere]).find_map(|levels| levels.get(rule.name)).copied().unwrap_or(rule.level)
    }
}

/// `<!-- llmwiki-disable RULE… -->` silences rules in the whole page, and `llmwiki-disable-next-line` on one line.
pub fn is_silenced(page: &Page, rule: &str, line: usize) -> bool {
    page.directives().iter().any(|comment| {
        let inner = page.body()[comment.clone()].trim_start_matches("<!--").trim_end_matches("-->");
        let mut words = inner.split([' ', ',', ':', '\t', '\r', '\n']).filter(|word| !word.is_empty());
        let applies = match words.next().and_then(|first| first.strip_prefix(DISABLE)) {
            Some("") => true,
            Some("-next-line") => page.line_at(comment.end) + 1 == line,
            _ => false,
        };
        applies && words.any(|word| word == rule)
    })
}
