//! The only way to change a file: hold the [`Lock`], write a temporary file, rename it into place.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

use anyhow::Result;

use super::{Cause, RelPath, Workspace, fault};

const TEMPORARY: &str = ".llmwiki-tmp-";

pub(super) fn is_leftover(name: &str) -> bool {
    name.starts_with(TEMPORARY)
}

/// The right to write, held by one process at a time. The system releases it if the process dies.
pub struct Lock<'a> {
    workspace: &'a Workspace,
    _held: File,
}

impl Workspace {
    /// Waits for other writers. Read what you mean to change only after this returns.
    pub fn lock(&self) -> Result<Lock<'_>> {
        let held = self.lock_file().and_then(|file| file.lock().map(|()| file)).map_err(|error| {
            fault(format!("can't lock {}: {error}", self.root.display()), "use a file system that supports locks")
        })?;
        Ok(Lock { workspace: self, _held: held })
    }

    /// Locking the root folder itself leaves no file behind.
    #[cfg(unix)]
    fn lock_file(&self) -> io::Result<File> {
        File::open(&self.root)
    }

    #[cfg(not(unix))]
    fn lock_file(&self) -> io::Result<File> {
        let root = xxhash_rust::xxh3::xxh3_64(self.root.as_os_str().as_encoded_bytes());
        File::create(std::env::temp_dir().join(format!("llmwiki-{root:016x}.lock")))
    }
}

impl Deref for Lock<'_> {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        self.workspace
    }
}

impl Lock<'_> {
    /// Makes `path` hold `content`, and says whether that changed anything.
    pub fn write(&self, path: &RelPath, content: impl AsRef<[u8]>) -> Result<bool> {
        self.refuse_symlinks(path)?;
        self.write_at(&self.absolute(path), content.as_ref()).map_err(|error| failed("write", path, &error))
    }

    /// Like [`Self::write`], for a place that the user or Git named, which may lie outside the root.
    ///
    /// A killed process leaves the old content or the new. Replacing a file syncs first, so a power cut does too.
    /// A new file is not synced: it replaces nothing, and its command can be run again.
    pub fn write_at(&self, file: &Path, content: &[u8]) -> io::Result<bool> {
        let old = file.symlink_metadata().ok();
        if old.as_ref().is_some_and(|old| old.len() == content.len() as u64) && fs::read(file)? == content {
            return Ok(false);
        }
        replace(file, old, &mut &*content).map(|()| true)
    }

    /// Like [`Self::write`], for content that may be too large to hold.
    pub fn write_from(&self, path: &RelPath, content: &mut impl Read) -> Result<()> {
        self.refuse_symlinks(path)?;
        let file = self.absolute(path);
        replace(&file, file.symlink_metadata().ok(), content).map_err(|error| failed("write", path, &error))
    }

    pub fn rename(&self, old: &RelPath, new: &RelPath) -> Result<()> {
        self.refuse_symlinks(old)?;
        self.refuse_symlinks(new)?;
        self.create_folder(&new.parent())?;
        fs::rename(self.absolute(old), self.absolute(new)).map_err(|error| failed("move", old, &error))
    }

    /// Deletes a file, if it is there.
    pub fn remove(&self, path: &RelPath) -> Result<()> {
        if self.folder(path.folder()).behind_symlink {
            return Err(Cause::Symlink.at(path).into());
        }
        match fs::remove_file(self.absolute(path)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed("delete", path, &error)),
            _ => Ok(()),
        }
    }

    /// Deletes a file, and the folders below `top` that this leaves empty.
    pub fn remove_and_prune(&self, path: &RelPath, top: &RelPath) -> Result<()> {
        self.remove(path)?;
        let mut folder = path.parent();
        while folder != *top && folder.is_in(top) && fs::remove_dir(self.absolute(&folder)).is_ok() {
            folder = folder.parent();
        }
        Ok(())
    }

    pub fn create_folder(&self, path: &RelPath) -> Result<()> {
        self.refuse_symlinks(path)?;
        fs::create_dir_all(self.absolute(path)).map_err(|error| failed("create", path, &error))
    }

    /// Keeps a folder of scratch files out of Git, even where `init` never wrote a `.gitignore`.
    pub fn keep_out_of_git(&self, folder: &RelPath) -> Result<()> {
        if !self.folder(folder.as_str()).is_git_ignored() {
            self.write(&folder.join(".gitignore"), "*\n")?;
        }
        Ok(())
    }

    fn refuse_symlinks(&self, path: &RelPath) -> Result<()> {
        if self.folder(path.folder()).behind_symlink || self.is_symlink(path) {
            return Err(Cause::Symlink.at(path).into());
        }
        Ok(())
    }
}

fn replace(file: &Path, old: Option<fs::Metadata>, content: &mut impl Read) -> io::Result<()> {
    // The name is fixed, so that repeating a killed write clears what it left.
    let name = xxhash_rust::xxh3::xxh3_64(file.file_name().unwrap_or_default().as_encoded_bytes());
    let temporary = file.with_file_name(format!("{TEMPORARY}{name:016x}"));
    let written = create(&temporary).and_then(|mut out| {
        io::copy(content, &mut out)?;
        if let Some(old) = old {
            out.set_permissions(old.permissions())?;
            out.sync_data()?;
        }
        drop(out);
        fs::rename(&temporary, file)
    });
    if written.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    written
}

fn create(temporary: &Path) -> io::Result<File> {
    File::create_new(temporary).or_else(|error| {
        match (error.kind(), temporary.parent()) {
            (io::ErrorKind::AlreadyExists, _) => fs::remove_file(temporary)?,
            (io::ErrorKind::NotFound, Some(folder)) => fs::create_dir_all(folder)?,
            _ => return Err(error),
        }
        File::create_new(temporary)
    })
}

fn failed(verb: &str, path: &RelPath, error: &io::Error) -> anyhow::Error {
    fault(
        format!("can't {verb} {path}: {error}"),
        "the file is as it was; check free space and permissions, then run the command again",
    )
}
