//! Moves a wiki on to the newest stored format.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::commands::{self, Missing};
use super::init::{add_git_rules_for_records, new_settings};
use crate::lint::upgrade_pages;
use crate::wiki::rewrite::Saved;
use crate::wiki::seen::{self, Seen};
use crate::wiki::{Page, Snapshot};
use crate::workspace::{CONFIG_FILE, FORMAT, FileError, Lock, Origin, RelPath, Workspace};

#[derive(Serialize)]
pub struct Upgraded {
    pub from: u32,
    pub to: u32,
    pub updated: Vec<RelPath>,
    /// Pages whose frontmatter would have been damaged. They are still read as they are.
    pub left: Vec<FileError>,
    /// Agent commands that someone has edited, which stay as they are.
    pub edited_commands: Vec<RelPath>,
}

pub fn upgrade(lock: &Lock) -> Result<Upgraded> {
    let (file, from) = (RelPath::root().join(CONFIG_FILE), lock.config.format);
    let commands = commands::install(lock, Missing::Leave)?;
    let mut upgraded = Upgraded {
        from,
        to: FORMAT,
        updated: commands.updated,
        left: commands.skipped,
        edited_commands: commands.edited,
    };
    if from < FORMAT {
        let settings =
            lock.read_optional(&file)?.map_or_else(|| new_settings(&lock.config), |old| with_newest_format(&old))?;
        lock.write(&file, settings)?;
        upgraded.updated.push(file);
    }
    upgraded.updated.extend(add_git_rules_for_records(lock)?);
    if let Ok(Some(seen)) = Seen::load(lock) {
        upgraded.updated.extend(seen.save(lock)?.then(seen::path));
    }
    // The settings come first, so that an older release never meets a page that it would misread.
    let mut saved = Saved::default();
    lock.retrying(|| upgrade_pages(lock, &[], &mut saved))?;
    upgraded.updated.extend(saved.changed);
    upgraded.left.extend(saved.left);
    Ok(upgraded)
}

/// Whether a command that writes must upgrade first. A folder with no settings is left so until it has a page of ours.
pub fn needs_upgrade(workspace: &Workspace) -> bool {
    let has_older_pages =
        || Snapshot::new(workspace).skim(|_, text| Page::may_be_of_older_format(text)).contains(&true);
    match workspace.origin {
        Origin::Configured => workspace.config.format < FORMAT,
        Origin::Conventional => has_older_pages(),
        Origin::Bare => false,
    }
}

/// All else keeps its bytes.
fn with_newest_format(settings: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Stated {
        format: Option<toml::Spanned<u32>>,
    }
    let newline = if settings.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(match toml::from_str::<Stated>(settings)?.format.map(|format| format.span()) {
        Some(span) => format!("{}{FORMAT}{}", &settings[..span.start], &settings[span.end..]),
        None => format!("format = {FORMAT}{newline}{settings}"),
    })
}
