//! Storing the pages of older formats in the newest. Each is whole before and after, so a kill loses nothing.

use anyhow::Result;
use rayon::prelude::*;

use crate::claims::carry_verdicts;
use crate::evidence::{assess, upgrade_pins};
use crate::wiki::rewrite::{self, Rewrite, Saved};
use crate::wiki::{Snapshot, proposal};
use crate::workspace::{Lock, RelPath};

/// Upgrades the pages at `paths`, or all. What holds a hash of another page comes first, while that is as it was.
pub fn upgrade_pages(lock: &Lock, paths: &[RelPath], saved: &mut Saved) -> Result<()> {
    let wiki = Snapshot::new(lock);
    for proposed in wiki.proposed().iter().filter_map(|path| proposal::load(lock, path).ok()) {
        if proposed.page.needs_upgrade() && proposed.page.check_storable().is_ok() {
            let mut after = proposed.page.clone();
            carry_verdicts(&wiki, &proposed.page, &mut after);
            proposal::save(lock, &after)?;
            saved.changed.push(proposal::file(lock, &after.path));
        }
    }
    let mut pages = wiki.pages();
    pages.retain(|page| page.needs_upgrade() && page.path.is_selected_by(paths));
    let pages = assess(&wiki, &pages);
    let rewrites = upgrade_pins(&wiki.sources, &pages).into_par_iter().zip(&pages).map(|(after, before)| {
        let mut after = after.unwrap_or_else(|| before.page.clone());
        carry_verdicts(&wiki, before.page, &mut after);
        Rewrite::new(before.page, after)
    });
    rewrite::save_all(lock, &wiki, rewrites.collect(), saved)
}
