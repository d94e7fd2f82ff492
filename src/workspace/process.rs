//! Running another program within a time limit.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

pub struct Finished {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    /// Each is cut one byte past the limit.
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// Files stand in for pipes, which a child of the program could hold open for ever.
pub fn run(command: &mut Command, input: &[u8], timeout: Duration, limit: u64) -> io::Result<Finished> {
    let (mut given, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    given.write_all(input)?;
    given.rewind()?;
    command.stdin(given).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let (mut child, started) = (command.spawn()?, Instant::now());
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break Some(status);
        }
        if started.elapsed() > timeout || output.metadata()?.len() > limit {
            child.kill()?;
            child.wait()?;
            break None;
        }
        std::thread::sleep((started.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    };
    let read = |mut file: File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(limit + 1).read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok(Finished { status, output: read(output)?, errors: read(errors)? })
}
