//! Finding the verdicts of formats 1 and 2, and storing them under today's keys.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::examine::{ExaminedClaim, examine, rejection_key};
use crate::evidence::{Freshness, assess_with_history};
use crate::source::{Fingerprint, Sources};
use crate::wiki::{Claim, Page, Snapshot};

impl ExaminedClaim<'_> {
    /// Those under which a verdict on today's evidence may be stored.
    pub(super) fn older_keys(&self, sources: &Sources) -> Vec<Fingerprint> {
        let hashes = Vec::from_iter(self.citations.iter().map(|checked| checked.older_evidence_hashes(sources)));
        let today = [0, 1].map(|format| keys(self.claim, hashes.iter().map(|both| Some(both.as_ref()?[format]))));
        let pinned = if self.is_stale() { Vec::new() } else { self.older_pinned_keys() };
        [today.concat(), pinned].concat()
    }

    pub(super) fn older_pinned_keys(&self) -> Vec<Fingerprint> {
        keys(self.claim, self.citations.iter().map(|checked| checked.older_pinned_hash()))
    }
}

fn keys(claim: &Claim, evidence: impl Iterator<Item = Option<Fingerprint>>) -> Vec<Fingerprint> {
    let hashes: Option<BTreeSet<String>> = evidence.map(|hash| Some(hash?.to_string())).collect();
    let Some(hashes) = hashes.filter(|hashes| !hashes.is_empty()) else { return Vec::new() };
    let words = Vec::from_iter([&claim.text].into_iter().chain(&claim.stem));
    // A claim or a lead-in that stood right below a heading began with a dot.
    let with_dot = |dotted: usize| {
        let words = words.iter().zip(1..).map(|(text, at)| format!("{}{text}", if at == dotted { "· " } else { "" }));
        Fingerprint::of_parts(words.chain(claim.struck.iter().chain(&hashes).cloned()))
    };
    (0..=words.len()).map(with_dot).collect()
}

/// For a page that is upgraded, and whose pins may be of a newer kind: renames all that names its claims by their keys.
pub fn carry_verdicts(wiki: &Snapshot, before: &Page, after: &mut Page) {
    if before.record.verdicts.is_empty() && !before.awaits_verdicts() {
        return;
    }
    let [old, new]: [Freshness; 2] = [before, after].map(|page| assess_with_history(wiki, page));
    let mut renamed = HashMap::default();
    for (old, new) in examine(wiki, &old).iter().zip(examine(wiki, &new)) {
        let pinned = old.older_pinned_keys().into_iter().chain(old.pinned_key()).map(|key| (key, new.pinned_key()));
        let today = old.older_keys(&wiki.sources).into_iter().chain(old.key(&wiki.sources));
        let pairs = pinned.chain(today.map(|key| (key, new.key(&wiki.sources))));
        renamed.extend(pairs.filter_map(|(old, key)| Some((old, (key?, new.claim.id)))));
    }
    let mut others: HashMap<_, _> = renamed.iter().map(|(old, (new, _))| (*old, *new)).collect();
    // The doubt that a rejection raises is known by the verdict's key.
    for claim in examine(wiki, &old) {
        let Some((verdict, (key, _))) = claim.verdict.and_then(|it| Some((it, renamed.get(&it.key)?))) else {
            continue;
        };
        others.insert(rejection_key(verdict.key), rejection_key(*key));
    }
    after.edit_record(|record| {
        for verdict in &mut record.verdicts {
            renamed
                .get(&verdict.key)
                .into_iter()
                .for_each(|(key, id)| (verdict.key, verdict.claim_id) = (*key, Some(*id)));
        }
        let in_tasks = record.tasks.iter_mut().flat_map(|(_, task)| &mut task.claims);
        in_tasks.chain(&mut record.accepted_doubts).for_each(|key| *key = *others.get(key).unwrap_or(key));
    });
}
