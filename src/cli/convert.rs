use std::io::Read;

use anyhow::Result;

use super::{Exit, output};
use crate::intake::{self, ConverterSettings, Format};

/// Convert standard input to Markdown. llmwiki runs this itself, so that a bad file can crash nothing else
#[derive(clap::Args)]
pub struct Arguments {
    format: Format,
    #[command(flatten)]
    settings: ConverterSettings,
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    #[cfg(unix)]
    std::thread::spawn(stop_at_memory_limit);
    output::print_json(&intake::convert_here(arguments.format, bytes, &arguments.settings));
    Ok(Exit::Fine)
}

/// A PDF's streams are unpacked by its parser, which knows no limit. An `rlimit` would bind the OCR programs too.
#[cfg(unix)]
fn stop_at_memory_limit() {
    // macOS counts bytes, and others kilobytes.
    const LIMIT: u64 = if cfg!(target_vendor = "apple") { 2 << 30 } else { 2 << 20 };
    // SAFETY: `rusage` is plain numbers, and `getrusage` only writes to it.
    let peak = || unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss
    };
    while (peak() as u64) < LIMIT {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    output::print_json(&Err::<(), _>(crate::workspace::Fault {
        message: "is too large once it is unpacked: it needs over 2 GB of memory".into(),
        hint: "split it, or save the part that you need".into(),
    }));
    std::process::exit(0);
}
