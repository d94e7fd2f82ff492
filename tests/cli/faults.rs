//! Races and failing writes.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use crate::harness::*;

const PAGES: usize = 6;

fn body(number: usize) -> String {
    format!("It is number {number}.^[raw/d{number}.md:8] See [[d0]].")
}

fn written() -> Project {
    let project = Project::with_documents(PAGES);
    project.ok(&["synth"]);
    for (number, task) in project.tasks().iter().enumerate() {
        project.run_with_input(&["complete", &task.uuid, &task.page, "-"], &body(number)).exits(0);
    }
    project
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
        .says("can't write wiki/sources/.llmwiki/retries.md.pins")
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
    finish(command, "Said.^[raw/retries.md:3]")
        .exits(2)
        .says("can't write wiki/sources/.llmwiki/retries.md.pins: Permission denied");
    set_mode(&folder, 0o755);
    assert_eq!(before, project.files());
}

#[test]
fn a_closed_pipe_is_quiet() {
    let project = written();
    for arguments in
        [&["status"][..], &["lint", "--json"], &["search", "number"], &["graph"], &["completions", "bash"], &["--help"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(PROGRAM).args(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{arguments:?}");
    }
}
