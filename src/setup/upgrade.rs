//! Moves a wiki on to the newest stored format.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::commands::{self, Missing};
use super::init::new_settings;
use crate::claims::carry_verdicts;
use crate::evidence::{assess, upgrade_pins};
use crate::wiki::rewrite::{self, Rewrite, Saved};
use crate::wiki::{Page, Snapshot};
use crate::workspace::{CONFIG_FILE, FORMAT, FileError, Lock, RelPath};

#[derive(Serialize)]
pub struct Upgraded {
    pub from: u32,
    pub to: u32,
    pub updated: Vec<RelPath>,
    /// Pages whose frontmatter would have been damaged. Their older pins go on working.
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
    // The settings come first, so an older release never meets a pin that it can't read.
    let mut saved = Saved::default();
    lock.retrying(|| upgrade_pages(lock, &mut saved))?;
    upgraded.updated.extend(saved.changed);
    upgraded.left.extend(saved.left);
    Ok(upgraded)
}

fn upgrade_pages(lock: &Lock, saved: &mut Saved) -> Result<()> {
    let wiki = Snapshot::new(lock);
    // A judge's task names its claims by their old keys.
    let is_free = |page: &&Page| page.bad_frontmatter.is_none() && !page.awaits_verdicts();
    let pages = assess(&wiki, &Vec::from_iter(wiki.pages().into_iter().filter(is_free)));
    let rewrites = upgrade_pins(&wiki.sources, &pages).into_iter().zip(&pages).filter_map(|(after, before)| {
        let mut after = after?;
        carry_verdicts(&wiki, before, &mut after);
        Some(Rewrite::new(before.page, after))
    });
    rewrite::save_all(lock, &wiki, rewrites.collect(), saved)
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
