use foldhash::HashSet;
use uuid::Uuid;

use crate::lint::{Check, Reporter, Rule, WikiUnderCheck};
use crate::workspace::Level;
use crate::workspace::{Listing, PROMPTS_DIR, RelPath};

pub static RULE: Rule = Rule {
    name: "stray-prompt",
    level: Level::Warning,
    check: Check::Wiki(check),
    explanation: r"A prompt belongs to no pending page.

Its page was deleted or written some other way, or a run was cut short. `llmwiki synth` clears it away.",
};

fn check(subject: &WikiUnderCheck, report: &mut Reporter) {
    let pending: HashSet<Uuid> = subject.pages.iter().filter_map(|freshness| freshness.page.sentinel).collect();
    let listing = subject.wiki.workspace.files_in(&RelPath::root().join(PROMPTS_DIR));
    for (_, file) in prompt_files(&listing).filter(|(uuid, _)| !pending.contains(uuid)) {
        report.file(file, 1, "no page is waiting for this prompt", "`llmwiki synth` clears it away");
    }
}

/// The prompts among the files of their folder.
pub fn prompt_files(listing: &Listing) -> impl Iterator<Item = (Uuid, &RelPath)> {
    listing.files.iter().filter_map(|file| Some((file.name().strip_suffix(".md")?.parse().ok()?, file)))
}
