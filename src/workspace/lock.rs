//! The right to write: one process at a time, with a note on disk that tells the next one if this one was killed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::Result;
use jiff::Timestamp;

use super::ledger::ReadLog;
use super::swap::RUN_NOTE;
use super::{PAGE_LIMIT, RelPath, Workspace, fault, is_collision, read_limited};

/// How often a change is made afresh for files that are saved under it.
const MOST_TRIES: usize = 5;

/// A workspace whose reads are remembered, and which can therefore be written. The system releases the lock if the
/// process dies.
pub struct Lock {
    workspace: Workspace,
    /// The last job that was begun, by this run or by a killed one, and when.
    job: Mutex<Option<(String, Timestamp)>>,
    first_write: Once,
    _held: File,
}

impl Workspace {
    /// Waits for other writers. Only a file that is read through the lock can be replaced through it.
    pub fn lock(&self) -> Result<Lock> {
        let held = self.lock_file().and_then(|file| file.lock().map(|()| file)).map_err(|error| {
            fault(format!("can't lock {}: {error}", self.root.display()), "use a file system that supports locks")
        })?;
        let workspace = Workspace { ledger: Some(ReadLog::default()), ..self.reopened() };
        let lock = Lock { workspace, job: Mutex::default(), first_write: Once::new(), _held: held };
        lock.clear_up_after_kill();
        Ok(lock)
    }

    /// Runs `change` under the lock, and again from its start if someone saves a file between its read and its write.
    /// So `change` must be able to finish what it began, as it must after a kill.
    pub fn change<T>(&self, mut change: impl FnMut(&Lock) -> Result<T>) -> Result<T> {
        let lock = self.lock()?;
        lock.retrying(|| change(&lock))
    }

    /// Whether what is read here may be written back.
    pub fn is_locked(&self) -> bool {
        self.ledger.is_some()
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

impl Lock {
    /// Like [`Workspace::change`], for a step that reads afresh everything that it writes.
    pub fn retrying<T>(&self, step: impl FnMut() -> Result<T>) -> Result<T> {
        try_again_after(step, || self.ledger().forget_all())
    }

    /// The same for a step that reads and writes one file. What was read of other files still counts.
    pub fn redoing<T>(&self, file: &RelPath, step: impl FnMut() -> Result<T>) -> Result<T> {
        try_again_after(step, || {
            self.ledger().forget(&self.absolute(file));
        })
    }

    /// Notes what this run is about to do, and returns the time to date it with. A job that a killed run began keeps
    /// that run's time, so its log entry is not doubled.
    pub fn begin(&self, job: &str) -> Timestamp {
        let began = self.unfinished(job).unwrap_or_else(|| self.now());
        *self.job() = Some((job.to_owned(), began));
        self.note_writing();
        self.write_note(&format!("{began} {job}"));
        began
    }

    /// When `job` was begun, if the run that began it didn't reach its end.
    pub fn unfinished(&self, job: &str) -> Option<Timestamp> {
        self.job().as_ref().filter(|(begun, _)| begun == job).map(|(_, began)| *began)
    }

    fn job(&self) -> MutexGuard<'_, Option<(String, Timestamp)>> {
        self.job.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn ledger(&self) -> &ReadLog {
        self.workspace.ledger.as_ref().expect("a lock is always made with a ledger")
    }

    pub(super) fn note_writing(&self) {
        self.first_write.call_once(|| {
            let _ = File::create_new(self.root.join(RUN_NOTE));
        });
    }

    /// The note only makes recovery tidier, so a run goes on without one.
    fn write_note(&self, text: &str) {
        let file = self.root.join(RUN_NOTE);
        if !file.is_symlink() {
            let _ = File::create(file).and_then(|mut note| note.write_all(text.as_bytes()));
        }
    }

    fn clear_up_after_kill(&self) {
        let Ok(note) = read_limited(&self.root.join(RUN_NOTE), PAGE_LIMIT) else { return };
        if let Some((time, job)) = String::from_utf8_lossy(&note).split_once(' ')
            && let Ok(began) = time.parse()
        {
            *self.job() = Some((job.to_owned(), began));
        }
        self.note_writing();
        for file in self.leftovers() {
            let _ = self.discard(&file);
            self.prune(&file.parent());
        }
        self.settle_records();
    }
}

fn try_again_after<T>(mut step: impl FnMut() -> Result<T>, forget: impl Fn()) -> Result<T> {
    for _ in 1..MOST_TRIES {
        match step() {
            Err(error) if is_collision(&error) => forget(),
            outcome => return outcome,
        }
    }
    step()
}

impl Deref for Lock {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.first_write.is_completed() {
            let _ = fs::remove_file(self.root.join(RUN_NOTE));
        }
    }
}
