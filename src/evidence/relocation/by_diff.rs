//! Where an edited passage now stands, given the file as it was. Wrong lines are worse than none, because a refresh
//! or a verdict would pin them.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use similar::{Algorithm, DiffOp};

use super::edited_in_place::longest_edit;
use crate::evidence::pins::line_index::LineIndex;
use crate::source::{Definition, Lines, Outline, Syntax, Text};
use crate::workspace::RelPath;

/// A line of this many bytes is seldom the same as another by chance.
const DISTINCTIVE: usize = 20;
/// The least share of words in common, for lines within the hunk that replaced a passage. The diff already vouches for
/// the place.
const SIMILAR_IN_HUNK: f32 = 0.45;
/// The same for lines anywhere in the file, which only their words speak for.
const SIMILAR_ANYWHERE: f32 = 0.7;

/// A file at one time.
pub struct FileRevision {
    pub path: RelPath,
    pub text: Arc<Text>,
    /// By line number less one.
    hashes: OnceLock<Vec<u32>>,
    syntax: OnceLock<Option<Syntax>>,
    /// For each distinctive line's hash, where it stands.
    distinctive: OnceLock<HashMap<u32, Vec<usize>>>,
}

impl FileRevision {
    pub fn new(path: &RelPath, text: Arc<Text>) -> Self {
        let (hashes, syntax, distinctive) = Default::default();
        Self { path: path.clone(), text, hashes, syntax, distinctive }
    }

    pub fn syntax(&self) -> Option<&Syntax> {
        self.syntax.get_or_init(|| Syntax::of(&self.path, &self.text)).as_ref()
    }

    fn outline(&self) -> &Outline {
        static NONE: Outline = Outline(Vec::new());
        self.syntax().map_or(&NONE, |syntax| &syntax.outline)
    }

    fn hashes(&self) -> &[u32] {
        self.hashes.get_or_init(|| LineIndex::new(&self.path, &self.text).hashes)
    }

    fn is_distinctive(&self, number: usize) -> bool {
        self.text.line(number).trim_start().len() >= DISTINCTIVE
    }

    /// The hashes of the distinctive lines among these.
    pub fn distinctive_in(&self, lines: Lines) -> impl Iterator<Item = u32> {
        lines.numbers().filter(|number| self.is_distinctive(*number)).map(|number| self.hashes()[number - 1])
    }

    pub fn places_of(&self, hash: u32) -> &[usize] {
        let distinctive = self.distinctive.get_or_init(|| {
            let mut distinctive = HashMap::<u32, Vec<usize>>::default();
            for number in self.text.all().numbers().filter(|number| self.is_distinctive(*number)) {
                distinctive.entry(self.hashes()[number - 1]).or_default().push(number);
            }
            distinctive
        });
        distinctive.get(&hash).map_or(&[], Vec::as_slice)
    }

    pub fn function_around(&self, lines: Lines) -> Option<&Definition> {
        self.outline().function_around(self.text.trimmed(lines)?)
    }

    fn functions_called<'v>(&'v self, name: &'v str) -> impl Iterator<Item = &'v Definition> {
        self.outline().functions().filter(move |function| function.name == name)
    }

    /// Whether it has a function of this name, in any class.
    pub fn defines(&self, function: &Definition) -> bool {
        self.outline().functions().any(|other| other.own_name() == function.own_name())
    }
}

/// A diff of two files by their lines.
pub struct Alignment {
    old: Arc<FileRevision>,
    pub new: Arc<FileRevision>,
    whole: Vec<Hunk>,
}

/// Lines that are the same in both files, or that took each other's place. Either side may be empty.
struct Hunk {
    old: Lines,
    new: Lines,
    is_same: bool,
}

impl Alignment {
    pub fn new(old: Arc<FileRevision>, new: Arc<FileRevision>) -> Self {
        Self { whole: hunks(&old, old.text.all(), &new, new.text.all()), old, new }
    }

    /// Lines that hold all that survives of `span`, in its own function or in one that this was renamed to.
    pub fn follow(&self, span: Lines) -> Option<Lines> {
        let span = self.old.text.trimmed(span)?;
        // Any two files share a few imports.
        let lines =
            self.follow_filled(span).filter(|it| self.old.path == self.new.path || self.resembles(span, *it))?;
        self.with_survivors(span, lines)
    }

    /// `lines`, widened to every line of `span` with words that the file's diff keeps. `None` if that takes them too far.
    fn with_survivors(&self, span: Lines, lines: Lines) -> Option<Lines> {
        let kept = span.numbers().filter(|number| words(self.old.text.line(*number)).next().is_some());
        let kept = kept.filter_map(|number| {
            let hunk = self.whole.get(self.whole.partition_point(|hunk| hunk.old.end < number))?;
            hunk.is_same.then(|| number - hunk.old.start + hunk.new.start)
        });
        let all = kept.fold(lines, |all, now| Lines::new(all.start.min(now), all.end.max(now)));
        (all == lines || (all.count() <= longest_edit(span.count()) && self.is_in_own_functions(span, all)))
            .then_some(all)
    }

    fn follow_filled(&self, span: Lines) -> Option<Lines> {
        let by_file = self.follow_through(&self.whole, span);
        let is_at_home = |lines: &Lines| self.is_in_own_functions(span, *lines);
        let Some(function) = self.old.function_around(span) else {
            let is_no_function = |lines: &Lines| self.new.outline().functions().all(|it| !it.lines.overlaps(*lines));
            let rewritten =
                || self.replacement(span, |hunk| hunk.old.count() <= 2 * span.count()).filter(is_no_function);
            return by_file.or_else(|| self.follow_by_words(span)).filter(is_at_home).or_else(rewritten);
        };
        let successors = self.successors_of(function);
        if successors.is_empty() {
            return by_file.filter(is_at_home).or_else(|| self.follow_by_words(span).filter(is_at_home));
        }
        let within_successor = |lines: Lines| {
            let successor = successors.iter().find(|successor| successor.lines.overlaps(lines))?;
            self.new
                .text
                .trimmed(Lines::new(lines.start.max(successor.lines.start), lines.end.min(successor.lines.end)))
        };
        let by_function = || match successors[..] {
            [successor] => self.follow_through(&hunks(&self.old, function.lines, &self.new, successor.lines), span),
            _ => None,
        };
        by_function()
            .or(by_file.filter(|lines| within_successor(*lines) == Some(*lines)))
            .or_else(|| within_successor(self.replacement(span, |_| true)?))
    }

    /// What was written in place of a passage of which nothing survives.
    fn replacement(&self, span: Lines, is_close: impl Fn(&Hunk) -> bool) -> Option<Lines> {
        let touched = Vec::from_iter(self.whole.iter().filter(|hunk| hunk.old.overlaps(span)));
        let new = Lines::new(touched.first()?.new.start, touched.last()?.new.end);
        let is_rewritten = touched.iter().all(|hunk| hunk.is_same || is_close(hunk))
            && touched.iter().any(|hunk| !hunk.is_same && hunk.new.count() > 0)
            && !span.numbers().any(|number| self.old.is_distinctive(number) && self.survives(number));
        self.new.text.trimmed(new).filter(|new| is_rewritten && new.count() <= longest_edit(span.count()))
    }

    /// Whether a line of the old file stands in the new one: where the diff puts it, or anywhere that it didn't before.
    pub fn survives(&self, number: usize) -> bool {
        let hunk = self.whole.get(self.whole.partition_point(|hunk| hunk.old.end < number));
        hunk.is_some_and(|hunk| hunk.is_same) || self.moved_to(number).is_some()
    }

    /// The line of the new file at which `span` first differs.
    pub fn first_change(&self, span: Lines) -> Option<usize> {
        self.whole.iter().find(|hunk| !hunk.is_same && hunk.old.end >= span.start).map(|hunk| hunk.new.start)
    }

    fn moved_to(&self, number: usize) -> Option<usize> {
        let hash = self.old.hashes()[number - 1];
        match (self.old.places_of(hash), self.new.places_of(hash)) {
            ([_], [now]) => Some(*now),
            _ => None,
        }
    }

    /// The functions of the same name; or else one of its own name that is new in another class.
    fn successors_of<'s>(&'s self, function: &'s Definition) -> Vec<&'s Definition> {
        let same: Vec<&Definition> = self.new.functions_called(&function.name).collect();
        let is_moved = |other: &&Definition| other.own_name() == function.own_name() && self.is_new(other);
        if same.is_empty() { self.new.outline().functions().filter(is_moved).collect() } else { same }
    }

    fn is_new(&self, function: &Definition) -> bool {
        self.old.functions_called(&function.name).next().is_none()
    }

    /// Whether `lines` keep out of the functions that were there all along, and that `span` had no part in.
    fn is_in_own_functions(&self, span: Lines, lines: Lines) -> bool {
        let was_touched =
            |function: &Definition| self.old.functions_called(&function.name).any(|it| it.lines.overlaps(span));
        let mut touched = self.new.outline().functions().filter(|function| function.lines.overlaps(lines)).peekable();
        touched.peek().is_none() || touched.any(|function| self.is_new(function) || was_touched(function))
    }

    fn follow_through(&self, hunks: &[Hunk], span: Lines) -> Option<Lines> {
        let (mut kept, mut has_words) = (Vec::<Lines>::new(), false);
        let from = hunks.partition_point(|hunk| hunk.old.end < span.start);
        for hunk in hunks[from..].iter().take_while(|hunk| hunk.old.start <= span.end) {
            let shared = Lines::new(hunk.old.start.max(span.start), hunk.old.end.min(span.end));
            if hunk.is_same {
                let shifted = |number: usize| number - hunk.old.start + hunk.new.start;
                kept.push(Lines::new(shifted(shared.start), shifted(shared.end)));
                has_words |= shared.numbers().any(|number| self.old.is_distinctive(number));
            } else if shared.count() > 0 && hunk.new.count() > 0 {
                // A replacement much larger than what it replaces is mostly something else.
                let is_whole = shared == hunk.old && hunk.new.count() <= 2 * shared.count() + 3;
                let alike = || most_alike(self.old.text.slice(shared), &self.new.text, hunk.new, SIMILAR_IN_HUNK);
                kept.extend(if is_whole { Some(hunk.new) } else { alike() });
            }
        }
        self.enclose(span, kept).filter(|lines| has_words || self.resembles(span, *lines))
    }

    /// For a passage that moved as well: the lines that are most like it, if they weren't there before.
    fn follow_by_words(&self, span: Lines) -> Option<Lines> {
        let alike = most_alike(self.old.text.slice(span), &self.new.text, self.new.text.all(), SIMILAR_ANYWHERE)?;
        let stood_before = |hunk: &Hunk| hunk.is_same && hunk.new.contains(alike) && !hunk.old.overlaps(span);
        self.enclose(span, vec![alike]).filter(|_| !self.whole.iter().any(stood_before))
    }

    /// The run that covers `kept` and the lines of `span` that moved, unless they lie too far apart to be one passage.
    fn enclose(&self, span: Lines, mut kept: Vec<Lines>) -> Option<Lines> {
        kept.extend(span.numbers().filter_map(|number| self.moved_to(number)).map(|now| Lines::new(now, now)));
        kept.retain(|lines| self.new.text.trimmed(*lines).is_some());
        let all = Lines::new(kept.iter().map(|it| it.start).min()?, kept.iter().map(|it| it.end).max()?);
        self.new.text.trimmed(all).filter(|lines| lines.count() <= longest_edit(span.count()))
    }

    /// Whether `lines` keep two fifths of the words of `span`. Less than that, unrelated code in one file has in common.
    fn resembles(&self, span: Lines, lines: Lines) -> bool {
        let old: HashSet<&str> = words(self.old.text.slice(span)).collect();
        let new: HashSet<&str> = words(self.new.text.slice(lines)).collect();
        old.intersection(&new).count() * 5 >= old.len().max(1) * 2
    }
}

fn hunks(old: &FileRevision, old_lines: Lines, new: &FileRevision, new_lines: Lines) -> Vec<Hunk> {
    let [before, after] =
        [(old, old_lines), (new, new_lines)].map(|(file, lines)| &file.hashes()[lines.start - 1..lines.end]);
    let hunk = |op: DiffOp| {
        let lines =
            |range: std::ops::Range<usize>, first: usize| Lines::new(first + range.start, first + range.end - 1);
        Hunk {
            old: lines(op.old_range(), old_lines.start),
            new: lines(op.new_range(), new_lines.start),
            is_same: matches!(op, DiffOp::Equal { .. }),
        }
    };
    similar::capture_diff_slices(Algorithm::Histogram, before, after).into_iter().map(hunk).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The run of lines that shares the most words with `old`, if their likeness, from 0 to 1, is over `least`.
fn most_alike(old: &str, text: &Text, within: Lines, least: f32) -> Option<Lines> {
    let wanted: HashSet<&str> = words(old).collect();
    let longest = (old.lines().count() * 2 + 6).min(200);
    let mut best = (least, None);
    for start in within.numbers().filter(|start| words(text.line(*start)).any(|word| wanted.contains(word))) {
        let (mut seen, mut shared) = (HashSet::default(), 0);
        for end in (start..=within.end).take(longest) {
            shared += words(text.line(end)).filter(|word| seen.insert(*word) && wanted.contains(word)).count();
            let likeness = 2.0 * shared as f32 / (wanted.len() + seen.len()) as f32;
            if likeness > best.0 {
                best = (likeness, Some(Lines::new(start, end)));
            }
        }
    }
    best.1
}
