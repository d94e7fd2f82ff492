use crate::harness::*;

fn linked() -> Project {
    let project = Project::with_code();
    project.write("wiki/other.md", "Other.\n").write("wiki/x.png", "");
    project.page("wiki/old.md", "## Part\n\nThree.^[src/http.rs:3] [o](other.md) [[other]] ![i](x.png) [top](#part)");
    let links = "---\nup: \"[[old]]\"\n---\n[[old]] [[Old#Part|l]] ![[old]] [m](../old.md#part \"t\") [r][ref] `[[old]]`\n\n[ref]: ../old.md\n";
    project.write("wiki/dir/from.md", links).ok(&["lint", "--fix", "--strict"]);
    project
}

#[test]
fn mv_rewrites_links_to_and_from_the_page() {
    let project = linked();
    project.unchanged_by(&["mv", "old", "deep/er/New name", "--dry-run"]).exits(0).says("wiki/dir/from.md");
    project.ok(&["mv", "wiki/old.md", "wiki/deep/er/New name.md"]);
    let links = "---\nup: \"[[New name]]\"\n---\n[[New name]] [[New name#Part|l]] ![[New name]] \
                 [m](../deep/er/New%20name.md#part \"t\") [r][ref] `[[old]]`\n\n[ref]: ../deep/er/New%20name.md\n";
    assert_eq!(project.read("wiki/dir/from.md"), links);
    let moved = project.read("wiki/deep/er/New name.md");
    assert_has(&moved, "[o](../../other.md) [[other]] ![i](../../x.png) [top](#part)");
    assert_has(&moved, "(../../../src/http.rs#L3)");
    assert!(!project.has("wiki/old.md"));
    project.assert_clean();
}

#[test]
fn mv_keeps_links_to_a_namesake_pointing_at_it() {
    let project = linked();
    project
        .write("wiki/far/same.md", "Far.\n")
        .append("wiki/dir/from.md", "\n[[same]]\n")
        .ok(&["mv", "old", "dir/same"]);
    assert_has(&project.read("wiki/dir/from.md"), "\n[[far/same]]\n");
    assert_has(&project.read("wiki/dir/from.md"), "\n[[dir/same]] ");
}

#[test]
fn mv_refuses_to_overwrite_or_leave_the_wiki() {
    let project = linked();
    for (new, words) in [
        ("Other", "already exists"),
        ("../out.md", "not a place"),
        ("src/a.md", "not a place"),
        ("index", "not a place"),
    ] {
        project.unchanged_by(&["mv", "old", new]).exits(2).says(words);
    }
    project.ok(&["mv", "old", "OLD"]);
    project.assert_clean();
}

#[test]
fn a_moved_source_page_is_still_its_documents_page() {
    let (project, task) = Project::staged();
    project.ok(&["mv", &task.page, "pending"]);
    project.ok(&["synth"]);
    assert_has(&project.read(&task.prompt), &format!("-- {} wiki/sources/pending.md", task.uuid));
    project.land("wiki/sources/pending.md", "[[Wanted]].^[raw/retries.md:3]").ok(&["mv", "pending", "wiki/"]);
    project.unchanged_by(&["synth"]);
    project.assert_clean();
}

#[test]
fn merge_archives_the_old_page_when_the_repair_lands() {
    let project = linked();
    project.page("wiki/into.md", "Fatal.^[src/http.rs:9-11]").ok(&["lint", "--fix"]);
    project.unchanged_by(&["merge", "old", "into", "--dry-run"]).exits(0);
    project.ok(&["merge", "old", "into"]);
    assert_has(&project.read("wiki/dir/from.md"), "[[into]] [[into|l]] ![[into]] [m](../into.md \"t\")");
    project.unchanged_by(&["merge", "old", "into"]);
    let task = project.task("wiki/into.md");
    assert_eq!((task.kind.as_str(), project.state("wiki/old.md").as_str()), ("repair", "active"));
    ["Fatal.^[src/http.rs:9-11]", "Three.^[src/http.rs:3]"]
        .iter()
        .for_each(|claim| assert_has(&project.read(&task.prompt), claim));
    let body = "Fatal.^[src/http.rs:9-11]\n\n## Part\n\nThree.^[src/http.rs:3] [o](other.md) [[other]] ![i](x.png) [top](#part)";
    project.land("wiki/into.md", body).assert_clean();
    assert_has(&project.read("wiki/old.md"), "status: deprecated\nsuperseded_by: into.md\n");
    assert_lacks(&project.read("wiki/index.md"), "old.md");
}

#[test]
fn mark_sets_the_stored_state() {
    let project = linked();
    project.unchanged_by(&["mark", "old", "archived", "--dry-run"]).exits(0);
    for state in ["draft", "archived", "active"] {
        project.ok(&["mark", "old", state]);
        assert_eq!(project.state("wiki/old.md"), state);
        project.unchanged_by(&["mark", "old", state]);
        project.assert_clean();
    }
    let (project, task) = Project::staged();
    project.ok(&["mark", &task.page, "archived"]);
    project.unchanged_by(&["synth"]);
    assert!(project.tasks().is_empty());
}

#[test]
fn mv_rewrites_html_canvases_and_files_outside_the_wiki() {
    let project = linked();
    project
        .append("wiki/old.md", "\n<img src=\"x.png\" srcset='x.png 1x, x.png 2x'> <a href=other.md>o</a>\n")
        .write("wiki/tags.md", "<a href=\"old.md#part\">it</a>\n")
        .write("README.md", utf16("See [it](wiki/old.md#part).\r\n"))
        .write(".github/notes.md", "[it]: ../wiki/old.md\n\n[it]\n")
        .write(
            "map.canvas",
            r#"{"nodes":[{"type":"file","file":"wiki/old.md"},{"type":"text","text":"\"[[old]]\"\n"}]}"#,
        )
        .write("wiki/inner.canvas", r#"{"nodes": [{"file": "old.md"}]}"#);
    assert_eq!(project.json(&["mv", "old", "wiki/deep/new.md"])["left"], serde_json::json!([]));
    for (file, words) in [
        ("wiki/deep/new.md", "<img src=\"../x.png\" srcset='../x.png 1x, ../x.png 2x'> <a href=../other.md>"),
        ("wiki/tags.md", "href=\"deep/new.md#part\""),
        ("README.md", "(wiki/deep/new.md#part).\r\n"),
        (".github/notes.md", "[it]: ../wiki/deep/new.md"),
        ("map.canvas", r#""file":"wiki/deep/new.md"},{"type":"text","text":"\"[[new]]\"\n"}"#),
        ("wiki/inner.canvas", r#""file": "deep/new.md""#),
    ] {
        assert_has(&project.read(file), words);
    }
}

#[test]
fn mv_and_merge_list_the_references_that_they_cannot_rewrite() {
    for command in [["mv", "old", "wiki/deep/new.md"], ["merge", "old", "other"]] {
        let project = linked();
        project
            .write("wiki/latin.md", b"Caf\xe9\n[it](old.md)\n")
            .write("wiki/notes.md", "---\nrelated: [old.md]\n---\n%% [[old]] %%\n")
            .write("raw/minutes.md", "As [the wiki](../wiki/old.md) says.\n")
            .write("mkdocs.yml", "nav:\n  - Old: old.md\n  - Not it: bold.md\n")
            .append("src/http.rs", "// See wiki/old.md.\n");
        let left = project.json(&command)["left"].clone();
        let mut places: Vec<String> =
            left.as_array().unwrap().iter().map(|at| format!("{}:{}", text(&at["path"]), at["line"])).collect();
        places.sort_unstable();
        let expected = [
            "mkdocs.yml:2",
            "raw/minutes.md:1",
            "src/http.rs:12",
            "wiki/latin.md:2",
            "wiki/notes.md:2",
            "wiki/notes.md:4",
        ];
        assert_eq!(places, expected);
    }
}

#[test]
fn mv_lists_references_from_above_the_root() {
    let project = Project::empty();
    project.write("docs/wiki/a.md", "A.\n").write("README.md", "[a](docs/wiki/a.md)\n").commit();
    project.ok(&["-C", "docs", "mv", "a", "b"]).says("../README.md:1");
}

#[test]
fn a_new_name_is_escaped_as_its_frontmatter_requires() {
    let project = Project::new();
    project
        .write("wiki/a.md", "A.\n")
        .write("wiki/b.md", "---\nup: '[[a]]'\ndown: \"[[a]]\"\n---\n")
        .ok(&["mv", "a", "it's"]);
    assert_eq!(project.read("wiki/b.md"), "---\nup: '[[it''s]]'\ndown: \"[[it's]]\"\n---\n");
}

#[test]
fn references_in_settings_queries_and_comments_are_listed() {
    let project = Project::new();
    project
        .write("wiki/old.md", "---\nup: \"[o](other.md)\"\n---\n%% [o](other.md) %%\n")
        .write("wiki/other.md", "```dataview\nLIST FROM [[old]]\n```\n")
        .write("wiki/.obsidian/bookmarks.json", r#"{"path": "old.md"}"#)
        .write(".llmwiki/instructions.md", "Link to [[old]].\n");
    let mut left = each(&project.json(&["mv", "old", "wiki/deep/new.md"])["left"], "path");
    left.sort();
    assert_eq!(
        left,
        [
            ".llmwiki/instructions.md",
            "wiki/.obsidian/bookmarks.json",
            "wiki/deep/new.md",
            "wiki/deep/new.md",
            "wiki/other.md"
        ]
    );
}
