//! Names that differ only in their grammar, such as "Leader election" and "Leader elections", and so mean one page.

use rust_stemmers::{Algorithm, Stemmer};

use super::names::slug;
use crate::wiki::page::Page;
use crate::wiki::page::meta::PageKind;
use crate::wiki::privacy::Audience;
use crate::wiki::snapshot::Snapshot;

/// Without their last letter, these name something else.
const NOT_PLURAL: &[&str] = &["https", "news", "windows", "rails", "pandas"];

/// What near names have in common. Articles, spacing and plurals don't count; in a name of several words, nor do other
/// endings. "Logs" and "Logging" are two subjects, where "Rate limits" and "Rate limiting" are one.
pub fn near_key(name: &str) -> String {
    let slug = slug(name);
    let mut words = Vec::from_iter(slug.split('-').filter(|word| *word != "the"));
    // "Election of leaders".
    if let Some(at) = words.iter().position(|word| *word == "of") {
        words.remove(at);
        words.rotate_left(at);
    }
    let stem = |word: &&str| {
        if !(word.len() > 3 && word.is_ascii() && !NOT_PLURAL.contains(word)) {
            word.to_string()
        } else if words.len() > 1 {
            Stemmer::create(Algorithm::English).stem(word).into_owned()
        } else {
            singular(word)
        }
    };
    words.iter().map(stem).collect()
}

fn singular(word: &str) -> String {
    match word.strip_suffix("ies") {
        Some(start) => format!("{start}y"),
        None if word.ends_with("ss") => word.to_owned(),
        None => {
            let rest = word.strip_suffix('s').unwrap_or(word);
            // "Caches" and "Patches" end alike, so after such letters an `e` never counts.
            let hisses = |start: &&str| ["ch", "sh", "ss", "x"].iter().any(|end| start.ends_with(end));
            rest.strip_suffix('e').filter(hisses).unwrap_or(rest).to_owned()
        }
    }
}

/// Letters that every near name holds.
pub fn near_clue(name: &str) -> String {
    let slug = slug(name);
    let longest = slug.split('-').max_by_key(|word| word.len()).unwrap_or_default();
    longest.chars().take(longest.chars().count().saturating_sub(3).clamp(3, 5)).collect()
}

impl Page {
    /// Whether it is about a subject, and not about one document or one question.
    pub fn is_on_a_subject(&self) -> bool {
        let meta = &self.meta;
        meta.document.is_none() && !meta.is_a(PageKind::Source) && !meta.is_a(PageKind::Answer) && !meta.is_archived()
    }

    fn names_of_subjects(&self) -> impl Iterator<Item = &str> {
        let own = self.is_on_a_subject().then(|| self.title());
        own.into_iter().chain(self.record.wanted.iter().map(String::as_str).filter(|_| !self.meta.is_archived()))
    }
}

impl Snapshot<'_> {
    /// A near name that a page has, or has asked for, with that page. It is for the writer of a page with this audience.
    pub fn near_name(&self, name: &str, audience: Audience) -> Option<(&str, &Page)> {
        let (key, clue) = (near_key(name), near_clue(name));
        let all = self.paths().iter().zip(self.squashed());
        let likely = all.filter(|(_, text)| text.contains(&clue)).map(|(path, _)| path);
        let mut pages = self.pages_at(&Vec::from_iter(likely));
        let is_near = |other: &&str| near_key(other) == key && slug(other) != slug(name);
        pages.retain(|page| {
            page.names_of_subjects().any(|other| is_near(&other)) && self.is_context_for(page, audience)
        });
        let titled = pages.iter().find(|page| page.is_on_a_subject() && is_near(&page.title())).or(pages.first())?;
        Some((titled.names_of_subjects().find(is_near)?, titled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wiki::links::names::squash;

    #[test]
    fn grammar_does_not_make_a_new_name() {
        let near = [
            ("Leader election", "The leader elections"),
            ("Rate limits", "Rate-limiting"),
            ("Retry", "Retries"),
            ("Leader election", "Election of leaders"),
            ("Cache", "Caches"),
        ];
        assert!(near.iter().all(|(a, b)| near_key(a) == near_key(b) && squash(b).contains(&near_clue(a))));
        let apart =
            [("Logs", "Logging"), ("HTTP", "HTTPS"), ("Python 2", "Python 3"), ("C", "C++"), ("Plan A", "Plan")];
        assert!(apart.iter().all(|(a, b)| near_key(a) != near_key(b)));
    }
}
