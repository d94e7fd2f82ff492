//! Following a person's words through a writer's rewording of them.

use foldhash::{HashMap, HashSet};

use crate::search::terms;
use crate::wiki::markdown::readable;
use crate::wiki::{Page, Part};

pub fn words_of(part: &Part) -> HashSet<String> {
    let shown = readable(&part.text).replace('’', "'").replace("won't", "will not").replace("can't", "cannot");
    let shown = terms(&shown.replace("n't", " not"));
    // HTML shows nothing here, and its words count all the same.
    HashSet::from_iter(if shown.is_empty() { terms(&part.text) } else { shown })
}

/// The keys of what a person wrote in `old`, and of the parts of `new` that say the same in other words.
pub fn still_by_hand(old: &Page, new: &Page) -> HashSet<String> {
    let mut by_hand = old.keys_by_hand();
    if by_hand.is_empty() {
        return by_hand;
    }
    let (old_parts, new_parts) = (old.parts(), new.parts());
    let [old_keys, new_keys] =
        [&old_parts, &new_parts].map(|parts| parts.iter().map(|part| &part.key).collect::<HashSet<_>>());
    let mut holders = HashMap::<String, Vec<usize>>::default();
    for (at, part) in new_parts.iter().enumerate().filter(|(_, part)| !old_keys.contains(&part.key)) {
        words_of(part).into_iter().for_each(|word| holders.entry(word).or_default().push(at));
    }
    let rewording = |part: &Part| {
        let (words, mut shared) = (words_of(part), HashMap::<usize, usize>::default());
        words.iter().filter_map(|word| holders.get(word)).flatten().for_each(|at| *shared.entry(*at).or_default() += 1);
        let (count, closest) = shared.into_iter().map(|(at, count)| (count, at)).max()?;
        (2 * count >= words.len()).then(|| new_parts[closest].key.clone())
    };
    let changed = old_parts.iter().filter(|part| by_hand.contains(&part.key) && !new_keys.contains(&part.key));
    let reworded: Vec<String> = changed.filter_map(rewording).collect();
    by_hand.extend(reworded);
    by_hand
}
