//! Taking from each kind of source, so that no changelog or test suite fills a list by itself.

use foldhash::{HashMap, HashSet};

use super::rank::{Ranked, sort};
use super::tokens::terms;
use crate::source::Purpose;
use crate::workspace::{RelPath, Workspace};

/// What the best passage of a kind keeps of its score, and how much less each further one does.
struct Worth {
    first: f32,
    decline: f32,
}

const FULL: Worth = Worth { first: 1.0, decline: 0.97 };
const OF_GENERATED: Worth = Worth { first: 0.85, decline: 0.85 };

/// A kind that the query asks for, as in "which test covers this", has its full worth.
fn worth(purpose: Purpose, query: &[String]) -> Worth {
    let (asking, worth) = match purpose {
        Purpose::Document | Purpose::Implementation => return FULL,
        Purpose::Documentation => ("docs readme manual", Worth { first: 0.9, decline: 0.85 }),
        Purpose::Test => ("test", Worth { first: 0.65, decline: 0.8 }),
        Purpose::Example => ("example", Worth { first: 0.65, decline: 0.8 }),
        Purpose::Changelog => ("changelog", Worth { first: 0.6, decline: 0.6 }),
    };
    if terms(asking).iter().any(|term| query.contains(term)) { FULL } else { worth }
}

pub struct Variety<'a> {
    pub workspace: &'a Workspace,
    pub generated: &'a HashSet<RelPath>,
    pub query: &'a str,
}

impl Variety<'_> {
    /// `ranked` is sorted, and so is the result.
    pub fn apply(&self, mut ranked: Vec<Ranked>, most_of_a_file: usize) -> Vec<Ranked> {
        let (mut of_file, mut of_kind, query) = (HashMap::default(), HashMap::default(), terms(self.query));
        ranked.retain(|hit| {
            *of_file.entry(hit.span.path.clone()).and_modify(|count| *count += 1).or_insert(1) <= most_of_a_file
        });
        for hit in ranked.iter_mut().filter(|hit| !hit.is_named) {
            let kind = (!self.generated.contains(&hit.span.path)).then(|| Purpose::of(self.workspace, &hit.span.path));
            let next = of_kind.entry(kind).or_insert_with(|| kind.map_or(OF_GENERATED, |it| worth(it, &query)));
            hit.score *= next.first;
            next.first *= next.decline;
        }
        sort(&mut ranked);
        ranked
    }
}

/// Scores go on falling down the list.
pub fn put_last(ranked: &mut Vec<Ranked>, is_last: impl Fn(&Ranked) -> bool) {
    let last = Vec::from_iter(ranked.extract_if(.., |hit| is_last(hit)));
    let lowest = ranked.last().map_or(f32::MAX, |hit| hit.score);
    ranked.extend(last.into_iter().map(|hit| Ranked { score: hit.score.min(lowest), ..hit }));
}
