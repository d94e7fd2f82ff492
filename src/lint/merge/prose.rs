//! A three-way merge of bodies whose unit is the sentence, since a paragraph is often one line.

use similar::{Algorithm, DiffOp};

use super::{Sides, markers};
use crate::wiki::markdown::{one_line, scan, sentences};
use crate::wiki::{Edits, Page};

/// A sentence, or a line that holds none, with the blanks that follow it.
#[derive(Clone)]
struct Unit {
    text: String,
    /// For a sentence, without its wrapping.
    words: String,
}

pub enum Piece {
    Settled(String),
    Conflict { ours: String, theirs: String },
}

impl Piece {
    pub fn is_conflict(&self) -> bool {
        matches!(self, Self::Conflict { .. })
    }
}

/// The footnotes that are only a citation's link are left out, to be merged by their ids.
fn units(page: &Page) -> Vec<Unit> {
    let mut edits = Edits::default();
    for footnote in page.scan().footnotes.iter().filter(|it| page.is_in_citation_footnote(it.range.start)) {
        let rest = &page.body()[footnote.range.end..];
        edits.replace(footnote.range.start..page.body().len() - rest.trim_start_matches('\n').len(), "");
    }
    let body = format!("{}\n", edits.apply(page.body()).trim_end());
    let scanned = scan(&body);
    let mut all = Vec::from_iter(scanned.blocks.iter().flat_map(|block| sentences(&body, &scanned, block)));
    all.sort_by_key(|sentence| sentence.start);
    let is_within = |at: usize| all[..all.partition_point(|it| it.start < at)].last().is_some_and(|it| at < it.end);
    let line_starts =
        body.match_indices('\n').map(|(at, _)| at + 1).filter(|at| !is_within(*at) && !body[*at..].starts_with('\n'));
    let later_in_line =
        all.windows(2).filter(|pair| body.get(pair[0].end..pair[1].start).is_some_and(|gap| !gap.contains('\n')));
    let mut cuts = Vec::from_iter(line_starts.chain(later_in_line.map(|pair| pair[1].start)).chain([0, body.len()]));
    cuts.sort_unstable();
    cuts.dedup();
    let unit = |cut: &[usize]| {
        let text = &body[cut[0]..cut[1]];
        let is_sentence = all.get(all.partition_point(|it| it.start < cut[0])).is_some_and(|it| it.start < cut[1]);
        Unit { text: text.to_owned(), words: if is_sentence { one_line(text) } else { text.trim_end().to_owned() } }
    };
    cuts.windows(2).map(unit).collect()
}

/// What one side made of the base.
struct Version {
    /// For each of the base's units, what stands in its place.
    kept: Vec<Option<Unit>>,
    /// What was put before each, and at the end.
    added: Vec<Vec<Unit>>,
}

fn diff(old: &[Unit], new: &[Unit]) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|units| Vec::from_iter(units.iter().map(|unit| unit.words.as_str())));
    similar::capture_diff_slices(Algorithm::Patience, &old, &new)
}

impl Version {
    fn new(base: &[Unit], side: &[Unit]) -> Self {
        let mut version = Self { kept: vec![None; base.len()], added: vec![Vec::new(); base.len() + 1] };
        for op in diff(base, side) {
            let (mut old, mut new) = (op.old_range(), op.new_range());
            // Where the counts differ, sentences that are still alike pair off from the end, and the rest from the start.
            let is_alike = |old: usize, new: usize| strsim::sorensen_dice(&base[old].words, &side[new].words) > 0.5;
            while old.len() != new.len() && !old.is_empty() && !new.is_empty() && is_alike(old.end - 1, new.end - 1) {
                (old.end, new.end) = (old.end - 1, new.end - 1);
                version.kept[old.end] = Some(side[new.end].clone());
            }
            for (at, unit) in old.clone().zip(&side[new.clone()]) {
                version.kept[at] = Some(unit.clone());
            }
            version.added[old.end].extend(side[new].iter().skip(old.len()).cloned());
        }
        version
    }
}

pub fn merge(pages: Sides<&Page>) -> Vec<Piece> {
    let Sides { base, ours, theirs } = pages.map(units);
    let has_base = base.is_some();
    let shared = || {
        let same = diff(&ours, &theirs).into_iter().filter(|op| matches!(op, DiffOp::Equal { .. }));
        same.flat_map(|op| ours[op.old_range()].to_vec()).collect()
    };
    let base: Vec<Unit> = base.unwrap_or_else(shared);
    let (ours, theirs, mut pieces) = (Version::new(&base, &ours), Version::new(&base, &theirs), Vec::new());
    for at in 0..=base.len() {
        let [our_new, their_new] =
            [&ours, &theirs].map(|side| String::from_iter(side.added[at].iter().map(|it| it.text.as_str())));
        match one_line(&our_new) == one_line(&their_new) {
            true => pieces.push(Piece::Settled(our_new)),
            false if has_base => pieces.push(Piece::Settled(our_new + &their_new)),
            // With no ancestor, one side's addition may be the other's deletion.
            false => pieces.push(Piece::Conflict { ours: our_new, theirs: their_new }),
        }
        pieces.extend(base.get(at).map(|old| merge_unit(old, ours.kept[at].as_ref(), theirs.kept[at].as_ref())));
    }
    pieces
}

fn merge_unit(old: &Unit, ours: Option<&Unit>, theirs: Option<&Unit>) -> Piece {
    let units = Sides { base: Some(Some(old)), ours, theirs };
    let texts = units.map(|unit| unit.map_or("", |unit| unit.text.as_str()));
    let words = units.map(|unit| unit.map(|unit| &unit.words));
    let Some(settled) = words.settled() else {
        return Piece::Conflict { ours: texts.ours.into(), theirs: texts.theirs.into() };
    };
    if settled.is_none() {
        return Piece::Settled(String::new());
    }
    // The blanks after it say whether its paragraph goes on, which the other side may have changed.
    let blanks = texts.map(|text| &text[text.trim_end().len()..]);
    let blanks =
        blanks.settled().unwrap_or(std::cmp::max_by_key(blanks.ours, blanks.theirs, |it| it.matches('\n').count()));
    let own = if settled == words.ours { texts.ours } else { texts.theirs };
    Piece::Settled(format!("{}{blanks}", texts.map(str::trim_end).settled().unwrap_or(own.trim_end())))
}

pub fn write(pieces: &[Piece]) -> String {
    let mut body = String::new();
    for piece in pieces {
        match piece {
            Piece::Settled(text) => body += text,
            Piece::Conflict { ours, theirs } => {
                body.truncate(body.trim_end_matches(' ').len());
                if !body.is_empty() && !body.ends_with('\n') {
                    body.push('\n');
                }
                body += &markers::conflict(ours, theirs);
                if [ours, theirs].iter().any(|text| text.ends_with("\n\n")) {
                    body.push('\n');
                }
            }
        }
    }
    body
}
