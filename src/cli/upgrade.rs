use anyhow::Result;

use super::output::{GOOD, report_skipped, say};
use super::{Context, Exit};
use crate::setup::upgrade;

/// Move the wiki on to the newest stored format
///
/// Citations that are intact or moved get pins that know their language. No prose changes, and what is stale stays
/// stale. Older releases refuse the wiki afterwards, so everyone who shares it should install this one first. Until
/// then it is written in the format that it has. Agent commands that nobody has edited are replaced.
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(context: &Context, _: Arguments) -> Result<Exit> {
    let upgraded = upgrade(&context.rooted_workspace()?.lock()?)?;
    report_skipped(&upgraded.left);
    context.emit(&upgraded, |text| {
        if upgraded.updated.is_empty() {
            say!(text, "The wiki is already of format {}.", upgraded.to);
        } else {
            say!(text, "{GOOD}Upgraded{GOOD:#} to format {}", upgraded.to);
            text.list(&upgraded.updated, ToString::to_string);
        }
        super::init::name_edited_commands(text, &upgraded.edited_commands);
    });
    Ok(Exit::Fine)
}
