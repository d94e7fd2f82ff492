//! What a rule is, and what it reports.

use std::fmt;

use foldhash::HashMap;
use serde::{Serialize, Serializer};

use super::subject::{Landing, Subject, WikiSubject};
use crate::source::secrets;
use crate::wiki::{Levels, Page, Snapshot, Suppressions};
use crate::workspace::{Level, RelPath};

pub struct Rule {
    pub name: &'static str,
    /// Its level on a stored page, which the settings can change. `None` if lint doesn't apply it.
    pub on_pages: Option<Level>,
    /// Its level at the gate, where an error is a refusal. `None` if the gate doesn't apply it.
    pub on_drafts: Option<Level>,
    /// Markdown, for `lint --explain` and the docs. Its first paragraph is one line that stands alone.
    pub explanation: &'static str,
    pub(super) check: Check,
}

pub(super) enum Check {
    /// Of one text: a stored page or a draft.
    Page(fn(&Subject, &mut Reporter)),
    /// Of a draft, against its task and the page that it would replace.
    Landing(fn(&Subject, &Landing, &mut Reporter)),
    /// Of the pages together.
    Wiki(fn(&WikiSubject, &mut Reporter)),
    WikiAndLanding(fn(&WikiSubject, &mut Reporter), fn(&Subject, &Landing, &mut Reporter)),
    /// There is no text to judge, so the step that meets the fault reports it with [`Rule::finding`].
    Raised,
}

impl Rule {
    pub fn summary(&self) -> &'static str {
        self.explanation.lines().next().unwrap_or_default()
    }

    /// Where it has two, that on stored pages.
    pub fn level(&self) -> Level {
        self.on_pages.or(self.on_drafts).unwrap_or(Level::Error)
    }

    pub fn finding(
        &'static self,
        path: &RelPath,
        line: usize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Finding {
        Finding {
            rule: self,
            severity: self.on_drafts.unwrap_or(self.level()),
            path: path.clone(),
            line,
            message: message.into(),
            hint: hint.into(),
            about: vec![String::new()],
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Level,
    pub path: RelPath,
    pub line: usize,
    pub message: String,
    pub hint: String,
    /// Its identity within its rule and page: the link, the quote or the citations that are at fault. Lines shift and
    /// messages change with their surroundings, so this is what tells an old finding from a new one.
    #[serde(skip)]
    pub about: Vec<String>,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Level::Error
    }

    pub fn about(&mut self, what: impl ToString) -> &mut Self {
        self.about = vec![what.to_string()];
        self
    }
}

/// Takes the findings of one rule after another.
pub(super) struct Reporter<'a> {
    pub rule: &'static Rule,
    findings: Vec<Finding>,
    wiki: &'a Snapshot<'a>,
    /// `None` at the gate, whose levels no setting and no comment can change.
    levels: Option<&'a Levels>,
}

impl<'a> Reporter<'a> {
    pub fn new(wiki: &'a Snapshot<'a>, levels: Option<&'a Levels>, rule: &'static Rule) -> Self {
        Self { rule, findings: Vec::new(), wiki, levels }
    }

    pub fn page(
        &mut self,
        page: &Page,
        line: usize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> &mut Finding {
        self.file(&page.path, line, message, hint)
    }

    pub fn file(
        &mut self,
        path: &RelPath,
        line: usize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> &mut Finding {
        let message = secrets::mask(&message.into(), &self.wiki.workspace.config.allow_secrets).into_owned();
        let hint = secrets::mask(&hint.into(), &self.wiki.workspace.config.allow_secrets).into_owned();
        let mut finding = self.rule.finding(path, line, message, hint);
        if let Some(levels) = self.levels {
            finding.severity = levels.of(self.rule.name, path).unwrap_or(self.rule.level());
        }
        self.findings.push_mut(finding)
    }

    /// The findings, less those that the settings or a page's comments turn off.
    pub fn finish(mut self) -> Vec<Finding> {
        self.findings.retain(|finding| finding.severity != Level::Off);
        if self.levels.is_some() {
            let mut suppressions = HashMap::<RelPath, Suppressions>::default();
            self.findings.retain(|finding| {
                let read = || self.wiki.page(&finding.path).map(Suppressions::of).unwrap_or_default();
                !suppressions.entry(finding.path.clone()).or_insert_with(read).cover(finding.rule.name, finding.line)
            });
        }
        self.findings
    }
}
