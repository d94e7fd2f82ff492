//! Cutting a source into passages that follow its outline, and carry its names.

use super::imports::without_imports;
use super::passages::{cut, is_numbered_heading};
use crate::source::{Definition, DefinitionKind, Lines, Outline, Syntax, Text, is_prose};
use crate::workspace::RelPath;

/// In lines: the longest passage, and the longest type that is one passage with its methods.
pub const LONGEST: usize = 100;
const SMALL_TYPE: usize = 30;

pub struct Passage {
    pub lines: Lines,
    /// `Command.main`, or `Install > Linux`. Empty outside any definition or section.
    pub name: String,
    /// Where a function was too long for one passage, all of it.
    pub whole: Lines,
}

pub struct Outlined {
    /// In order. They cover every line that is neither blank nor an import.
    pub passages: Vec<Passage>,
    pub outline: Outline,
}

impl Outlined {
    pub fn new(path: &RelPath, text: &Text) -> Self {
        let mut outline = Syntax::outline_of(path, text);
        if is_prose(path) && outline.0.len() <= 1 {
            outline.0.extend(numbered_sections(text));
        }
        let passages = if is_prose(path) { of_prose(text, &outline) } else { of_code(text, &outline) };
        Self { passages, outline }
    }

    /// The passage that holds this line, or else the next one.
    pub fn at(&self, line: usize) -> Option<&Passage> {
        self.passages.get(self.passages.partition_point(|passage| passage.lines.end < line))
    }
}

fn numbered_sections(text: &Text) -> Vec<Definition> {
    let starts = Vec::from_iter(text.all().numbers().filter(|number| is_numbered_heading(text.line(*number))));
    let ends = starts.iter().skip(1).map(|next| next - 1).chain([text.line_count()]);
    let section = |(start, end): (&usize, usize)| Definition {
        name: text.line(*start).to_owned(),
        kind: DefinitionKind::Heading,
        lines: Lines::new(*start, end),
        is_public: false,
    };
    starts.iter().zip(ends).map(section).collect()
}

fn named_by_its_place(outline: &Outline, lines: Lines, place: Lines) -> Passage {
    Passage { lines, name: outline.around(place).map(|it| it.name.clone()).unwrap_or_default(), whole: lines }
}

fn of_prose(text: &Text, outline: &Outline) -> Vec<Passage> {
    // A passage may open with several headings, and stands under the last.
    let named = |lines: Lines| named_by_its_place(outline, lines, Lines::new(lines.end, lines.end));
    cut(text, text.all(), true).into_iter().map(named).collect()
}

fn of_code(text: &Text, outline: &Outline) -> Vec<Passage> {
    let (mut passages, mut done) = (Vec::<Passage>::new(), 0);
    let fill = |passages: &mut Vec<Passage>, gap: Lines| {
        let pieces = without_imports(text, gap).into_iter().flat_map(|lines| cut(text, lines, false));
        passages.extend(pieces.map(|lines| named_by_its_place(outline, lines, Lines::new(lines.start, lines.start))));
    };
    for Definition { name, kind, lines, .. } in &outline.0 {
        if lines.start <= done || *kind == DefinitionKind::Value || !text.has(*lines) {
            continue;
        }
        fill(&mut passages, Lines::new(done + 1, lines.start - 1));
        done = lines.start - 1;
        if *kind == DefinitionKind::Function || lines.count() <= SMALL_TYPE {
            // Overloads stand together.
            let is_overload = |last: &mut Passage| last.name == *name && last.lines.count() + lines.count() <= LONGEST;
            let whole = passages.pop_if(is_overload).map_or(*lines, |last| Lines::new(last.lines.start, lines.end));
            passages.extend(pieces(text, whole).map(|lines| Passage { lines, name: name.clone(), whole }));
            done = lines.end;
        }
    }
    fill(&mut passages, Lines::new(done + 1, text.line_count()));
    passages
}

/// As few as can be, of about one size.
fn pieces(text: &Text, lines: Lines) -> impl Iterator<Item = Lines> {
    let size = lines.count().div_ceil(lines.count().div_ceil(LONGEST));
    lines
        .numbers()
        .step_by(size)
        .filter_map(move |start| text.trimmed(Lines::new(start, lines.end.min(start + size - 1))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(name: &str, text: String) -> Vec<String> {
        let passages = Outlined::new(&RelPath::from(name), &Text::new(text)).passages;
        passages.iter().map(|passage| format!("{} {}", passage.lines, passage.name)).collect()
    }

    #[test]
    fn each_definition_is_a_passage_and_a_long_one_several() {
        let code = format!(
            "import a\n\nclass A:\n  x = 1\n  def b(self):\n{}  def c(self): pass\n",
            "    step()\n".repeat(119)
        );
        assert_eq!(listed("a.py", code), ["3-4 A", "5-64 A.b", "65-124 A.b", "125 A.c"]);
    }

    #[test]
    fn prose_carries_its_headings_even_where_a_conversion_left_them_as_text() {
        assert_eq!(listed("a.md", "# A\n\n## B\nOne.\n## C\nTwo.\n".into()), ["1-4 A > B", "5-6 A > C"]);
        assert_eq!(listed("a.md", "Start.\n5.2 Leader election\nOne.\n".into()), ["1 ", "2-3 5.2 Leader election"]);
    }
}
