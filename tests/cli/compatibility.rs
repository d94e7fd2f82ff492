//! `fixtures/parcel` is a wiki as format 1 stores it, and `fixtures/format-2` as format 2 does. Don't regenerate them:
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
    project.unchanged_by(&["lint", "--fix"]);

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

#[test]
fn a_wiki_stays_in_format_1_until_it_is_upgraded() {
    for settings in [Some("# Ours.\r\nformat = 1 # for now\r\n"), Some("review = false\n"), None] {
        let project = Project::empty();
        project.write("raw/retries.md", RETRIES).write("wiki/index.md", "");
        if let Some(settings) = settings {
            project.write("llmwiki.toml", settings);
        }
        project
            .page("wiki/a.md", "It is retried 7 times.^[raw/retries.md:3]")
            .page("wiki/b.md", "It doubles.^[raw/retries.md:6]");
        assert!(project.ok(&["lint", "--strict", "--json"]).rules("info").contains(&"unsupported-number".into()));
        assert!(project.stages(&["wiki"]).is_empty());
        project.edit("raw/retries.md", "doubles", "triples");
        let shown = [project.shown("a"), project.shown("b")];

        assert_eq!(project.ok(&["upgrade", "--json"]).json()["from"], 1);
        assert_has(&project.read("llmwiki.toml"), &settings.unwrap_or("format = 2").replace("= 1", "= 2"));
        assert_eq!([project.shown("a"), project.shown("b")], shown);
        assert_eq!(project.run(&["lint", "--json"]).rules("warning"), ["unsupported-number", "stale-page"]);
        project.unchanged_by(&["upgrade"]).says("already of format 2");
    }
}

#[test]
fn a_pin_of_a_later_release_is_an_error_and_is_left_alone() {
    let project = Project::with_code();
    project.page("wiki/a.md", "Three.^[src/http.rs:3]");
    let page = project.read("wiki/a.md");
    let kind = page.find("x-llmwiki-pin: \"v").unwrap() + "x-llmwiki-pin: \"v".len();
    project.write("wiki/a.md", format!("{}9{}", &page[..kind], &page[kind + 1..]));
    for command in [&["lint"][..], &["stale"], &["pin"], &["pin", "--force", "a"]] {
        project.unchanged_by(command).exits(1).says("unknown kind v9");
    }
}
