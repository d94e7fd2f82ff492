//! A workflow is one Markdown file: its frontmatter says when it runs and what it may do, and its body is its policy.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::tool::Tool;
use crate::check::Finding;
use crate::check::rules::find_rule;
use crate::source::yaml;
use crate::wiki::{Page, names};
use crate::workspace::{Cause, Fault, FileError, OWN_DIR, RelPath, Workspace};

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../prompts/workflows/", $name, ".md")))),*] };
}

/// In the order that `--from-lint` runs them: a stale page is refreshed before anything else is done to it.
const BUILT_IN: &[(&str, &str)] = built_in![
    "refresh-stale",
    "archive-sourceless",
    "fix-citations",
    "fix-links",
    "resolve-contradictions",
    "link-orphans",
    "refresh-page",
    "check-page",
    "activate-page",
    "archive-page",
    "draft-page",
    "lint-report",
    "page-states"
];
pub const DEFAULT: &str = "refresh-stale";
const USUAL_CALLS: usize = 30;
/// Workflows come with a clone, and calls cost the user money.
const MOST_CALLS: usize = 200;

/// The pages that a workflow is about.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The one that the request names.
    Page,
    Stale,
    /// Stale, with no source left.
    Sourceless,
    /// Those on which the workflow's rules find something.
    Findings,
    Wiki,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Header {
    name: Option<String>,
    description: String,
    phrases: Vec<String>,
    tools: Vec<Tool>,
    calls: Option<usize>,
    rules: Vec<String>,
    scope: Option<Scope>,
    each: Option<Tool>,
    fallback: Option<Tool>,
}

#[derive(Serialize)]
pub struct Workflow {
    pub name: String,
    pub description: String,
    pub phrases: Vec<String>,
    pub tools: Vec<Tool>,
    /// `None` where no model steers.
    pub calls: Option<usize>,
    pub rules: Vec<String>,
    pub scope: Scope,
    /// The tool that code applies to the whole scope, with no model to steer.
    pub each: Option<Tool>,
    /// The same, but only where there is no model.
    pub fallback: Option<Tool>,
    /// `None` if it is built in.
    pub file: Option<RelPath>,
    #[serde(skip)]
    pub policy: String,
    #[serde(skip)]
    pub patterns: Vec<Regex>,
}

#[derive(Serialize)]
pub struct Workflows {
    #[serde(rename = "workflows")]
    pub usable: Vec<Workflow>,
    pub skipped: Vec<FileError>,
}

/// The built-in workflows and the user's, which replace those of the same name.
pub fn workflows(workspace: &Workspace) -> Workflows {
    let built_in = |(name, text): &(&str, &str)| {
        Workflow::read(&Page::new(&RelPath::root().join(name), text.to_string())).expect("a test reads each of these")
    };
    let listing = workspace.files_in(&RelPath::root().join(OWN_DIR).join("workflows"));
    let mut all = Workflows { usable: BUILT_IN.iter().map(built_in).collect(), skipped: listing.unusable };
    for file in listing.files.iter().filter(|file| file.has_extension(&["md"])) {
        let unusable = |why| Cause::other(format!("is no workflow: {why}"), "correct its frontmatter").at(file);
        match Page::load(workspace, file).and_then(|page| Workflow::read(&page).map_err(unusable)) {
            Ok(workflow) => {
                let workflow = Workflow { file: Some(file.clone()), ..workflow };
                match all.usable.iter_mut().find(|other| other.name == workflow.name) {
                    Some(replaced) => *replaced = workflow,
                    None => all.usable.push(workflow),
                }
            }
            Err(error) => all.skipped.push(error),
        }
    }
    all
}

impl Workflows {
    pub fn named(&self, name: &str) -> Option<&Workflow> {
        self.usable.iter().find(|workflow| workflow.name == names::slug(name))
    }
}

impl Workflow {
    fn read(page: &Page) -> Result<Self, String> {
        let header: Header = yaml::strictly(page.yaml())?;
        for rule in &header.rules {
            find_rule(rule).map_err(|error| Fault::from(&error)).map_err(|fault| format!("{fault}; {}", fault.hint))?;
        }
        let by_code = || header.each.iter().chain(&header.fallback);
        if let Some(tool) = by_code().find(|tool| !tool.takes_only_pages()) {
            return Err(format!("{tool} needs a model to choose its arguments"));
        }
        let mut tools = header.tools.clone();
        tools.extend(by_code().filter(|tool| !header.tools.contains(tool)));
        if tools.is_empty() {
            return Err("it names no `tools`".into());
        }
        if header.each.is_none() && tools.iter().any(|tool| tool.writes()) && !tools.contains(&Tool::Confirm) {
            tools.push(Tool::Confirm);
        }
        if header.calls.is_some_and(|calls| !(1..=MOST_CALLS).contains(&calls)) {
            return Err(format!("`calls` must be from 1 to {MOST_CALLS}"));
        }
        let scope = header.scope.unwrap_or(if !header.rules.is_empty() {
            Scope::Findings
        } else if header.phrases.iter().any(|phrase| phrase.contains("{page}")) {
            Scope::Page
        } else {
            Scope::Wiki
        });
        Ok(Self {
            name: names::slug(header.name.as_deref().unwrap_or(page.path.stem())),
            patterns: header.phrases.iter().map(|phrase| pattern(phrase)).collect::<Result<_, _>>()?,
            calls: header.each.is_none().then(|| header.calls.unwrap_or(USUAL_CALLS)),
            description: header.description,
            phrases: header.phrases,
            rules: header.rules,
            each: header.each,
            fallback: header.fallback,
            file: None,
            policy: page.body().replace("\r\n", "\n").trim().to_owned(),
            tools,
            scope,
        })
    }

    pub fn needs_page(&self) -> bool {
        self.scope == Scope::Page
    }

    pub fn answers(&self, finding: &Finding) -> bool {
        self.rules.iter().any(|rule| rule == finding.rule.name)
    }

    /// Where no model steers, the policy is addressed to the one that writes or judges.
    pub fn direct_policy(&self) -> Option<&str> {
        self.each.map(|_| self.policy.as_str())
    }

    pub fn writes(&self) -> bool {
        self.tools.iter().any(|tool| tool.writes())
    }
}

/// In a phrase, `(a|b)` is a choice, `[a|b]` an optional one, and `{page}` a page's name.
fn pattern(phrase: &str) -> Result<Regex, String> {
    // Every word takes the blank before it, so leaving one out leaves no gap.
    let (mut pattern, mut word) = (String::from(r"^(?:\s+please,?)?"), String::new());
    for c in phrase.trim_end_matches(['.', '!', '?']).chars().chain([' ']) {
        let syntax = match c {
            '(' | '[' => "(?:",
            '|' => "|",
            ')' => ")",
            ']' => ")?",
            _ if c.is_whitespace() => "",
            _ => {
                word.push(c);
                continue;
            }
        };
        match std::mem::take(&mut word).as_str() {
            "" => {}
            "{page}" => pattern += r"\s+(.+?)",
            word => pattern += &format!(r"\s+{}", regex::escape(word)),
        }
        pattern += syntax;
    }
    pattern += r"(?:,?\s+please)?[.!?\s]*$";
    RegexBuilder::new(&pattern)
        .case_insensitive(true)
        .build()
        .map_err(|_| format!("the brackets in \"{phrase}\" don't pair up"))
}
