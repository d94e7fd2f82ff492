//! Pages: their frontmatter and Markdown, the links between them, and the index and log that list them.

mod anchors;
mod authorship;
mod edition;
mod edits;
mod frontmatter;
mod header;
pub mod history;
pub mod index;
pub mod log;
pub mod markdown;
mod meta;
pub mod names;
mod outbound;
mod page;
pub mod prompts;
pub mod proposal;
mod relink;
mod resolve;
pub mod rewrite;
pub mod seen;
mod snapshot;
mod task;
mod task_basis;

pub use authorship::{Author, Part};
pub use edition::{footnote_for, prose_hash};
pub use edits::Edits;
pub use frontmatter::Item;
pub use meta::{Event, Origin, PageKind, SourceEntry, Status, keys, parse_repo_uri, repo_uri};
pub use outbound::{LinkState, Outbound, outbound};
pub use page::{PLACEHOLDER, PROPOSED, Page, SKIPPED, find_sentinel};
pub use relink::Relinker;
pub use resolve::{Resolved, Target};
pub use snapshot::Snapshot;
pub use task::{Evidence, Task, TaskKind, TaskSubject};
