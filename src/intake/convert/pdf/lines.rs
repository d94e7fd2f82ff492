//! A page's glyphs as printed lines, each with what is needed to tell what it is.

use std::hash::Hash;

use foldhash::HashMap;

use super::glyphs::{Glyph, Sheet};
use super::words::{is_blank, is_right_to_left, spell};

/// In ems: a wider gap parts two cells.
const CELL_GAP: f64 = 0.75;

/// The words between two wide gaps.
#[derive(Clone)]
pub struct Cell {
    pub text: String,
    pub left: f64,
    pub right: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Face {
    /// That of the document's running text.
    Plain,
    Bold,
    Typewriter,
    Other,
}

#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub cells: Vec<Cell>,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    pub face: Face,
    /// The words that it opens with in another face, if plain ones follow.
    pub lead: Option<String>,
    /// It runs another way than most of its page.
    pub is_turned: bool,
    pub is_right_to_left: bool,
}

impl Line {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn has_size(&self, size: f64) -> bool {
        (self.size / size - 1.0).abs() < 0.045
    }

    /// How far below `upper` it stands, in ems, if it is in the same column.
    pub fn drop_from(&self, upper: &Line) -> Option<f64> {
        let is_in_column = self.left < upper.right + 2.0 * self.size && upper.left < self.right + 2.0 * self.size;
        Some((self.baseline - upper.baseline) / self.size).filter(|drop| *drop > 0.5 && is_in_column)
    }
}

/// The key with the greatest weight. Of equals, the greatest key, so that every run agrees.
pub fn commonest<K: Hash + Ord>(compared_replacements: impl IntoIterator<Item = (K, usize)>) -> Option<K> {
    let mut weights = HashMap::<K, usize>::default();
    compared_replacements.into_iter().for_each(|(key, weight)| *weights.entry(key).or_default() += weight);
    weights.into_iter().map(|(key, weight)| (weight, key)).max().map(|(_, key)| key)
}

/// The commonest of some measurements, to the nearest `step`.
pub fn usual(step: f64, compared_replacements: impl IntoIterator<Item = (f64, usize)>) -> Option<f64> {
    let steps =
        commonest(compared_replacements.into_iter().map(|(value, weight)| ((value / step).round() as i64, weight)));
    steps.map(|steps| steps as f64 * step)
}

/// How a document's running text is set.
pub struct Typeface {
    pub size: f64,
    inks: HashMap<String, f64>,
    is_typewritten: bool,
}

impl Typeface {
    pub fn of(sheets: &[Sheet]) -> Self {
        let letters = || sheets.iter().flat_map(|sheet| &sheet.glyphs).filter(|glyph| is_letter(glyph));
        let size = usual(0.1, letters().map(|glyph| (glyph.size, 1))).unwrap_or(10.0).max(0.1);
        let mut seen = HashMap::<&str, Vec<(f64, usize)>>::default();
        for glyph in letters().filter(|glyph| (glyph.size / size - 1.0).abs() < 0.1) {
            seen.entry(&glyph.text).or_default().push((glyph.ink, 1));
        }
        let inks = seen.into_iter().filter_map(|(text, inks)| Some((text.to_owned(), usual(0.0001, inks)?))).collect();
        let width = |wanted| {
            usual(0.02, letters().filter(|glyph| glyph.text == wanted).map(|it| ((it.right - it.left) / it.size, 1)))
        };
        Self { size, inks, is_typewritten: width("i").is_some() && width("i") == width("n") }
    }

    /// A letter's ink against that of the same letter in running text.
    fn weight(&self, glyph: &Glyph) -> Option<f64> {
        self.inks.get(&glyph.text).map(|plain| if *plain > 0.0 { glyph.ink / plain } else { 1.0 })
    }

    fn is_plain(&self, glyph: &Glyph) -> Option<bool> {
        self.weight(glyph).map(|weight| (weight - 1.0).abs() < 0.012)
    }

    fn face(&self, glyphs: &[Glyph]) -> Face {
        let share = |glyph: &Glyph| (glyph.right - glyph.left) / glyph.size;
        let is_even = glyphs.iter().filter(|it| !is_blank(it)).all(|it| (share(it) - share(&glyphs[0])).abs() < 0.01);
        let has = |letters: &str| glyphs.iter().any(|glyph| letters.contains(&glyph.text) && !is_blank(glyph));
        let is_telling = has("iljtfrI(){}[];,.") && has("abdeghmnopquwABCDEGHMNOPRSTUW=") || has("{}");
        if is_even && is_telling && share(&glyphs[0]) > 0.49 && share(&glyphs[0]) < 0.7 && !self.is_typewritten {
            return if glyphs[0].ink > 0.0 { Face::Typewriter } else { Face::Plain };
        }
        let weights: Vec<f64> = glyphs.iter().filter_map(|glyph| self.weight(glyph)).collect();
        let plain = glyphs.iter().filter(|glyph| self.is_plain(glyph) == Some(true)).count();
        match weights.iter().filter(|weight| **weight > 1.12).count() {
            _ if plain * 5 >= weights.len() * 2 => Face::Plain,
            heavy if heavy * 4 >= weights.len() * 3 => Face::Bold,
            _ => Face::Other,
        }
    }

    /// Where plain text takes over from a line's opening words.
    fn end_of_lead(&self, glyphs: &[Glyph]) -> Option<usize> {
        let is_plain = |glyph: &Glyph| self.is_plain(glyph) == Some(true);
        let first = glyphs.windows(2).position(|pair| pair.iter().all(is_plain))?;
        let starts_word =
            |at: &usize| is_blank(&glyphs[at - 1]) || glyphs[*at].left - glyphs[at - 1].right > 0.13 * glyphs[*at].size;
        let start = (1..=first).rfind(starts_word)?;
        (glyphs[..start].iter().filter(|glyph| is_letter(glyph)).count() >= 3).then_some(start)
    }
}

fn is_letter(glyph: &Glyph) -> bool {
    glyph.text.starts_with(char::is_alphabetic)
}

/// The direction in which most of a page is written.
pub fn main_angle(glyphs: &[Glyph]) -> i32 {
    commonest(glyphs.iter().map(|glyph| (glyph.angle, 1))).unwrap_or(0)
}

/// Cuts glyphs, in the order of drawing, wherever the pen leaves its line.
pub fn runs(glyphs: &[Glyph]) -> Vec<&[Glyph]> {
    let (mut runs, mut start) = (Vec::new(), 0);
    let (mut largest, mut edge, mut is_mixed) = (None::<&Glyph>, f64::MIN, false);
    for (at, glyph) in glyphs.iter().enumerate().filter(|(_, glyph)| !is_blank(glyph)) {
        let stays = largest.is_some_and(|line| {
            let size = line.size.max(glyph.size);
            let is_level = (glyph.baseline - line.baseline).abs() < 0.6 * size.min(1.6 * line.size.min(glyph.size));
            let goes_on = glyph.left > edge - 2.0 * size || is_mixed || is_right_to_left(glyph);
            glyph.angle == line.angle && is_level && goes_on
        });
        if !stays {
            runs.extend(largest.map(|_| &glyphs[start..at]));
            (start, largest, edge, is_mixed) = (at, None, f64::MIN, false);
        }
        // The line's level is that of its latest full-sized letter: a bullet or a bracket may sit anywhere.
        let is_better = |line: &Glyph| glyph.size > 0.9 * line.size && (is_letter(glyph) || !is_letter(line));
        largest = largest.filter(|line| !is_better(line)).or(Some(glyph));
        (edge, is_mixed) = (edge.max(glyph.right), is_mixed || is_right_to_left(glyph));
    }
    runs.extend(largest.map(|_| &glyphs[start..]));
    runs
}

/// `run` is one of [`runs`].
pub fn line(run: &[Glyph], typeface: &Typeface, main_angle: i32) -> Line {
    let mut glyphs = run.to_vec();
    let reversed = glyphs.iter().filter(|glyph| is_right_to_left(glyph)).count();
    if reversed > 0 {
        glyphs.sort_by(|a, b| (a.left + a.right).total_cmp(&(b.left + b.right)));
    }
    let filled: Vec<&Glyph> = glyphs.iter().filter(|glyph| !is_blank(glyph)).collect();
    let weight = |glyph: &Glyph| if glyph.text.starts_with(char::is_alphanumeric) { 10 } else { 1 };
    let mut size = usual(0.1, filled.iter().map(|glyph| (glyph.size, weight(glyph)))).unwrap_or(0.0).max(0.1);
    let full_sized = filled.iter().filter(|glyph| glyph.size > 0.95 * size);
    let baseline = usual(0.25, full_sized.map(|glyph| (glyph.baseline, weight(glyph)))).unwrap_or(run[0].baseline);
    // Small capitals are as large as their first letter.
    if !filled.iter().any(|glyph| glyph.text.starts_with(char::is_lowercase)) {
        let capitals = filled.iter().filter(|glyph| glyph.text.starts_with(char::is_uppercase));
        size = capitals.fold(size, |size, glyph| size.max(glyph.size));
    }

    let (mut pieces, mut start, mut edge) = (Vec::new(), 0, filled[0].right);
    for (at, glyph) in glyphs.iter().enumerate().filter(|(_, glyph)| !is_blank(glyph)) {
        if glyph.left - edge > CELL_GAP * size {
            pieces.push(&glyphs[std::mem::replace(&mut start, at)..at]);
        }
        edge = edge.max(glyph.right);
    }
    pieces.push(&glyphs[start..]);
    let cell = |piece: &[Glyph]| {
        let filled = piece.iter().filter(|glyph| !is_blank(glyph));
        let (left, right) =
            filled.fold((f64::MAX, f64::MIN), |(left, right), it| (left.min(it.left), right.max(it.right)));
        Cell { text: spell(piece, size, baseline), left, right }
    };
    let cells: Vec<Cell> = pieces.into_iter().map(cell).collect();
    let is_right_to_left = reversed * 2 > filled.iter().filter(|glyph| is_letter(glyph)).count();
    let mut texts: Vec<&str> = cells.iter().map(|cell| cell.text.as_str()).collect();
    if is_right_to_left {
        texts.reverse();
    }
    Line {
        text: texts.join(" "),
        left: cells[0].left,
        right: edge,
        baseline,
        size,
        face: typeface.face(&glyphs),
        lead: typeface.end_of_lead(&glyphs).map(|end| spell(&glyphs[..end], size, baseline)),
        is_turned: run[0].angle != main_angle,
        is_right_to_left,
        cells,
    }
}
