//! The commits that have changed some lines, as `git log -L` follows them through moves and renames.

use std::ops::RangeInclusive;

use super::{RelPath, Workspace};

/// How many commits of some lines are looked at, from the newest.
const MOST_COMMITS: &str = "--max-count=80";

/// What one commit did to the lines.
pub struct LineChange {
    pub commit: RelPath,
    pub removed: String,
    pub added: String,
}

impl Workspace {
    /// Newest first, and only commits of the default branch, since any other may yet be rewritten. The lines are taken
    /// to stand in `HEAD` where they do today.
    pub fn changes_to(&self, places: &[(&RelPath, RangeInclusive<usize>)]) -> Vec<LineChange> {
        let Ok(git) = self.git() else { return Vec::new() };
        let paths = Vec::from_iter(places.iter().map(|(path, _)| format!("{}{path}", git.prefix())));
        let texts = git.blobs(&Vec::from_iter(paths.iter().map(|path| format!("HEAD:{path}")))).unwrap_or_default();
        // Git refuses them all if one lies outside its file.
        let mut ranges = Vec::new();
        for (((_, lines), path), text) in places.iter().zip(&paths).zip(texts) {
            let last = memchr::memchr_iter(b'\n', &text.unwrap_or_default()).count().min(*lines.end());
            ranges.extend((*lines.start() <= last).then(|| format!("-L{},{last}:{path}", lines.start())));
        }
        if ranges.is_empty() {
            return Vec::new();
        }
        let options = "log --no-merges --no-color --no-show-signature --no-follow --format=%x00%H";
        let options = options.split(' ').chain([MOST_COMMITS]).chain(ranges.iter().map(String::as_str)).chain(["HEAD"]);
        let log = git.run(&Vec::from_iter(options)).unwrap_or_default();
        let unmerged = self.unmerged_commits(&["HEAD"]);
        let read = |entry: &str| {
            let (hash, patch) = entry.split_once('\n').filter(|(hash, _)| !unmerged.contains(hash))?;
            let side = |sign: char, header: &str| {
                let lines = patch.lines().filter(|line| !line.starts_with(header));
                lines.filter_map(|line| line.strip_prefix(sign)).flat_map(|line| [line, "\n"]).collect()
            };
            // Ten digits stay unique in a repository of any likely size.
            Some(LineChange {
                commit: RelPath::of_commit(hash.get(..10)?)?,
                removed: side('-', "--- "),
                added: side('+', "+++ "),
            })
        };
        String::from_utf8_lossy(&log).split('\0').filter_map(read).collect()
    }
}
