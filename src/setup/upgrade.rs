//! Moves a wiki on to the newest stored format.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::init::new_settings;
use crate::workspace::{CONFIG_FILE, FORMAT, Lock, RelPath};

#[derive(Serialize)]
pub struct Upgraded {
    pub from: u32,
    pub to: u32,
    pub updated: Vec<RelPath>,
}

pub fn upgrade(lock: &Lock) -> Result<Upgraded> {
    let (file, from) = (RelPath::root().join(CONFIG_FILE), lock.config.format);
    let mut upgraded = Upgraded { from, to: FORMAT, updated: Vec::new() };
    if from < FORMAT {
        let settings =
            lock.read_optional(&file)?.map_or_else(|| new_settings(&lock.config), |old| with_newest_format(&old))?;
        lock.write(&file, settings)?;
        upgraded.updated.push(file);
    }
    Ok(upgraded)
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
