//! What is known about each folder, worked out once: symbolic links above it, and the ignore rules in force.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{IGNORE_FILE, PAGE_LIMIT, RelPath, Workspace, decode, read_limited};

/// The file that marks a folder as the output of `llmwiki site`.
pub const SITE_MARKER: &str = ".llmwiki-site";

#[derive(Default)]
pub(super) struct Folders(RwLock<HashMap<RelPath, Arc<Folder>>>);

#[derive(Clone, Default)]
pub(super) struct Folder {
    pub behind_symlink: bool,
    pub in_site: bool,
    git: Rules,
    own: Rules,
}

/// The ignore files from the root down to a folder.
#[derive(Clone, Default)]
struct Rules {
    files: Vec<(RelPath, Arc<Gitignore>)>,
    folder_ignored: bool,
}

impl Rules {
    fn ignore(&self, path: &RelPath, is_folder: bool) -> bool {
        let verdict = |(folder, rules): &(RelPath, Arc<Gitignore>)| {
            let matched = rules.matched(path.below(folder)?, is_folder);
            (!matched.is_none()).then(|| matched.is_ignore())
        };
        self.folder_ignored || self.files.iter().rev().find_map(verdict).unwrap_or(false)
    }
}

impl Workspace {
    pub(super) fn folder(&self, path: &str) -> Arc<Folder> {
        if let Some(known) = self.folders.0.read().unwrap_or_else(PoisonError::into_inner).get(path) {
            return known.clone();
        }
        // A loop and not recursion: a citation can name a path of any depth.
        let ends = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at)).chain([path.len()]);
        let mut folders = self.folders.0.write().unwrap_or_else(PoisonError::into_inner);
        let mut current = Arc::new(Folder::default());
        for end in ends.take(MAX_DEPTH) {
            let step = RelPath::root().join(&path[..end]);
            current = folders.entry(step.clone()).or_insert_with(|| Arc::new(self.examine(&step, &current))).clone();
        }
        if path.matches('/').count() + 2 > MAX_DEPTH {
            return Arc::new(Folder { behind_symlink: true, ..Folder::default() });
        }
        current
    }

    fn examine(&self, path: &RelPath, parent: &Folder) -> Folder {
        let mut folder = parent.clone();
        if path.is_root() {
            self.add_rules(&mut folder.git, path, ".git/info/exclude");
            self.add_rules(&mut folder.own, path, IGNORE_FILE);
        } else {
            folder.behind_symlink = parent.behind_symlink || self.absolute(path).is_symlink();
            folder.git.folder_ignored = parent.git.ignore(path, true);
            folder.own.folder_ignored = parent.own.ignore(path, true);
        }
        if !folder.behind_symlink {
            folder.in_site |= !path.is_root() && self.absolute(path).join(SITE_MARKER).is_file();
            self.add_rules(&mut folder.git, path, ".gitignore");
        }
        folder
    }

    fn add_rules(&self, rules: &mut Rules, folder: &RelPath, name: &str) {
        let Ok(text) = read_limited(&self.absolute(&folder.join(name)), PAGE_LIMIT).and_then(decode) else {
            return;
        };
        let mut builder = GitignoreBuilder::new("");
        for line in text.lines() {
            // Like Git, pass over a pattern that doesn't parse.
            let _ = builder.add_line(None, line);
        }
        if let Some(built) = builder.build().ok().filter(|built| !built.is_empty()) {
            rules.files.push((folder.clone(), Arc::new(built)));
        }
    }

    /// Whether Git ignores this file, which need not exist. The user's global rules don't count: no clone has them.
    pub fn is_git_ignored(&self, path: &RelPath) -> bool {
        self.folder(path.folder()).git.ignore(path, false)
    }

    /// Whether `.llmwikiignore` leaves this file out.
    pub fn is_left_out(&self, path: &RelPath) -> bool {
        self.folder(path.folder()).own.ignore(path, false)
    }
}

/// Deeper folders are not examined, and so never trusted.
const MAX_DEPTH: usize = 256;

impl Folder {
    pub fn is_git_ignored(&self) -> bool {
        self.git.folder_ignored
    }

    pub fn is_left_out(&self) -> bool {
        self.own.folder_ignored
    }
}
