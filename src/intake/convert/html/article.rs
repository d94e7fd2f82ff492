//! Telling a page's article from what stands around it. In doubt, clutter is the lesser harm.

use dom_query::{Document, Selection};

const AROUND: &str = "header, footer, aside, [role=complementary], .sidebar, #sidebar, .footer, #footer, .nav, #nav, .navbar, .menu, .ad, \
    .ads, .share, .related, .comments, #comments, [class*=cookie], [id*=cookie], [class*=consent], [class*=newsletter], [class*=breadcrumb]";
const PART_OF_THE_TEXT: &str =
    "[class*=admonition], [class*=note], [class*=warning], [class*=callout], [role^=doc-], [role=note]";
/// Letters outside links that Readability may drop. It is made for news, and would drop the tables and lists of a manual.
const MOST_LOST: usize = 30;

fn words(selection: &Selection) -> usize {
    selection.text().split_whitespace().count()
}

/// The part that the page itself marks as its content; failing that, what Readability finds. As HTML.
pub fn find(document: &Document) -> String {
    let is_alone = |selection: &Selection| selection.length() == 1 && words(selection) > 0;
    let main = ["main", "[role=main]"].map(|selector| document.select(selector)).into_iter().find(is_alone);
    let whole = main.clone().unwrap_or(document.select("body"));
    let size = words(&whole);
    let article = Some(whole.select("article")).filter(|article| is_alone(article) && words(article) * 3 >= size);
    if let Some(marked) = article.or(main) {
        return marked.html().to_string();
    }
    let surrounds = |part: &Selection| {
        let holds_content = part.select("h1, pre").exists() || words(part) * 2 > size;
        !holds_content && !part.is(PART_OF_THE_TEXT) && !part.ancestors(None).is("article, section")
    };
    whole.select(AROUND).iter().filter(surrounds).for_each(|part| part.remove());
    readable(document).unwrap_or_else(|| whole.inner_html().to_string())
}

fn readable(document: &Document) -> Option<String> {
    let found = Document::from(dom_smoothie::Readability::new(document.html(), None, None).ok()?.parse().ok()?.content);
    // It takes the title out, or makes it a subheading.
    let title = document.select("h1").first();
    found.select("h2").iter().filter(|heading| heading.text() == title.text()).for_each(|heading| heading.remove());
    found.select("body").prepend_html(title.try_html().filter(|_| !found.select("h1").exists()).unwrap_or_default());
    let letters =
        |page: &Document, selector: &str| page.select(selector).text().chars().filter(|c| c.is_alphanumeric()).count();
    let prose = |page: &Document| letters(page, "body").saturating_sub(letters(page, "body a"));
    let is_whole =
        prose(&found) + MOST_LOST >= prose(document) && letters(&found, "pre, td") >= letters(document, "pre, td");
    is_whole.then(|| found.select("body").inner_html().to_string())
}
