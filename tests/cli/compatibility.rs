//! `fixtures/parcel` is a wiki as format 1 stores it. Don't regenerate it: every release must open it as it is.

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
