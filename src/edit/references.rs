//! The references to a page that are not links in pages: those in other Markdown files and in canvases, which are
//! rewritten, and those that can only be listed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use regex::{Captures, Regex};
use serde::Serialize;

use super::redirect::Redirect;
use crate::source::fold;
use crate::wiki::Page;
use crate::wiki::markdown::{self, LinkForm};
use crate::workspace::{Cause, OWN_DIR, PAGE_LIMIT, RelPath, Role, decode, read_limited};

/// A place that still names the old path, for the user to look at.
#[derive(Clone, Serialize)]
pub struct Reference {
    /// From the root, so it starts with `../` for a file elsewhere in the repository.
    pub path: String,
    pub line: usize,
    pub why: String,
}

impl Reference {
    pub fn new(path: impl ToString, line: usize, why: impl Into<String>) -> Self {
        Self { path: path.to_string(), line, why: why.into() }
    }
}

#[derive(Default)]
pub struct Elsewhere {
    /// Files that are no pages, as they should read afterwards.
    pub rewritten: Vec<Page>,
    pub left: Vec<Reference>,
}

impl Redirect<'_> {
    /// Looks through every file but the pages that can be read.
    pub fn elsewhere(&self) -> Elsewhere {
        let workspace = self.wiki.workspace;
        let mut files = workspace.referring_files();
        files.retain(|file| file != self.new && self.wiki.page(file).is_none() && !workspace.is_reserved(file));
        let vaults = [RelPath::root(), workspace.config.wiki.clone()];
        let bookmarks = vaults.map(|vault| vault.join(".obsidian").join("bookmarks.json"));
        let instructions = RelPath::root().join(OWN_DIR).join("instructions.md");
        files.extend(BTreeSet::from_iter(bookmarks.into_iter().chain([instructions])));
        let mut all = Elsewhere::default();
        for found in files.par_iter().map(|file| self.in_file(file)).collect::<Vec<_>>() {
            all.rewritten.extend(found.rewritten);
            all.left.extend(found.left);
        }
        for error in self.wiki.unreadable().into_iter().filter(|error| workspace.read(&error.path, PAGE_LIMIT).is_err())
        {
            all.left.push(Reference::new(&error.path, 1, format!("it {}, so its links are unknown", error.cause)));
        }
        all.left.extend(self.outside_root());
        all
    }

    fn in_file(&self, file: &RelPath) -> Elsewhere {
        let workspace = self.wiki.workspace;
        let Ok(bytes) = workspace.read(file, PAGE_LIMIT) else { return Elsewhere::default() };
        let (role, is_markdown) = (workspace.role(file), file.has_extension(&["md", "markdown", "mdx"]));
        let listing = |text: &str, why: &str| Elsewhere { rewritten: Vec::new(), left: self.mentions(file, text, why) };
        let text = match decode(bytes.clone()) {
            Ok(text) => text,
            Err(cause) if role == Role::Page || cause == Cause::NotUnicode => {
                return listing(&String::from_utf8_lossy(&bytes).replace('\0', ""), &format!("it {cause}"));
            }
            Err(_) => return Elsewhere::default(),
        };
        if !is_markdown && !self.may_be_named_in(&text) {
            return Elsewhere::default();
        }
        if role == Role::Document {
            return listing(&text, "it is a document, and documents are never edited");
        }
        if file.as_str().starts_with(OWN_DIR) {
            return listing(&text, "it is a setting");
        }
        let Ok(before) = Page::load(workspace, file) else { return Elsewhere::default() };
        let after = if is_markdown {
            self.may_be_named_in(&text).then(|| self.in_page(&before, file)).flatten()
        } else if file.has_extension(&["canvas"]) {
            self.in_canvas(&before)
        } else {
            None
        };
        let left = self.left_in(after.as_ref().unwrap_or(&before), file);
        Elsewhere { rewritten: Vec::from_iter(after), left }
    }

    /// A canvas names each card's file from the vault's folder, and its text cards hold Markdown.
    fn in_canvas(&self, canvas: &Page) -> Option<Page> {
        static FIELD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""(file|text)"(\s*:\s*)("(?:[^"\\]|\\.)*")"#).expect("the pattern is valid"));
        let redirected = |field: &Captures| {
            let value: String = serde_json::from_str(&field[3]).ok()?;
            let value = match &field[1] {
                "file" => self.in_vault(&value, &canvas.path)?,
                _ => self.in_page(&Page::new(&canvas.path, value), &canvas.path)?.text().to_owned(),
            };
            Some(format!("\"{}\"{}{}", &field[1], &field[2], serde_json::to_string(&value).ok()?))
        };
        let text =
            FIELD.replace_all(canvas.text(), |field: &Captures| redirected(field).unwrap_or(field[0].to_owned()));
        (text != canvas.text()).then(|| Page::new(&canvas.path, text.into_owned()))
    }

    /// The new path as a card names it, if the card names the old one. The vault may be any folder above the canvas.
    fn in_vault(&self, card: &str, canvas: &RelPath) -> Option<String> {
        let workspace = self.wiki.workspace;
        let mut folders = vec![canvas.parent()];
        while let Some(last) = folders.last().filter(|last| !last.is_root()) {
            folders.push(last.parent());
        }
        let holds_card = |folder: &&RelPath| folder.resolve(card).is_some_and(|file| workspace.exists(&file));
        let marked = folders.iter().find(|folder| workspace.is_folder(&folder.join(".obsidian")));
        if let Some(vault) = marked.or_else(|| folders.iter().rev().find(holds_card)) {
            return (vault.resolve(card)? == *self.old).then(|| self.new.below(vault).map(str::to_owned))?;
        }
        let above = workspace.git().ok()?.prefix().to_owned();
        (card.strip_prefix(&above)? == self.old.as_str()).then(|| format!("{above}{}", self.new))
    }

    fn may_be_named_in(&self, text: &str) -> bool {
        let (text, stem) = (fold(text), fold(self.old.stem()));
        text.contains(&stem) || percent_decode_str(&text).decode_utf8_lossy().contains(&stem)
    }

    /// What still names the old page in a file whose links have been rewritten. `from` is where the file stood.
    pub fn left_in(&self, page: &Page, from: &RelPath) -> Vec<Reference> {
        if !self.may_be_named_in(page.text()) {
            return Vec::new();
        }
        let mut text = page.text().to_owned();
        if from.has_extension(&["md", "markdown", "mdx"]) {
            // The links are dealt with, and a wikilink in code is only an example of one, unless a plugin runs it.
            let (scan, start) = (page.scan(), text.len() - page.body().len());
            let is_query = |code: &&Range<usize>| {
                let language = page.body()[(*code).clone()].trim_start_matches(['`', '~', ' ']);
                ["dataview", "query", "tasks", "base", "="].iter().any(|name| language.starts_with(name))
            };
            let in_code =
                scan.inline_code.iter().chain(&scan.code_blocks).filter(|code| !is_query(code)).flat_map(|code| {
                    let links = markdown::wikilinks(&page.body()[code.clone()]).into_iter();
                    links.map(|link| code.start + link.range.start..code.start + link.range.end)
                });
            let citations =
                scan.footnotes.iter().filter(|it| it.names_lines).filter_map(|it| Some(it.range.start..it.link_end?));
            let in_body = scan.links.iter().map(|link| link.target_range.clone()).chain(in_code).chain(citations);
            let above = markdown::wikilinks(&text[..start]).into_iter().map(|link| link.range);
            for range in Vec::from_iter(in_body.map(|range| start + range.start..start + range.end).chain(above)) {
                text.replace_range(range.clone(), &" ".repeat(range.len()));
            }
        }
        let mut left = self.mentions(from, &text, "it names the page in a form that llmwiki doesn't rewrite");
        left.iter_mut().for_each(|reference| reference.path = page.path.to_string());
        left
    }

    /// The lines of `text` that hold a path or a wikilink that means the old page.
    fn mentions(&self, file: &RelPath, text: &str, why: &str) -> Vec<Reference> {
        let config = &self.wiki.workspace.config;
        let inside = self.old.below(&config.wiki).unwrap_or_default();
        let spellings = [self.old.to_string(), self.old.relative_to(file), inside.to_owned()];
        // A bare file name means the page only to the wiki's own files, and to settings such as `mkdocs.yml`.
        let is_near = file.is_in(&config.wiki) || file.has_extension(&["yml", "yaml", "toml", "json"]);
        let spellings = if is_near || inside.contains('/') { &spellings[..] } else { &spellings[..2] };
        let names_it = |line: &str| {
            let decoded = percent_decode_str(line).decode_utf8_lossy();
            let means_it = |link: &markdown::Link| self.wiki.resolve(file, link).page() == Some(self.old);
            let is_renamed = self.survivor.is_some() || fold(self.old.stem()) != fold(self.new.stem());
            spellings.iter().any(|path| holds_path(&decoded, path))
                || markdown::wikilinks(line).iter().any(|link| {
                    link.form == LinkForm::Wiki && (is_renamed || link.target.contains('/')) && means_it(link)
                })
        };
        let lines = text.lines().enumerate().filter(|(_, line)| !line.starts_with("x-llmwiki-") && names_it(line));
        lines.map(|(at, _)| Reference::new(file, at + 1, why)).collect()
    }

    /// Files of the repository beyond the root, which llmwiki never writes.
    fn outside_root(&self) -> Vec<Reference> {
        let Ok(git) = self.wiki.workspace.git() else { return Vec::new() };
        let (old, up) = (
            RelPath::root().join(&format!("{}{}", git.prefix(), self.old)),
            "../".repeat(git.prefix().matches('/').count()),
        );
        let mut files = [self.old.name(), &markdown::encode_path(self.old.name())]
            .map(|name| git.holders_outside_root(name))
            .concat();
        files.sort_unstable();
        files.dedup();
        let mut left = Vec::new();
        for file in files.iter().filter_map(|file| RelPath::parse(file)) {
            let text = read_limited(&git.top().join(file.as_str()), PAGE_LIMIT).and_then(decode).unwrap_or_default();
            for (at, line) in percent_decode_str(&text).decode_utf8_lossy().lines().enumerate() {
                if holds_path(line, old.as_str()) || holds_path(line, &old.relative_to(&file)) {
                    left.push(Reference::new(format!("{up}{file}"), at + 1, "it lies outside the wiki's root"));
                }
            }
        }
        left
    }
}

/// Whether `path` stands in `line` as a whole, and not as the end of another folder's path. An address may end in it.
fn holds_path(line: &str, path: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || "-_".contains(c);
    line.match_indices(path).any(|(at, _)| {
        let (before, after) = (&line[..at], &line[at + path.len()..]);
        let word = before.rsplit(|c: char| c.is_whitespace() || "(\"'`<".contains(c)).next().unwrap_or_default();
        let is_in_address = word.contains("://") && word.ends_with('/') && path.contains('/');
        let is_in_other_folder = before.strip_suffix('/').is_some_and(|folder| folder.ends_with(continues));
        !before.ends_with(continues) && !after.starts_with(continues) && (is_in_address || !is_in_other_folder)
    })
}

/// The lines of a moved page's frontmatter and comments, such as `cover: a.png`, and its links above the root, that lead somewhere
/// only from its old folder.
pub fn left_by_moving(redirect: &Redirect, moved: &Page) -> Vec<Reference> {
    let (workspace, old, new) = (redirect.wiki.workspace, redirect.old, redirect.new);
    let why = "it holds a path from the page's old folder";
    let is_lost = |word: &str| {
        let [before, after] = [old, new].map(|page| page.parent().resolve(word).filter(|path| workspace.exists(path)));
        word.contains(|c: char| c.is_alphanumeric()) && word.contains('.') && before.is_some() && after.is_none()
    };
    let in_frontmatter = moved.yaml().lines().zip(2..).filter(|(line, _)| !line.starts_with("x-llmwiki-"));
    let comments = moved.scan().comments.iter().chain(&moved.scan().hidden);
    let in_comments =
        comments.flat_map(|comment| moved.body()[comment.clone()].lines().zip(moved.line_at(comment.start)..));
    let lost = in_frontmatter.chain(in_comments).filter(|(line, _)| {
        let mut words = line.split([':', ',', '[', ']', '(', ')', '#', '"', '\'']);
        !line.contains("[[") && words.any(|word| is_lost(word.trim().trim_start_matches("- ")))
    });
    let mut left: Vec<Reference> = lost.map(|(_, line)| Reference::new(new, line, why)).collect();
    if old.as_str().matches('/').count() != new.as_str().matches('/').count() {
        let is_above_root =
            |link: &&markdown::Link| link.target.starts_with("../") && old.parent().resolve(&link.name()).is_none();
        let before = redirect
            .wiki
            .page(old)
            .into_iter()
            .flat_map(|page| page.body_links().filter(is_above_root).map(|link| page.line_at(link.range.start)));
        left.extend(before.map(|line| Reference::new(new, line, why)));
    }
    left
}
