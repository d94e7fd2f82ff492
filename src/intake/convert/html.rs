//! A web page reduced to its article.

use dom_query::{Document, Selection};
use htmd::options::{BulletListMarker, Options};
use regex::bytes::Regex;

use super::{Converted, damaged};
use crate::intake::wrap::Fences;
use crate::workspace::{Cause, decode};

const NEVER_TEXT: &str = "script, style, noscript, template, svg, iframe, button, select, dialog, nav, [role=navigation], \
    [role=search], [role=banner], [role=contentinfo], [aria-hidden=true], .navheader, .navfooter, a.headerlink, a.anchor";
const AROUND_THE_ARTICLE: &str = "header, footer, aside, [role=complementary], .sidebar, #sidebar, #footer";

pub fn convert(bytes: &[u8], url: Option<&str>) -> Result<Converted, Cause> {
    let document = Document::from(text(bytes)?);
    let named = document.select("head title").text().to_string();
    document.select(NEVER_TEXT).remove();
    resolve_links(&document, url);
    for pre in document.select("pre:not(:has(code))").iter() {
        pre.set_html(format!("<code>{}</code>", pre.inner_html()));
    }
    let article = article(&document);
    let heading = Document::from(article.as_str()).select("h1").first().text().to_string();
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let text = htmd::HtmlToMarkdown::builder().options(options).build().convert(article.as_str()).map_err(damaged)?;
    // A page's title often adds the site's name to its heading.
    let title = if !heading.trim().is_empty() && (named.is_empty() || named.contains(heading.trim())) {
        heading
    } else {
        named
    };
    Ok(Converted { title: Some(title), text: without_padding(&text), notes: Vec::new() })
}

/// In a table whose columns line up, a longer cell would change every row.
fn without_padding(markdown: &str) -> String {
    let (mut plain, mut fences) = (String::with_capacity(markdown.len()), Fences::default());
    for line in markdown.lines() {
        match !fences.is_code(line) && line.starts_with('|') {
            true if line.chars().all(|c| "|-: ".contains(c)) && line.contains('-') => {
                plain += &("| --- ".repeat(line.matches('|').count() - 1) + "|")
            }
            true => plain += &line.split_whitespace().collect::<Vec<_>>().join(" "),
            false => plain += line,
        }
        plain.push('\n');
    }
    plain
}

/// HTML names its own encoding.
fn text(bytes: &[u8]) -> Result<String, Cause> {
    let declaration = Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)"#)
        .expect("the pattern is valid");
    let declared = declaration
        .captures(&bytes[..bytes.len().min(4096)])
        .and_then(|found| encoding_rs::Encoding::for_label(&found[1]));
    declared
        .map_or_else(|| decode(bytes.to_vec()), |encoding| Ok(encoding.output_encoding().decode(bytes).0.into_owned()))
}

/// A link that can't be followed from the wiki is left as its words, and an image as its description.
fn resolve_links(document: &Document, url: Option<&str>) {
    let base = url.and_then(|url| url::Url::parse(url).ok());
    for link in document.select("a[href]").iter() {
        let href = link.attr("href").unwrap_or_default();
        let target = url::Url::options().base_url(base.as_ref()).parse(&href).ok();
        match target.filter(|target| {
            matches!(target.scheme(), "http" | "https") && !href.starts_with('#') && !link.text().trim().is_empty()
        }) {
            Some(target) => link.set_attr("href", target.as_str()),
            None => link.remove_attr("href"),
        }
        link.remove_attr("title");
    }
    for image in document.select("img").iter() {
        let description = image.attr("alt").unwrap_or_default();
        image.rename("span");
        image.set_text(&description);
    }
}

/// The part that the page itself marks as its content; failing that, what Readability finds.
fn article(document: &Document) -> String {
    let is_alone = |selection: &Selection| selection.length() == 1 && !selection.text().trim().is_empty();
    let size = |selection: &Selection| selection.text().split_whitespace().count();
    let main = ["main", "[role=main]"].map(|selector| document.select(selector)).into_iter().find(is_alone);
    let whole = main.clone().unwrap_or(document.select("body"));
    let article =
        Some(whole.select("article")).filter(|article| is_alone(article) && size(article) * 3 >= size(&whole));
    if let Some(marked) = article.or(main) {
        return marked.html().to_string();
    }
    let surrounds = |part: &Selection| !part.select("h1").exists() && !part.ancestors(None).is("article, section");
    document.select(AROUND_THE_ARTICLE).iter().filter(surrounds).for_each(|part| part.remove());
    let found = dom_smoothie::Readability::new(document.html(), None, None).and_then(|mut reader| reader.parse()).ok();
    // Readability is made for news, and drops the tables and lists of a manual. Clutter is the lesser harm.
    let substance = "p, pre, td, dd";
    let keeps_substance = |found: &Document| {
        size(&found.select(substance)) * 100 >= size(&document.select(substance)) * 97
            && size(&found.select("body")) * 2 >= size(&whole)
    };
    match found.filter(|found| keeps_substance(&Document::from(found.content.clone()))) {
        Some(found) if found.content.contains("<h1") => found.content.to_string(),
        Some(found) => format!("{}{}", document.select("h1").first().try_html().unwrap_or_default(), found.content),
        None => whole.inner_html().to_string(),
    }
}
