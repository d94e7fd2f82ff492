//! Tests of the real binary, each in a scratch folder with a sealed environment.

mod adoption;
mod docs;
mod extract;
mod gate;
mod harness;
mod hook;
mod init;
mod links;
mod lint;
mod outline;
mod refresh;
mod rename;
mod search;
mod staging;
mod stale;
mod topics;
