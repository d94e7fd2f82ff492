//! Tasks from start to end: plan them, stage them with a prompt, check a body at the gate, land it.

mod cancel;
mod draft;
mod evidence;
mod gate;
mod land;
mod links;
mod pending;
mod plan;
mod prompt;
mod prompts_folder;
mod refresh;
mod repair;
mod stage;
mod status;
mod syntax;

pub use cancel::cancel;
pub use gate::Submission;
pub use land::{Outcome, complete, complete_all};
pub use pending::{Summary, pending, task_of};
pub use plan::Request;
pub use prompt::numbered;
pub use prompts_folder::drop_prompt;
pub use repair::{Repair, stage_repair};
pub use stage::{Staging, stage};
pub use status::status;
pub use syntax::{WriterView, current};

/// Who wrote a body.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Author {
    /// A coding agent or a person, through `complete`. They can read any source.
    #[default]
    Agent,
    Extract,
}
