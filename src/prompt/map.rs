//! The map of a codebase for the overview's writer: where it starts, and the public definitions that most of it uses.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::plan::outline::public_code;
use crate::source::{Definition, DefinitionKind, Purpose, Syntax, Text, is_in_identifier, read_handwritten};
use crate::wiki::Snapshot;
use crate::wiki::markdown::fenced;
use crate::workspace::RelPath;

/// The files nearest the top are parsed, up to this many.
const MOST_FILES: usize = 2_000;
const MOST_METHODS: usize = 6;
const MOST_ENTRY_POINTS: usize = 12;
/// Files that say what a package offers.
const FRONTS: &[&str] = &["__init__", "__main__", "lib", "index", "main", "cli"];

struct File {
    path: RelPath,
    text: Text,
    outline: Vec<Definition>,
}

impl File {
    fn words(&self) -> HashSet<&str> {
        self.text.as_str().split(|c| !is_in_identifier(c)).collect()
    }

    fn has_main(&self) -> bool {
        self.outline.iter().any(|it| it.own_name().eq_ignore_ascii_case("main") && it.kind == DefinitionKind::Function)
            || self.text.as_str().starts_with("#!")
    }
}

pub fn definitions(wiki: &Snapshot, room: usize) -> String {
    let (workspace, mut paths) = (wiki.workspace, public_code(wiki));
    paths.retain(|path| Purpose::of(workspace, path) == Purpose::Implementation);
    paths.sort_by_key(|path| path.as_str().matches('/').count());
    let read = |path: RelPath| {
        let text = read_handwritten(workspace, &path)?;
        Some(File { outline: Syntax::outline_of(&path, &text).0, text, path })
    };
    let files: Vec<File> = paths.into_par_iter().take(MOST_FILES).filter_map(read).collect();
    let top = files.iter().filter(|file| FRONTS.contains(&file.path.stem())).map(|file| file.path.folder().len()).min();
    let is_front = |file: &&File| FRONTS.contains(&file.path.stem()) && Some(file.path.folder().len()) == top;
    let entries = files.iter().filter(|file| is_front(file) || file.has_main()).take(MOST_ENTRY_POINTS);
    let entries = Vec::from_iter(entries.map(|file| format!("`{}`", file.path)));
    let offered = HashSet::from_iter(files.iter().filter(is_front).flat_map(File::words));
    let listed = ranked(&files, &offered, room);
    let mut text = if entries.is_empty() { String::new() } else { format!("Entry points: {}\n\n", entries.join(", ")) };
    if !listed.is_empty() {
        text += &format!(
            "Public definitions, the most used first, with a type's main methods:\n\n{}",
            fenced("text", &listed)
        );
    }
    if text.is_empty() { text } else { format!("## What the code offers\n\n{text}") }
}

/// A name counts by the files that use it, shared among the definitions that have it, and more if the package offers it.
fn ranked(files: &[File], offered: &HashSet<&str>, room: usize) -> String {
    let mut counts = HashMap::<&str, (f32, f32)>::default();
    for definition in files.iter().flat_map(|file| &file.outline).filter(|it| it.kind != DefinitionKind::Scope) {
        counts.entry(definition.own_name()).or_default().1 += 1.0;
    }
    for word in files.iter().flat_map(File::words) {
        counts.entry(word).and_modify(|(users, _)| *users += 1.0);
    }
    let weight = |definition: &Definition| {
        let (users, namesakes) = counts.get(definition.own_name()).copied().unwrap_or((0.0, 1.0));
        // A short word such as `get` stands in every file, and seldom means this definition.
        let is_plain_word = definition.own_name().bytes().all(|byte| byte.is_ascii_lowercase());
        let uses = (users / namesakes / if is_plain_word { 3.0 } else { 1.0 }).sqrt();
        (uses + if offered.contains(definition.own_name()) { 1.5 } else { 0.0 })
            * (2.0 + definition.lines.count() as f32).ln()
    };
    let mut all = Vec::new();
    for file in files {
        let public = || file.outline.iter().filter(|it| it.is_public && it.kind != DefinitionKind::Scope);
        let is_type = |name: &str| public().any(|it| it.kind == DefinitionKind::Type && it.name == name);
        for definition in public().filter(|it| !it.name.rsplit_once('.').is_some_and(|(outer, _)| is_type(outer))) {
            let mut methods = Vec::from_iter(
                public().filter(|it| it.name.rsplit_once('.').is_some_and(|(outer, _)| outer == definition.name)),
            );
            methods.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
            let mut names = Vec::from_iter(methods.iter().map(|method| method.own_name()));
            names.dedup();
            names.truncate(MOST_METHODS);
            let line = if names.is_empty() {
                definition.name.clone()
            } else {
                format!("{} ({})", definition.name, names.join(" "))
            };
            all.push((
                weight(definition) + methods.first().map_or(0.0, |method| weight(method) / 2.0),
                &file.path,
                line,
            ));
        }
    }
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut by_file, mut size) = (Vec::<(&RelPath, Vec<String>)>::new(), 0);
    for (_, path, line) in all {
        let known = by_file.iter().position(|(known, _)| *known == path);
        size += line.len() + 2 + known.map_or(path.as_str().len() + 1, |_| 0);
        match known {
            _ if size > room => break,
            Some(at) if by_file[at].1.contains(&line) => {}
            Some(at) => by_file[at].1.push(line),
            None => by_file.push((path, vec![line])),
        }
    }
    by_file.iter().map(|(path, lines)| format!("{path}: {}\n", lines.join(", "))).collect()
}
