//! Setting a repository up: `init` and the Git hook. Both add to what is there, and overwrite nothing of the user's.

mod agent_hook;
mod block;
mod commands;
pub mod hook;
mod init;
mod merge_driver;
mod upgrade;

pub use init::{InitOptions, init};
pub use upgrade::{needs_upgrade, upgrade};
