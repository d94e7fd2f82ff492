//! Git's conflict markers.

use foldhash::HashSet;

use super::Sides;

/// Both sides, each on lines of its own.
pub fn conflict(ours: &str, theirs: &str) -> String {
    let lines = |text: &str| if text.trim().is_empty() { String::new() } else { format!("{}\n", text.trim_end()) };
    format!("<<<<<<< ours\n{}=======\n{}>>>>>>> theirs\n", lines(ours), lines(theirs))
}

fn is_marker(line: &str, sign: char) -> bool {
    let label = line.trim_start_matches(sign);
    line.len() - label.len() == 7 && (label.trim().is_empty() || (sign != '=' && label.starts_with(' ')))
}

/// The two texts that a conflicted one holds, and their ancestor if Git showed that too. `None` if a marker is missing.
pub fn sides(text: &str) -> Option<Sides<String>> {
    const ALL: [bool; 3] = [true; 3];
    const OURS: [bool; 3] = [false, true, false];
    const BASE: [bool; 3] = [true, false, false];
    const THEIRS: [bool; 3] = [false, false, true];
    let (mut texts, mut holders, mut has_base) = (<[String; 3]>::default(), ALL, false);
    for line in text.split_inclusive('\n') {
        match holders {
            ALL if is_marker(line, '<') => holders = OURS,
            OURS if is_marker(line, '|') => (holders, has_base) = (BASE, true),
            OURS | BASE if is_marker(line, '=') => holders = THEIRS,
            THEIRS if is_marker(line, '>') => holders = ALL,
            // A heading's underline looks like the marker between the sides, and then nothing says which is which.
            THEIRS if is_marker(line, '=') => return None,
            _ => texts.iter_mut().zip(holders).filter(|(_, holds)| *holds).for_each(|(text, _)| *text += line),
        }
    }
    let [base, ours, theirs] = texts;
    (holders == ALL).then(|| Sides { base: has_base.then_some(base), ours, theirs })
}

/// Whether the `marked` sides have no line but those of Git's `stages`, and lack none that both kept or either added.
pub fn is_as_git_left_it(marked: &Sides<String>, stages: &Sides<String>) -> bool {
    let [base, ours, theirs] = [stages.base.as_deref().unwrap_or_default(), &stages.ours, &stages.theirs]
        .map(|text| HashSet::from_iter(text.lines()));
    let now = HashSet::from_iter(marked.ours.lines().chain(marked.theirs.lines()));
    let is_due = |line: &&&str| !base.contains(*line) || (ours.contains(*line) && theirs.contains(*line));
    now.iter().all(|line| ours.contains(line) || theirs.contains(line))
        && ours.union(&theirs).filter(is_due).all(|line| now.contains(line))
}

pub fn differ_only_in_labels(a: &str, b: &str) -> bool {
    fn unlabelled(line: &str) -> &str {
        if is_marker(line, '<') || is_marker(line, '>') { &line[..7] } else { line }
    }
    a.lines().map(unlabelled).eq(b.lines().map(unlabelled))
}
