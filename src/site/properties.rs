//! The keys of a page's frontmatter that are its author's own. Only those that the settings list are published.

use serde::Serialize;

use super::Site;
use super::sanitise::{escape, is_safe_address};
use crate::source::yaml::{self, Value};
use crate::wiki::markdown::{encode_path, without_comments};
use crate::wiki::{Page, Target, frontmatter};

/// The site shows these in its own way, or they are bookkeeping.
const KNOWN: &[&str] = &[
    "aliases",
    "cssclasses",
    "description",
    "draft",
    "generated",
    "okf_version",
    "publish",
    "resource",
    "sources",
    "stale_after",
    "status",
    "superseded_by",
    "tags",
    "title",
    "type",
    "verified",
];

#[derive(Default, Serialize)]
pub struct Properties {
    /// Each key, with its value as HTML.
    shown: Vec<(String, String)>,
    hidden: usize,
}

impl Site<'_> {
    /// With their plain text, for search.
    pub(super) fn properties(&self, page: &Page, root: &str) -> (Properties, String) {
        let listed = &self.wiki.workspace.config.site.properties;
        let is_own = |key: &str| !KNOWN.contains(&key) && !key.starts_with("x-llmwiki");
        let (mut properties, mut words) = (Properties::default(), String::new());
        // Citations are most of the frontmatter, and slow to parse.
        let shows_sources = listed.iter().any(|wanted| wanted.eq_ignore_ascii_case("sources"));
        let written =
            if shows_sources { page.yaml().to_owned() } else { frontmatter::replace(page.yaml(), "sources", "") };
        let fields = page.bad_frontmatter.is_none().then(|| yaml::parse(&written).ok()).flatten();
        for (key, value) in fields.iter().filter_map(Value::as_mapping).flatten() {
            let items = value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice);
            let texts = Vec::from_iter(
                items.iter().filter_map(|item| yaml::text(item.clone()).or(item.as_bool().map(|it| it.to_string()))),
            );
            let Some(key) = key.as_str().filter(|_| !value.is_null() && !items.is_empty()) else { continue };
            if texts.is_empty() || !listed.iter().any(|wanted| wanted.eq_ignore_ascii_case(key)) || key == "resource" {
                properties.hidden += usize::from(is_own(key));
                continue;
            }
            let values = Vec::from_iter(texts.iter().map(|text| self.value(page, text, root, &mut words)));
            properties.shown.push((key.into(), values.join(", ")));
        }
        (properties, words)
    }

    fn value(&self, page: &Page, text: &str, root: &str, words: &mut String) -> String {
        let alone = Page::of_body(&page.path, self.mask(&without_comments(text)));
        let (text, mut html, mut done) = (alone.body(), String::new(), 0);
        let mut write = |text: &str, address: Option<String>| {
            words.extend([text, " "]);
            html += &address.map_or(escape(text), |address| {
                format!("<a href=\"{}\" rel=\"noreferrer\">{}</a>", escape(&address), escape(text))
            });
        };
        for link in alone.body_links().filter(|link| !link.is_external()) {
            write(text.get(done..link.range.start).unwrap_or_default(), None);
            let label = link.label.clone().map_or(link.target.as_str(), |label| &text[label]);
            match self.wiki.resolve(&page.path, link).target {
                Target::Page(path) if self.find(&path).is_some() => {
                    write(label, Some(format!("{root}{}", encode_path(&self.file_of(&path)))))
                }
                Target::Page(_) => write("(a page that is not published)", None),
                Target::File(file) if self.selection.is_private_file(&file) => {
                    write("(a file that is not published)", None)
                }
                Target::Dead if self.selection.ignored_file_called(&link.name()).is_some() => {
                    write("(a file that is not published)", None)
                }
                _ => write(label, None),
            }
            done = link.range.end;
        }
        write(&text[done..], (done == 0 && !text.contains(' ') && is_safe_address(text)).then(|| text.to_owned()));
        html
    }
}
