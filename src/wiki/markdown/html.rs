//! The addresses in raw HTML, such as that of `<img src="a.png">`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Link, LinkForm, Scan, covers};

static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)\s(src|href|poster|data|srcset)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))"#)
        .expect("the pattern is valid")
});

/// They are no part of [`Scan::links`], because a page's HTML is often meant for another site's layout.
pub fn html_links(body: &str, scan: &Scan) -> Vec<Link> {
    let mut places = Vec::<Range<usize>>::new();
    for html in &scan.html {
        for found in ATTRIBUTE.captures_iter(&body[html.clone()]) {
            let Some(value) = found.iter().skip(2).flatten().next() else { continue };
            let mut start = html.start + value.start();
            if !found[1].eq_ignore_ascii_case("srcset") {
                places.push(start..start + value.len());
                continue;
            }
            // `a.png 1x, b.png 2x`
            for choice in value.as_str().split(',') {
                let first = start + choice.len() - choice.trim_start().len();
                places.extend(choice.split_whitespace().next().map(|address| first..first + address.len()));
                start += choice.len() + 1;
            }
        }
    }
    places.retain(|place| !place.is_empty() && !covers(&scan.comments, place.start));
    let link = |range: Range<usize>| Link {
        form: LinkForm::Definition,
        embed: false,
        target: body[range.clone()].replace("&amp;", "&"),
        target_range: range.clone(),
        label: None,
        range,
        in_footnote: None,
    };
    places.into_iter().map(link).filter(|link| !super::links::is_template(&link.target)).collect()
}
