//! The life of a task on disk: stage it with a prompt, land a body that passed the gate, cancel it, or review it.

mod cancel;
mod land;
mod pending;
mod repair;
pub mod review;
mod stage;
mod submit;

pub use cancel::cancel;
pub use pending::{Summary, pending};
pub use repair::{amend, stage_repairs};
pub use stage::{Staging, stage};
pub use submit::{Destination, Outcome, complete, complete_all};
