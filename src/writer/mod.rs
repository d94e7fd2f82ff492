//! Backends, and the run that stages tasks and has a backend write them.

mod answer;
mod compose;
mod exposure;
mod extract;
mod model;
mod report;
mod run;
mod workers;

pub use answer::answer;
pub use model::{Api, Endpoint, Message, Model, Price, Transport, Usage};
pub use report::{Progress, Report};
pub use run::{Options, synth};

use crate::wiki::Author;

pub enum Backend {
    /// Stage and stop: an agent or a person writes the bodies.
    Agent,
    Extract,
    Model(Box<Model>),
}

impl Backend {
    fn author(&self) -> Author {
        match self {
            Self::Agent => Author::Agent,
            Self::Extract => Author::Extract,
            Self::Model(model) => Author::Model { name: model.name.clone(), is_blind: !model.is_a_program() },
        }
    }

    pub fn model(&self) -> Option<&Model> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }
}
