//! Input past the limits, and paths that try to leave the root.

use std::fs;
use std::os::unix::fs::symlink;

use crate::harness::*;

const ONE_GIGABYTE: &str = "ulimit -v 1048576";

#[test]
fn input_past_the_limits_is_refused_by_name_within_a_gigabyte() {
    let project = Project::new();
    let aliases: String =
        (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "))).collect();
    for (name, yaml) in [
        ("aliases", format!("a0: &a0 x\n{aliases}")),
        ("brackets", format!("a: {}\n", "[".repeat(100_000))),
        ("dashes", format!("a:\n{}x\n", "- ".repeat(100_000))),
        ("long", format!("a: {}\n", "x".repeat(300 << 10))),
    ] {
        project.write(&format!("wiki/{name}.md"), format!("---\n{yaml}---\nText.\n"));
    }
    for (name, size) in [("wiki/huge.md", 9 << 20), ("raw/huge.md", 2 << 30), ("raw/huge.pdf", 2 << 30)] {
        fs::File::create(project.root.join(name)).unwrap().set_len(size).unwrap();
    }
    symlink("loop.md", project.root.join("wiki/loop.md")).unwrap();
    symlink(".", project.root.join("raw/loop")).unwrap();
    let linted = project.write("raw/good.md", RETRIES).run_after(ONE_GIGABYTE, &["lint"]).exits(1);
    let linted = linted
        .says("aliases.md:2: the frontmatter can't be read: it uses YAML aliases")
        .says("nested more than 64 deep");
    linted
        .says("dashes.md:")
        .says("over the limit of 256 KB")
        .says("huge.md:1: it is over the limit of 8 MB")
        .says("loop.md:1: it is reached through a symbolic link");
    let staged = project.run_after(ONE_GIGABYTE, &["synth"]).exits(1).says("source   wiki/sources/good.md");
    staged
        .says("raw/huge.md is over the limit of 64 MB")
        .says("raw/huge.pdf is over the limit")
        .says("raw/loop is reached through");
    let task = project.task("wiki/sources/good.md");
    project
        .run_after(ONE_GIGABYTE, &["complete", &task.uuid, &task.page, "/dev/zero"])
        .exits(1)
        .says("over the limit of 8 MB");
    project
        .write("llmwiki.toml", format!("code = {}", "[".repeat(100_000)))
        .run_after(ONE_GIGABYTE, &["lint"])
        .exits(2)
        .says("llmwiki.toml is not valid");
}

#[test]
fn deeply_nested_markdown_overflows_no_stack() {
    let project = Project::new();
    for (at, opener) in ["> ", "- ", "[", "![", "*a ", "<div>", "^[", "[["].iter().enumerate() {
        project.write(&format!("wiki/p{at}.md"), format!("{}x\n", opener.repeat(5_000)));
    }
    for arguments in [&["lint"][..], &["search", "x"], &["site"]] {
        project.run_after(ONE_GIGABYTE, arguments).exits(0);
    }
}

#[test]
fn no_symlink_citation_link_or_setting_reaches_outside_the_root() {
    const PRIVATE: &str = "Words from beyond";
    let everything: [&[&str]; 9] = [
        &["init"],
        &["synth", "--backend", "extract"],
        &["pin"],
        &["lint", "--fix"],
        &["stale"],
        &["search", "--sources", "words"],
        &["show", "raw/link.md"],
        &["maintain", "--from-lint", "--yes"],
        &["site"],
    ];
    for linked in [
        "wiki/sources",
        "wiki/index.md",
        ".llmwiki",
        ".llmwiki-pending-prompts",
        "raw/folder",
        "raw/a.html.md",
        "site",
        "CLAUDE.md",
    ] {
        let project = Project::empty();
        project
            .write("../beyond/notes.md", PRIVATE)
            .write("../beyond/instructions.md", PRIVATE)
            .write("raw/a.html", "<p>Some words to read here.</p>");
        let (beyond, notes) = (project.outside("beyond"), project.outside("beyond/notes.md"));
        let cites = format!(
            "^[../beyond/notes.md:1] ^[raw/link.md:1] ^[{}:1] ![x](../../beyond/notes.md) ![[link.md]] [^a]",
            notes.display()
        );
        project.write("raw/b.md", RETRIES).write(
            "wiki/a.md",
            format!("---\nsources:\n  - {{id: a, resource: \"repo://../beyond/notes.md#L1\"}}\n---\n{cites}\n"),
        );
        symlink(&notes, project.root.join("raw/link.md")).unwrap();
        symlink(if linked.ends_with(".md") { &notes } else { &beyond }, project.root.join(linked)).unwrap();
        let said: String = everything.iter().map(|arguments| format!("{:?}", project.run(arguments))).collect();
        assert_lacks(&format!("{said}{:?}", project.files()), PRIVATE);
        assert_eq!(
            (fs::read_dir(&beyond).unwrap().count(), fs::read_to_string(&notes).unwrap().as_str()),
            (2, PRIVATE),
            "{linked}"
        );
    }
    for setting in ["wiki = '../beyond'", "documents = '/etc'", "code = ['a/../..']"] {
        Project::empty()
            .write("llmwiki.toml", setting)
            .unchanged_by(&["synth"])
            .exits(2)
            .says("outside the wiki's root");
    }
}
