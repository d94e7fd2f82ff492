//! Setting the one part of a page's state that is stored.

use anyhow::Result;

use crate::wiki::{Page, Status, history, index, log, prompts};
use crate::workspace::Lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkAs {
    Draft,
    Active,
    Archived,
}

/// Says whether the page changed. Archiving drops its pending task.
pub fn mark(lock: &Lock, before: &Page, marking: MarkAs, dry_run: bool) -> Result<bool> {
    let (status, stored, verb) = match marking {
        MarkAs::Draft => (Status::Draft, "draft", "Marked as a draft"),
        MarkAs::Active => (Status::Stable, "stable", "Activated"),
        MarkAs::Archived => (Status::Deprecated, "deprecated", "Archived"),
    };
    if before.meta.status == status || dry_run {
        return Ok(before.meta.status != status);
    }
    let mut page = before.clone();
    if marking == MarkAs::Archived {
        page.clear_task();
    }
    page.edit(|frontmatter| {
        frontmatter.set("status", &stored);
        if marking != MarkAs::Archived {
            frontmatter.remove("superseded_by");
        }
    });
    // A person has accepted the extract as it is, so no writer will be asked to replace it.
    if marking == MarkAs::Active {
        page.edit_record(|record| record.extract = None);
    }
    page.check_storable()?;
    // Another tool's `status` is about to be replaced.
    if before.meta.status == Status::Stable && before.yaml().contains("status:") {
        history::keep(lock, before)?;
    }
    if marking == MarkAs::Archived {
        prompts::drop_prompt(lock, before)?;
    }
    // The page goes last: until it is written, the same command finds it still to do.
    let entry = log::Entry::new(lock, lock.begin(&format!("mark {} {stored}", page.path)), verb, &page);
    index::update(lock, &[&page], &[])?;
    log::record(lock, std::slice::from_ref(&entry))?;
    if let Err(error) = page.save(lock) {
        index::update(lock, &[before], &[])?;
        log::take_back(lock, &entry)?;
        return Err(error);
    }
    Ok(true)
}
