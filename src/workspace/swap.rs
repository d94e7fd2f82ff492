//! Replacing or deleting one file without losing what another program saves into it at that very moment.
//!
//! The file is compared first. Where the system can exchange two files in one step, the one that was taken out is
//! compared again, and put back if it differs.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::ledger::Digest;

/// How the name of every temporary file starts.
pub const TEMPORARY: &str = ".llmwiki-tmp-";
/// Stands at the root from a run's first write to its end. It holds the time and the job, if the run named one.
pub(super) const RUN_NOTE: &str = ".llmwiki-tmp-run";

pub enum Failure {
    /// The file is not as it was read.
    Changed,
    Io(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Makes `file` hold `content`, provided that it holds `expected` now. `None` expects no file.
///
/// A killed process leaves the old content or the new. Replacing a file syncs first, so a power cut does too.
/// A new file is not synced: it replaces nothing, and its command can be run again.
pub fn replace(file: &Path, expected: Option<Digest>, mut content: impl Read) -> Result<Digest, Failure> {
    let temporary = temporary_for(file);
    let write = || {
        let mut out = create(&temporary)?;
        let written = Digest::while_copying(&mut content, &mut out)?;
        if let Ok(old) = file.symlink_metadata() {
            out.set_permissions(old.permissions())?;
            out.sync_data()?;
        }
        // Windows may not replace a file that is open, and `content` may be reading the old one.
        drop((out, content));
        match expected {
            Some(expected) => exchange_if_unchanged(&temporary, file, expected)?,
            None => move_to_free_name(&temporary, file)?,
        }
        Ok(written)
    };
    let written = write();
    if written.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    written
}

/// Deletes `file`, provided that it holds `expected` now. One that is already gone is fine.
pub fn delete(file: &Path, expected: Option<Digest>) -> Result<(), Failure> {
    match Digest::of_file(file)? {
        None => return Ok(()),
        found if found != expected => return Err(Failure::Changed),
        Some(_) => {}
    }
    let temporary = temporary_for(file);
    rename_when_free(file, &temporary)?;
    if Digest::of_file(&temporary).ok().flatten() != expected {
        move_to_free_name(&temporary, file)?;
        return Err(Failure::Changed);
    }
    Ok(fs::remove_file(&temporary)?)
}

/// Renames, but never over another file.
pub fn move_to_free_name(old: &Path, new: &Path) -> Result<(), Failure> {
    match system::rename(old, new, system::Mode::KeepTarget) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Failure::Changed),
        Err(error) if is_unsupported(&error) && new.symlink_metadata().is_ok() => Err(Failure::Changed),
        Err(error) if is_unsupported(&error) => Ok(rename_when_free(old, new)?),
        outcome => Ok(outcome?),
    }
}

fn exchange_if_unchanged(temporary: &Path, file: &Path, expected: Digest) -> Result<(), Failure> {
    if Digest::of_file(file)? != Some(expected) {
        return Err(Failure::Changed);
    }
    match system::rename(temporary, file, system::Mode::Exchange) {
        Ok(()) if Digest::of_file(temporary).ok().flatten() == Some(expected) => Ok(fs::remove_file(temporary)?),
        Ok(()) => {
            system::rename(temporary, file, system::Mode::Exchange)?;
            Err(Failure::Changed)
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Failure::Changed),
        Err(error) if is_unsupported(&error) => Ok(rename_when_free(temporary, file)?),
        Err(error) => Err(error.into()),
    }
}

/// Windows refuses while an editor, a virus scanner or a sync client has the file open, which is mostly for a moment.
fn rename_when_free(old: &Path, new: &Path) -> io::Result<()> {
    for millis in [10, 40, 150, 400, 1_400] {
        match fs::rename(old, new) {
            Err(error) if is_held_open(&error) => std::thread::sleep(std::time::Duration::from_millis(millis)),
            outcome => return outcome,
        }
    }
    fs::rename(old, new)
}

pub fn is_held_open(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

/// A file system that lacks a mode calls it an invalid argument, and each system has its own code for the rest.
fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::ENOTSUP) {
        return true;
    }
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
}

/// The name is fixed, so that repeating a killed write clears what it left.
fn temporary_for(file: &Path) -> PathBuf {
    let name = xxhash_rust::xxh3::xxh3_64(file.file_name().unwrap_or_default().as_encoded_bytes());
    file.with_file_name(format!("{TEMPORARY}{name:016x}"))
}

fn create(temporary: &Path) -> io::Result<File> {
    File::create_new(temporary).or_else(|error| {
        match (error.kind(), temporary.parent()) {
            (ErrorKind::AlreadyExists, _) => fs::remove_file(temporary)?,
            (ErrorKind::NotFound, Some(folder)) => fs::create_dir_all(folder)?,
            _ => return Err(error),
        }
        File::create_new(temporary)
    })
}

/// The two kinds of rename that the standard library lacks.
mod system {
    use std::io;
    use std::path::Path;

    pub enum Mode {
        Exchange,
        KeepTarget,
    }

    #[cfg(any(target_os = "linux", target_os = "macos"))]
    pub fn rename(old: &Path, new: &Path, mode: Mode) -> io::Result<()> {
        use rustix::fs::{CWD, RenameFlags, renameat_with};

        let flags = if let Mode::Exchange = mode { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
        Ok(renameat_with(CWD, old, CWD, new, flags)?)
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    pub fn rename(_: &Path, _: &Path, _: Mode) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
