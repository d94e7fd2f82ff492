//! Blocks of a project, judged after a formatter has run. Half of them have a word altered first.

use std::path::Path;
use std::process::{Command, Stdio};

use regex::Regex;

use crate::Tally;
use crate::project::{self, Files, Project, Span, draw, words};

const BLOCKS: usize = 1_000;

pub fn run(folder: &Path, extension: &str, program: &str, arguments: &[&str]) -> Tally {
    let old = project::read(folder, &[extension]);
    let blocks = draw_blocks(&old);
    let project = Project::citing(&old, &blocks);
    let mut edited = old.clone();
    let altered = Vec::from_iter(blocks.iter().enumerate().map(|(at, block)| at % 2 == 1 && alter(&mut edited, block)));
    project.replace_code(&edited);
    // A formatter may refuse a file in which an altered word was a keyword; the other files count.
    Command::new(program).args(arguments).current_dir(project.code()).stdout(Stdio::null()).status().unwrap();
    let new = project::read(&project.code(), &[extension]);

    let mut tally = Tally::default();
    for ((block, answer), is_altered) in blocks.iter().zip(project.answers(&blocks)).zip(altered) {
        let (lines, file) = (block.lines(&old), &new[&block.path]);
        if is_altered {
            tally.count("altered", true);
            tally.count("altered: missed", !answer.is_stale);
        } else if !words(file).contains(&words(lines)) {
            tally.count("left out: the formatter changed its words", true);
        } else {
            let is_misplaced = answer.now.is_some_and(|now| !words(now.lines(&new)).contains(&words(lines)));
            tally.count("unaltered", true);
            tally.count("unaltered: restyled", !file.windows(lines.len()).any(|now| now == lines));
            tally.count("unaltered: false alarm", answer.is_stale);
            tally.count("unaltered: misplaced", !answer.is_stale && is_misplaced);
        }
    }
    tally
}

/// Runs of at most 25 lines between blank ones, with at least 50 bytes of words.
fn draw_blocks(files: &Files) -> Vec<Span> {
    let mut blocks = Vec::new();
    for (path, lines) in files {
        let mut start = 1;
        for block in lines.split(|line| line.trim().is_empty()) {
            if block.len() <= 25 && words(block).len() >= 50 {
                blocks.push(Span { path: path.clone(), start, end: start + block.len() - 1 });
            }
            start += block.len() + 1;
        }
    }
    blocks.sort_by_key(|block| draw(block, usize::MAX));
    blocks.truncate(BLOCKS);
    blocks
}

/// Lengthens one word that is too long to be a keyword, if the block has one.
fn alter(files: &mut Files, block: &Span) -> bool {
    let long_word = Regex::new(r"\b[a-zA-Z_]{11,}\b").unwrap();
    let lines = &mut files.get_mut(&block.path).unwrap()[block.start - 1..block.end];
    let ends =
        lines.iter().enumerate().flat_map(|(at, line)| long_word.find_iter(line).map(move |word| (at, word.end())));
    let chosen = ends.min_by_key(|end| draw((block, end), usize::MAX));
    chosen.inspect(|(at, end)| lines[*at].insert(*end, 's')).is_some()
}
