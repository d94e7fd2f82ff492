//! Pages: their frontmatter and Markdown, the links between them, and the index and log that list them.

mod anchors;
mod authorship;
pub mod diagram;
mod edition;
mod edits;
pub mod frontmatter;
mod header;
pub mod history;
pub mod index;
mod levels;
pub mod log;
pub mod markdown;
mod meta;
mod named_files;
pub mod names;
pub mod near_names;
mod outbound;
mod page;
mod parts;
mod privacy;
pub mod prompts;
pub mod proposal;
mod relink;
mod replacement;
pub mod reply;
mod resolve;
pub mod rewrite;
pub mod seen;
mod snapshot;
mod task;
mod task_basis;
mod unlisted;
mod verdict;

pub use authorship::{Author, Authorship, Hand, as_written};
pub use edition::{footnote_for, footnote_place};
pub use edits::Edits;
pub use frontmatter::Item;
pub use header::is_frontmatter;
pub use levels::{Levels, Silences};
pub use meta::{
    Event, LinkPin, Origin, PageKind, Restrictions, SourceEntry, Status, is_format_2_pin, keys, parse_repo_uri,
    repo_uri,
};
pub use named_files::{NamedFile, StoredTie};
pub use outbound::{LinkState, Outbound, outbound};
pub use page::{PLACEHOLDER, PROPOSED, Page, SKIPPED, find_sentinel};
pub use parts::{Part, PartKind};
pub use privacy::{Audience, Reader};
pub use relink::Relinker;
pub use replacement::weighing;
pub use resolve::{Resolved, Target};
pub use snapshot::Snapshot;
pub use task::{Evidence, Task, TaskKind, TaskSubject};
pub use verdict::Verdict;
