//! What is stored of work in progress: tasks, their prompts, proposals and verdicts.

pub mod prompts;
pub mod proposal;
pub mod reply;
pub mod seen;
pub mod staged_version;
pub mod task;
pub mod unlisted;
pub mod verdict;
