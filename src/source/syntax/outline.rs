//! What a source defines: its functions and types, or its headings.

use serde::Serialize;

use crate::source::lines::Lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DefinitionKind {
    Function,
    Type,
    Value,
    /// It only holds other definitions: a module, a namespace or an `impl`.
    Scope,
    Heading,
}

#[derive(Clone, Debug, Serialize)]
pub struct Definition {
    /// With the names of what holds it: `Command.main`, or `Install > Linux`.
    pub name: String,
    pub kind: DefinitionKind,
    /// With its decorators and the comment above it; for a heading, its whole section.
    #[serde(flatten)]
    pub lines: Lines,
    #[serde(rename = "public")]
    pub is_public: bool,
}

pub(super) const HEADING_JOINER: &str = " > ";

impl Definition {
    /// Without the names of what holds it.
    pub fn own_name(&self) -> &str {
        let joiner = if self.kind == DefinitionKind::Heading { HEADING_JOINER } else { "." };
        self.name.rsplit(joiner).next().unwrap_or_default()
    }
}

/// In the order of their first lines, with each before those that it holds.
#[derive(Default)]
pub struct Outline(pub Vec<Definition>);

impl Outline {
    /// The innermost function that holds all of these lines.
    pub fn function_around(&self, lines: Lines) -> Option<&Definition> {
        self.functions().rfind(|function| function.lines.contains(lines))
    }

    /// The innermost definition or section that holds all of these lines.
    pub fn around(&self, lines: Lines) -> Option<&Definition> {
        self.0.iter().rfind(|definition| definition.lines.contains(lines))
    }

    /// The sections that hold a line, outermost first.
    pub fn sections_around(&self, line: usize) -> impl Iterator<Item = &Definition> {
        self.0.iter().filter(move |it| it.kind == DefinitionKind::Heading && it.lines.numbers().contains(&line))
    }

    pub fn functions(&self) -> impl DoubleEndedIterator<Item = &Definition> {
        self.0.iter().filter(|definition| definition.kind == DefinitionKind::Function)
    }

    /// What code outside the file can use.
    pub fn public(&self) -> impl Iterator<Item = &Definition> {
        self.0.iter().filter(|definition| definition.is_public && definition.kind != DefinitionKind::Scope)
    }

    /// What a name can mean: whatever has just that name, or else has it as the end of its own. Overloads that stand
    /// together count as one.
    pub fn called(&self, name: &str) -> Vec<Definition> {
        let name = name.trim().trim_end_matches("()");
        let dotted = name.replace("::", ".").replace('#', ".");
        let is_heading = |definition: &Definition| definition.kind == DefinitionKind::Heading;
        let is_named = |definition: &Definition| definition.name == name || definition.name == dotted;
        let ends_so = |definition: &Definition| {
            if is_heading(definition) {
                format!("-{}", slug(&definition.name, "-")).ends_with(&format!("-{}", slug(name, "-")))
                    && slug(name, "").ends_with(&slug(definition.own_name(), ""))
            } else {
                definition.name.ends_with(&format!(".{dotted}"))
            }
        };
        let fitting =
            |fits: &dyn Fn(&Definition) -> bool| Vec::from_iter(self.0.iter().enumerate().filter(|(_, it)| fits(it)));
        let mut found = fitting(&is_named);
        if found.is_empty() {
            found = fitting(&ends_so);
        }
        if found.iter().any(|(_, definition)| definition.kind != DefinitionKind::Scope) {
            found.retain(|(_, definition)| definition.kind != DefinitionKind::Scope);
        }
        let runs = found.chunk_by(|(at, a), (next, b)| at + 1 == *next && a.name == b.name && !is_heading(a));
        runs.map(|run| Definition {
            lines: Lines::new(run[0].1.lines.start, run[run.len() - 1].1.lines.end),
            ..run[0].1.clone()
        })
        .collect()
    }
}

fn slug(name: &str, joiner: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(joiner).to_lowercase()
}

/// Sections, from each heading's level, first line and words. `last_filled` gives the last line with text in a run.
pub(super) fn sections(
    headings: &[(usize, usize, String)],
    line_count: usize,
    last_filled: impl Fn(Lines) -> Option<usize>,
) -> Vec<Definition> {
    let (mut sections, mut open) = (Vec::<Definition>::new(), Vec::<(usize, usize)>::new());
    for (level, line, words) in headings {
        while let Some((_, ended)) = open.pop_if(|(outer, _)| *outer >= *level) {
            sections[ended].lines.end = line - 1;
        }
        let outer = open.last().map(|(_, outer)| format!("{}{HEADING_JOINER}", sections[*outer].name));
        open.push((*level, sections.len()));
        sections.push(Definition {
            name: outer.unwrap_or_default() + words,
            kind: DefinitionKind::Heading,
            lines: Lines::new(*line, line_count),
            is_public: false,
        });
    }
    for section in &mut sections {
        section.lines.end = last_filled(section.lines).unwrap_or(section.lines.start);
    }
    sections
}
