//! The glyphs of one line as text: spaces from gaps, accents on their letters, and right-to-left scripts in order.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::glyphs::Glyph;
use crate::intake::convert::looks::{self, Look};
use crate::intake::convert::symbols::symbol;
use crate::wiki::names::is_unspaced;

/// In ems. Kerning is narrower, and the narrowest space wider.
const SPACE: f64 = 0.13;

pub fn is_right_to_left(glyph: &Glyph) -> bool {
    glyph.text.starts_with(reads_leftwards)
}

fn reads_leftwards(c: char) -> bool {
    !c.is_ascii() && matches!(bidi_class(c), BidiClass::R | BidiClass::AL) && c.is_alphabetic()
}

pub fn is_blank(glyph: &Glyph) -> bool {
    glyph.text.trim().is_empty()
}

/// `size` and `baseline` are those of the whole line.
pub fn spell(glyphs: &[Glyph], size: f64, baseline: f64) -> String {
    let glyphs = with_accents_placed(glyphs);
    let mut gaps: Vec<f64> = glyphs.windows(2).map(|pair| pair[1].left - pair[0].right).collect();
    gaps.sort_by(f64::total_cmp);
    // A heading may be set with all its letters apart.
    let tracking = if gaps.len() >= 6 { gaps[gaps.len() / 3].clamp(0.0, 0.3 * size) } else { 0.0 };
    let (mut parts, mut edge, mut has_space) = (Vec::<(Look, String)>::new(), f64::MAX, false);
    for glyph in &glyphs {
        if is_blank(glyph) {
            has_space = !parts.is_empty();
            continue;
        }
        let is_unspaced_pair =
            parts.last().is_some_and(|(_, last)| last.ends_with(is_unspaced)) && glyph.text.starts_with(is_unspaced);
        let gap = (glyph.left - edge - tracking) / size;
        let is_apart = match std::mem::take(&mut has_space) {
            _ if is_unspaced_pair => gap > 0.6,
            true => gap > 0.03 || glyph.ink == 0.0,
            false => gap > SPACE,
        };
        let is_in_struck = glyph.is_struck && parts.last().is_some_and(|(look, _)| *look == Look::Struck);
        let between = if is_in_struck { Look::Struck } else { Look::Plain };
        parts.extend(is_apart.then(|| (between, " ".into())));
        let look = match (baseline - glyph.baseline) / size {
            _ if glyph.is_struck => Look::Struck,
            _ if glyph.size > 0.9 * size => Look::Plain,
            0.18.. => Look::Raised,
            ..-0.08 => Look::Lowered,
            _ => Look::Plain,
        };
        edge = if parts.is_empty() { glyph.right } else { edge.max(glyph.right) };
        parts.push((look, plainly(&glyph.text)));
    }
    if glyphs.iter().any(is_right_to_left) {
        parts = in_reading_order(&parts);
    }
    let mut runs = looks::joined(&parts);
    for at in 0..runs.len() {
        // Long, and raised above nothing, it is only set in another font.
        if runs[at].0 != Look::Struck && runs[at].1.len() > 6 && (at == 0 || runs[at - 1].1.ends_with(' ')) {
            runs[at].0 = Look::Plain;
        }
        // As printed, since it may be a power or a footnote's mark. After a number, a caret is harder to overlook.
        let is_power = at > 0 && runs[at - 1].1.ends_with(|c: char| c.is_ascii_digit());
        if let Some(raised) = as_raised(&runs[at].1)
            && runs[at].0 == Look::Raised
            && !is_power
        {
            runs[at] = (Look::Plain, raised);
        }
    }
    looks::spell(&runs)
}

fn as_raised(text: &str) -> Option<String> {
    let raise = |c| "0123456789-−,".chars().position(|it| it == c).and_then(|at| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻,".chars().nth(at));
    text.chars().map(raise).collect()
}

/// Without ligatures, the shapes that Arabic letters take in a word, or the private codes of the Symbol font.
fn plainly(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        match c {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fd5}' | '\u{1d400}'..='\u{1d7ff}' => {
                plain.extend(c.nfkc())
            }
            '\u{f0a7}' | '\u{f0b7}' | '\u{f0d8}' => plain.push('•'),
            '\u{f020}'..='\u{f0ff}' => plain.push(symbol("Symbol", c.into())),
            '\u{ad}' | '‐' => plain.push('-'),
            _ => plain.push(if c.is_whitespace() { ' ' } else { c }),
        }
    }
    plain
}

/// TeX draws an accent as a glyph of its own, over its letter. So do scripts with vowel marks.
fn with_accents_placed(glyphs: &[Glyph]) -> Vec<Glyph> {
    const ACCENTS: &str = "´`¨ˆ˜¸ˇ˘˚˙¯˝˛";
    const COMBINING: &str =
        "\u{301}\u{300}\u{308}\u{302}\u{303}\u{327}\u{30c}\u{306}\u{30a}\u{307}\u{304}\u{30b}\u{328}";
    let mut glyphs = glyphs.to_vec();
    for at in 0..glyphs.len() {
        let Some(c) = glyphs[at].text.chars().next().filter(|c| !c.is_ascii_alphanumeric()) else { continue };
        let accent = ACCENTS.chars().position(|it| it == c).and_then(|at| COMBINING.chars().nth(at));
        let mark = accent.map(String::from).or_else(|| is_combining_mark(c).then(|| glyphs[at].text.clone()));
        let middle = (glyphs[at].left + glyphs[at].right) / 2.0;
        let is_below = |letter: &Glyph| {
            letter.text.starts_with(char::is_alphabetic)
                && (letter.left..letter.right).contains(&middle)
                && (accent.is_some() || is_right_to_left(letter))
        };
        let letter = [at + 1, at.wrapping_sub(1)].into_iter().find(|near| glyphs.get(*near).is_some_and(is_below));
        if let Some((mark, letter)) = mark.zip(letter) {
            glyphs[letter].text = (glyphs[letter].text.replace('ı', "i") + &mark).nfc().collect();
            glyphs[at].text.clear();
        }
    }
    glyphs.retain(|glyph| !glyph.text.is_empty());
    glyphs
}

/// The rule that lays a line out from right to left also undoes that.
fn in_reading_order(parts: &[(Look, String)]) -> Vec<(Look, String)> {
    // Arabic letters would claim the digits that follow them, which on paper are those before them.
    let firsts = parts.iter().map(|(_, text)| text.chars().next().unwrap_or(' '));
    let firsts: String = firsts.map(|c| if bidi_class(c) == BidiClass::AL { 'א' } else { c }).collect();
    let count = |class| firsts.chars().filter(|c| bidi_class(*c) == class).count();
    let base = if count(BidiClass::R) * 2 >= count(BidiClass::L) { Level::rtl() } else { Level::ltr() };
    let levels = ParagraphBidiInfo::new(&firsts, Some(base)).reordered_levels_per_char(0..firsts.len());
    let mut ordered: Vec<_> = ParagraphBidiInfo::reorder_visual(&levels).iter().map(|at| parts[*at].clone()).collect();
    // Some files name a bracket by its shape, and others by its meaning.
    for [open, close] in [["(", ")"], ["[", "]"], ["«", "»"]] {
        let mut brackets: Vec<_> =
            ordered.iter_mut().map(|(_, text)| text).filter(|it| *it == open || *it == close).collect();
        if brackets.first().is_some_and(|first| *first == close) && brackets.last().is_some_and(|last| *last == open) {
            brackets.iter_mut().for_each(|it| **it = if *it == open { close } else { open }.into());
        }
    }
    // The space after a Latin word is often drawn on its other side.
    for at in 1..ordered.len() {
        if ordered[at - 1].1.ends_with(|c: char| c.is_ascii_alphabetic()) && ordered[at].1.starts_with(reads_leftwards)
        {
            ordered[at - 1].1.push(' ');
        }
    }
    ordered
}
