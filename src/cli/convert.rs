use std::io::Read;

use anyhow::Result;

use super::{Exit, output};
use crate::intake::{self, Format};

/// Convert standard input to Markdown. llmwiki runs this itself, so that a bad file can crash nothing else
#[derive(clap::Args)]
pub struct Arguments {
    format: Format,
    url: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    output::print_json(&intake::convert_here(arguments.format, bytes, arguments.url.as_deref()));
    Ok(Exit::Fine)
}
