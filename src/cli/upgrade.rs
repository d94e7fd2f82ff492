use anyhow::Result;

use super::output::{GOOD, report_skipped, say};
use super::{Context, Exit};
use crate::setup::upgrade;

/// Move the wiki on to the newest stored format
///
/// Each page's bookkeeping moves into a record beside it. No prose changes, and what is stale stays stale. Older
/// releases refuse the wiki afterwards, so everyone who shares it must install this one. Agent commands that nobody
/// has edited are replaced. The first command that writes a page does all this by itself.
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
