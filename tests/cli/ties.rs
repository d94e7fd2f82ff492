//! Pages that llmwiki didn't write are watched too: through the documents that they name, and their links to lines.

use crate::harness::*;

#[test]
fn any_value_that_names_a_document_ties_the_page_to_it() {
    for named in [
        "sources: [retries.md]",
        "sources: [\"[[retries|the policy]]\"]",
        "raw_paths:\n  - raw/retries.md",
        "provenance: {from: [{file: ../raw/retries.md#delays}]}",
    ] {
        let project = Project::new();
        project.write("raw/retries.md", RETRIES).write("wiki/policy.md", format!("---\n{named}\n---\nThree times.\n"));
        assert!(project.stages(&["--dry-run"]).iter().all(|task| !task.starts_with("source")), "{named}");
        project.ok(&["lint", "--fix"]);
        assert_eq!(project.findings(), ["wiki/policy.md:1 unpinned-citation"]);
        project.ok(&["pin"]);
        assert_has(&project.read("wiki/policy.md"), named);
        project.unchanged_by(&["pin"]);
        project.commit().edit("raw/retries.md", "three", "four");
        project
            .run(&["stale"])
            .exits(1)
            .says("its document raw/retries.md changed")
            .says("+A failed call is retried four");
        project.ok(&["pin", "--force", "policy"]);
        project.ok(&["stale"]);
    }
}

#[test]
fn a_name_that_means_a_page_or_a_tag_is_no_tie() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES).write("wiki/retries.md", "Notes.\n");
    project.write(
        "wiki/a.md",
        "---\ntags: [retries]\ntopic: retries\nrelated: [\"[[retries]]\", retries.md]\n---\nText.\n",
    );
    project.unchanged_by(&["pin"]);
}

#[test]
fn a_tie_follows_a_rename_and_is_settled_by_a_refresh() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES).write("raw/other.md", "# Other\n\nNothing much.\n");
    project.write("wiki/policy.md", "---\nsources: [retries.md, other.md]\n---\nThree times.\n").ok(&["pin"]);
    project.rename("raw/retries.md", "raw/http/policy.md").ok(&["lint", "--fix"]);
    project.commit().edit("raw/http/policy.md", "three", "four").remove("raw/other.md");
    project.run(&["stale"]).exits(1).says("raw/http/policy.md changed; its document raw/other.md is gone");
    assert_eq!(project.stages(&["wiki"]), ["refresh wiki/policy.md"]);
    let task = project.task("wiki/policy.md");
    assert_has(&project.read(&task.prompt), "+A failed call is retried four");
    project.complete(&task, "Four times.^[raw/http/policy.md:3]").exits(0);
    project.ok(&["review", "accept", "policy"]);
    project.ok(&["stale"]);
}

#[test]
fn a_page_that_names_an_original_is_watched_through_its_conversion() {
    let project = Project::new();
    let page =
        |degrees: u32| format!("<html><title>Kiln</title><body><p>It fires at {degrees} degrees.</p></body></html>");
    project
        .write("raw/kiln.html", page(900))
        .write("wiki/kiln.md", "---\nsource_file: raw/kiln.html\n---\nIt is hot.\n");
    project.ok(&["pin"]);
    project.ok(&["lint", "--fix", "--strict"]);
    project.write("raw/kiln.html", page(950));
    assert_eq!(project.stages(&["raw", "wiki"]), ["refresh wiki/kiln.md"]);
}

#[test]
fn a_link_to_lines_is_pinned_where_it_stands_and_follows_them() {
    let project = Project::with_code();
    let body = "# Calls\n\nWe try [5 times or so](../src/http.rs#L3).\n";
    project.write("wiki/calls.md", body).ok(&["lint", "--fix"]);
    assert_eq!(project.findings(), ["wiki/calls.md:3 unpinned-citation"]);
    project.ok(&["pin"]);
    assert!(project.read("wiki/calls.md").ends_with(body));
    project.ok(&["mv", "calls", "wiki/deep/calls.md"]);
    project.prepend("src/http.rs", "// Calls.\n").ok(&["lint", "--fix"]);
    assert_has(&project.read("wiki/deep/calls.md"), "(../../src/http.rs#L4)");
    project.assert_clean();

    project.commit().edit("src/http.rs", "= 3", "= 4").prepend("src/http.rs", "// More.\n");
    project.run(&["stale"]).exits(1).says("We try 5 times or so.");
    project.ok(&["synth", "wiki/deep"]);
    project.complete(&project.task("wiki/deep/calls.md"), &project.shown("calls")).exits(0);
    assert_has(&project.read("wiki/deep/calls.md"), "(../../src/http.rs#L5)");
    project.ok(&["stale"]).says("none is stale");

    project.commit().edit("src/http.rs", "const RETRIES: u32 = 4;\n", "").ok(&["synth", "wiki/deep"]);
    let task = project.task("wiki/deep/calls.md");
    project.complete(&task, &project.shown("calls")).exits(1).says("no longer say what they did");
    project.complete(&task, "# Calls\n\nWe wait.^[src/http.rs:backoff]").exits(0);
    project.ok(&["review", "accept", "calls"]);
    assert_lacks(&project.read("wiki/deep/calls.md"), "x-llmwiki-link");
}

#[test]
fn a_permalink_is_pinned_to_what_its_commit_said() {
    let project = Project::with_code();
    project.commit().git(&["remote", "add", "origin", "git@github.com:acme/parcel.git"]);
    let link =
        |repository: &str, at: &str| format!("[it](https://github.com/acme/{repository}/blob/{at}/src/http.rs#L3)");
    let permalink = link("parcel", project.git(&["rev-parse", "HEAD"]).trim());
    project.write("wiki/then.md", format!("Three, says {permalink}.\n")).edit("src/http.rs", "= 3", "= 4");
    project.write("wiki/now.md", format!("Four, says {}, unlike {}.\n", link("parcel", "main"), link("other", "main")));
    assert_eq!(project.json(&["pin"])["pinned"], 2);
    assert_eq!(each(&project.run(&["stale", "--json"]).json()["pages"], "page"), ["wiki/then.md"]);
    project.ok(&["pin", "--force", "then"]);
    project.prepend("src/http.rs", "// Calls.\n").ok(&["lint", "--fix"]);
    assert_has(&project.read("wiki/then.md"), &format!("says {permalink}"));
    assert_has(&project.read("wiki/now.md"), "parcel/blob/main/src/http.rs#L4), unlike");
    project.assert_clean();

    project
        .write("wiki/lost.md", link("parcel", "0123456789abcdef"))
        .run(&["pin"])
        .exits(1)
        .says("fetch the whole history");
}
