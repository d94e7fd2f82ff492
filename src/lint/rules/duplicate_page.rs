use foldhash::HashMap;
use rayon::prelude::*;

use crate::evidence::Freshness;
use crate::lint::{Check, Reporter, Rule, WikiUnderCheck};
use crate::source::Fingerprint;

use crate::wiki::{Page, names};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "duplicate-page",
    level: Level::Warning,
    check: Check::Wiki(check),
    explanation: r"Two pages have the same document, title, name or text.

They drift apart, and links are split between them. `llmwiki merge FROM INTO` folds them together. Pages of different
documents are never duplicates, and archived pages don't count.",
};

fn check(subject: &WikiUnderCheck, report: &mut Reporter) {
    let live = subject.pages.par_iter().filter(|freshness| !freshness.page.meta.is_archived());
    let keyed: Vec<(&Page, Vec<(Sameness, Fingerprint)>)> =
        live.map(|freshness| (freshness.page, keys(freshness))).collect();
    let mut firsts = HashMap::<(Sameness, Fingerprint), &Page>::default();
    for (page, keys) in keyed {
        let mut twin = None;
        for (mut sameness, mut key) in keys {
            // Whole texts are hashed only where their openings meet.
            if sameness == Sameness::Opening {
                let first = *firsts.entry((sameness, key)).or_insert(page);
                if first.path == page.path {
                    continue;
                }
                firsts.entry((Sameness::Text, first.prose_hash())).or_insert(first);
                (sameness, key) = (Sameness::Text, page.prose_hash());
            }
            let first = *firsts.entry((sameness, key)).or_insert(page);
            twin = twin.or((first.path != page.path).then_some((sameness, first)));
        }
        if let Some((sameness, first)) = twin {
            let message = format!("it has the same {} as {}", format!("{sameness:?}").to_lowercase(), first.path);
            report.page(
                page,
                1,
                message,
                format!("fold them together with `llmwiki merge {} {}`", page.path.for_shell(), first.path.for_shell()),
            );
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Sameness {
    Document,
    Title,
    Name,
    Opening,
    Text,
}

/// Shorter bodies, such as stubs made from one template, are alike by nature.
const SHORTEST_TEXT: usize = 20;
/// Few enough to stand on the first line however the text is wrapped.
const OPENING_WORDS: usize = 6;

fn keys(freshness: &Freshness) -> Vec<(Sameness, Fingerprint)> {
    let (page, key) = (freshness.page, |text: &str| Fingerprint::of_parts([text]));
    if let Some((document, _)) = &freshness.document {
        return vec![(Sameness::Document, key(document.as_str()))];
    }
    let slugged = |name: &str| Some(names::slug(name)).filter(|slug| !slug.is_empty()).unwrap_or(name.to_owned());
    let mut keys = vec![(Sameness::Name, key(&format!("{}/{}", page.path.folder(), slugged(page.path.stem()))))];
    if page.has_title() {
        keys.insert(0, (Sameness::Title, key(&slugged(page.title()))));
    }
    let mut prose =
        page.body().lines().filter(|line| !line.starts_with('#') && !line.starts_with("[^") && !line.trim().is_empty());
    let is_long = prose.clone().flat_map(str::split_whitespace).nth(SHORTEST_TEXT).is_some();
    if let Some(first) = prose.next().filter(|_| is_long && !page.is_placeholder()) {
        let opening = first.split(['[', '^']).next().unwrap_or_default();
        keys.push((Sameness::Opening, Fingerprint::of_parts(opening.split_whitespace().take(OPENING_WORDS))));
    }
    keys
}
