//! Finding cited text that has moved or been edited. `same_file` is tried first, then `other_files`; `by_diff` needs Git.

pub mod after_reconversion;
pub mod by_diff;
pub mod by_surviving_lines;
mod edited_in_place;
pub mod other_files;
pub mod same_file;
