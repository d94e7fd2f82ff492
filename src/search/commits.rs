//! Choosing the commit messages that explain some code. They hold the reasons that the code itself lacks.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::tokens::terms;
use crate::source::{Lines, Sources, Span, Text, is_prose};
use crate::workspace::{LineChange, Role};

/// In bytes. A longer message is shown as far as this, and the writer may open the rest.
const LONGEST_MESSAGE: usize = 600;
/// A bare subject that is shorter, such as "Add cache", explains nothing.
const FEWEST_WORDS: usize = 5;

/// A subject that says that behaviour stays as it was.
static HOUSEKEEPING: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = r"(?:^|:\s*|\]\s*)(?:rename[ds]?|move[ds]?|re-?format\w*|format|reorder|bump|release|initial commit)\b";
    let things = r"^style\b|\b(?:typos?|lint\w*|formatting|whitespace|typing|type hints|pep-?8|ruff|flake8|rustfmt|gofmt|prettier|clippy)\b";
    Regex::new(&format!("(?i){verbs}|{things}")).expect("the pattern is valid")
});
static REASON: LazyLock<Regex> = LazyLock::new(|| {
    let words = "because|since|otherwise|so that|avoid|prevent|instead|due to|caus|in order|would|fix|broke|fail";
    Regex::new(&format!(r"(?i)\b(?:{words})")).expect("the pattern is valid")
});
/// Where the explanation ends: at `Signed-off-by: …` and the like, at a rule, or at a pasted log.
static TRAILER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:[a-z-]+-by|change-id|cc|git-svn-id):|^-{3,}$|^```").expect("the pattern is valid")
});

/// The lines to show of each message that explains `code`, the most telling on `subject` first.
pub fn explaining_commits(sources: &Sources, code: &[Span], subject: &str) -> Vec<Span> {
    let workspace = sources.workspace;
    let code = code.iter().filter(|span| workspace.role(&span.path) == Role::Code && !is_prose(&span.path));
    let changes = workspace.changes_to(&Vec::from_iter(code.map(|span| (&span.path, span.lines.numbers()))));
    workspace.load_messages(changes.iter().map(|change| &change.commit));
    let asked = HashSet::from_iter(terms(subject));
    let score = |change: &LineChange| {
        let message = sources.get(&change.commit).ok().filter(|_| !is_only_layout(change))?;
        let lines = telling_lines(&message).filter(|_| !HOUSEKEEPING.is_match(message.line(1)))?;
        let said = message.slice(lines);
        let words = said.split_whitespace().count();
        let on_subject = HashSet::from_iter(terms(said)).intersection(&asked).count();
        let score = on_subject.min(4) + 2 * REASON.find_iter(said).take(3).count() + (words / 15).min(3);
        // A commit that brings a whole feature tells of all of it, and little of these lines.
        let score = score.saturating_sub(change.added.lines().count() / 40 + message.line_count() / 20);
        (words >= FEWEST_WORDS && score > 0).then(|| (score, Span::new(&change.commit, lines)))
    };
    let mut scored = Vec::from_iter(changes.iter().filter_map(score));
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(_, span)| span).collect()
}

/// Whether it changed nothing but blanks, underscores, punctuation that does nothing, and linters' pragmas.
fn is_only_layout(change: &LineChange) -> bool {
    static PRAGMA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:#|//)\s*(?:noqa|type:|pragma|pylint|nolint|eslint|fmt:).*").expect("the pattern is valid")
    });
    let matters = |c: &char| c.is_alphanumeric() || "+-*/%<>=!&|".contains(*c);
    let substance = |code: &str| String::from_iter(PRAGMA.replace_all(code, "").chars().filter(matters));
    substance(&change.removed) == substance(&change.added)
}

/// The opening of a message, without its trailers.
fn telling_lines(message: &Text) -> Option<Lines> {
    let is_shown = |number: &usize| {
        *number == 1
            || (!TRAILER.is_match(message.line(*number))
                && message.slice(Lines::new(1, *number)).len() <= LONGEST_MESSAGE)
    };
    let last = message.all().numbers().take_while(is_shown).last()?;
    let ends_well = |number: &usize| {
        let next = (*number < message.line_count()).then(|| message.line(number + 1));
        message.line(*number).ends_with('.') || next.is_none_or(|next| next.is_empty() || next.starts_with(['-', '*']))
    };
    // A sentence that is cut may say the opposite. But one that is cut is better than a bare subject.
    message.trimmed(Lines::new(1, (3..=last).rfind(ends_well).unwrap_or(last)))
}
