//! Spans of one release, judged against a later one. Git's diff says what is right.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::Tally;
use crate::project::{self, Answer, Files, Project, Span, draw, words};

const EXTENSIONS: &[&str] = &["rs", "py", "go", "ts", "js", "c", "h", "java", "rb", "cs", "md", "rst", "txt"];
const SPANS: usize = 2_000;
const LENGTHS: [usize; 6] = [1, 3, 5, 10, 15, 25];
/// Spans with fewer bytes of words are not drawn: nobody cites a brace.
const SHORTEST: usize = 40;

/// For each old file that Git finds in the new release: its path there, and the new number of each line that it kept.
type Kept = HashMap<String, (String, Vec<Option<usize>>)>;

pub fn compare(old: &Path, new: &Path) -> Tally {
    let (old, new) = (project::read(old, EXTENSIONS), project::read(new, EXTENSIONS));
    let spans = draw_spans(&old);
    let project = Project::citing(&old, &spans);
    project.git(&["init", "-q"]);
    project.git(&["add", "-f", "code"]);
    project.git(&["commit", "-qm", "old"]);
    project.replace_code(&new);
    project.git(&["add", "-Af", "code"]);
    let kept = kept_lines(
        &project.git(&["diff", "--cached", "-M", "-l0", "--histogram", "-U1000000", "--no-prefix"]),
        &old,
        &new,
    );
    let answers = project.answers(&spans);
    project.forget_history();
    let without_history = project.answers(&spans);

    let new_words = String::from_iter(new.values().map(|lines| words(lines)));
    let mut tally = Tally::default();
    for ((span, answer), blind) in spans.iter().zip(&answers).zip(&without_history) {
        assert_eq!(answer.is_stale, blind.is_stale, "history changed the verdict on {span:?}");
        let (path, numbers) =
            kept.get(&span.path).map_or(("", &[][..]), |(path, all)| (path, &all[span.start - 1..span.end]));
        let start = numbers.first().copied().flatten();
        if let Some(start) = start.filter(|start| numbers.iter().zip(*start..).all(|(now, next)| *now == Some(next))) {
            let right = Span { path: path.into(), start, end: start + span.end - span.start };
            tally.count("held", true);
            tally.count("held: false alarm", answer.is_stale);
            tally.count("held: misplaced", !answer.is_stale && answer.now != Some(right));
        } else if new_words.contains(&words(span.lines(&old))) {
            tally.count("left out: touched, but its words still stand somewhere", true);
        } else {
            tally.count("changed", true);
            tally.count("changed: missed", !answer.is_stale);
            let telling = span.lines(&old).iter().zip(numbers).filter(|(line, _)| line.trim().len() > 20);
            let survivors = Vec::from_iter(telling.filter_map(|(_, now)| *now));
            let is_wrong = |now: &Span| {
                let leaves_out = |line: &usize| now.path != path || !(now.start..=now.end).contains(line);
                let (was, is) = (words(span.lines(&old)), words(now.lines(&new)));
                let was: HashSet<&str> = was.split_whitespace().collect();
                let shared = was.intersection(&is.split_whitespace().collect()).count();
                let is_at_a_survivor = !survivors.iter().all(leaves_out);
                if is_at_a_survivor { survivors.iter().any(leaves_out) } else { shared * 4 < was.len() }
            };
            let mut place = |Answer { is_stale, now }: &Answer, placed, wrongly| {
                tally.count(placed, *is_stale && now.is_some());
                tally.count(wrongly, *is_stale && now.as_ref().is_some_and(is_wrong));
            };
            place(answer, "changed: placed with history", "changed: placed with history, wrongly");
            place(blind, "changed: placed without", "changed: placed without, wrongly");
        }
    }
    tally
}

fn draw_spans(files: &Files) -> Vec<Span> {
    // A huge file weighs no more than a large one.
    let weighted = Vec::from_iter(files.iter().flat_map(|file| std::iter::repeat_n(file, file.1.len().min(1_500))));
    let span = |number: usize| {
        let (path, lines) = weighted[draw(("file", number), weighted.len())];
        let start = 1 + draw(("start", number), lines.len());
        let end = lines.len().min(start + LENGTHS[draw(("length", number), LENGTHS.len())] - 1);
        let has_edges = [start, end].iter().all(|edge| !lines[edge - 1].trim().is_empty());
        (has_edges && words(&lines[start - 1..end]).len() >= SHORTEST).then(|| Span { path: path.clone(), start, end })
    };
    let mut seen = HashSet::new();
    (0..SPANS * 10).filter_map(span).filter(|span| seen.insert(span.clone())).take(SPANS).collect()
}

/// `patch` shows every line of each file that changed.
fn kept_lines(patch: &str, old: &Files, new: &Files) -> Kept {
    let untouched =
        |path: &str, now: &str| (path.to_owned(), (now.to_owned(), (1..=old[path].len()).map(Some).collect()));
    let mut kept: Kept = old.keys().filter(|path| new.contains_key(*path)).map(|path| untouched(path, path)).collect();
    for file in format!("\n{patch}").split("\ndiff --git ").skip(1) {
        let (before, after) = file.lines().next().unwrap().split_once(' ').unwrap();
        if !old.contains_key(before) || !new.contains_key(after) {
            continue;
        }
        let (mut numbers, mut now) = (Vec::new(), 0);
        for line in file.lines().skip_while(|line| !line.starts_with("@@")).skip(1) {
            now += usize::from(!line.starts_with('-'));
            if !line.starts_with('+') {
                numbers.push(line.starts_with(' ').then_some(now));
            }
        }
        kept.extend([if numbers.is_empty() {
            untouched(before, after)
        } else {
            (before.into(), (after.into(), numbers))
        }]);
    }
    kept
}
