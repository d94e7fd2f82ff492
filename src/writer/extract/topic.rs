//! A topic with no model: what each file of its evidence says of itself, or of the subject.

use super::paragraphs::{self, Paragraph};
use super::{NOTE, choose, description, quotation};
use crate::search::terms;
use crate::source::{self, Lines, Text, is_prose};
use crate::wiki::markdown::{escape, marker};
use crate::wiki::names::word_count;
use crate::wiki::{Evidence, Task};
use crate::workspace::{RelPath, Workspace};

const MOST_FILES: usize = 20;
const MOST_QUOTES: usize = 12;

pub fn body(workspace: &Workspace, task: &Task, named: &[RelPath]) -> Option<String> {
    let shown: Vec<&Evidence> =
        task.evidence.iter().filter(|evidence| !evidence.lines.is_empty()).take(MOST_FILES).collect();
    // A file that the overview didn't name was found by search, and must speak of the subject.
    let subject = terms(task.subject().as_str());
    let (mut summary, mut sections, mut silent) = (None, String::new(), String::new());
    for evidence in &shown {
        let Some(text) = source::read(workspace, &evidence.path).ok().filter(|text| text.has(evidence.lines[0])) else {
            continue;
        };
        let is_named = named.iter().any(|named| evidence.path.is_in(named));
        let mut chosen = quotable(evidence, &text, is_named);
        let bears = |paragraph: &Paragraph| {
            terms(&format!("{} {}", paragraph.section, paragraph.plain)).iter().any(|term| subject.contains(term))
        };
        if !is_named && (chosen.iter().any(bears) || summary.is_some()) {
            chosen.retain(bears);
        }
        chosen.truncate((MOST_QUOTES / shown.len()).max(if is_named { 3 } else { 1 }));
        let path = escape(evidence.path.as_str());
        if let Some(first) = chosen.first() {
            summary.get_or_insert_with(|| description(first));
            sections += &format!("\n## {path}\n");
            sections
                .extend(chosen.iter().map(|paragraph| quotation(&evidence.path, &paragraph.markdown, paragraph.lines)));
        } else if let Some(lines) = text.trimmed(evidence.lines[0]).filter(|_| is_named || summary.is_none()) {
            let opening = Lines::new(lines.start, lines.end.min(lines.start + 2));
            silent += &format!("- {path}{}\n", marker(&evidence.path, Some(opening)));
        }
    }
    if !silent.is_empty() {
        sections += &format!("\n## Files with no prose to quote\n\n{silent}");
    }
    (!sections.is_empty()).then(|| summary.unwrap_or_default() + NOTE + &sections)
}

fn quotable(evidence: &Evidence, text: &Text, anywhere: bool) -> Vec<Paragraph> {
    let all = if is_prose(&evidence.path) { paragraphs::of_document(text) } else { paragraphs::of_code(text) };
    let is_shown =
        |paragraph: &Paragraph| anywhere || evidence.lines.iter().any(|lines| lines.contains(paragraph.lines));
    let stands_alone = |paragraph: &Paragraph| word_count(&paragraph.plain) >= 3 && !paragraph.plain.ends_with(':');
    let fit = all.into_iter().filter(is_shown).filter(stands_alone);
    fit.filter(|paragraph| choose::is_quotable(paragraph, &evidence.path, text)).take(4 * MOST_QUOTES).collect()
}
