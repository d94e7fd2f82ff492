//! Whether a new body keeps what a person wrote: word for word, with the same links, and in the same order.

use foldhash::{HashMap, HashSet};

use super::examine::{ExaminedClaim, examine};
use crate::evidence::Freshness;
use crate::wiki::markdown::Link;
use crate::wiki::{AuthorKind, Authorship, Page, Part, PartKind, Snapshot, Task, TaskKind, as_written, names};
use crate::workspace::RelPath;

/// What became of a person's text in a new body.
#[derive(Default)]
pub struct HandText {
    /// For each part of the new body, whether it is a person's.
    pub is_by_hand: Vec<bool>,
    pub losses: Vec<Loss>,
    /// Changes to cited text that was not in doubt, and that may or may not be a person's.
    pub possible_losses: Vec<Loss>,
}

pub struct Loss {
    pub kind: LossKind,
    /// Where the person's text stands.
    pub page: RelPath,
    pub line: usize,
    pub text: String,
    /// The task gave the writer a reason to think it out of date.
    pub is_in_doubt: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LossKind {
    ChangedOrDropped,
    Reordered,
    CitationDropped,
    /// A writer's text that the person had taken out or corrected is back.
    Restored,
}

/// A part's kind, content and layout, and where its links lead.
type Signature<'a> = (PartKind, &'a str, String, Vec<String>);

/// `merged` are the pages that are becoming one.
fn signature<'a>(wiki: &Snapshot, page: &Page, part: &'a Part, merged: [&RelPath; 2]) -> Signature<'a> {
    // A page that is folded in spells the same target otherwise, from its own folder.
    let target = |link: &&Link| {
        let resolved = wiki.resolve(&page.path, link);
        let anchor = resolved.anchor.as_deref().map(names::slug).unwrap_or_default();
        match resolved.path() {
            Some(path) if merged.contains(&path) => format!("#{anchor}"),
            Some(path) => format!("{path}#{anchor}"),
            None => link.target.clone(),
        }
    };
    (part.kind, &part.content, page.layout_of(part), part.links.iter().map(target).collect())
}

impl HandText {
    /// `old` are the page that `new` replaces, and any that it folds in.
    pub fn compare(wiki: &Snapshot, old: &[&Freshness], new: &Page, task: &Task) -> Self {
        let new_parts = new.parts();
        let mut all = Self { is_by_hand: vec![false; new_parts.len()], ..Self::default() };
        let authors = Vec::from_iter(old.iter().map(|old| Authorship::of(old.page)));
        for (old, authorship) in old.iter().zip(&authors) {
            if authorship.parts.iter().any(|(_, hand)| *hand != AuthorKind::Writer) {
                all.follow(wiki, old, authorship, (new, &new_parts), task);
            }
            let is_elsewhere =
                |part: &Part| authors.iter().flat_map(|it| &it.parts).any(|(other, _)| other.content == part.content);
            for part in new_parts.iter().filter(|part| authorship.was_removed(part) && !is_elsewhere(part)) {
                let (page, text) = (old.page.path.clone(), as_written(new, part));
                all.losses.push(Loss { kind: LossKind::Restored, page, line: 1, text, is_in_doubt: false });
            }
        }
        all
    }

    /// Finds each of the person's parts in the new body, after the one before it.
    fn follow(
        &mut self,
        wiki: &Snapshot,
        old: &Freshness,
        authorship: &Authorship,
        (new, new_parts): (&Page, &[Part]),
        task: &Task,
    ) {
        let merged = [&old.page.path, &new.path];
        let mut places = HashMap::<Signature, Vec<usize>>::default();
        for (at, part) in new_parts.iter().enumerate() {
            places.entry(signature(wiki, new, part, merged)).or_default().push(at);
        }
        let doubts = std::cell::LazyCell::new(|| Doubts::new(wiki, old, task));
        let (page, mut next) = (old.page, 0);
        for (part, hand) in authorship.parts.iter().filter(|(_, hand)| *hand != AuthorKind::Writer) {
            let places = places.get(&signature(wiki, page, part, merged)).map_or(&[][..], Vec::as_slice);
            let loss = |kind| {
                let (line, text) = (page.line_at(part.range.start), as_written(page, part));
                Loss { kind, page: page.path.clone(), line, text, is_in_doubt: doubts.cover(part) }
            };
            // The survivor of a merge has its own title.
            let is_title = page.path != new.path && part.kind == PartKind::Heading && part.content == page.title();
            match places.iter().find(|at| **at >= next) {
                _ if *hand == AuthorKind::Unknown => {
                    let changed = places.is_empty().then(|| loss(LossKind::ChangedOrDropped));
                    self.possible_losses.extend(changed.filter(|loss| !loss.is_in_doubt));
                }
                Some(&at) => {
                    (self.is_by_hand[at], next) = (true, at + 1);
                    if part.is_cited && !new_parts[at].is_cited {
                        self.losses.push(loss(LossKind::CitationDropped));
                    }
                }
                None if is_title => {}
                None if places.iter().any(|at| !self.is_by_hand[*at]) => self.losses.push(loss(LossKind::Reordered)),
                None => self.losses.push(loss(LossKind::ChangedOrDropped)),
            }
        }
        // Words that were moved or linked anew, with the user's leave, are still the person's.
        let written: HashSet<&str> = authorship.by_hand().map(|part| part.content.as_str()).collect();
        let supplied = authorship.parts.iter().filter(|(_, hand)| *hand != AuthorKind::Person);
        let supplied: HashSet<&str> = supplied.map(|(part, _)| part.content.as_str()).collect();
        for (part, is_by_hand) in new_parts.iter().zip(&mut self.is_by_hand) {
            *is_by_hand |= written.contains(part.content.as_str()) && !supplied.contains(part.content.as_str());
        }
    }
}

/// The parts of a page that its task calls into question.
struct Doubts<'a> {
    old: &'a Freshness<'a>,
    claims: Vec<ExaminedClaim<'a>>,
    covers_all: bool,
    is_repair: bool,
}

impl<'a> Doubts<'a> {
    fn new(wiki: &Snapshot, old: &'a Freshness<'a>, task: &Task) -> Self {
        // The user asked for this repair, and it may be of anything on the page.
        let is_asked_for = task.kind == TaskKind::Repair && task.merges.is_none() && task.claims.is_empty();
        let is_all_stale = !old.page.knows_its_authors() && old.is_in_doubt_as_a_whole();
        Self {
            old,
            claims: examine(wiki, old),
            covers_all: is_asked_for || is_all_stale,
            is_repair: task.kind == TaskKind::Repair,
        }
    }

    fn cover(&self, part: &Part) -> bool {
        let (page, start) = (self.old.page, part.range.start);
        let claim = self.claims.iter().find(|examined| examined.claim.range.contains(&start));
        // Where authors are recorded, a person's uncited sentence is a remark, whatever citation follows it.
        let is_remark = page.knows_its_authors() && !part.is_cited && part.links.is_empty();
        let footnote = page.scan().footnotes.iter().find(|footnote| footnote.range.contains(&start));
        let mut doubtful = self.old.citations.iter().filter(|checked| checked.is_doubtful());
        self.covers_all
            || claim.is_some_and(|claim| claim.is_stale() && !is_remark)
            || claim.is_some_and(|claim| claim.objections().next().is_some() && (self.is_repair || !is_remark))
            || footnote.is_some_and(|footnote| doubtful.any(|it| it.citation.id() == Some(&footnote.label)))
    }
}
