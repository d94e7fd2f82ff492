//! Setting a repository up: `init` and the Git hook. Both add to what is there, and overwrite nothing.

mod agent_hook;
mod block;
pub mod hook;
mod init;
mod merge_driver;
mod upgrade;

pub use init::{Choices, init};
pub use upgrade::upgrade;
