//! Backends, and the run that stages tasks and has a backend write them.

mod extract;
mod run;

pub use run::{Options, Report, synth};

pub enum Backend {
    /// Stage and stop: an agent or a person writes the bodies.
    Agent,
    Extract,
}
