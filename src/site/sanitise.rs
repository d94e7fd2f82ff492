//! Keeping what pages and sources say from running script or making a request.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::{Captures, Regex};

const TAGS: &[&str] = &[
    "a",
    "abbr",
    "b",
    "blockquote",
    "br",
    "caption",
    "center",
    "code",
    "dd",
    "del",
    "details",
    "div",
    "dl",
    "dt",
    "em",
    "figcaption",
    "figure",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "img",
    "ins",
    "kbd",
    "li",
    "mark",
    "ol",
    "p",
    "pre",
    "s",
    "small",
    "span",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "th",
    "thead",
    "tr",
    "u",
    "ul",
];

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<(/?([A-Za-z][A-Za-z0-9-]*))").expect("the pattern is valid"));

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// Any tag that a page may not use is shown as text, so `Vec<T>` in prose isn't lost.
pub fn show_unknown_tags(html: &str) -> String {
    let is_known = |found: &Captures| TAGS.contains(&found[2].to_ascii_lowercase().as_str());
    TAG.replace_all(html, |found: &Captures| format!("{}{}", if is_known(found) { "<" } else { "&lt;" }, &found[1]))
        .into_owned()
}

/// For a body that held raw HTML. `images` are the addresses that we gave to images ourselves.
pub fn clean(html: &str, images: HashSet<String>) -> String {
    let mut cleaner = ammonia::Builder::default();
    cleaner
        .tags(TAGS.iter().copied().collect())
        .add_generic_attributes(["id", "class"])
        .add_tag_attributes("details", ["open"]);
    cleaner.add_tag_attributes("a", ["name"]).url_schemes(["http", "https", "mailto", "data"].into());
    cleaner.attribute_filter(move |_, attribute, value| match attribute {
        "src" => images.contains(value).then_some(value.into()),
        "href" if url::Url::parse(value).is_ok() => is_safe_address(value).then_some(value.into()),
        _ => Some(value.into()),
    });
    cleaner.clean(html).to_string()
}

pub fn is_safe_address(address: &str) -> bool {
    url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}
