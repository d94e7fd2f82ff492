//! A web page reduced to its article.

mod article;
mod simplify;

use dom_query::{Document, Selection};
use htmd::options::{BulletListMarker, Options};
use regex::bytes::Regex;

use super::{Converted, damaged};
use crate::intake::wrap::Fences;
use crate::workspace::{Cause, decode};

pub fn convert(bytes: &[u8], url: Option<&str>) -> Result<Converted, Cause> {
    let document = Document::from(text(bytes)?);
    let named = document.select("head title").text().to_string();
    simplify::simplify(&document, url);
    let article = article::find(&document);
    let heading = Document::from(article.as_str()).select("h1").first().text().to_string();
    // A page's title often adds the site's name to its heading.
    let title = if !heading.trim().is_empty() && (named.is_empty() || named.contains(heading.trim())) {
        heading
    } else {
        named
    };
    Ok(Converted { title: Some(title), text: as_markdown(&article)?, ..Converted::default() })
}

/// All of a page that has nothing around its text, such as a chapter or an e-mail.
pub fn whole(page: &str) -> Result<String, Cause> {
    let document = Document::from(page);
    simplify::simplify(&document, None);
    as_markdown(&document.select("body").inner_html())
}

/// In HTML, `<title/>` or `<a/>` would stay open, and swallow what follows.
pub fn from_xhtml(page: &str) -> String {
    let empty = regex::Regex::new(r"<([\w:]+)((?:\s[^<>]*)?)/>").expect("the pattern is valid");
    let closed = |found: &regex::Captures| match &found[1] {
        "br" => found[0].to_owned(),
        name => format!("<{name}{}></{name}>", &found[2]),
    };
    empty.replace_all(page, closed).into_owned()
}

fn as_markdown(html: &str) -> Result<String, Cause> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let text = htmd::HtmlToMarkdown::builder().options(options).build().convert(html).map_err(damaged)?;
    Ok(tidied(&text.replace(r"\~\~", "~~")))
}

/// The address that a page sends its reader on to at once, as it is written there.
pub fn refresh_target(bytes: &[u8]) -> Option<String> {
    const AT_ONCE: f32 = 5.0;
    let document = Document::from(text(bytes).ok()?);
    let is_refresh =
        |meta: &Selection| meta.attr("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("refresh"));
    // One in `<noscript>` leads to an apology.
    let content = document.select("head > meta").iter().find(is_refresh)?.attr("content")?;
    let (delay, target) = content.split_once([';', ','])?;
    let target = target
        .split_once('=')
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"))
        .map_or(target, |(_, target)| target);
    (delay.trim().parse::<f32>().ok()? <= AT_ONCE).then(|| target.trim().trim_matches(['\'', '"']).to_owned())
}

/// In a table whose columns line up, a longer cell would change every row. And `&` needs a backslash only before an
/// entity's name.
fn tidied(markdown: &str) -> String {
    let ampersand = regex::Regex::new(r"\\\\|\\&(#?\w+;)?|`[^`]*`").expect("the pattern is valid");
    let (mut plain, mut fences) = (String::with_capacity(markdown.len()), Fences::default());
    for line in markdown.lines() {
        let is_code = fences.is_code(line);
        let plainly =
            |found: &regex::Captures| if &found[0] == r"\&" && !is_code { "&".into() } else { found[0].to_owned() };
        let line = &*ampersand.replace_all(line, plainly);
        if is_code || !line.starts_with('|') {
            plain += line
        } else if line.chars().all(|c| "|-: ".contains(c)) && line.contains('-') {
            plain += &("| --- ".repeat(line.matches('|').count() - 1) + "|")
        } else {
            plain += &line.split_whitespace().collect::<Vec<_>>().join(" ")
        }
        plain.push('\n');
    }
    plain
}

/// HTML names its own encoding.
pub fn text(bytes: &[u8]) -> Result<String, Cause> {
    let declaration = Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)"#)
        .expect("the pattern is valid");
    let declared = declaration
        .captures(&bytes[..bytes.len().min(4096)])
        .and_then(|found| encoding_rs::Encoding::for_label(&found[1]));
    declared
        .map_or_else(|| decode(bytes.to_vec()), |encoding| Ok(encoding.output_encoding().decode(bytes).0.into_owned()))
}
