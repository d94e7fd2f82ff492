//! Commit messages, which are sources like any file. They never change, but a clone may lack them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashMap;

use super::{Cause, FileError, RelPath, Workspace};

#[derive(Default)]
pub(super) struct Messages(Mutex<HashMap<RelPath, Option<String>>>);

impl Workspace {
    /// Reads the messages of the commits among `paths`, in one run of Git.
    pub fn load_messages<'p>(&self, paths: impl IntoIterator<Item = &'p RelPath>) {
        drop(self.messages_with(paths));
    }

    fn messages_with<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RelPath>,
    ) -> MutexGuard<'_, HashMap<RelPath, Option<String>>> {
        let mut known = self.messages.0.lock().unwrap_or_else(PoisonError::into_inner);
        let new = Vec::from_iter(paths.into_iter().filter(|path| path.is_commit() && !known.contains_key(*path)));
        let names = Vec::from_iter(new.iter().filter_map(|path| Some(format!("{}^{{commit}}", path.commit()?))));
        let mut objects = self.git().and_then(|git| git.blobs(&names)).unwrap_or_default().into_iter();
        for path in new {
            known.insert(path.clone(), objects.next().flatten().map(|object| message_of(&object)));
        }
        known
    }

    pub fn commit_message(&self, commit: &RelPath) -> Result<String, FileError> {
        let hint = "check the hash with `git log`; a shallow clone lacks older commits until `git fetch --unshallow`";
        let message = self.messages_with([commit]).get(commit).cloned().flatten();
        message.ok_or_else(|| Cause::other("is no commit of this clone", hint).at(commit))
    }
}

/// A commit object is its headers, a blank line and its message, in the encoding that a header may name.
fn message_of(object: &[u8]) -> String {
    let (headers, message) = object.split_at(memchr::memmem::find(object, b"\n\n").map_or(object.len(), |at| at + 2));
    let label = headers.split(|byte| *byte == b'\n').find_map(|line| line.strip_prefix(b"encoding "));
    label.and_then(Encoding::for_label).unwrap_or(UTF_8).decode(message).0.into_owned()
}
