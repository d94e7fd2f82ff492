//! What ties a claim to its source: citations, quotes, pins, and what became of the cited text since.

mod census;
mod citation;
mod document;
mod drift;
mod footnotes;
mod freshness;
mod git_history;
mod locate;
mod pin;
mod quote;
mod repin;
mod shape;
mod task;
mod verify;
mod writer_view;

pub use census::{Reach, pin_all};
pub use citation::Form;
pub use document::{DocumentState, Owners, document_of};
pub use drift::{CheckedCitation, CitationState, text_hash};
pub use footnotes::{CitationRecord, Ids, Retain, reference, store};
pub use freshness::{Freshness, PageState, Reason, assess, assess_changes, parse_time};
pub use git_history::{EvidenceChange, GitHistory};
pub use pin::{line_hashes, pinned_lines};
pub use quote::{Quotation, Searchable};
pub use repin::{confirm, follow_moves, pin_pages, record_document};
pub use task::{task_of, whole_file};
pub use verify::{CitationProblem, PlacedCitation, PlacesById, ProblemKind, brief, verify};
pub use writer_view::{WriterView, assess_closely, markers};
