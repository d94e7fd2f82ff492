//! The numbers that Word shows before paragraphs. They aren't in the text, and a contract is cited by them.

use foldhash::{HashMap, HashSet};
use roxmltree::{Document, Node, NodeId};

use crate::intake::convert::xml::{UNSEEN, attribute, by_id, child, name, value, with_styles};

const LEVELS: usize = 9;

pub struct Label {
    pub depth: usize,
    /// Such as `2.1(a)`. `None` for a bullet.
    pub text: Option<String>,
}

struct Counter<'a, 'x> {
    lists: HashMap<&'a str, Node<'a, 'x>>,
    shapes: HashMap<&'a str, Node<'a, 'x>>,
    /// By shape, since the lists of one shape count on from each other. `None` before a level's first item.
    counts: HashMap<&'a str, [Option<usize>; LEVELS]>,
    begun: HashSet<(&'a str, usize)>,
}

/// For each numbered or bulleted paragraph, in tables too.
pub fn labels<'a, 'x>(
    body: Node<'a, 'x>,
    styles: &HashMap<&str, Node<'a, 'x>>,
    numbering: &'a Document<'x>,
) -> HashMap<NodeId, Label> {
    let (lists, shapes) = (by_id(numbering, "num", "numId"), by_id(numbering, "abstractNum", "abstractNumId"));
    let mut counter = Counter { lists, shapes, counts: HashMap::default(), begun: HashSet::default() };
    let is_seen = |paragraph: &Node| {
        let is_deleted = child(*paragraph, "pPr").and_then(|own| child(child(own, "rPr")?, "del")).is_some();
        name(*paragraph) == "p" && !is_deleted && !paragraph.ancestors().any(|above| UNSEEN.contains(&name(above)))
    };
    let label = |paragraph: Node<'a, 'x>| {
        let chain = with_styles(paragraph, styles);
        let property = |last| chain.iter().find_map(|node| value(*node, &["pPr", "numPr", last]));
        let depth = property("ilvl").and_then(|depth| depth.parse().ok()).unwrap_or(0usize).min(LEVELS - 1);
        Some((paragraph.id(), counter.next(property("numId")?, depth)?))
    };
    body.descendants().filter(is_seen).filter_map(label).collect()
}

impl<'a> Counter<'a, '_> {
    fn next(&mut self, id: &'a str, depth: usize) -> Option<Label> {
        let list = *self.lists.get(id)?;
        let shape_id = value(list, &["abstractNumId"])?;
        let shape = *self.shapes.get(shape_id)?;
        let level = |depth| at_depth(list, depth).and_then(|own| child(own, "lvl")).or(at_depth(shape, depth));
        let number = |text: Option<&str>| text?.parse::<usize>().ok();
        let start = |depth| number(level(depth).and_then(|level| value(level, &["start"]))).unwrap_or(1);
        let restart = number(at_depth(list, depth).and_then(|own| value(own, &["startOverride"])));
        let counts = self.counts.entry(shape_id).or_default();
        let counted = counts[depth].map_or(start(depth), |last| last.saturating_add(1));
        counts[depth] = Some(restart.filter(|_| self.begun.insert((id, depth))).unwrap_or(counted));
        counts[depth + 1..].fill(None);

        let own = level(depth)?;
        let mut text = match value(own, &["numFmt"]) {
            Some("none") => return None,
            Some("bullet") => return Some(Label { depth, text: None }),
            _ => value(own, &["lvlText"]).map_or(format!("%{}.", depth + 1), str::to_owned),
        };
        for (at, count) in counts.iter_mut().enumerate().take(depth + 1) {
            let format = if child(own, "isLgl").is_none() {
                level(at).and_then(|level| value(level, &["numFmt"]))
            } else {
                None
            };
            text = text.replace(&format!("%{}", at + 1), &spelt(*count.get_or_insert(start(at)), format));
        }
        Some(Label { depth, text: Some(text.trim().to_owned()).filter(|text| !text.is_empty()) })
    }
}

fn at_depth<'a, 'x>(parent: Node<'a, 'x>, depth: usize) -> Option<Node<'a, 'x>> {
    parent.children().find(|level| attribute(*level, "ilvl") == Some(&depth.to_string()))
}

/// `format` is one of Word's names, as `lowerRoman`.
pub fn numeral(number: u32, format: &str) -> String {
    spelt(number as usize, Some(format))
}

fn spelt(number: usize, format: Option<&str>) -> String {
    // After z come aa and bb.
    let letters = || char::from(b'a' + ((number - 1) % 26) as u8).to_string().repeat(1 + (number - 1) / 26);
    match format.filter(|_| (1..4_000).contains(&number)) {
        Some("lowerLetter") => letters(),
        Some("upperLetter") => letters().to_uppercase(),
        Some("lowerRoman") => roman(number),
        Some("upperRoman") => roman(number).to_uppercase(),
        Some("decimalZero") => format!("{number:02}"),
        _ => number.to_string(),
    }
}

fn roman(mut number: usize) -> String {
    let signs = "m cm d cd c xc l xl x ix v iv i".split(' ');
    let mut text = String::new();
    for (sign, worth) in signs.zip([1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]) {
        text += &sign.repeat(number / worth);
        number %= worth;
    }
    text
}
