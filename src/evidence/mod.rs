//! What ties a claim to its source: citations, quotes, pins, and what became of the cited text since.

mod census;
mod citation;
mod document;
mod doubt;
mod drift;
mod footnotes;
mod freshness;
mod locate;
mod pin;
mod quote;
mod repin;
mod report;
mod shape;
mod verify;

pub use census::{Reach, pin_all};
pub use citation::Form;
pub use document::{DocumentState, Owners, document_of};
pub use doubt::{Doubt, Past, claim_at, sentence_ends};
pub use drift::{Checked, CitationState};
pub use footnotes::{Ids, Record, Retain, reference, store};
pub use freshness::{Freshness, PageState, Reason, assess, parse_time};
pub use quote::Quotation;
pub use repin::{follow_moves, pin_pages, record_document};
pub use report::{CitationReport, PageReport, stale_report};
pub use verify::{Known, Placed, Problem, ProblemKind, brief, verify};
