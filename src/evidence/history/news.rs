//! What the files of code that a page rests on have gained since the page last heard of them.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Earlier, GitHistory};
use crate::evidence::freshness::page::Freshness;
use crate::evidence::pins::pin::PinKind;
use crate::evidence::relocation::by_diff::FileRevision;
use crate::source::{Fingerprint, Purpose, Span, find_word, fold, hash_of_names, is_prose, offerings};
use crate::workspace::RelPath;

/// A public definition, an option or an error that a cited file has gained.
pub struct Addition {
    pub name: String,
    pub span: Span,
    /// The commit that brought it. `None` while it is in none.
    pub commit: Option<String>,
}

#[derive(Default)]
pub struct News {
    pub additions: Vec<Addition>,
    /// What a page records once it has been offered them, with one for each file.
    pub keys: Vec<Fingerprint>,
}

fn names_in(file: &FileRevision) -> Vec<String> {
    file.syntax().iter().flat_map(|syntax| offerings(syntax, &file.text)).map(|it| it.name).collect()
}

fn key(path: &RelPath, names: &[String]) -> Fingerprint {
    Fingerprint::of_parts([path.as_str()].into_iter().chain(BTreeSet::from_iter(names.iter().map(String::as_str))))
}

impl GitHistory<'_> {
    /// Without what the page already names or cites.
    pub fn news(&self, freshness: &Freshness) -> News {
        let (workspace, page, mut news) = (self.sources.workspace, freshness.page, News::default());
        let is_code = |path: &RelPath| {
            !is_prose(path)
                && Purpose::of(workspace, path) == Purpose::Implementation
                && !workspace.is_private_code(path)
        };
        for path in BTreeSet::from_iter(freshness.files_cited()).into_iter().filter(is_code) {
            let Some((key, additions)) = self.additions_to(freshness, &path) else { continue };
            let is_known = |it: &Addition| {
                let mut cited = freshness.citations.iter().flat_map(|checked| &checked.now);
                find_word(page.body(), it.name.rsplit_once('.').map_or(&it.name, |(_, own)| own)).is_some()
                    || cited.any(|now| now.path == path && now.lines.contains(it.span.lines))
            };
            news.additions.extend(additions.into_iter().filter(|it| !is_known(it)));
            news.keys.push(key);
        }
        news
    }

    /// `None` if the page knows the file as it is, or if Git lacks the version that it knows.
    fn additions_to(&self, freshness: &Freshness, path: &RelPath) -> Option<(Fingerprint, Vec<Addition>)> {
        let of_file = freshness.citations.iter().filter(|checked| checked.citation.path.as_ref() == Some(path));
        let pins = Vec::from_iter(of_file.filter_map(|it| it.citation.pin()).filter(|pin| pin.kind == PinKind::Parsed));
        let pinned = HashSet::from_iter(pins.iter().map(|pin| pin.names));
        // A pin of format 2 has a hash of the definitions alone.
        let hashes = |file: &FileRevision| {
            let definitions = file.syntax().into_iter().flat_map(|syntax| syntax.outline.public());
            [hash_of_names(names_in(file).iter().map(String::as_str)), hash_of_names(definitions.map(|it| &*it.name))]
        };
        let was_offered = |file: &FileRevision| freshness.page.record.offered.contains(&key(path, &names_in(file)));
        let today = self.today(path)?;
        let current = hashes(&today);
        let is_current = |names: Option<u16>, is_older: bool| names == current[0] || (is_older && names == current[1]);
        if pins.iter().all(|pin| is_current(pin.names, pin.context.is_none())) || was_offered(&today) {
            return None;
        }
        let is_outdated = |names: &Option<u16>| pinned.contains(names) && !current.contains(names);
        let is_known = |old: &Earlier| {
            let own = hashes(&old.file);
            was_offered(&old.file) || own.iter().any(is_outdated) || (own[0] != current[0] && pinned.contains(&own[0]))
        };
        let (mut versions, mut later) = (self.earlier(path), Vec::new());
        let known = loop {
            match versions.next()? {
                old if is_known(&old) => break old,
                old => later.push(old),
            }
        };
        // A message that only gained a capital is no news.
        let mut known = HashSet::from_iter(names_in(&known.file).iter().map(|name| fold(name)));
        let mut additions = Vec::<Addition>::new();
        for offering in offerings(today.syntax()?, &today.text).into_iter().filter(|it| known.insert(fold(&it.name))) {
            // The methods of a new class are no news of their own.
            if additions.iter().all(|outer| !outer.span.lines.contains(offering.lines)) {
                let has_it = |old: &&Earlier| names_in(&old.file).contains(&offering.name);
                let commit = later.iter().rfind(has_it).and_then(|old| old.commit.clone());
                additions.push(Addition { span: Span::new(path, offering.lines), name: offering.name, commit });
            }
        }
        Some((key(path, &names_in(&today)), additions))
    }

    /// The first line of the message of the commit that brought it.
    pub fn subject_of(&self, addition: &Addition) -> Option<String> {
        let (git, path) = (self.sources.workspace.git().ok()?, &addition.span.path);
        let commit = match addition.commit.as_deref()? {
            // That is only where it stands.
            "HEAD" => self.sources.history.versions(&git, path).first()?.commit.clone(),
            commit => commit.to_owned(),
        };
        self.subjects.get(commit.clone(), || {
            git.line(&["show", "--no-patch", "--no-show-signature", "--format=%s", &commit]).ok()
        })
    }
}
