//! The gate's checks, apart from those of citations and quotes.

use foldhash::HashSet;

use super::dropped::Dropped;
use super::{Check, Report};
use crate::evidence::{Freshness, Placed, brief};
use crate::lint;
use crate::source::{self, Lines, Sources};
use crate::task::draft::Draft;
use crate::wiki::markdown::{Block, BlockKind, MarkKind, Scan};
use crate::wiki::{PLACEHOLDER, Page, Task, find_sentinel, names};
use crate::workspace::{Level, RelPath};

pub fn secrets(text: &str, allowed: &[String], report: &mut Report) {
    let lines = source::Text::new(text.to_owned());
    for secret in source::secrets::find_unless_allowed(text, allowed) {
        let message = format!("the body holds a credential: {} ({})", secret.kind, secret.id(text));
        report.add(
            Check::Secret,
            lines.line_at(secret.range.start),
            message,
            "describe it without its value, or write [REDACTED]",
        );
    }
}

/// Reports what keeps a draft from being stored. False if there is nothing in it to check further.
pub fn is_a_body(draft: &Draft, report: &mut Report) -> bool {
    let sentinel = find_sentinel(&draft.body, &draft.scan);
    if let Some(offset) = sentinel {
        let hint = "remove that comment; to mention one, put it in backticks";
        report.add(Check::BadBody, draft.line_at(offset), "the body holds an llmwiki-pending sentinel", hint);
    }
    if draft.is_empty() || draft.body.trim() == PLACEHOLDER {
        report.add(
            Check::EmptyBody,
            1,
            "the body holds nothing but blanks and comments",
            "write the page as the prompt asks",
        );
        return false;
    }
    if let Some(offset) = lint::conflict_marker(&draft.body, &draft.scan) {
        report.add(
            Check::BadBody,
            draft.line_at(offset),
            "the body holds a merge conflict",
            "keep one side, and remove the markers",
        );
    }
    true
}

/// Whether this is an uncited blockquote that the page already had: a person's note, which a refresh must keep.
pub fn is_old_aside(draft: &Draft, offset: usize, old: &Page) -> bool {
    let is_aside =
        |scan: &Scan, block: &Block| block.kind == BlockKind::Blockquote && scan.marks_in(&block.range).is_empty();
    draft.scan.block_at(offset).filter(|block| is_aside(&draft.scan, block)).is_some_and(|block| {
        let mut asides = old.scan().blocks.iter().filter(|other| is_aside(old.scan(), other));
        asides.any(|other| {
            old.body()[other.range.clone()].split_whitespace().eq(draft.body[block.range.clone()].split_whitespace())
        })
    })
}

pub fn text_kept(old: &Freshness, dropped: Vec<Dropped>, is_forced: bool, report: &mut Report) {
    for Dropped { line, text, is_by_hand } in dropped {
        let (whose, hint) = match is_by_hand && !is_forced {
            true => {
                ("what a person wrote", "put it back as it was; `--force` drops it, and keeps it in .llmwiki/history")
            }
            false => ("the text", "nothing had put it in doubt: restore it, unless you meant to drop it"),
        };
        let message = format!("the body leaves out {whose} at {}:{line}: \"{}\"", old.page.path, brief(&text, 200));
        let finding = report.add(Check::DroppedText, 1, message, hint);
        if is_by_hand && !is_forced {
            finding.severity = Level::Error;
        }
    }
}

/// A draft with all that is known about it.
pub struct Judged<'a> {
    pub sources: &'a Sources<'a>,
    pub task: &'a Task,
    pub freshness: &'a Freshness<'a>,
    pub draft: &'a Draft,
    pub placed: &'a [Placed],
}

impl Judged<'_> {
    /// The document that the page stands for, which grounds it even without a citation.
    pub fn document(&self) -> Option<&RelPath> {
        let recorded = self.freshness.document.as_ref().map(|(path, _)| path);
        self.freshness.document_now().or(recorded)
    }

    pub fn sources_unchanged(&self, report: &mut Report) {
        let typed = self.draft.scan.marks.iter().flat_map(|mark| {
            let places = if let MarkKind::Marker(places) = &mark.kind { places.as_slice() } else { &[] };
            places.iter().filter_map(|place| Some((self.sources.named(&place.path)?, mark.range.start)))
        });
        let placed = self.placed.iter().map(|placed| (placed.span.path.clone(), placed.range.start));
        let cited: Vec<(RelPath, usize)> =
            typed.chain(placed).chain(self.document().map(|path| (path.clone(), 0))).collect();
        for shown in &self.task.evidence {
            let Some((_, offset)) = cited.iter().find(|(path, _)| *path == shown.path) else { continue };
            if !self.sources.get(&shown.path).is_ok_and(|text| text.fingerprint() == shown.hash) {
                let message = format!("{} changed after this task was staged", shown.path);
                report.add(
                    Check::SourceChanged,
                    self.draft.line_at(*offset),
                    message,
                    "run `llmwiki synth`, and write from the new prompt",
                );
            }
        }
    }

    /// Lines that a model was never shown are a guess, even if they exist.
    pub fn citations_shown(&self, report: &mut Report) {
        let given = self.freshness.citations.iter().filter_map(|checked| checked.now.as_ref());
        for Placed { span, range, .. } in self.placed {
            let shown =
                self.task.evidence.iter().filter(|shown| shown.path == span.path).flat_map(|shown| &shown.lines);
            let known = Lines::merged(
                given.clone().filter(|now| now.path == span.path).map(|now| now.lines).chain(shown.copied()).collect(),
            );
            if !known.iter().any(|lines| lines.contains(span.lines)) {
                let listed: Vec<String> = known.iter().map(Lines::to_string).collect();
                let hint = match listed.is_empty() {
                    true => "cite only the evidence in the prompt, or drop the claim".into(),
                    false => format!("of that file, cite only within lines {}", listed.join(", ")),
                };
                report.add(
                    Check::BadCitation,
                    self.draft.line_at(range.start),
                    format!("{span} was not in the prompt"),
                    hint,
                );
            }
        }
    }

    pub fn citations_present(&self, cites_nothing: bool, report: &mut Report) {
        if self.freshness.page.path == names::overview_path(&self.sources.workspace.config) {
            return;
        }
        let hint = "put ^[path:first-last] after each claim";
        if cites_nothing {
            let finding = report.add(Check::NoCitation, 1, "the body cites nothing", hint);
            // A repair is not asked to find sources for a page that never had any.
            let never_cited = self.task.kind == crate::wiki::TaskKind::Repair && self.freshness.citations.is_empty();
            if self.document().is_some() || never_cited {
                finding.severity = Level::Warning;
            }
            return;
        }
        for offset in lint::uncited_claims(&self.draft.body, &self.draft.scan) {
            report.add(Check::UncitedClaim, self.draft.line_at(offset), "this claim has no citation", hint);
        }
    }

    /// Inline code that no cited file holds is the commonest sign of an invented name.
    pub fn identifiers_known(&self, report: &mut Report) {
        let files: HashSet<&RelPath> =
            self.placed.iter().map(|placed| &placed.span.path).chain(self.document()).collect();
        let texts: Vec<_> = files.iter().filter_map(|path| Some((*path, self.sources.get(path).ok()?))).collect();
        let is_known =
            |word: &str| texts.iter().any(|(path, text)| path.as_str().contains(word) || text.as_str().contains(word));
        let mut seen = HashSet::default();
        for range in self.draft.scan.inline_code.iter().filter(|_| !texts.is_empty()) {
            let code = self.draft.body[range.clone()].trim_matches(['`', ' ']);
            let mut words = code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 2);
            let is_file = || RelPath::parse(code).is_some_and(|path| self.sources.workspace.exists(&path));
            if seen.insert(code)
                && !words.all(is_known)
                && !is_file()
                && self.task.kind != crate::wiki::TaskKind::Outline
            {
                let hint = "check its spelling, or cite the file that it comes from";
                report.add(
                    Check::UnknownIdentifier,
                    self.draft.line_at(range.start),
                    format!("`{code}` is in no cited file"),
                    hint,
                );
            }
        }
    }

    /// Code that Git ignores is in no other clone, and a private document's words would go wherever the page goes.
    pub fn privacy_kept(&self, report: &mut Report) {
        let (workspace, scan) = (self.sources.workspace, &self.draft.scan);
        let page = &self.freshness.page.path;
        let private = workspace.private_among(self.placed.iter().map(|placed| &placed.span.path).chain([page]));
        let mut told = HashSet::default();
        for Placed { span, range, .. } in self.placed.iter().filter(|placed| private.contains(&placed.span.path)) {
            let (path, line) = (&span.path, self.draft.line_at(range.start));
            let is_quoted = || scan.quotes.iter().any(|quote| scan.blocks[quote.block].range.contains(&range.start));
            if workspace.is_private_code(path) && !self.freshness.depends_on(|cited| cited == path) {
                let message = format!("{path} is not a source: Git ignores it");
                report.add(Check::BadCitation, line, message, "cite a document, or code that is shared through Git");
            } else if !private.contains(page) && is_quoted() && told.insert(path) {
                let message = format!("this quotes {path}, which Git ignores, in a page that Git would track");
                report.add(Check::PrivateQuote, line, message, "read the page before you commit it");
            }
        }
    }

    pub fn sources_kept(&self, old: &Freshness, report: &mut Report) {
        if old.page.is_unedited_extract() {
            return;
        }
        let holding = old.citations.iter().filter(|checked| checked.state.holds() && !checked.is_doubtful());
        for now in holding.filter_map(|checked| checked.now.as_ref()) {
            if !self.placed.iter().any(|placed| placed.span.path == now.path && placed.span.lines.overlaps(now.lines)) {
                let hint = "its text is unchanged: restore the claim, unless you meant to drop it";
                report.add(Check::DroppedSource, 1, format!("the page no longer cites {now}"), hint);
            }
        }
    }
}
