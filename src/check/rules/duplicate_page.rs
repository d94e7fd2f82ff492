use foldhash::HashMap;
use rayon::prelude::*;

use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::{Landing, Subject, WikiSubject};
use crate::evidence::Freshness;
use crate::source::Fingerprint;
use crate::wiki::near_names::near_key;
use crate::wiki::{Author, Page, names};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "duplicate-page",
    on_pages: Some(Level::Warning),
    on_drafts: Some(Level::Warning),
    check: Check::WikiAndLanding(check, check_requests),
    explanation: r"Two pages have the same document, name or text, or nearly the same title.

They drift apart, and links are split between them. `llmwiki merge FROM INTO` folds them together. Pages of different
documents are never duplicates, and archived pages don't count. Titles are near if they differ only in spacing, plurals
or endings. At the gate, a link asks for a page whose name is near to one that exists, or has been asked for.",
};

fn check_requests(subject: &Subject, landing: &Landing, report: &mut Reporter) {
    let is_new = |name: &&String| !subject.freshness.page.record.wanted.contains(name);
    for name in landing.after.record.wanted.iter().filter(is_new).filter(|_| *landing.author != Author::Extract) {
        let Some((near, holder)) = subject.wiki.near_name(name, subject.wiki.audience_of(subject.freshness.page))
        else {
            continue;
        };
        let link = subject.page.body_links().find(|link| link.name() == *name);
        let line = link.map_or(1, |link| subject.page.line_at(link.range.start));
        let which = if holder.title() == near {
            format!("{} is", holder.path)
        } else {
            format!("{} asks for one", holder.path)
        };
        let message = format!("the link asks for a new page on \"{name}\", and {which} on \"{near}\"");
        report.page(subject.page, line, message, format!("if that is the same subject, link it: [[{near}|{name}]]"));
    }
}

fn check(subject: &WikiSubject, report: &mut Reporter) {
    let live = subject
        .pages
        .par_iter()
        .filter(|freshness| !freshness.page.meta.is_archived() && !freshness.page.is_a_listing());
    let mut keyed: Vec<(&Page, Vec<(Sameness, Fingerprint)>)> =
        live.map(|freshness| (freshness.page, keys(freshness))).collect();
    // Whole texts are hashed only where their openings meet.
    let mut openings = HashMap::<Fingerprint, usize>::default();
    for (_, key) in keyed.iter().flat_map(|(_, keys)| keys).filter(|(sameness, _)| *sameness == Sameness::Opening) {
        *openings.entry(*key).or_default() += 1;
    }
    keyed.par_iter_mut().for_each(|(page, keys)| {
        let is_shared =
            keys.pop_if(|(sameness, _)| *sameness == Sameness::Opening).is_some_and(|(_, key)| openings[&key] > 1);
        keys.extend(
            is_shared.then(|| (Sameness::Text, Fingerprint::of_parts(page.parts().iter().map(|part| &part.content)))),
        );
    });
    let mut firsts = HashMap::<(bool, Sameness, Fingerprint), &Page>::default();
    for (page, keys) in keyed {
        // A private page can't be folded into a tracked one.
        let (is_private, mut twin) = (subject.wiki.workspace.config.is_in_private_folder(&page.path), None);
        for (sameness, key) in keys {
            let first = *firsts.entry((is_private, sameness, key)).or_insert(page);
            twin = twin.or((first.path != page.path).then_some((sameness, first)));
        }
        if let Some((sameness, first)) = twin {
            let message = match sameness {
                Sameness::NearTitle => format!("it has nearly the same title as {}", first.path),
                _ => format!("it has the same {} as {}", format!("{sameness:?}").to_lowercase(), first.path),
            };
            report
                .page(
                    page,
                    1,
                    message,
                    format!(
                        "fold them together with `llmwiki merge {} {}`",
                        page.path.for_shell(),
                        first.path.for_shell()
                    ),
                )
                .about(format!("{sameness:?}"));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Sameness {
    Document,
    Title,
    Name,
    NearTitle,
    Opening,
    Text,
}

/// Shorter bodies, such as stubs made from one template, are alike by nature.
const SHORTEST_TEXT: usize = 20;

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
    // Notes with no title may share a file name, each in a folder of its own.
    let near = Some(near_key(page.title())).filter(|near| !near.is_empty() && page.is_on_a_subject());
    let folder = if page.has_title() { "" } else { page.path.folder() };
    keys.extend(near.map(|near| (Sameness::NearTitle, Fingerprint::of_parts([folder, &near]))));
    keys.extend(opening(page).map(|words| (Sameness::Opening, Fingerprint::of_parts(words))));
    keys
}

/// A page's first words, if it has enough. Links and citations are left out, as they are from the hash of the whole.
pub fn opening(page: &Page) -> Option<Vec<&str>> {
    let lines = page.body().lines().filter(|line| !line.starts_with('#') && !line.starts_with("[^"));
    let words = lines.flat_map(str::split_ascii_whitespace).filter(|word| !word.contains(['[', '\\', ']', '^']));
    Some(Vec::from_iter(words.take(SHORTEST_TEXT + 1)))
        .filter(|words| words.len() > SHORTEST_TEXT && !page.is_placeholder())
}
