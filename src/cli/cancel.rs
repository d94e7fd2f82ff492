use anyhow::Result;
use serde_json::json;

use super::output::say;
use super::{Context, Exit};
use crate::task;

/// Drop tasks, and restore their pages
///
/// A page that staging made is removed; one that had a body is left as it was. The next `synth` stages the task
/// again, unless it was skipped.
#[derive(clap::Args)]
pub struct Arguments {
    /// A task's UUID, or the start of it
    #[arg(value_name = "UUID", required = true)]
    uuids: Vec<String>,
    /// Don't stage it again until its evidence changes
    #[arg(long)]
    skip: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let cancelled = context.workspace()?.change(|lock| task::cancel(lock, &arguments.uuids, arguments.skip))?;
    context.emit(&json!({ "cancelled": cancelled, "skipped": arguments.skip }), |text| {
        for task in &cancelled {
            if arguments.skip {
                say!(text, "Skipped {} until its evidence changes", task.page)
            } else {
                say!(text, "Cancelled the {} task of {}", task.kind, task.page)
            }
        }
    });
    Ok(Exit::Fine)
}
