//! `fixtures/parcel` is a wiki as format 1 stores it, and `fixtures/format-2*` as format 2 does. Don't regenerate them:
//! every release must open them as they are.

use std::path::Path;

use crate::harness::*;

#[test]
fn a_format_1_wiki_opens_whole_and_its_work_can_be_finished() {
    let project = Project::copy_of(&Path::new(CHECKOUT).join("fixtures/parcel"));
    let counts = serde_json::json!({ "proposed": 1, "pending": 1, "stale": 1, "active": 5 });
    assert_eq!(project.unchanged_by(&["status", "--json"]).json()["counts"], counts);
    assert_eq!(
        project.findings(),
        ["wiki/sources/webhook.md:7 pending-page", "wiki/topics/carrier-calls.md:22 stale-page"]
    );
    project.ok(&["lint", "--fix"]).says("the wiki is now of format 3");
    assert_eq!(project.json(&["status"])["counts"], counts);

    let task = project.task("wiki/sources/webhook.md");
    assert_eq!(project.stages(&[]), ["refresh wiki/topics/carrier-calls.md"]);
    project.complete(&task, "It answers within 200 ms.^[raw/webhook.md:3]").exits(0);
    project.land("wiki/topics/carrier-calls.md", &project.shown("carrier-calls").replace("three times", "five times"));
    project.ok(&["review", "accept", "carrier-outage"]);
    assert_has(&project.shown("carrier-outage"), "drains the outbox by itself.^[raw/runbooks/carrier-outage.md:14]");
    project.prepend("src/carrier.py", "# Moved down.\n").ok(&["stale"]).says("2 citations only moved");
    project.ok(&["lint", "--fix", "--strict"]);
}

#[test]
fn a_format_2_wiki_keeps_its_pins_its_verdicts_and_its_task() {
    let project = Project::copy_of(&Path::new(CHECKOUT).join("fixtures/format-2"));
    let states = || each(&project.json(&["claims", "wiki/sending.md"])["claims"], "state");
    assert_eq!(states(), ["verified", "stale"]);
    project.land("wiki/sending.md", &project.shown("sending").replace("20 kg.^[raw/limits-old", "30 kg.^[raw/limits"));
    project.edit("src/send.py", "parcel, 'express'", "\n            parcel,\n            \"express\",\n        ");
    assert_eq!(states(), ["verified", "cited"]);
}

pub fn in_use() -> Project {
    Project::copy_of(&Path::new(CHECKOUT).join("fixtures/format-2-in-use"))
}

/// All that the move must leave as it is.
pub fn what_it_says(project: &Project) -> Vec<String> {
    let (claims, status) = (&project.json(&["claims"])["claims"], &project.json(&["status"])["pages"]);
    let mut all = [each(claims, "text"), each(claims, "state"), each(status, "state")].concat();
    all.extend(each(status, "page").iter().map(|page| project.shown(page)));
    all.extend(project.tasks().into_iter().map(|task| task.uuid));
    all
}

#[test]
fn the_move_changes_no_prose_and_no_state() {
    for fixture in ["parcel", "format-2", "format-2-in-use"] {
        let project = Project::copy_of(&Path::new(CHECKOUT).join("fixtures").join(fixture));
        let before = what_it_says(&project);
        assert_eq!(project.ok(&["upgrade", "--json"]).json()["to"], 3);
        assert_eq!(what_it_says(&project), before, "{fixture}");
        let mut pages =
            project.files().into_iter().filter(|(name, _)| name.contains("wiki/") && !name.contains("history"));
        assert_eq!(pages.find(|(_, text)| text.contains("x-llmwiki") || text.contains("generated:")), None);
        project.unchanged_by(&["upgrade"]).says("already of format 3");
    }
}

#[test]
fn verdicts_authors_history_and_work_in_progress_come_through_the_move() {
    const FIRING: &str = "wiki/sources/firing.md";
    let project = in_use();
    let states = || each(&project.json(&["claims", FIRING])["claims"], "state");
    assert_eq!(states(), ["verified", "unsupported", "uncited", "verified"]);

    let upheld = r#"{"verdicts": [{"claim": 1, "supported": true, "quote": "The ash glaze melts at 1240 degrees."}]}"#;
    project.complete(&project.task("wiki/sources/glazes.md"), upheld).exits(0).says("now of format 3");
    assert_eq!(each(&project.json(&["claims", "glazes"])["claims"], "state"), ["verified"]);
    project.ok(&["review", "accept", "shelves"]);
    project.land("wiki/heat.md", &format!("{}\n{}", project.shown("heat"), project.shown("cooling")));
    assert_eq!(project.state("wiki/cooling.md"), "archived");

    assert_eq!(project.stages(&[FIRING]), ["repair wiki/sources/firing.md"]);
    let repaired = project.shown(FIRING).replace("stays open", "stays shut");
    let without_note = project.complete(&project.task(FIRING), &repaired.replace("Ask before you open it.", ""));
    assert_eq!(without_note.exits(1).rules("error"), ["dropped-text"]);
    project.land(FIRING, &repaired);
    assert_eq!(states(), ["verified", "cited", "uncited", "verified"]);

    // A writer may replace an extract that nobody has edited.
    project.ok(&["synth", "wiki/sources/clay.md"]);
    project.land("wiki/sources/clay.md", "The clay shrinks.^[raw/clay.md:3]");
}

#[test]
fn a_body_that_an_older_format_kept_comes_back_with_its_pins() {
    let project = in_use();
    project.ok(&["revert", "firing"]);
    assert_has(&project.shown("firing"), "The kiln is hot.^[raw/firing.md:3]");
    assert_eq!(project.ok(&["stale", "--json"]).json()["pages"], serde_json::json!([]));
    project.edit("raw/firing.md", "900", "950").run(&["stale", "firing"]).exits(1).says("The kiln is hot.");
}

#[test]
fn a_branch_of_an_older_format_merges_into_an_upgraded_wiki() {
    for has_driver in [true, false] {
        let project = in_use();
        project.commit().git(&["checkout", "-qb", "old"]);
        let heat = project.read("wiki/heat.md");
        let copy = heat.lines().filter(|line| !line.contains("llmwiki-pending") && !line.contains("x-llmwiki-task"));
        project.write("wiki/end.md", Vec::from_iter(copy).join("\n").replace("Heat", "End"));
        project.edit("wiki/sources/firing.md", "Ask before", "Ask me before");
        project
            .edit("wiki/sources/firing.md", "sources:", "owner: me\nsources:")
            .commit()
            .git(&["checkout", "-q", "main"]);
        project.ok(&["upgrade"]);
        if has_driver {
            project.ok(&["hook", "install"]);
        }
        project.commit().try_git(&["merge", "--no-edit", "--no-verify", "old"]);
        assert_eq!(project.run(&["lint", "--fix", "--json"]).rules("error"), ["unsupported-claim"]);
        assert_has(&project.read("wiki/sources/firing.md"), "owner: me\n---\n");
        assert_has(&project.read("wiki/sources/firing.md"), "Ask me before");
        let states = each(&project.json(&["claims", "firing"])["claims"], "state");
        assert_eq!(states, ["verified", "unsupported", "uncited", "verified"]);
        assert_has(&project.record("wiki/end.md"), "footnote kiln-1 src/kiln.py 8 v2:");
    }
}

#[test]
fn only_the_number_of_the_format_changes_in_the_settings() {
    for settings in ["# Ours.\r\nformat = 1 # for now\r\n", "review = false\n"] {
        let project = Project::empty();
        project.write("raw/retries.md", RETRIES).write("llmwiki.toml", settings);
        project.unchanged_by(&["synth", "--dry-run"]).exits(0);
        assert_eq!(project.ok(&["upgrade", "--json"]).json()["from"], 1);
        assert_has(&project.read("llmwiki.toml"), &settings.replace("= 1", "= 3"));
    }
}

#[test]
fn a_pin_of_a_later_release_is_an_error_and_is_left_alone() {
    let project = Project::with_code();
    project.page("wiki/a.md", "Three.^[src/http.rs:3]").edit(&record_of("wiki/a.md"), " v2:", " v9:");
    for command in [&["lint"][..], &["stale"], &["pin"], &["pin", "--force", "a"]] {
        project.unchanged_by(command).exits(1).says("unknown kind v9");
    }
}
