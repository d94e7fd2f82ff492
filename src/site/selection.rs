//! What may be published. When in doubt, a page or a file stays private.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::evidence::Freshness;
use crate::source::{fold, is_markdown};
use crate::wiki::{Restrictions, Snapshot};
use crate::workspace::{RelPath, is_attachment};

#[derive(Clone, Copy, PartialEq)]
pub enum PublishLevel {
    /// No line of any source.
    Nothing,
    /// Nothing that Git ignores.
    Tracked,
    Everything,
}

#[derive(Serialize)]
pub struct LeftOut {
    pub page: RelPath,
    pub reason: Reason,
    /// The file that the page is made from, if the reason lies there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<RelPath>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    GitIgnored,
    /// By `.llmwikiignore`.
    Ignored,
    Unpublished,
    PrivateSource,
    UnpublishedSource,
}

impl LeftOut {
    pub fn why(&self) -> String {
        let source = self.source.as_ref().map_or("", RelPath::as_str);
        match self.reason {
            Reason::GitIgnored => "Git ignores it".into(),
            Reason::Ignored => ".llmwikiignore lists it".into(),
            Reason::Unpublished => "its frontmatter says `publish: false` or `draft: true`".into(),
            Reason::PrivateSource => format!("it is made from {source}, which is not in Git"),
            Reason::UnpublishedSource => format!("it is made from {source}, which is not for publishing"),
        }
    }
}

pub struct Selection<'a> {
    pub wiki: &'a Snapshot<'a>,
    pub publish_level: PublishLevel,
    /// What Git ignores, by folded file name.
    ignored: OnceLock<HashMap<String, RelPath>>,
}

impl<'a> Selection<'a> {
    pub fn new(wiki: &'a Snapshot<'a>, pages: &[Freshness], publish_level: PublishLevel) -> Self {
        // One question to Git about all of them saves one for each.
        let named: HashSet<RelPath> = pages.iter().flat_map(sources_of).collect();
        wiki.workspace.private_among(wiki.paths().iter().chain(&named).chain(&wiki.workspace.linkable_files()));
        Self { wiki, publish_level, ignored: OnceLock::new() }
    }

    /// No link leads into a folder that Git ignores, so one that names a note there seems dead, and would show its name.
    pub fn ignored_file_called(&self, name: &str) -> Option<RelPath> {
        let list = || {
            let git = self.wiki.workspace.git().ok().filter(|_| self.publish_level != PublishLevel::Everything)?;
            let files =
                git.fields(&["ls-files", "-z", "--full-name", "--others", "--ignored", "--exclude-standard"]).ok()?;
            let is_a_notes =
                |file: &RelPath| (is_markdown(file) || is_attachment(file)) && !file.as_str().contains("node_modules/");
            Some(
                files
                    .iter()
                    .filter_map(|file| git.path(file))
                    .filter(is_a_notes)
                    .map(|file| (fold(file.name()), file))
                    .collect(),
            )
        };
        let (ignored, name) = (self.ignored.get_or_init(|| list().unwrap_or_default()), fold(name.rsplit('/').next()?));
        ignored.get(&name).or(ignored.get(&format!("{name}.md"))).cloned()
    }

    /// Whether a source's lines stay off the site. Sharing it publishes its pages, and not its lines.
    pub fn withholds(&self, source: &RelPath) -> bool {
        self.wiki.is_unpublished(source)
            || (self.publish_level != PublishLevel::Everything && self.wiki.workspace.is_private_source(source))
    }

    /// For an image or another file that a page links to.
    pub fn is_private_file(&self, file: &RelPath) -> bool {
        let workspace = self.wiki.workspace;
        // An attachment in a wiki that Git ignores as a whole goes with its pages.
        let is_attachment = file.is_in(&workspace.config.wiki) && !file.is_in(&workspace.config.documents);
        let is_ignored =
            if is_attachment { workspace.is_private_page(file) } else { workspace.is_private_source(file) };
        self.wiki.is_unpublished(file) || (is_ignored && self.publish_level != PublishLevel::Everything)
    }

    pub fn left_out(&self, freshness: &Freshness) -> Option<LeftOut> {
        let (page, workspace) = (freshness.page, self.wiki.workspace);
        let keeps_private = self.publish_level != PublishLevel::Everything;
        let mut restrictions = self.restrictions_of(freshness);
        let (reason, source) = if page.is_marked_unpublished() {
            (Reason::Unpublished, None)
        } else if workspace.is_left_out(&page.path) {
            (Reason::Ignored, None)
        } else if let Some(source) = restrictions.unpublished.pop_first() {
            (Reason::UnpublishedSource, Some(source))
        } else if keeps_private && let Some(source) = restrictions.private.pop_first() {
            (Reason::PrivateSource, Some(source))
        } else if keeps_private && workspace.is_private_page(&page.path) {
            (Reason::GitIgnored, None)
        } else {
            return None;
        };
        Some(LeftOut { page: page.path.clone(), reason, source })
    }

    /// A source may have been restricted only after its page was written, and then have gone. Git is the witness of that.
    fn restrictions_of(&self, freshness: &Freshness) -> Restrictions {
        let (wiki, workspace, page) = (self.wiki, self.wiki.workspace, freshness.page);
        let mut all = wiki.restrictions_of(page);
        all.include(wiki.restrictions_from(&sources_of(freshness)));
        let Ok(git) = workspace.git() else { return all };
        let pinned = freshness.citations.iter().filter(|checked| checked.citation.pinned_hash().is_some());
        let lost = pinned.filter(|checked| checked.now.is_none()).filter_map(|checked| checked.citation.path.clone());
        let document = if freshness.document_now().is_none() { page.meta.document.clone() } else { None };
        let unjudged = page.cited_files().filter(|_| page.meta.is_archived() && page.is_ours());
        let files: BTreeSet<RelPath> = lost.chain(document).chain(unjudged).collect();
        let is_absent = |file: &RelPath| !file.is_commit() && !workspace.exists(file) && !workspace.is_shared(file);
        for file in files.into_iter().filter(is_absent) {
            if wiki.was_unpublished(&file) {
                all.unpublished.insert(file);
            } else if !git.has_ever_had(&file) {
                all.private.insert(file);
            }
        }
        all
    }
}

/// Every file that a page rests on, or used to. It is read from the page itself, since nothing judges an archived one.
fn sources_of(freshness: &Freshness) -> Vec<RelPath> {
    let (page, mut sources) = (freshness.page, freshness.files_now());
    sources.extend(page.cited_files());
    sources.extend(freshness.citations.iter().filter_map(|checked| checked.citation.path.clone()));
    sources.extend(freshness.document_paths().cloned());
    let staged = page.task().into_iter().filter(|_| page.is_placeholder()).flat_map(|task| &task.evidence);
    sources.extend(staged.map(|evidence| evidence.path.clone()));
    sources
}
