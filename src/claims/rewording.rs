//! Following a person's words through a writer's rewording of them.

use foldhash::{HashMap, HashSet};

use crate::evidence::has_negation;
use crate::search::terms;
use crate::wiki::markdown::readable;
use crate::wiki::{Page, Part};

fn words_of(part: &Part) -> HashSet<String> {
    let shown = readable(&part.text).replace('’', "'").replace("won't", "will not").replace("can't", "cannot");
    let shown = terms(&shown.replace("n't", " not"));
    // HTML shows nothing here, and its words count all the same.
    HashSet::from_iter(if shown.is_empty() { terms(&part.text) } else { shown })
}

/// New parts, each of which may be an old one in other words.
pub struct Rewordings<'p> {
    parts: Vec<&'p Part>,
    /// For each word, the parts that have it.
    holders: HashMap<String, Vec<usize>>,
}

impl<'p> Rewordings<'p> {
    pub fn among(parts: impl IntoIterator<Item = &'p Part>) -> Self {
        let (parts, mut holders) = (Vec::from_iter(parts), HashMap::<String, Vec<usize>>::default());
        for (at, part) in parts.iter().enumerate() {
            words_of(part).into_iter().for_each(|word| holders.entry(word).or_default().push(at));
        }
        Self { parts, holders }
    }

    /// The one that has most of the words of `old`, if that is half of them.
    fn closest(&self, old: &Part) -> Option<&'p Part> {
        let (words, mut shared) = (words_of(old), HashMap::<usize, usize>::default());
        for at in words.iter().filter_map(|word| self.holders.get(word)).flatten() {
            *shared.entry(*at).or_default() += 1;
        }
        let (count, closest) = shared.into_iter().map(|(at, count)| (count, at)).max()?;
        (2 * count >= words.len()).then(|| self.parts[closest])
    }

    /// Whether those of one paragraph, between them, have this share of the words of `old`.
    pub fn a_paragraph_keeps(&self, old: &Part, share: f32) -> bool {
        let (words, mut shared) = (words_of(old), HashMap::<usize, usize>::default());
        for holders in words.iter().filter_map(|word| self.holders.get(word)) {
            let paragraphs: HashSet<usize> = holders.iter().map(|at| self.parts[*at].paragraph).collect();
            paragraphs.into_iter().for_each(|paragraph| *shared.entry(paragraph).or_default() += 1);
        }
        shared.into_values().max().unwrap_or(0) as f32 >= words.len() as f32 * share
    }

    /// Whether the closest one plainly says something else: it gains or loses a negation, or has another number.
    pub fn alter(&self, old: &Part) -> bool {
        let Some(new) = self.closest(old) else { return false };
        let (old_words, new_words) = (words_of(old), words_of(new));
        let is_number = |word: &String| word.starts_with(|c: char| c.is_ascii_digit());
        has_negation(&readable(&old.text)) != has_negation(&readable(&new.text))
            || (old_words.difference(&new_words).any(is_number) && new_words.difference(&old_words).any(is_number))
    }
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
    let rewordings = Rewordings::among(new_parts.iter().filter(|part| !old_keys.contains(&part.key)));
    let changed = old_parts.iter().filter(|part| by_hand.contains(&part.key) && !new_keys.contains(&part.key));
    let reworded: Vec<String> = changed.filter_map(|part| Some(rewordings.closest(part)?.key.clone())).collect();
    by_hand.extend(reworded);
    by_hand
}
