//! Pages: their frontmatter and Markdown, the links between them, and the index and log that list them.

mod authorship;
pub mod diagram;
pub mod history;
mod levels;
mod links;
mod listings;
pub mod markdown;
mod page;
mod privacy;
mod snapshot;
mod superseded;
mod tasks;

pub use authorship::authors::{Author, AuthorKind, Authorship, as_written};
pub use authorship::body_hash::{footnote_for, footnote_place};
pub use authorship::parts::{Part, PartKind};
pub use authorship::rewrite;
pub use levels::{Levels, Suppressions};
pub use links::outbound::{LinkState, Outbound, outbound};
pub use links::relink::Relinker;
pub use links::resolve::{Resolved, Target};
pub use links::{names, near_names};
pub use listings::{index, log};
pub use markdown::edits::Edits;
pub use page::frontmatter;
pub use page::frontmatter::Item;
pub use page::meta::{
    Event, LinkPin, Origin, PageKind, Restrictions, SourceEntry, Status, is_format_2_pin, keys, parse_repo_uri,
    repo_uri,
};
pub use page::named_files::{NamedFile, StoredDocumentLink};
pub use page::odd_header::is_frontmatter;
pub use page::{PLACEHOLDER, PROPOSED, Page, SKIPPED, find_sentinel};
pub use privacy::{Audience, Reader};
pub use snapshot::Snapshot;
pub use superseded::comparison_key;
pub use tasks::task::{Evidence, Task, TaskKind, TaskSubject};
pub use tasks::verdict::Verdict;
pub use tasks::{prompts, proposal, reply, seen};
