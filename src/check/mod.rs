//! The one table of rules. A rule judges a stored page, a draft at the gate, or both, by the same code.

mod doubts;
mod rule;
pub mod rules;
mod run;
mod subject;

pub use rule::{Finding, Rule};
pub use run::{check_draft, check_pages, levels};
pub use subject::{HandTextPolicy, Landing, LinkFault, Subject};
