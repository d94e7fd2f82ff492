//! Which words the sources hold, for telling a name that exists somewhere from one that doesn't.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::kind::is_prose;
use super::text::Text;
use crate::workspace::RelPath;

pub fn is_in_identifier(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Where `word` stands in `text`, other than as a part of a longer word.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    // Scripts without spaces can touch a Latin word.
    let goes_on = |c: char| is_in_identifier(c) && (c as u32) < 0x0e00;
    memchr::memmem::find_iter(text.as_bytes(), word)
        .find(|at| !text[..*at].ends_with(goes_on) && !text[at + word.len()..].starts_with(goes_on))
}

/// For each word, by its hash, one file that holds it: code if any does.
#[derive(Default)]
pub struct Vocabulary(HashMap<u64, u32>);

impl Vocabulary {
    /// `read` gives the text of a file, or `None` to leave it out.
    pub fn new(files: &[RelPath], read: impl Fn(&RelPath) -> Option<Text> + Sync) -> Self {
        let mut order: Vec<usize> = (0..files.len()).collect();
        order.sort_by_key(|at| is_prose(&files[*at]));
        let of_share = |share: &[usize]| {
            let mut words = HashMap::default();
            for (at, text) in share.iter().filter_map(|at| Some((*at, read(&files[*at])?))) {
                for word in text.as_str().split(|c| !is_in_identifier(c)).filter(|word| word.len() > 1) {
                    words.entry(xxh3_64(word.as_bytes())).or_insert(at as u32);
                }
            }
            words
        };
        // Plain threads: the pool's workers may all be waiting for this.
        let share = files.len().div_ceil(rayon::current_num_threads()).max(1);
        std::thread::scope(|scope| {
            let threads: Vec<_> = order.chunks(share).map(|share| scope.spawn(|| of_share(share))).collect();
            let shares = threads.into_iter().rev().map(|thread| thread.join());
            Self(shares.flat_map(|share| share.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect())
        })
    }

    /// An index into the files that it was made of.
    pub fn file_with(&self, word: &str) -> Option<usize> {
        self.0.get(&xxh3_64(word.as_bytes())).map(|at| *at as usize)
    }
}
