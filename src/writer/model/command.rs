//! The `command` backend: the prompt on a program's standard input, the reply on its standard output.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Message, Reply, Trouble, excerpt, wire};
use crate::workspace::{Fault, PAGE_LIMIT, decode};

pub(super) fn ask(words: &[String], folder: &Path, messages: &[Message], timeout: Duration) -> Result<Reply, Trouble> {
    let program = &words[0];
    let (status, output, errors) = run(words, folder, &transcript(messages), timeout).map_err(|error| {
        Trouble::Run(Fault { message: format!("can't run {program}: {error}"), hint: "check --command".into() })
    })?;
    let failed = |what: String| Err(Trouble::Task(format!("{program} {what}")));
    let said = || excerpt(&format!("{} {}", String::from_utf8_lossy(&errors), String::from_utf8_lossy(&output)));
    match status {
        _ if output.len() as u64 > PAGE_LIMIT => return failed("printed more than 8 MB".into()),
        None => return failed(format!("timed out after {} s; --timeout allows longer", timeout.as_secs())),
        Some(status) if !status.success() => return failed(format!("failed ({status}): {}", said())),
        Some(_) => {}
    }
    let text = decode(output).map_err(|cause| Trouble::Task(format!("the output of {program} {cause}")))?;
    // Claude Code's `--output-format json`.
    match serde_json::from_str::<Value>(&text).ok().filter(|json| json["type"] == "result") {
        Some(json) if json["is_error"] == true => {
            failed(format!("failed: {}", excerpt(json["result"].as_str().unwrap_or(&text))))
        }
        Some(json) => Ok(Reply {
            text: Ok(json["result"].as_str().unwrap_or_default().into()),
            usage: wire::Api::Anthropic.usage(&json),
        }),
        None => Ok(Reply { text: Ok(text), usage: None }),
    }
}

/// The program has no memory, so it is given the whole conversation each time.
fn transcript(messages: &[Message]) -> String {
    let part = |message: &Message| match message {
        Message::Assistant(text) => format!("# Your earlier reply\n\n{text}\n\n# The answer to it\n"),
        other => format!("{}\n", other.text().trim_end()),
    };
    messages.iter().map(part).collect::<Vec<_>>().join("\n")
}

/// No status if it had to be stopped. Files stand in for pipes, which a child of the program could hold open for ever.
fn run(
    words: &[String],
    folder: &Path,
    input: &str,
    timeout: Duration,
) -> io::Result<(Option<ExitStatus>, Vec<u8>, Vec<u8>)> {
    let (mut prompt, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    prompt.write_all(input.as_bytes())?;
    prompt.rewind()?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(folder).stdin(prompt).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let (mut child, started) = (command.spawn()?, Instant::now());
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break Some(status);
        }
        if started.elapsed() > timeout || output.metadata()?.len() > PAGE_LIMIT {
            child.kill()?;
            child.wait()?;
            break None;
        }
        std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    };
    let read = |mut file: File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(PAGE_LIMIT + 1).read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok((status, read(output)?, read(errors)?))
}
