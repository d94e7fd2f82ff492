//! The references are made from the binary. `LLMWIKI_UPDATE_DOCS=1 cargo test docs` writes them again.

use std::fs;

use crate::harness::*;

#[track_caller]
fn assert_current(file: &str, expected: &str) {
    let path = format!("{CHECKOUT}/docs/{file}");
    if std::env::var_os("LLMWIKI_UPDATE_DOCS").is_some() {
        fs::write(&path, expected).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == expected, "docs/{file} is out of date: run `LLMWIKI_UPDATE_DOCS=1 cargo test docs`");
}

fn subcommands(help: &str) -> Vec<&str> {
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").collect()
}

fn describe(project: &Project, command: &[&str], reference: &mut String) {
    let help = project.ok(&[command, &["--help"]].concat()).stdout;
    let own = if command.is_empty() { &help } else { help.split("Global options:").next().unwrap() };
    let lines: Vec<&str> = own.trim_end().lines().map(str::trim_end).collect();
    *reference +=
        &format!("\n## {}\n\n```text\n{}\n```\n", [&["llmwiki"], command].concat().join(" "), lines.join("\n"));
    for name in subcommands(&help) {
        describe(project, &[command, &[name]].concat(), reference);
    }
}

#[test]
fn the_command_reference_is_current() {
    let mut reference = "# Commands\n\nThis is what `--help` prints. [JSON output](json.md) has the keys.\n".to_owned();
    describe(&Project::empty(), &[], &mut reference);
    assert_current("commands.md", &reference);
}

#[test]
fn the_rule_reference_is_current() {
    let rules = Project::empty().ok(&["lint", "--explain", "all"]).stdout;
    let opening =
        "# Rules\n\nThis is what `llmwiki lint --explain` prints. [Lint and the hook](lint.md) says how to set levels.";
    assert_current("rules.md", &format!("{opening}\n\n{rules}"));
}

#[test]
fn the_manual_has_no_dead_link() {
    let project = Project::empty();
    for entry in fs::read_dir(format!("{CHECKOUT}/docs")).unwrap().map(Result::unwrap) {
        project.write(&format!("docs/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
    }
    project.write("README.md", fs::read(format!("{CHECKOUT}/README.md")).unwrap());
    let linted = project.run(&["lint", "--json"]);
    assert_eq!(linted.rules("error"), [""; 0], "{}", linted.stdout);
}
