//! The constants that cited lines name, and whose value a claim states. Each is pinned as evidence of that claim,
//! though the page shows no footnote for it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::update::{Update, apply};
use crate::evidence::citations::footnotes::CitationRecord;
use crate::evidence::freshness::assess::assess;
use crate::evidence::freshness::backed::{BackedClaim, backed_claims};
use crate::evidence::history::GitHistory;
use crate::evidence::pins::context::context_lines;
use crate::evidence::relocation::other_files::shared_ending;
use crate::source::numbers::{Quantity, may_have_number, quantities_in};
use crate::source::{DefinitionKind, Fingerprint, Lines, Sources, Span, Text, find_word, is_in_identifier, is_prose};
use crate::wiki::{Anchor, Page, Snapshot, TextKey};
use crate::workspace::{RelPath, Role};

/// Where the constants are defined that `cited` names, and whose value `claim` states.
pub fn stated_constants(sources: &Sources, claim: &str, cited: &[&Span]) -> BTreeSet<Span> {
    let mut found = BTreeSet::new();
    for span in cited.iter().filter(|span| !is_prose(&span.path)) {
        let Some(text) = sources.get(&span.path).ok().filter(|text| text.has(span.lines)) else { continue };
        let above = context_lines(&span.path, &text, sources.syntax(&span.path).as_deref(), span.lines);
        let lines = above.into_iter().chain(span.lines.numbers()).map(|number| text.line(number));
        let words = BTreeSet::from_iter(lines.flat_map(|line| line.split(|c| !is_in_identifier(c))));
        for name in words
            .into_iter()
            .filter(|word| (word.len() > 2 || is_in_capitals(word)) && !word.starts_with(char::is_numeric))
        {
            let is_stated = |place: &Span| {
                let value = sources.get(&place.path).map(|text| value_of(text.slice(place.lines), name).to_owned());
                // A variable that a call makes, such as a logger, has no value for a claim to state.
                value.is_ok_and(|value| (is_in_capitals(name) || !value.contains('(')) && states(claim, &value))
            };
            found.extend(definitions(sources, &span.path, name).into_iter().find(is_stated));
        }
    }
    found.retain(|place| !cited.iter().any(|span| span.path == place.path && span.lines.contains(place.lines)));
    found
}

/// In the file itself; or else, for a name in capitals, in the other files of its language, the nearest first.
fn definitions(sources: &Sources, file: &RelPath, name: &str) -> Vec<Span> {
    if let Some(lines) = definition_in(sources, file, name) {
        return vec![Span::new(file, lines)];
    }
    if !is_in_capitals(name) {
        return Vec::new();
    }
    let is_header = |path: &RelPath| path.has_extension(&["h", "hpp"]);
    let others = sources.paths().iter().filter(|path| path.extension() == file.extension() || is_header(path));
    let is_shared_code =
        |path: &RelPath| sources.workspace.role(path) == Role::Code && !sources.workspace.is_private(path);
    let holders = others.filter(|path| sources.get(path).is_ok_and(|text| find_word(text.as_str(), name).is_some()));
    let defined = |path: &RelPath| Some(Span::new(path, definition_in(sources, path, name)?));
    let mut all = Vec::from_iter(holders.filter(|path| is_shared_code(path)).filter_map(defined));
    all.sort_by_key(|place| std::cmp::Reverse(shared_ending(&place.path, file).1));
    all
}

fn is_in_capitals(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// From the line that names it, so without the comment above.
fn definition_in(sources: &Sources, file: &RelPath, name: &str) -> Option<Lines> {
    let text = sources.get(file).ok()?;
    // An outline lacks the fields of Java and C#, and other languages have none.
    let assigned = || assignment_of(&text, text.all(), name).map(|number| Lines::new(number, number));
    if is_in_capitals(name) && assigned().is_none() {
        return None;
    }
    let syntax = sources.syntax(file);
    let mut values = syntax.iter().flat_map(|syntax| &syntax.outline.0).filter(|it| it.kind == DefinitionKind::Value);
    match values.find(|value| value.own_name() == name) {
        Some(value) => Some(Lines::new(assignment_of(&text, value.lines, name)?, value.lines.end)),
        None if is_in_capitals(name) => assigned(),
        None => None,
    }
}

/// What follows a constant's name, up to its value.
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:\s*:[^=]+|\s+[\w.]+)?\s*:?=\s*[^=>]").expect("the pattern is valid"));

fn assignment_of(text: &Text, within: Lines, name: &str) -> Option<usize> {
    within.numbers().find(|number| {
        let line = text.line(*number).trim_start();
        find_word(line, name).is_some_and(|at| {
            let (before, after) = (line[..at].trim_end(), &line[at + name.len()..]);
            let is_declaration = before.chars().all(|c| is_in_identifier(c) || " <>[]$".contains(c));
            before == "#define" || (is_declaration && ASSIGNMENT.is_match(after))
        })
    })
}

fn value_of<'t>(definition: &'t str, name: &str) -> &'t str {
    let after = &definition[find_word(definition, name).map_or(0, |at| at + name.len())..];
    after.split_once('=').map_or(after, |(_, value)| value)
}

/// Whether a claim has one of a value's numbers, in any usual unit, one of its strings, or its truth value.
fn states(claim: &str, value: &str) -> bool {
    let mut strings = value.split(['"', '\'']).skip(1).step_by(2).filter(|text| text.len() > 1);
    let readings = |quantity: &Quantity| {
        // Code mostly counts seconds, bytes or milliseconds.
        let sizes = quantity.unit.iter().flat_map(|unit| unit.sizes).flat_map(|size| [*size, size * 1e3]).chain([1.0]);
        Vec::from_iter(sizes.flat_map(|size| quantity.values.iter().chain(&quantity.product).map(move |it| it * size)))
    };
    let has_number = || {
        // A digit in a name, or in a sentence, is not the value.
        static NO_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\b[A-Za-z_]+\d\w*|"\pL[^"]*\s[^"]*\s[^"]*""#).expect("the pattern is valid")
        });
        let own = Vec::from_iter(
            quantities_in(&NO_NUMBER.replace_all(value, " ")).iter().filter(|it| !it.is_in_words).flat_map(readings),
        );
        quantities_in(claim).iter().flat_map(readings).any(|said| own.contains(&said))
    };
    let word = value.split(|c| !is_in_identifier(c)).find(|word| !word.is_empty()).unwrap_or_default().to_lowercase();
    let is_named =
        ["true", "false", "none", "null"].contains(&&*word) && find_word(&claim.to_lowercase(), &word).is_some();
    is_named || strings.any(|text| find_word(claim, text).is_some()) || (may_have_number(claim) && has_number())
}

/// Pins the constants of the claims that are new since `before`, or whose citations are. One that changed is pinned
/// again if it is among the keys that a writer was `shown`.
pub fn pin_constants(wiki: &Snapshot, before: &Page, page: &mut Page, shown: &[Fingerprint]) {
    if page.record.pins.iter().all(|line| is_prose(&line.span.path)) {
        return;
    }
    let stored = page.clone();
    let mut freshness = assess(wiki, &[&stored]).remove(0);
    GitHistory::new(&wiki.sources).refine(&mut freshness);
    let was_pinned = |claim: &TextKey, pin: &str| {
        before.record.pins.iter().any(|line| line.claims.contains(claim) && line.pins_same_text_as(pin))
    };
    let mut update = Update::default();
    for checked in freshness.citations.iter().filter(|it| it.citation.is_constant() && shown.contains(&it.key())) {
        update.repin_or_drop(checked);
    }
    for BackedClaim { claim, citations } in backed_claims(&freshness) {
        let (constants, cited): (Vec<_>, Vec<_>) = citations.into_iter().partition(|it| it.citation.is_constant());
        let mut pins = cited.iter().filter_map(|checked| checked.citation.stored()?.pin.as_ref());
        if pins.all(|pin| was_pinned(&claim.id, pin)) || cited.iter().any(|checked| !checked.state.holds()) {
            continue;
        }
        let known = HashSet::from_iter(constants.iter().flat_map(|checked| &checked.now));
        let places = Vec::from_iter(cited.iter().flat_map(|checked| &checked.now));
        for span in stated_constants(&wiki.sources, &claim.text, &places).into_iter().filter(|it| !known.contains(it)) {
            update.add(CitationRecord { claims: Some(vec![claim.id]), ..CitationRecord::new(Anchor::Constant, span) });
        }
    }
    *page = apply(&wiki.sources, &stored, update);
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_digit_within_a_name_is_no_value() {
        assert!(super::states("It waits 3 seconds.", " 3u8") && !super::states("It waits 3 seconds.", " M3U8Parser"));
    }
}
