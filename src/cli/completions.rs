use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::output::say;
use super::{Context, Exit};

/// Print the script that completes llmwiki's commands in a shell
///
/// For bash or zsh, put `source <(llmwiki completions SHELL)` in its startup file. For fish, put
/// `llmwiki completions fish | source` in config.fish.
#[derive(clap::Args)]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "llmwiki", &mut script);
    let script = String::from_utf8(script)?;
    context.emit(&json!({ "script": script }), |text| say!(text, "{}", script.trim_end()));
    Ok(Exit::Fine)
}
