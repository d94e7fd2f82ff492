//! The parts of a prompt that describe the wiki. Each is given a size, and says where to read on if it is larger.

use crate::claims::claims_in_doubt;
use crate::evidence::{Freshness, GitHistory, Reason, WriterView, markers};
use crate::wiki::markdown::{fenced, one_line};
use crate::wiki::{Page, Snapshot, Task, TaskSubject};
use crate::workspace::Workspace;

pub fn heading(page: &Page, task: &Task) -> String {
    let subject = match task.subject() {
        TaskSubject::Document(path) => format!("- Document: `{path}`\n"),
        TaskSubject::Question(question) => format!("- Question: {}\n", shortened(&question, 2_000)),
        TaskSubject::Name(_) => String::new(),
    };
    format!("- Page: `{}`\n- Title: {}\n{subject}", page.path, shortened(page.title(), 200))
}

/// A page's title as a wikilink can hold it.
pub fn label(page: &Page) -> String {
    shortened(page.title(), 80).replace(['[', ']', '|'], "")
}

pub fn shortened(text: &str, most: usize) -> String {
    let line = one_line(text);
    line.char_indices().nth(most).map_or(line.clone(), |(at, _)| format!("{}…", &line[..at]))
}

pub fn related(wiki: &Snapshot, pages: &[&Page], own: &Page, room: usize) -> String {
    let mut list = String::new();
    for page in pages.iter().filter(|page| page.path != own.path) {
        // A page staged in this run isn't listed yet, so only its full name is sure to mean it.
        let name = if wiki.has(&page.path) { wiki.link_name(&page.path) } else { wiki.full_name(&page.path) };
        let about = match &page.meta.description {
            _ if page.is_placeholder() => " (not written yet)".into(),
            Some(description) => format!(": {}", shortened(description, 160)),
            None => String::new(),
        };
        let line = format!("- [[{name}|{}]]{about}\n", label(page));
        if list.len() + line.len() <= room {
            list += &line;
        }
    }
    if list.is_empty() { list } else { format!("## Related pages\n\nLink those that bear on this page.\n\n{list}\n") }
}

pub fn body(heading: &str, wiki: &Snapshot, freshness: &Freshness, room: usize) -> String {
    let body = fenced("markdown", &WriterView::new(wiki, freshness).text);
    let command = format!("llmwiki show {}", freshness.page.path.for_shell());
    match body.len() <= room {
        true => format!("## {heading}\n\n{body}"),
        false => {
            format!("## {heading}\n\nIt is too long to show here. Start from what this prints:\n\n    {command}\n\n")
        }
    }
}

pub fn doubts(workspace: &Workspace, freshness: &Freshness, history: &GitHistory, room: usize) -> String {
    if !freshness.is_stale() {
        return String::new();
    }
    let mut text = format!("## Claims in doubt\n\nThe page is stale: {}.\n\n", freshness.explanation());
    let markers = markers(freshness);
    let mut left_out = false;
    let mut add = |head: String, diff: String| {
        let whole = [head.as_str(), &diff].concat();
        let fitting = [whole, head].into_iter().enumerate().find(|(_, part)| text.len() + part.len() <= room);
        left_out |= fitting.as_ref().is_none_or(|(choice, _)| *choice > 0);
        text.extend(fitting.map(|(_, part)| part));
    };
    for (checked, claims) in claims_in_doubt(freshness) {
        let mut doubt = history.change(checked);
        doubt.diff.take_if(|_| checked.citation.path.iter().any(|path| workspace.is_private_code(path)));
        let marker =
            checked.citation.id().and_then(|id| markers.get(id)).cloned().unwrap_or_else(|| checked.citation.label());
        let what = match (&checked.now, &doubt.diff) {
            (Some(now), _) if checked.names_old_path => {
                format!("The text moved to {}, and the page still names the old file.", now.path)
            }
            (Some(_), Some(_)) => "Its lines changed like this:".into(),
            (Some(_), None) => {
                "Its lines changed. Git doesn't have the old ones; the new ones are in the evidence.".into()
            }
            (None, Some(_)) => "These lines are gone. The evidence has what looks closest.".into(),
            (None, None) => {
                "Its lines are gone, and Git doesn't have them. The evidence has what looks closest.".into()
            }
        };
        let claims: String = claims.iter().map(|claim| format!("Claim: {claim}\n\n")).collect();
        add(
            format!("### {marker}\n\n{claims}{what}\n\n"),
            doubt.diff.map(|diff| fenced("diff", &diff)).unwrap_or_default(),
        );
    }
    if freshness.reasons.contains(&Reason::DocumentChanged) {
        match history.document_change(freshness) {
            Some(change) => add("### The whole document\n\n".into(), fenced("diff", &change.diff)),
            None => add(
                "Git doesn't have the old document, so compare the page with all of the new one.\n\n".into(),
                String::new(),
            ),
        }
    }
    if left_out {
        text += &format!(
            "Not all of it fits here. This prints the rest:\n\n    llmwiki stale {}\n\n",
            freshness.page.path.for_shell()
        );
    }
    text
}
