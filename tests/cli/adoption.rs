use crate::harness::*;

#[test]
fn a_vault_is_linted_and_adopted_as_it_is() {
    let project = Project::empty();
    project
        .write("Note.md", "[[Other]]\r\n")
        .write("sub/Other.md", "x")
        .write("index.md", "[[Note]] [[Gone]]")
        .write("log.md", "Mine.");
    project.write(".obsidian/x.md", "[[no]]").write("node_modules/p/README.md", "[[no]]");
    assert_eq!(project.findings(), ["index.md:1 broken-link"]);
    let before = project.files();
    project.ok(&["init", "--wiki", "."]).says("2 pages");
    project.write("raw/a.md", RETRIES).ok(&["synth", "--backend", "extract"]);
    project.run(&["lint", "--fix"]);
    assert!(before.iter().all(|(path, content)| project.read(path) == *content));
    assert!(project.has("sources/a.md"));
}

#[test]
fn a_page_that_names_a_document_gets_no_twin() {
    let project = Project::empty();
    for name in ["a", "b", "c", "d"] {
        project.write(&format!("raw/{name}.md"), format!("Document {name}.\n"));
    }
    project
        .write("wiki/one.md", "---\nsource_file: raw/a.md\n---\nOne.\n")
        .write("wiki/two.md", "---\nsources: [b.md, raw/c.md]\n---\nTwo.\n");
    assert_eq!(each(&project.json(&["synth"])["staged"], "page"), ["wiki/sources/d.md"]);
    project.ok(&["pin"]);
    project.append("raw/a.md", "More.\n");
    assert_eq!(project.state("wiki/one.md"), "stale");
}

#[test]
fn another_tools_markers_are_checked_and_pinned() {
    let project = Project::empty();
    project
        .write("sources/retries.md", RETRIES)
        .write("wiki/concepts/a.md", "---\nsources:\n- retries.md\n---\nRetried.^[retries.md:3-4]\n");
    assert_eq!(
        project.findings(),
        ["wiki/concepts/a.md:1 unpinned-citation", "wiki/concepts/a.md:5 unpinned-citation"]
    );
    project.ok(&["pin"]);
    assert_has(
        &project.read("wiki/concepts/a.md"),
        "sources:\n- retries.md\n---\nRetried.[^retries-1]\n\n[^retries-1]: [retries.md:3-4](../../sources/retries.md#L3-L4)\n",
    );
    project.edit("sources/retries.md", "three", "four").run(&["stale"]).exits(1);
}

#[test]
fn sources_listed_for_a_whole_page_can_be_pinned() {
    let project = Project::with_code();
    project.write(
        "wiki/a.md",
        "---\nsources:\n  - id: s1\n    resource: repo://src/http.rs\n  - resource: https://example.com\n---\nText.\n",
    );
    project.ok(&["pin"]);
    assert_has(&project.read("wiki/a.md"), "  - resource: https://example.com\n---\nText.\n");
    project.edit("src/http.rs", "402", "403").run(&["stale"]).exits(1);
}

#[test]
fn a_page_left_pending_by_the_python_tool_can_be_completed() {
    let project = Project::empty();
    let uuid = "4c16c201-0000-4000-8000-000000000000";
    let page = format!(
        "---\ntitle: \"Session\"\ntype: source\nsource_file: raw/s.md\nmodel: \n---\n<!-- llmwiki-pending: {uuid} -->\n\n*Pending agent synthesis*\n"
    );
    project
        .write("raw/s.md", RETRIES)
        .write("wiki/sources/p/s.md", page)
        .write(&format!(".llmwiki-pending-prompts/{uuid}.md"), "Theirs.");
    project.write("wiki/index.md", "# Theirs\n").unchanged_by(&["synth"]);
    assert_eq!(project.json(&["pending"])["tasks"][0]["sources"][0], "raw/s.md");
    project.land("wiki/sources/p/s.md", "Retried.^[raw/s.md:3]").assert_clean();
    assert_has(&project.read("wiki/sources/p/s.md"), "source_file: raw/s.md\nmodel: \n");
    assert_eq!(project.read("wiki/index.md"), "# Theirs\n");
}
