//! What each file held when the holder of the lock read it. A file is replaced or deleted only while it still holds that.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// A hash of a file's exact bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(u64);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_64(bytes))
    }

    /// `None` if there is no such file.
    pub fn of_file(file: &Path) -> io::Result<Option<Self>> {
        match File::open(file) {
            Ok(mut opened) => Self::while_copying(&mut opened, &mut io::sink()).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn while_copying(from: &mut impl Read, to: &mut impl io::Write) -> io::Result<Self> {
        let (mut hasher, mut buffer) = (Xxh3::new(), [0; 16 << 10]);
        loop {
            let length = from.read(&mut buffer)?;
            if length == 0 {
                return Ok(Self(hasher.digest()));
            }
            hasher.update(&buffer[..length]);
            to.write_all(&buffer[..length])?;
        }
    }
}

#[derive(Default)]
pub struct ReadLog(Mutex<HashMap<PathBuf, Digest>>);

impl ReadLog {
    fn entries(&self) -> MutexGuard<'_, HashMap<PathBuf, Digest>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first read counts, since what is written later may have been made from it.
    pub fn note_read(&self, file: &Path, digest: Digest) {
        self.entries().entry(file.to_owned()).or_insert(digest);
    }

    pub fn note_written(&self, file: &Path, digest: Digest) {
        self.entries().insert(file.to_owned(), digest);
    }

    pub fn forget(&self, file: &Path) -> Option<Digest> {
        self.entries().remove(file)
    }

    pub fn forget_all(&self) {
        self.entries().clear();
    }

    /// `None` for a file that was never read, and so must not be there.
    pub fn expected(&self, file: &Path) -> Option<Digest> {
        self.entries().get(file).copied()
    }
}
