//! Keeping what llmwiki makes from private files out of Git, without naming it in a file that Git tracks.

use anyhow::Result;

use super::git::Git;
use super::{Lock, RelPath, fault};
use std::sync::Mutex;

const HEADING: &str = "# llmwiki: made from files that Git ignores";

/// Pages are saved side by side, and those of one folder share its rules.
static FOLDER_RULES: Mutex<()> = Mutex::new(());

/// A path as a gitignore pattern that matches only itself.
pub fn literal_pattern(path: &str) -> String {
    let escaped: String = path.chars().flat_map(|c| "*?[".contains(c).then_some('\\').into_iter().chain([c])).collect();
    escaped.strip_suffix(' ').map_or(escaped.clone(), |start| format!("{start}\\ "))
}

impl Lock {
    /// Keeps a folder out of Git, even where `init` never wrote a `.gitignore`.
    pub fn keep_out_of_git(&self, folder: &RelPath) -> Result<()> {
        let rules = folder.join(".gitignore");
        if self.is_ignored_folder(folder) || self.is_excluded_whole(&rules) {
            return Ok(());
        }
        if self.exists(&rules) {
            return Err(fault(format!("{rules} lets Git track what llmwiki keeps private"), "make `*` its last line"));
        }
        self.write(&rules, "*\n").map(drop)
    }

    fn is_excluded_whole(&self, rules: &RelPath) -> bool {
        self.read_optional(rules).ok().flatten().is_some_and(|text| text.trim_end().lines().last() == Some("*"))
    }

    /// Called before each write, so that no command can forget it.
    pub(super) fn guard_private_folders(&self, path: &RelPath) -> Result<()> {
        let [_, own] = self.own_folders();
        let folder = [self.config.private_folder(), own].into_iter().find(|folder| path.is_in(folder));
        match folder {
            Some(folder) if *path != folder.join(".gitignore") && !self.is_tracked(path) => {
                self.keep_out_of_git(&folder)
            }
            _ => Ok(()),
        }
    }

    /// Makes this clone's Git ignore each of `private`, and takes back earlier such rules for `no_longer`.
    pub fn exclude(&self, private: &[RelPath], no_longer: &[RelPath]) -> Result<()> {
        if private.is_empty() && no_longer.is_empty() {
            return Ok(());
        }
        let written = match self.git() {
            Ok(git) => self.exclude_in(&git, private, no_longer),
            Err(_) => private.iter().try_for_each(|file| self.ignore_in_folder(file).map(drop)),
        };
        self.forget_privacy();
        written
    }

    fn exclude_in(&self, git: &Git, private: &[RelPath], no_longer: &[RelPath]) -> Result<()> {
        let file = git.top().join(git.line(&["rev-parse", "--git-path", "info/exclude"])?);
        let rule = |path: &RelPath| format!("/{}", literal_pattern(&format!("{}{path}", git.prefix())));
        let old = String::from_utf8_lossy(&self.read_at(&file).unwrap_or_default()).into_owned();
        // The user's own rules stand above the heading, and are never taken back.
        let (theirs, ours) = old.split_once(HEADING).unwrap_or((&old, ""));
        let before = Vec::from_iter(ours.lines().filter(|line| !line.is_empty()).map(str::to_owned));
        let mut rules = before.clone();
        rules.retain(|line| no_longer.iter().all(|path| rule(path) != *line));
        rules.extend(private.iter().map(rule).filter(|line| !before.contains(line)));
        if rules != before {
            let gap = if theirs.is_empty() || theirs.ends_with('\n') { "" } else { "\n" };
            self.write_at(&file, format!("{theirs}{gap}{HEADING}\n{}\n", rules.join("\n")).as_bytes())?;
        }
        Ok(())
    }

    /// By a rule in the file's own folder, which outranks all others. A new `.gitignore` ignores itself too.
    pub(super) fn ignore_in_folder(&self, file: &RelPath) -> Result<bool> {
        let _one_at_a_time = FOLDER_RULES.lock();
        let (rules, rule) = (file.parent().join(".gitignore"), format!("/{}", literal_pattern(file.name())));
        let old = self.read_optional(&rules)?.unwrap_or(format!("{HEADING}\n/.gitignore\n"));
        Ok(old.lines().all(|line| line != rule) && self.write(&rules, format!("{}\n{rule}\n", old.trim_end()))?)
    }

    pub(super) fn stop_ignoring_in_folder(&self, file: &RelPath) -> Result<bool> {
        if !self.is_git_ignored(file) {
            return Ok(false);
        }
        let _one_at_a_time = FOLDER_RULES.lock();
        let (rules, rule) = (file.parent().join(".gitignore"), format!("/{}\n", literal_pattern(file.name())));
        let ours = self.read_optional(&rules)?.filter(|old| old.starts_with(HEADING));
        ours.map_or(Ok(false), |old| self.write(&rules, old.replace(&rule, "")))
    }
}
