//! Tasks from start to end: plan them, stage them with a prompt, check a body at the gate, land it.

mod cancel;
mod documents;
mod draft;
mod evidence;
mod gate;
mod land;
mod links;
mod mentions;
mod outline;
mod pending;
mod plan;
mod prompt;
mod prompts_folder;
mod query;
mod refresh;
mod repair;
mod request;
pub mod review;
mod stage;
mod status;
mod syntax;
mod topic;

pub use cancel::cancel;
pub use gate::Submission;
pub use land::{Destination, Outcome, complete, complete_all};
pub use outline::map_code;
pub use pending::{Summary, pending, task_of};
pub use plan::Planner;
pub use prompt::{ModelPrompt, Prompter, numbered};
pub use prompts_folder::drop_prompt;
pub use query::{Answer, Pack, check_answer, pack};
pub use repair::{Repair, amend, stage_repairs};
pub use request::{Request, Subject};
pub use stage::{Staging, stage};
pub use status::{coverage, status};
pub use syntax::WriterView;

/// Who wrote a body.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Author {
    /// A coding agent or a person, through `complete`. They can read any source.
    #[default]
    Agent,
    Extract,
    Model {
        name: String,
        /// It saw nothing but its prompt, so it can't know any other lines.
        is_blind: bool,
    },
}

impl Author {
    /// Who wrote the body that a page has.
    fn of(page: &crate::wiki::Page) -> Self {
        match &page.meta.writer {
            _ if page.is_unedited_extract() => Self::Extract,
            Some(name) => Self::Model { name: name.clone(), is_blind: false },
            None => Self::Agent,
        }
    }
}
