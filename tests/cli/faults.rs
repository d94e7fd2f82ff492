//! Kills, races and failing writes.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::time::{Duration, Instant};

use regex::Regex;

use crate::harness::*;

const KILLS: u32 = 40;
const PAGES: usize = 6;

fn body(number: usize) -> String {
    format!("It is number {number}.^[raw/d{number}.md:8] See [[d0]].")
}

fn sorted(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    lines.join("\n")
}

/// Every file, with UUIDs taken out, since a task that is staged again gets a new one.
fn state(project: &Project) -> BTreeMap<String, String> {
    let uuid = Regex::new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap();
    let plain = |(name, text): (String, String)| {
        let name =
            if uuid.is_match(&name) { format!("prompt {}", text.lines().next().unwrap_or_default()) } else { name };
        // A prompt lists the pages that existed when it was written.
        let text = if name.starts_with("prompt ") {
            text.contains("<!-- end of prompt -->").to_string()
        } else {
            uuid.replace_all(&text, "UUID").into_owned()
        };
        // Within one second, the log's order is that of the landings.
        let text = if name == "wiki/log.md" { sorted(&text) } else { text };
        (name, text)
    };
    project.files().into_iter().map(plain).collect()
}

/// Kills the command at moments spread over its run. `between` are other versions that a page passes through.
fn survives_kills(start: &Project, arguments: &[&str], between: &[BTreeMap<String, String>]) {
    let (before, undisturbed, began) = (state(start), Project::copy_of(&start.root), Instant::now());
    undisturbed.ok(arguments);
    let (mut length, after) = (began.elapsed(), state(&undisturbed));
    assert_ne!(before, after);
    let mut kills = 0;
    while kills < KILLS {
        let project = Project::copy_of(&start.root);
        let mut child = project.command(PROGRAM).args(arguments).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(length * (kills + 1) / KILLS);
        child.kill().unwrap();
        if child.wait().unwrap().signal().is_none() {
            length = length * 19 / 20 - Duration::from_micros(1).min(length);
            continue;
        }
        kills += 1;
        let killed = state(&project);
        let is_page = |name: &&String| {
            name.starts_with("wiki/")
                && name.ends_with(".md")
                && !["wiki/index.md", "wiki/log.md"].contains(&name.as_str())
        };
        for name in before.keys().chain(killed.keys()).filter(is_page) {
            let mut versions = [&before, &after].into_iter().chain(between);
            assert!(
                versions.any(|version| version.get(name) == killed.get(name)),
                "{name} is torn: {:?}",
                killed.get(name)
            );
        }
        project.run(arguments);
        let resumed = state(&project);
        for name in resumed.keys().chain(after.keys()) {
            assert_eq!(resumed.get(name), after.get(name), "{name}, after kill {kills}");
        }
    }
}

fn written(flags: &[&str]) -> Project {
    let project = Project::with_documents(PAGES);
    project.ok(&["synth"]);
    for (number, task) in project.tasks().iter().enumerate() {
        project.run_with_input(&[&["complete", &task.uuid, &task.page, "-"], flags].concat(), &body(number)).exits(0);
    }
    project
}

#[test]
fn synth_survives_kills() {
    survives_kills(&Project::with_documents(PAGES), &["synth"], &[]);
}

#[test]
fn synth_with_a_backend_survives_kills() {
    let staged = Project::with_documents(4);
    staged.ok(&["synth"]);
    survives_kills(&Project::with_documents(4), &["synth", "--backend", "extract"], &[state(&staged)]);
}

#[test]
fn complete_survives_kills() {
    let project = written(&[]);
    project.write("body.md", body(1) + " And more.").ok(&["synth", "--force", "d1"]);
    let task = project.task("wiki/sources/d1.md");
    survives_kills(&project, &["complete", &task.uuid, &task.page, "body.md"], &[]);
}

#[test]
fn review_accept_survives_kills() {
    survives_kills(&written(&["--propose"]), &["review", "accept", "--all"], &[]);
}

#[test]
fn mv_survives_kills() {
    survives_kills(&written(&[]), &["mv", "wiki/sources/d0.md", "wiki/topics/first.md"], &[]);
}

#[test]
fn lint_fix_survives_kills() {
    let project = Project::with_code();
    for number in 0..PAGES {
        project.page(&format!("wiki/p{number}.md"), "Three.^[src/http.rs:3] See [[The target]].");
    }
    project.write("wiki/t.md", "# The target\n").prepend("src/http.rs", "// Calls.\n");
    survives_kills(&project, &["lint", "--fix"], &[]);
}

fn at_once(project: &Project, tasks: &[Task], body: impl Fn(usize) -> String + Sync) -> Vec<i32> {
    std::thread::scope(|scope| {
        let body = &body;
        let runs: Vec<_> = tasks
            .iter()
            .enumerate()
            .map(|(at, task)| scope.spawn(move || project.complete(task, &body(at)).code))
            .collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    })
}

#[test]
fn sixteen_completions_of_different_pages_all_land() {
    let project = Project::with_documents(16);
    project.ok(&["synth"]);
    let tasks = project.tasks();
    assert_eq!(
        at_once(&project, &tasks, |at| format!("Said.^[{}:3]", tasks[at].page.replace("wiki/sources", "raw"))),
        [0; 16]
    );
    assert_eq!(
        ["wiki/index.md", "wiki/log.md"].map(|file| project.read(file).matches("](sources/d").count()),
        [16, 16]
    );
    project.assert_clean();
}

#[test]
fn of_sixteen_completions_of_one_page_exactly_one_lands() {
    let (project, task) = Project::staged();
    let codes = at_once(&project, &vec![task.clone(); 16], |at| format!("Writer {at}.^[raw/retries.md:3]"));
    assert_eq!([0, 1].map(|code| codes.iter().filter(|own| **own == code).count()), [1, 15]);
    assert_has(&project.read(&task.page), &format!("Writer {}.", codes.iter().position(|code| *code == 0).unwrap()));
}

#[test]
fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let (project, task) = Project::staged();
    let before = project.write("body.md", "Said.^[raw/retries.md:3]").files();
    let complete = ["complete", &task.uuid, &task.page, "body.md"];
    // A limit on the size of files makes a write fail as a full disk does.
    project
        .run_after("trap '' XFSZ; ulimit -f 0", &complete)
        .exits(2)
        .says("can't write wiki/sources/retries.md")
        .says("free space");
    assert_eq!(before, project.files());
    project.ok(&complete);
    if cfg!(target_os = "linux") {
        project.run_after("exec >/dev/full", &["status"]).exits(2).says("can't print the result");
    }
}

#[test]
fn a_read_only_folder_gives_a_clear_error_and_loses_nothing() {
    let (project, task) = Project::staged();
    let set_mode = |path: &std::path::Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    let (before, folder, program) = (project.files(), project.root.join("wiki/sources"), project.outside("llmwiki"));
    // Copied by another process, so that no thread of ours has it open for writing when it starts.
    assert!(project.command("cp").arg(PROGRAM).arg(&program).status().unwrap().success());
    let mut command = project.command(program.to_str().unwrap());
    command.args(["complete", &task.uuid, &task.page, "-"]);
    // Permissions don't bind root.
    if project.root.metadata().unwrap().uid() == 0 {
        set_mode(&project.outside(""), 0o755);
        command.uid(65534);
    }
    set_mode(&folder, 0o555);
    finish(command, "Said.^[raw/retries.md:3]").exits(2).says("can't write wiki/sources/retries.md: Permission denied");
    set_mode(&folder, 0o755);
    assert_eq!(before, project.files());
}

#[test]
fn a_closed_pipe_is_quiet() {
    let project = written(&[]);
    for arguments in
        [&["status"][..], &["lint", "--json"], &["search", "number"], &["graph"], &["completions", "bash"], &["--help"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(PROGRAM).args(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{arguments:?}");
    }
}
