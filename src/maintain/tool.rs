//! The tools that a workflow can name, and what a model and an agent are told of each.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    FindStale,
    FindSources,
    FindLinks,
    Read,
    Search,
    Lint,
    PageStates,
    CheckClaims,
    Confirm,
    Refresh,
    Repair,
    FixCitations,
    FixLinks,
    AddLinks,
    Archive,
    Activate,
    Draft,
}

impl fmt::Display for Tool {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(json!(self).as_str().unwrap_or_default())
    }
}

impl Tool {
    pub fn writes(self) -> bool {
        self.has_a_body() || matches!(self, Self::Archive | Self::Activate | Self::Draft)
    }

    pub fn has_a_body(self) -> bool {
        matches!(self, Self::Refresh | Self::Repair | Self::FixCitations | Self::FixLinks | Self::AddLinks)
    }

    pub fn takes_only_pages(self) -> bool {
        let reports = matches!(self, Self::Lint | Self::PageStates | Self::CheckClaims);
        reports || (self.writes() && !matches!(self, Self::FixLinks | Self::AddLinks))
    }

    /// Its arguments and purpose, for a model.
    pub fn usage(self) -> &'static str {
        self.manual().0
    }

    /// How an agent does the same.
    pub fn by_hand(self) -> &'static str {
        self.manual().1
    }

    #[rustfmt::skip]
    fn manual(self) -> (&'static str, &'static str) {
        match self {
            Self::FindStale => ("{}: the stale pages, and why", "`llmwiki stale`"),
            Self::FindSources => (r#"{"page"}: what a page cites, and the state of each citation"#, "`llmwiki show PAGE`"),
            Self::FindLinks => (r#"{"pages"?}: the dead links, each with its sentence and the nearest page"#, "`llmwiki lint PAGE`"),
            Self::Read => (r#"{"path"}: a page or a source; `path:first-last` for some of its lines"#, "`llmwiki show PATH`"),
            Self::Search => (r#"{"words", "sources"?: true}: the best passages of pages, or of sources"#, "`llmwiki search WORDS`"),
            Self::Lint => (r#"{"pages"?}: lint's findings"#, "`llmwiki lint`"),
            Self::PageStates => (r#"{"pages"?}: each page's state, title and tags"#, "`llmwiki status --all`"),
            Self::CheckClaims => (r#"{"pages"}: judge each claim against its cited lines"#, "judge each claim against the lines beside it"),
            Self::Confirm => (r#"{"pages", "plan"}: ask the user, once, for every page that you will change"#, "ask the user, and change only the pages that they agree to"),
            Self::Refresh => (r#"{"pages"}: have pages brought up to date with their sources"#, "`llmwiki synth --backend agent --force PAGE`, then write the task"),
            Self::Repair => (r#"{"pages", "instruction"?}: have pages edited to mend their findings, or as you instruct"#, "`llmwiki synth --backend agent --force PAGE`, then write the task with the change"),
            Self::FixCitations => (r#"{"pages"}: follow moved citations, pin typed ones, and have wrong ones mended"#, "`llmwiki maintain fix-citations PAGE`"),
            Self::FixLinks => (r#"{"page", "fixes": [{"link", "to"}]}: point a page's dead links at pages; a null `to` leaves plain text"#, "`llmwiki maintain fix-links PAGE`"),
            Self::AddLinks => (r#"{"page", "to": [pages]}: list pages of the scope under another page's "See also""#, "`llmwiki synth --backend agent --force PAGE`, then write the task with the link added"),
            Self::Archive => (r#"{"pages"}: archive pages; they stay on disk"#, "`llmwiki mark PAGE archived`"),
            Self::Activate => (r#"{"pages"}: mark pages as active"#, "`llmwiki mark PAGE active`"),
            Self::Draft => (r#"{"pages"}: mark pages as drafts"#, "`llmwiki mark PAGE draft`"),
        }
    }
}
