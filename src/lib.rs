//! llmwiki keeps a Markdown wiki that a model writes and that code can check.
//!
//! The command line is the supported interface, so the library exports only [`run`].
//! Each module uses only those listed below it in `docs/architecture.md`.

// What only the missing parts use.
#![cfg_attr(
    not(all(feature = "converters", feature = "embeddings", feature = "grammars", feature = "renderers")),
    allow(unused)
)]

mod check;
mod claims;
mod cli;
mod drift;
mod edit;
mod evidence;
mod gate;
mod intake;
mod lint;
mod lookup;
mod maintain;
mod plan;
mod prompt;
mod search;
mod setup;
mod site;
mod source;
mod task;
mod wiki;
mod workspace;
mod writer;

pub use cli::run;

/// Property tests see the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), cases: 512, failure_persistence: None, ..Config::default() }
}
