//! The pre-commit hook. A shell script that is already there gains a marked block; any other hook is moved
//! aside and called from ours.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::block::Markers;
use crate::workspace::{CONFIG_FILE, Lock, Origin};

const SHEBANG: &str = "#!/bin/sh\n";
const ASIDE: &str = "pre-commit.before-llmwiki";
const CALL_ASIDE: &str =
    "before=\"$(dirname \"$0\")/pre-commit.before-llmwiki\"\nif [ -x \"$before\" ]; then exec \"$before\" \"$@\"; fi\n";

#[derive(Serialize)]
pub struct Change {
    pub hook: PathBuf,
    pub changed: bool,
    /// The user's own hook, which still runs.
    pub kept_existing: bool,
}

struct Hook {
    file: PathBuf,
    markers: Markers,
    /// Inside `.git`, where it is never committed.
    is_private: bool,
    prefix: String,
}

impl Hook {
    fn locate(lock: &Lock) -> Result<Self> {
        let git = lock.git()?;
        let folder = PathBuf::from(git.line(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?);
        let is_private = folder.starts_with(git.line(&["rev-parse", "--path-format=absolute", "--git-common-dir"])?);
        // Each wiki of a repository has a block of its own.
        let label = format!("llmwiki ./{}", git.prefix().replace(char::is_control, " "));
        let markers = Markers { begin: format!("# >>> {label} >>>"), end: format!("# <<< {label} <<<") };
        Ok(Self { file: folder.join("pre-commit"), markers, is_private, prefix: git.prefix().to_owned() })
    }

    /// Its text, if it is a shell script that Git runs.
    fn script(&self, lock: &Lock) -> Option<String> {
        let is_run = !self.file.is_symlink() && is_executable(&self.file);
        let text = String::from_utf8(is_run.then(|| lock.read_at(&self.file).ok())??).ok()?;
        let mut interpreter = text.lines().next()?.strip_prefix("#!")?.split(['/', ' ']);
        interpreter.any(|word| ["sh", "bash", "dash", "zsh"].contains(&word)).then_some(text)
    }

    fn block(&self, lock: &Lock, program: &Path) -> String {
        let quoted = |text: &str| shell_words::quote(text).into_owned();
        let marker = if lock.origin == Origin::Configured { CONFIG_FILE } else { lock.config.wiki.as_str() };
        // Graphical Git clients often have a bare PATH.
        let fallback = match self.is_private {
            true => format!(" || echo {}", quoted(&program.to_string_lossy().replace('\\', "/"))),
            false => " || true".into(),
        };
        let lines = [
            format!("if [ -e {} ]; then", quoted(&format!("./{}{marker}", self.prefix))),
            format!("  llmwiki_program=$(command -v llmwiki{fallback})"),
            "  if [ -x \"$llmwiki_program\" ]; then".into(),
            format!("    \"$llmwiki_program\" -C {} lint --staged || exit 1", quoted(&format!("./{}", self.prefix))),
            "  else".into(),
            "    echo 'llmwiki is not installed, so the wiki was not checked' >&2".into(),
            "  fi".into(),
            "fi\n".into(),
        ];
        self.markers.around(&lines.join("\n"), "")
    }
}

pub fn install(lock: &Lock, program: &Path) -> Result<Change> {
    let hook = Hook::locate(lock)?;
    let (aside, failed) = (hook.file.with_file_name(ASIDE), || format!("can't write {}", hook.file.display()));
    let old = match hook.script(lock) {
        Some(script) => script,
        None if hook.file.symlink_metadata().is_ok() => {
            anyhow::ensure!(
                aside.symlink_metadata().is_err(),
                "{} is in the way: move it, and try again",
                aside.display()
            );
            fs::rename(&hook.file, &aside).with_context(failed)?;
            // What was read under this name is gone from it.
            lock.remove_at(&hook.file)?;
            format!("{SHEBANG}{CALL_ASIDE}")
        }
        None if aside.symlink_metadata().is_ok() => format!("{SHEBANG}{CALL_ASIDE}"),
        None => SHEBANG.to_owned(),
    };
    let old = if old.contains('\n') { old } else { old + "\n" };
    // At the top, because the rest may well end in `exit` or `exec`.
    let below_shebang = old.find('\n').map_or(0, |newline| newline + 1);
    let place = hook.markers.find(&old).unwrap_or(below_shebang..below_shebang);
    let new = [&old[..place.start], &hook.block(lock, program), &old[place.end..]].concat();
    let changed = lock.write_at(&hook.file, new.as_bytes())?;
    make_executable(&hook.file).with_context(failed)?;
    let kept_existing = [&old[..place.start], &old[place.end..]].concat() != SHEBANG;
    Ok(Change { changed, kept_existing, hook: hook.file })
}

pub fn uninstall(lock: &Lock) -> Result<Change> {
    let hook = Hook::locate(lock)?;
    let Some((old, block)) = hook.script(lock).and_then(|old| hook.markers.find(&old).map(|block| (old, block))) else {
        return Ok(Change { changed: false, kept_existing: hook.file.exists(), hook: hook.file });
    };
    let rest = [&old[..block.start], &old[block.end..]].concat();
    let restored = match rest.strip_prefix(SHEBANG) {
        Some("") => lock.remove_at(&hook.file),
        Some(CALL_ASIDE) => fs::rename(hook.file.with_file_name(ASIDE), &hook.file).map_err(Into::into),
        _ => lock.write_at(&hook.file, rest.as_bytes()).map(drop),
    };
    restored.with_context(|| format!("can't restore {}", hook.file.display()))?;
    Ok(Change { changed: true, kept_existing: rest != SHEBANG, hook: hook.file })
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0)
}

#[cfg(unix)]
fn make_executable(file: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(file, fs::Permissions::from_mode(file.metadata()?.permissions().mode() | 0o111))
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> std::io::Result<()> {
    Ok(())
}
