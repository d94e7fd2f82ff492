use crate::harness::*;

const TOPIC: &str = "wiki/topics/rate-limiting.md";

/// Adds a document, and writes its page with a link to the topic.
fn document(project: &Project, name: &str, limit: u32, link: &str) {
    let path = format!("raw/{name}.md");
    project.write(&path, format!("# {name}\n\nA client may make {limit} calls a minute.\n")).ok(&["synth", &path]);
    project.land(&format!("wiki/sources/{name}.md"), &format!("It sets [[{link}]] at {limit}.^[{path}:3]"));
}

fn with_topic() -> Project {
    let project = Project::new();
    document(&project, "a", 60, "Rate limiting");
    project.assert_settled();
    document(&project, "b", 60, "rate  Limiting");
    assert_eq!(project.stages(&[]), [format!("topic {TOPIC}")]);
    assert_has(&project.prompt(TOPIC), "- [[a|a]]: It sets Rate limiting at 60.");
    assert_has(&project.prompt(TOPIC), "### raw/b.md");
    project.land(TOPIC, "Sixty a minute, by [[Token bucket]].^[raw/a.md:3]").assert_settled();
    project
}

#[test]
fn a_topic_gathers_each_new_document_once_and_keeps_contradictions() {
    let project = with_topic();
    document(&project, "c", 90, "Rate limiting");
    assert_eq!(project.stages(&[]), [format!("refresh {TOPIC}")]);
    assert_has(&project.prompt(TOPIC), "raw/c.md (lines 1-3 of 3, new to this page)");
    project.land(TOPIC, &project.shown(TOPIC)).assert_settled();
    document(&project, "d", 30, "Rate limiting");
    project.ok(&["synth", TOPIC]);
    project
        .land(TOPIC, &(project.shown(TOPIC) + "\n## Contradictions\n\nSixty,^[raw/a.md:3] or thirty.^[raw/d.md:3]\n"));
    assert_eq!(project.state(TOPIC), "contradicted");
    assert_eq!(project.stages(&[]), ["outline wiki/overview.md"]);
    assert_has(&project.prompt("wiki/overview.md"), "- [[rate-limiting|Rate limiting]]");
}

#[test]
fn a_name_that_a_page_answers_to_is_that_page() {
    let project = with_topic();
    project.edit(TOPIC, "type: topic\n", "type: topic\naliases: [Throttling]\n");
    for name in ["RATE LIMITING", "rate_limiting", "throttling"] {
        project.unchanged_by(&["synth", "--topic", name]).exits(0).says("already goes by that name");
    }
    assert_eq!(project.stages(&["--topic", "Throttling", "--force"]), [format!("refresh {TOPIC}")]);
}

#[test]
fn a_topic_by_name_is_staged_alone_and_only_with_evidence() {
    let project = Project::with_code();
    project
        .write("raw/retries.md", RETRIES)
        .unchanged_by(&["synth", "--topic", "Zebra migration"])
        .says("no source says anything");
    assert_eq!(project.stages(&["--topic", "../Billing errors"]), ["topic wiki/topics/billing-errors.md"]);
    assert_has(&project.prompt("wiki/topics/billing-errors.md"), "4| Never retry a billing error.");
    let old = project.task("wiki/topics/billing-errors.md");
    project.edit("raw/retries.md", "Never", "Don't").ok(&["synth"]);
    assert_ne!(project.task(&old.page).uuid, old.uuid);
}

#[test]
fn a_skipped_topic_stays_away_until_its_evidence_changes() {
    let project = Project::new();
    document(&project, "a", 60, "Rate limiting");
    document(&project, "b", 60, "Rate limiting");
    project.ok(&["synth"]);
    project.ok(&["cancel", "--skip", &project.task(TOPIC).uuid]);
    project.assert_settled();
    document(&project, "c", 90, "Rate limiting");
    assert_eq!(project.stages(&[]), [format!("topic {TOPIC}")]);
}

#[test]
fn the_hook_refuses_to_delete_a_topic_that_was_once_asked_for() {
    let project = with_topic();
    project.commit().git(&["rm", "-q", TOPIC]);
    assert_eq!(project.run(&["lint", "--staged", "--json"]).exits(1).rules("error"), ["broken-link"; 2]);
}

#[test]
fn the_folders_in_a_topics_name_need_not_be_in_any_source() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES);
    assert_eq!(project.stages(&["--topic", "topics/design/billing"]), ["topic wiki/topics/design/billing.md"]);
}

#[test]
fn a_skipped_topic_does_not_return_for_an_edit_that_says_nothing_of_it() {
    let project = Project::with_code();
    project.ok(&["synth"]);
    project
        .land("wiki/overview.md", "It calls.^[src/http.rs:3]\n\n- [[Backoff]]: the delay. `src/http.rs`")
        .ok(&["synth"]);
    project.ok(&["cancel", "--skip", &project.task("wiki/topics/backoff.md").uuid]);
    project.edit("src/http.rs", "402", "403").assert_settled();
    assert_eq!(project.append("src/http.rs", "fn max_backoff() {}\n").stages(&[]), ["topic wiki/topics/backoff.md"]);
}
