//! Which branch is the one that the others are merged into.

use super::Workspace;

/// The default branch's usual names, for a clone whose remote doesn't say.
const USUAL: [&str; 3] = ["refs/heads/main", "refs/heads/master", "refs/heads/trunk"];
const REMOTE_HEAD: &str = "refs/remotes/origin/HEAD";

impl Workspace {
    /// Whether this is work that will be merged into a default branch which already has the wiki's index or log.
    pub fn is_on_side_branch(&self) -> bool {
        *self.is_on_side_branch.get_or_init(|| self.find_side_branch().unwrap_or(false))
    }

    /// The hashes of the commits that these lead to and the default branch lacks, a line each.
    pub fn unmerged_commits(&self, tips: &[&str]) -> String {
        let list = || {
            let git = self.git().ok()?;
            let remote = git.line(&["symbolic-ref", "--quiet", REMOTE_HEAD]).ok();
            let remote = remote.map(|it| it.replace("remotes/origin", "heads"));
            let existing = |branches: &[&str]| {
                let names = branches.iter().flat_map(|it| [it.to_string(), it.replacen("heads", "remotes/origin", 1)]);
                let names = Vec::from_iter(names);
                let found = names.iter().zip(git.blobs(&names).ok()?).filter(|(_, commit)| commit.is_some());
                Some(Vec::from_iter(found.map(|(name, _)| name.clone()))).filter(|found| !found.is_empty())
            };
            // With no branch of a usual name, this one is the default.
            let branches =
                [remote.as_deref().as_slice(), &USUAL, &["refs/heads/develop"]].into_iter().find_map(existing)?;
            let branches = Vec::from_iter(branches.iter().map(String::as_str));
            git.line(&[&["rev-list"], tips, &["--not"], &branches, &["--"]].concat()).ok()
        };
        list().unwrap_or_default()
    }

    fn find_side_branch(&self) -> Option<bool> {
        let git = self.git().ok()?;
        let head = git.line(&["symbolic-ref", "--quiet", "HEAD"]).unwrap_or_default();
        if USUAL.contains(&head.as_str()) {
            return Some(false);
        }
        let remote = git.line(&["symbolic-ref", "--quiet", REMOTE_HEAD]).ok();
        let name = remote.as_deref().and_then(|remote| remote.strip_prefix("refs/remotes/origin/"));
        if name.is_some() && name == head.strip_prefix("refs/heads/") {
            return Some(false);
        }
        // A pull request's checkout in CI has the remote's branches, and none of its own.
        let fetched = USUAL.map(|branch| branch.replace("heads", "remotes/origin"));
        let branches = remote.iter().chain(&fetched).map(String::as_str).chain(USUAL);
        let listings = ["index.md", "log.md"].map(|name| self.config.wiki.join(name));
        let names = branches.flat_map(|branch| listings.iter().map(move |file| (branch, file)));
        let names = Vec::from_iter(names.map(|(branch, file)| format!("{branch}:{}{file}", git.prefix())));
        Some(git.blobs(&names).ok()?.iter().any(Option::is_some))
    }
}
