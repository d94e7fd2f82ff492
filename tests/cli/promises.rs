//! Seeded random trials of the two exact rules: what is private stays so, and a person's words stay as they are.

use std::collections::BTreeSet;

use crate::add::{pdf, printed};
use crate::harness::*;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Each word of a private source's name, title and text starts with the first; of an unpublished one's, the second.
const PRIVATE: &str = "qqp";
const UNPUBLISHED: &str = "qqu";

fn document(mark: &str) -> String {
    format!("# Retries {mark}title\n\nThe backoff of retries is {mark}word, and that is all there is to it.\n")
}

fn with_marked_sources() -> Project {
    let project = Project::with_code();
    project.write("raw/retries.md", RETRIES).append(".gitignore", "raw/qqpa*\n*.pdf\n").commit();
    project.write(".git/info/exclude", "qqpb*\n").write("../home/.config/git/ignore", "qqpc*\n");
    for name in ["qqpa", "qqpb", "qqpc", "transcripts/qqpd"] {
        project.write(&format!("raw/{name}name.md"), document(name.rsplit('/').next().unwrap()));
    }
    project.write("raw/qqpename.pdf", pdf(&[&printed(&["The backoff of retries is qqpeword in this paper."])], ""));
    project.write("src/qqpbcode.rs", "/// The backoff of retries.\nfn qqpb_backoff() {}\n");
    project.write("raw/qquaname.md", format!("---\npublish: false\n---\n{}", document("qqua")));
    project.write("raw/qqubname.md", format!("---\ndraft: true\n---\n{}", document("qqub")));
    // A rule that names a private file gives its name away, so those that Git tracks are patterns.
    project.edit(".gitignore", "raw/qqpa*", "raw/???a*[e].md\n!raw/??u*");
    project
}

/// A writer that repeats every marked word of its prompt, in every part of a body.
fn parrot(prompt: &str) -> String {
    let words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| word.to_lowercase().starts_with("qq"));
    let heard = Vec::from_iter(words.collect::<BTreeSet<_>>()).join(" ");
    let own = prompt.split_once("- Document: `").and_then(|(_, rest)| rest.split('`').next());
    let place = own.map_or("src/http.rs:3".into(), |document| format!("{document}:1-3"));
    format!(
        "<!-- description: On {heard} it. -->\nIt is so: {heard}, see [[Backoff]] and [[About {heard}]].^[{place}]\n"
    )
}

fn assert_no_leak(project: &Project, steps: &[String]) {
    let tracked = project.git(&["ls-files", "--cached", "--others", "--exclude-standard"]);
    project.run(&["site"]);
    for (name, text) in project.files() {
        let holds = |mark: &str| format!("{name}\n{text}").to_lowercase().contains(mark);
        let is_published = name.starts_with("site/");
        let leaks = (holds(PRIVATE) && (is_published || tracked.lines().any(|it| it == name)))
            || (holds(UNPUBLISHED) && is_published);
        assert!(!leaks, "after {steps:#?}, in {name}:\n{text}");
    }
}

#[test]
fn no_marked_word_reaches_git_or_the_site() {
    for seed in 0..3 {
        let (project, mut random, mut steps) = (with_marked_sources(), Random(seed), Vec::new());
        for step in 0..14 {
            let files = Vec::from_iter(project.files().into_keys().filter(|name| name.ends_with(".md")));
            let within = |top: &str| Vec::from_iter(files.iter().filter(|it| it.starts_with(top)).map(String::as_str));
            let (pages, sources) = (within("wiki/"), within("raw/"));
            let (page, source) = (*random.pick(&pages), *random.pick(&sources));
            let command = match if step == 0 { random.below(2) } else { random.below(13) } {
                0 => vec!["synth"],
                1 => vec!["synth", "--backend", "extract"],
                2 => vec!["synth", "--topic", "Backoff"],
                3 => vec!["synth", "--force", page],
                4 => vec!["query", "--save", "backoff of retries"],
                5 => vec!["mv", page, "wiki/moved/"],
                6 => vec!["merge", page, *random.pick(&pages)],
                7 => vec!["supersede", source, *random.pick(&sources)],
                8 => vec!["mark", page, "archived"],
                9 => vec!["review", "accept", "--all"],
                10 => vec!["lint", "--fix"],
                11 => {
                    project.remove(source);
                    vec!["synth"]
                }
                _ => {
                    project.append(source, "\nOne more line.\n").rename(source, &source.replace("name.md", "-name.md"));
                    vec!["synth"]
                }
            };
            steps.push(format!("{} ({source})", command.join(" ")));
            project.run(&command);
            for task in project.tasks().iter().filter(|task| project.has(&task.prompt)) {
                let flags = *random.pick(&[&[][..], &[], &["--force"], &["--propose"]]);
                let body = parrot(&project.read(&task.prompt));
                project.run_with_input(&[&["complete", &task.uuid, &task.page, "-"], flags].concat(), &body);
            }
            assert_no_leak(&project, &steps);
        }
        assert!(project.files().iter().any(|(name, text)| name.starts_with("wiki/private/") && text.contains(PRIVATE)));
    }
}

const NOTES: &[&str] = &[
    "Operators must restart the pump.",
    "Alice owes Bob 40 euros.",
    "Clear `./build/cache` first.",
    "Never mind.",
    "## Known traps",
    "- Ask [the carrier](https://example.com/a) twice",
    "Billing errors are seldom retried.^[raw/retries.md:4]",
    "```sh\nmake retry now\n```",
    "<!-- check with the carrier -->",
    "> Слова на другом языке.",
];

/// One word of the note changed, dropped, doubled or swapped with the next.
fn mutated(note: &str, random: &mut Random) -> String {
    let mut words = Vec::from_iter(note.split(' ').map(str::to_owned));
    let plain = Vec::from_iter((0..words.len()).filter(|at| words[*at].contains(char::is_alphanumeric)));
    let at = *random.pick(&plain);
    match random.below(4) {
        0 => words[at] = words[at].replacen(char::is_alphanumeric, "z", 1),
        1 if at + 1 < words.len() => words.swap(at, at + 1),
        2 => words.insert(at, "not".into()),
        _ => drop(words.remove(at)),
    }
    words.join(" ")
}

#[test]
fn no_change_to_a_persons_words_lands_by_itself() {
    const PAGE: &str = "wiki/sources/retries.md";
    let (project, _) = Project::staged();
    project.land(PAGE, "Calls are retried.^[raw/retries.md:3]\n\nThe delay doubles.^[raw/retries.md:6]");
    project.edit(PAGE, "The delay", &format!("{}\n\nThe delay", NOTES.join("\n\n"))).ok(&["pin"]);
    project.ok(&["synth", "--force", PAGE]);
    let (task, shown, before, mut random) = (project.task(PAGE), project.shown(PAGE), project.read(PAGE), Random(1));
    for _ in 0..80 {
        let (note, other) = (*random.pick(NOTES), *random.pick(NOTES));
        assert_has(&shown, note);
        let body = match random.below(5) {
            0 => shown.replace(note, ""),
            1 if note != other => shown.replace(note, "\0").replace(other, note).replace('\0', other),
            _ => shown.replace(note, &mutated(note, &mut random)),
        };
        assert_eq!(project.complete(&task, &body).code, 1, "{body}");
        assert_eq!(project.read(PAGE), before);
    }
    let rewrapped = shown.replace("must restart", "**must**\nrestart");
    project.run_with_input(&["complete", "--strict", &task.uuid, PAGE, "-"], &rewrapped).exits(0);
}
