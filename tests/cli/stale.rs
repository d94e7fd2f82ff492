use crate::harness::*;

const PAGE: &str = "wiki/backoff.md";
const SOURCE_PAGE: &str = "wiki/sources/retries.md";
const FUNCTION: &str = "fn backoff(attempt: u32) -> Duration {\n    Duration::from_secs(1 << attempt)\n}\n";

fn cited() -> Project {
    let project = Project::with_code();
    project.page(PAGE, "It waits. The delay doubles.^[src/http.rs:5-7]");
    project
}

fn documented() -> Project {
    let (project, task) = Project::staged();
    project.land(&task.page, "> \"Never retry a billing error.\"^[raw/retries.md:4]");
    project
}

/// The first citation that isn't intact: its state, where it is now, and whether its page is stale.
fn verdict(project: &Project) -> String {
    let output = project.unchanged_by(&["stale", "--json"]);
    let page = output.json()["pages"][0].clone();
    assert_eq!(output.code == 1, page["stale"] == true);
    let (citation, stale) = (&page["citations"][0], if page["stale"] == true { ", stale" } else { "" });
    let now = citation["now"].as_object().map(|now| format!(" {}:{}-{}", text(&now["path"]), now["start"], now["end"]));
    format!("{}{}{stale}", citation["state"].as_str().unwrap_or("intact"), now.unwrap_or_default())
}

#[test]
fn text_that_only_moves_makes_nothing_stale() {
    assert_eq!(verdict(cited().edit("src/http.rs", "402", "403")), "intact");
    assert_eq!(verdict(cited().prepend("src/http.rs", "// New.\n\n")), "moved src/http.rs:7-9");
    assert_eq!(verdict(cited().rename("src/http.rs", "src/net/client.rs")), "moved src/net/client.rs:5-7");
    let indented: String = FUNCTION.lines().map(|line| format!("    {line}\n")).collect();
    assert_eq!(verdict(cited().edit("src/http.rs", FUNCTION, &indented)), "moved src/http.rs:5-7");
    assert_eq!(
        verdict(cited().edit("src/http.rs", FUNCTION, "").write("src/wait.rs", &indented)),
        "moved src/wait.rs:1-3"
    );
}

#[test]
fn edited_or_deleted_text_does() {
    assert_eq!(
        verdict(cited().edit("src/http.rs", "1 <<", "2 <<").prepend("src/http.rs", "\n")),
        "changed src/http.rs:6-8, stale"
    );
    assert_eq!(verdict(cited().edit("src/http.rs", FUNCTION, "")), "changed, stale");
    assert_eq!(verdict(cited().remove("src/http.rs")), "gone, stale");
    assert_eq!(verdict(cited().write("src/http.rs", b"\0")), "changed, stale");
}

#[test]
fn a_copy_that_already_stood_elsewhere_is_not_a_move() {
    let with_copy = || {
        let project = Project::with_code();
        project.write("src/old.rs", HTTP).page(PAGE, "It doubles.^[src/http.rs:5-7]");
        project
    };
    assert_eq!(verdict(with_copy().edit("src/http.rs", "1 <<", "2 <<")), "changed src/http.rs:5-7, stale");
    assert_eq!(verdict(with_copy().remove("src/http.rs")), "gone, stale");
    assert_eq!(verdict(with_copy().rename("src/http.rs", "src/new.rs")), "moved src/new.rs:5-7");
}

#[test]
fn only_a_source_can_be_where_text_moved_to() {
    assert_eq!(verdict(cited().rename("src/http.rs", "notes/http.rs")), "gone, stale");
    assert_eq!(
        verdict(cited().write("src/.gitignore", "old/\n").rename("src/http.rs", "src/old/http.rs")),
        "gone, stale"
    );
}

#[test]
fn a_move_is_stale_if_the_prose_names_the_old_path() {
    let project = Project::with_code();
    project.page(PAGE, "`src/http.rs` doubles the delay.^[src/http.rs:5-7]").rename("src/http.rs", "src/net/http.rs");
    project.run(&["lint", "--fix"]);
    assert_eq!(verdict(&project), "moved src/net/http.rs:5-7, stale");
}

#[test]
fn crlf_and_shallow_clones_change_nothing() {
    let project = documented();
    project.write("src/http.rs", HTTP).ok(&["init", "--code", "src"]);
    project.page(PAGE, "It doubles.^[src/http.rs:5-7]").commit();
    let clone = project.cloned();
    assert_eq!(verdict(&clone), "intact");
    for (path, content) in clone.files().iter().filter(|(path, _)| path.ends_with(".md") || path.ends_with(".rs")) {
        clone.write(path, content.replace('\n', "\r\n"));
    }
    assert_eq!(verdict(&clone), "intact");
}

#[test]
fn private_and_unpinned_citations_only_warn() {
    let project = Project::new();
    project
        .write("raw/transcripts/chat.md", RETRIES)
        .page(PAGE, "> Never retry a billing error.^[raw/transcripts/chat.md:4]");
    let clone = project.commit().cloned();
    assert_eq!(verdict(&clone), "unavailable");
    assert_eq!(
        clone.run(&["lint", "--json"]).exits(0).rules("warning"),
        ["private-source", "unavailable-source", "index-outdated"]
    );
    assert_eq!(verdict(Project::with_code().write(PAGE, "Typed.^[src/http.rs:3]")), "unpinned src/http.rs:3-3");
}

#[test]
fn stale_after_is_never_fresh_once_past_or_unreadable() {
    for (value, code) in [
        ("2027-01-01", 0),
        ("2026-12-25", 1),
        ("2026-12-25T11:30:00+01:00", 0),
        ("2026-12-25T10:00:00Z", 1),
        ("soon", 1),
    ] {
        Project::new().write(PAGE, format!("---\nstale_after: {value}\n---\nText.\n")).run(&["stale"]).exits(code);
    }
}

#[test]
fn the_claim_is_shown_with_a_diff_when_git_has_the_old_text() {
    let project = cited();
    project
        .edit("src/http.rs", "1 <<", "2 <<")
        .run(&["stale"])
        .says("Git doesn't have the old text")
        .says("from_secs(2 << attempt)");
    project.write("src/http.rs", HTTP).commit().edit("src/http.rs", "1 <<", "2 <<").commit();
    let shown = project.run(&["stale"]).exits(1).says("  The delay doubles.\n");
    shown.says("-    Duration::from_secs(1 << attempt)\n    +    Duration::from_secs(2 << attempt)");
}

#[test]
fn paths_ask_which_pages_depend_on_them() {
    let project = cited();
    project
        .write("src/other.rs", "const A: u8 = 1;\n")
        .page("wiki/both.md", "Three.^[src/http.rs:3] One.^[src/other.rs:1]");
    project.edit("src/http.rs", "1 <<", "2 <<");
    let report = project.json(&["stale", "src/http.rs"]);
    assert_eq!(
        report["dependents"],
        serde_json::json!([{"page": PAGE, "affected": true}, {"page": "wiki/both.md", "affected": false}])
    );
    project.edit("src/http.rs", "= 3", "= 4").ok(&["stale", "src/other.rs"]).says("Not affected\n  wiki/both.md");
    project.remove("src/other.rs").run(&["stale", "src/other.rs"]).exits(1);
}

#[test]
fn fix_follows_a_move_and_changes_no_prose() {
    let project = cited();
    project.prepend("src/http.rs", "\n").rename("src/http.rs", "src/net.rs").ok(&["lint", "--fix"]);
    assert!(
        project
            .read(PAGE)
            .ends_with("---\nIt waits. The delay doubles.[^http-1]\n\n[^http-1]: [net.rs:6-8](../src/net.rs#L6-L8)\n")
    );
    assert_eq!(verdict(&project), "intact");
}

#[test]
fn only_force_pins_changed_text() {
    let project = cited();
    project.edit("src/http.rs", "1 <<", "2 <<").prepend("src/http.rs", "\n\n").unchanged_by(&["pin"]);
    project.ok(&["pin", "--force", "backoff"]);
    assert_has(&project.read(PAGE), "#L7-L9");
    assert_eq!(verdict(&project), "intact");
    project.remove("src/http.rs").unchanged_by(&["pin", "--force", PAGE]).exits(1).says("can't be found");
}

#[test]
fn force_is_refused_while_a_quote_fails() {
    let project = documented();
    project
        .edit("raw/retries.md", "Never", "Always")
        .unchanged_by(&["pin", "--force", SOURCE_PAGE])
        .exits(1)
        .says("unsupported-quote");
    assert_eq!(project.findings(), [format!("{SOURCE_PAGE}:6 stale-page")]);
    project.edit("raw/retries.md", "Always", "So: never").ok(&["pin", "--force", SOURCE_PAGE]);
    project.assert_clean();
}

#[test]
fn pin_reports_a_bad_marker_and_pins_the_rest() {
    let project = Project::with_code();
    project
        .write(PAGE, "Good.^[src/http.rs:3] Bad.^[src/http.rs:99]\n")
        .run(&["pin"])
        .exits(1)
        .says("src/http.rs:99 does not exist");
    assert_has(&project.read(PAGE), "Good.[^http-1] Bad.^[src/http.rs:99]\n");
}

#[test]
fn a_source_page_is_stale_when_its_document_changes_anywhere() {
    assert_eq!(
        documented().append("raw/retries.md", "More.\n").json(&["stale"])["pages"][0]["reasons"][0],
        "document-changed"
    );
}

#[test]
fn a_renamed_document_keeps_its_page() {
    let project = documented();
    project.rename("raw/retries.md", "raw/old/policy.md").ok(&["stale"]);
    project.ok(&["synth"]);
    assert!(project.tasks().is_empty());
    assert_has(&project.read(SOURCE_PAGE), "resource: \"repo://raw/old/policy.md\"");
    project.assert_clean();
    project.rename("raw/old/policy.md", "raw/new.md").append("raw/new.md", "More.\n").ok(&["synth"]);
    assert_eq!(
        project.tasks().iter().map(|task| (&*task.page, &*task.kind)).collect::<Vec<_>>(),
        [(SOURCE_PAGE, "refresh")]
    );
    project.land(SOURCE_PAGE, &project.ok(&["show", SOURCE_PAGE]).stdout).unchanged_by(&["synth"]);
    project.assert_clean();
}

#[test]
fn a_deleted_document_leaves_its_page_stale_and_a_deleted_page_is_staged_again() {
    let project = documented();
    project.remove("raw/retries.md").run(&["stale"]).exits(1).says("llmwiki mark wiki/sources/retries.md archived");
    project.unchanged_by(&["synth"]).exits(0).says("no source is left");
    project.ok(&["mark", "retries", "archived"]);
    project.ok(&["stale"]);
    project.write("raw/retries.md", RETRIES).remove(SOURCE_PAGE).ok(&["synth"]);
    assert_eq!(project.task(SOURCE_PAGE).kind, "source");
}

#[test]
fn a_page_whose_pins_cannot_be_read_is_not_active() {
    let project = Project::with_code();
    project.page(PAGE, "Three.^[src/http.rs:3]").edit(&record_of(PAGE), " v2:", " v9:");
    assert_eq!((project.state(PAGE).as_str(), &project.json(&["status"])["claims"]["stale"]), ("stale", &1.into()));
}
