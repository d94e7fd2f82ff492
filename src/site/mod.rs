//! The wiki as a static site. Only what [`Site`] selects is published, and all of it passes the credential detector.

mod body;
mod evidence;
mod folder;
pub mod graph;
mod highlight;
mod html;
mod layout;
mod listings;
mod page;
mod sanitise;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use rayon::prelude::*;
use serde::Serialize;

use crate::evidence::{Freshness, PageState, Past, assess};
use crate::source::{Sources, secrets};
use crate::wiki::markdown::encode_path;
use crate::wiki::{Page, Wiki, index, names};
use crate::workspace::{FileError, RelPath, SOURCE_LIMIT, Workspace};
use folder::Folder;
use graph::Graph;

macro_rules! files {
    ($folder:literal: $($name:literal),*) => { &[$(($name, include_str!(concat!($folder, "/", $name)))),*] };
}

const TEMPLATES: &[(&str, &str)] =
    files!["templates": "base.html", "card.html", "page.html", "pages.html", "tags.html", "health.html", "graph.html"];
const ASSETS: &[(&str, &str)] = files!["assets": "site.css", "theme.js", "site.js", "search.js", "graph.js"];

#[derive(Clone, Copy, PartialEq)]
pub enum Disclosure {
    /// No line of any source.
    Nothing,
    /// Nothing that Git ignores.
    Tracked,
    Everything,
}

pub struct Options<'a> {
    /// `None` for `site/` at the root, which is kept out of Git.
    pub out: Option<&'a Path>,
    pub title: Option<&'a str>,
    pub disclosure: Disclosure,
}

#[derive(Serialize)]
pub struct Built {
    pub out: PathBuf,
    pub pages: usize,
    /// Pages and images that could not be read.
    pub skipped: Vec<FileError>,
}

struct Site<'a> {
    wiki: &'a Wiki<'a>,
    sources: &'a Sources<'a>,
    past: Past<'a>,
    /// The published pages, by path. The graph's nodes are in the same order.
    pages: Vec<Freshness<'a>>,
    graph: Graph,
    title: String,
    disclosure: Disclosure,
    templates: Environment<'static>,
    /// Those that the pages rendered so far show.
    images: Mutex<BTreeSet<RelPath>>,
}

/// A page in a list.
#[derive(Serialize)]
struct Card<'a> {
    href: String,
    title: &'a str,
    description: &'a str,
    state: PageState,
}

pub fn build(workspace: &Workspace, options: &Options) -> Result<Built> {
    let (wiki, sources) = (Wiki::new(workspace), Sources::new(workspace));
    let site = Site::new(&wiki, &sources, options)?;
    let folder = Folder::prepare(workspace, options.out)?;
    let write_page = |at: usize| {
        let file = site.file_of(&site.pages[at].page.path);
        let rendered = site.page(&site.pages[at], Some(at), &"../".repeat(file.matches('/').count()))?;
        folder.write(&file, rendered.html).map(|()| rendered.words)
    };
    let words: Vec<String> = (0..site.pages.len()).into_par_iter().map(write_page).collect::<Result<_>>()?;
    folder.write("index.html", site.home()?)?;
    site.write_listings(&folder, &words)?;
    ASSETS.iter().try_for_each(|(name, text)| folder.write(&format!("assets/{name}"), text))?;
    let mut skipped = wiki.unreadable();
    for image in site.images.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        match workspace.read(image, SOURCE_LIMIT) {
            Ok(bytes) => folder.write(&format!("files/{image}"), bytes)?,
            Err(error) => skipped.push(error),
        }
    }
    Ok(Built { out: folder.shown(workspace), pages: site.pages.len(), skipped })
}

impl<'a> Site<'a> {
    fn new(wiki: &'a Wiki<'a>, sources: &'a Sources<'a>, options: &Options) -> Result<Self> {
        let workspace = wiki.workspace;
        let mut pages = assess(wiki, sources, &wiki.pages());
        // A wiki that Git ignores as a whole has no private part. A placeholder's title comes from its document.
        let hides_pages = !workspace.is_git_ignored(&index::path(workspace));
        let is_private = |freshness: &Freshness| {
            let unwritten = freshness.document.as_ref().filter(|_| freshness.page.is_placeholder());
            (hides_pages && workspace.is_git_ignored(&freshness.page.path))
                || unwritten.is_some_and(|(document, _)| workspace.is_git_ignored(document))
        };
        pages.retain(|freshness| options.disclosure == Disclosure::Everything || !is_private(freshness));
        let past = Past::new(sources);
        pages.par_iter_mut().filter(|freshness| freshness.is_stale()).for_each(|freshness| past.refine(freshness));

        let mut templates = Environment::new();
        TEMPLATES.iter().try_for_each(|(name, text)| templates.add_template(name, text))?;
        // Every value is masked and escaped here, so no template can forget to.
        let allowed = workspace.config.allow_secrets.clone();
        templates.set_formatter(move |out, _, value| {
            let text = if value.is_none() { String::new() } else { value.to_string() };
            Ok(out.write_str(&if value.is_safe() {
                text
            } else {
                sanitise::escape(&secrets::mask(&text, &allowed))
            })?)
        });
        let named = Page::load(workspace, &index::path(workspace)).ok().and_then(|index| index.meta.title.clone());
        let title = options
            .title
            .map(str::to_owned)
            .or(named)
            .or_else(|| Some(workspace.root().file_name()?.to_string_lossy().into()));
        Ok(Self {
            graph: Graph::new(wiki, &pages),
            title: title.unwrap_or("Wiki".into()),
            disclosure: options.disclosure,
            images: Mutex::default(),
            wiki,
            sources,
            past,
            pages,
            templates,
        })
    }

    fn mask(&self, text: &str) -> String {
        secrets::mask(text, &self.wiki.workspace.config.allow_secrets).into_owned()
    }

    fn is_public(&self, file: &RelPath) -> bool {
        self.disclosure == Disclosure::Everything || !self.wiki.workspace.is_git_ignored(file)
    }

    fn find(&self, page: &RelPath) -> Option<usize> {
        self.pages.binary_search_by_key(&page, |freshness| &freshness.page.path).ok()
    }

    fn file_of(&self, page: &RelPath) -> String {
        format!("wiki/{}.html", self.wiki.full_name(page))
    }

    fn card(&self, at: usize) -> Card<'_> {
        let (page, node) = (self.pages[at].page, &self.graph.nodes[at]);
        let description = page.meta.description.as_deref().unwrap_or_default();
        Card { href: encode_path(&self.file_of(&page.path)), title: &node.title, description, state: node.state }
    }

    /// `root` leads from the file being made to the top of the site.
    fn render(&self, template: &str, root: &str, data: impl Serialize) -> Result<String> {
        let all = context! { site => self.title.as_str(), root => root, it => Value::from(Serde(data)) };
        Ok(self.templates.get_template(template)?.render(all)?)
    }

    /// The overview, or an index that a person keeps, or else the list of pages.
    fn home(&self) -> Result<String> {
        let (workspace, indexes) = (self.wiki.workspace, self.wiki.foreign_indexes());
        let overview = self.find(&names::overview_path(&workspace.config)).filter(|at| self.is_listed(*at));
        match (
            overview,
            indexes
                .iter()
                .find(|index| index.path.parent() == workspace.config.wiki && !index.yaml().contains("okf_version")),
        ) {
            (Some(at), _) => Ok(self.page(&self.pages[at], Some(at), "")?.html),
            (None, Some(index)) => Ok(self.page(&Freshness::of_nothing(index), None, "")?.html),
            (None, None) => self.directory(&self.title),
        }
    }

    /// Whether a page is in search and the lists.
    fn is_listed(&self, at: usize) -> bool {
        !self.pages[at].page.is_placeholder() && !self.pages[at].page.meta.is_archived()
    }
}
