//! Finding cited text that has moved or been edited. `same_file` is tried first, then `other_files`; `by_diff` needs Git.

pub mod by_diff;
pub mod by_votes;
pub mod by_words;
mod edited_in_place;
pub mod other_files;
pub mod same_file;
