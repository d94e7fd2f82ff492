//! The part of a prompt that says what has changed under a page. The task's doubts are all here, whatever room
//! they take, since landing pins those anew.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::claims::{LONGEST_DIFF, claims_in_doubt};
use crate::evidence::{CheckedCitation, Freshness, GitHistory, markers};
use crate::source::Fingerprint;
use crate::wiki::markdown::{fenced, marker};
use crate::workspace::Workspace;

/// Added definitions that are listed for one file.
const MOST_ADDED: usize = 15;

pub struct Changes<'a> {
    workspace: &'a Workspace,
    freshness: &'a Freshness<'a>,
    history: &'a GitHistory<'a>,
    markers: HashMap<&'a str, String>,
    batch: &'a [Fingerprint],
    text: String,
    room: usize,
    has_left_out: bool,
}

impl<'a> Changes<'a> {
    /// What is not of `batch` is added while it fits in `room` bytes. `of_what` follows each heading, where the prompt has two pages.
    pub fn describe(
        workspace: &'a Workspace,
        freshness: &'a Freshness<'a>,
        history: &'a GitHistory<'a>,
        batch: &'a [Fingerprint],
        of_what: &str,
        room: usize,
    ) -> String {
        let markers = markers(freshness);
        let mut changes =
            Self { workspace, freshness, history, markers, batch, text: String::new(), room, has_left_out: false };
        if freshness.is_stale() {
            changes.text +=
                &format!("## Claims in doubt{of_what}\n\nThe page is stale: {}.\n\n", freshness.explanation());
            changes.add_citations();
            changes.add_documents();
        }
        changes.add_definitions(of_what);
        if changes.has_left_out {
            let page = freshness.page.path.for_shell();
            changes.text += &format!("Not all of it fits here. This prints the rest:\n\n    llmwiki stale {page}\n\n");
        }
        changes.text
    }

    /// Adds both, or only `head`, or neither, as there is room.
    fn add(&mut self, head: String, diff: Option<String>) {
        let whole = head.clone() + &diff.map(|diff| fenced("diff", &diff)).unwrap_or_default();
        let fits = |part: &String| self.text.len() + part.len() <= self.room;
        self.has_left_out |= !fits(&whole);
        let fitting = [whole, head].into_iter().find(fits);
        self.text.extend(fitting);
    }

    /// Adds one of the task's doubts.
    fn add_doubt(&mut self, head: String, diff: Option<String>) {
        self.text += &head;
        match diff {
            Some(diff) if diff.len() <= LONGEST_DIFF => self.text += &fenced("diff", &diff),
            Some(_) => self.text += "The diff is too long to show. Read today's lines in the evidence.\n\n",
            None => {}
        }
    }

    fn heading(&self, checked: &CheckedCitation, claims: &[String]) -> String {
        let name = match checked.citation.id().and_then(|id| self.markers.get(id)) {
            Some(marker) => marker.clone(),
            None if checked.citation.is_link() => {
                let now =
                    checked.now.as_ref().map_or("which you must correct or remove".into(), |now| format!("now {now}"));
                format!("The link to {}, {now}", checked.citation.label())
            }
            None if checked.citation.is_constant() => format!("The constant at {}", checked.citation.label()),
            None => checked.citation.label(),
        };
        format!("### {name}\n\n{}", String::from_iter(claims.iter().map(|claim| format!("Claim: {claim}\n\n"))))
    }

    fn may_show(&self, checked: &CheckedCitation) -> bool {
        !checked.files().any(|path| self.workspace.is_private_code(path))
    }

    fn add_citations(&mut self) {
        let (listed, later): (Vec<_>, Vec<_>) =
            claims_in_doubt(self.freshness).into_iter().partition(|(checked, _)| self.batch.contains(&checked.key()));
        if !later.is_empty() {
            self.text +=
                &format!("{} more citations are in doubt. They stay stale, for the next task.\n\n", later.len());
        }
        for (checked, claims) in listed {
            let diff = if self.may_show(checked) { self.history.change(checked).diff } else { None };
            let what = match (&checked.now, &diff) {
                (Some(now), _) if checked.names_old_path => {
                    &format!("The text moved to {}, and the page still names the old file.", now.path)
                }
                _ if let Some(newer) = checked.replaced_by.as_ref().filter(|_| !checked.state.is_lost()) => &format!(
                    "{newer} supersedes this document. Cite that instead where it says the same, and correct the claim where it \
                     doesn't. Keep this citation only for what you describe as the older document's view."
                ),
                (Some(_), _) if checked.has_other_context() => {
                    "Its lines stand, but what they stand under or belong to changed."
                }
                (Some(_), Some(_)) => "Its lines changed like this:",
                (Some(_), None) => {
                    "Its lines changed. Git doesn't have the old ones; the new ones are in the evidence."
                }
                (None, Some(diff)) if diff.lines().any(|line| line.starts_with(' ')) => {
                    "These lines no longer stand together, and those with `-` are gone. The evidence has what looks closest."
                }
                (None, Some(_)) => "These lines are gone. The evidence has what looks closest.",
                (None, None) => "Its lines are gone, and Git doesn't have them. The evidence has what looks closest.",
            };
            self.add_doubt(format!("{}{what}\n\n", self.heading(checked, &claims)), diff);
        }
    }

    fn add_documents(&mut self) {
        let mut changes = self.history.document_changes(self.freshness);
        for (.., path) in self.freshness.changed_documents() {
            match changes.extract_if(.., |change| change.path == *path).next() {
                Some(change) => self.add(format!("### The whole document {path}\n\n"), Some(change.diff)),
                None => self.add(
                    format!("Git doesn't have the old document, so compare the page with all of {path}.\n\n"),
                    None,
                ),
            }
        }
    }

    fn add_definitions(&mut self, of_what: &str) {
        let (freshness, mut list) = (self.freshness, String::new());
        for path in
            BTreeSet::from_iter(freshness.files_cited()).iter().filter(|path| !self.workspace.is_private_code(path))
        {
            let mut added = self.history.added_definitions(freshness, path);
            added.retain(|definition| !freshness.page.body().contains(&format!("{}`", definition.own_name())));
            list.extend(
                added.iter().take(MOST_ADDED).map(|it| format!("- `{}` {}\n", it.name, marker(path, Some(it.lines)))),
            );
            if added.len() > MOST_ADDED {
                list += &format!(
                    "- and {} more: `llmwiki show --outline {}`\n",
                    added.len() - MOST_ADDED,
                    path.for_shell()
                );
            }
        }
        if !list.is_empty() {
            let advice = "Mention one only if a reader of this page would miss it, and read its lines first.";
            self.add(format!("## Public definitions added to the cited files{of_what}\n\n{advice}\n\n{list}\n"), None);
        }
    }
}
