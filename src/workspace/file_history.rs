//! The committed versions of files. A walk of Git's history can take seconds, so one serves all the files of a run.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::RelPath;
use super::git::Git;

/// How many versions of one file are kept, from the newest.
const MOST_VERSIONS: usize = 40;

#[derive(Clone)]
pub struct CommittedVersion {
    /// A revision that has it.
    pub commit: String,
    pub object: String,
}

#[derive(Default)]
pub struct FileHistory(Mutex<State>);

#[derive(Default)]
struct State {
    /// The files that the next walk takes in.
    expected: BTreeSet<RelPath>,
    walked: HashMap<RelPath, Vec<CommittedVersion>>,
}

impl FileHistory {
    /// Notes that a file may be asked about.
    pub fn expect(&self, path: &RelPath) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).expected.insert(path.clone());
    }

    /// Newest first.
    pub fn versions(&self, git: &Git, path: &RelPath) -> Vec<CommittedVersion> {
        let State { expected, walked } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !walked.contains_key(path) {
            let mut paths = std::mem::take(expected);
            paths.insert(path.clone());
            paths.retain(|path| !walked.contains_key(path));
            walked.extend(paths.iter().map(|path| (path.clone(), Vec::new())));
            for (path, version) in walk(git, &paths) {
                let versions = walked.entry(path).or_default();
                match versions.iter().position(|known| known.object == version.object) {
                    // The commit that made a version says more than one that replaced it.
                    Some(at) => versions[at] = version,
                    None => versions.extend((versions.len() < MOST_VERSIONS).then_some(version)),
                }
            }
        }
        walked[path].clone()
    }
}

/// Both sides of each change, since a version that a merge made shows only as what a later commit replaced.
fn walk(git: &Git, paths: &BTreeSet<RelPath>) -> Vec<(RelPath, CommittedVersion)> {
    let input = String::from_iter(paths.iter().map(|path| format!("{}{path}\n", git.prefix())));
    // Without --full-history, Git leaves out the side of a merge whose version lost.
    let options = "log --full-history --no-follow --no-show-signature --no-renames --raw --root --no-abbrev -z --format=%H --stdin";
    let output = git.run_with_input(&Vec::from_iter(options.split(' ')), format!("HEAD\n--\n{input}").as_bytes());
    let output = String::from_utf8_lossy(&output.unwrap_or_default()).into_owned();
    let (mut fields, mut commit, mut all) =
        (output.split('\0').map(|field| field.trim_start_matches('\n')), "", Vec::new());
    while let Some(field) = fields.next() {
        let [_, _, old, new, _] = Vec::from_iter(field.split(' '))[..] else {
            commit = field;
            continue;
        };
        let Some(path) = fields.next().and_then(|path| git.path(path)) else { continue };
        for (object, commit) in [(new, commit.to_owned()), (old, format!("{commit}^"))] {
            let exists = object.bytes().any(|digit| digit != b'0');
            all.extend(exists.then(|| (path.clone(), CommittedVersion { commit, object: object.to_owned() })));
        }
    }
    all
}
