use crate::harness::*;

const PAGE: &str = "wiki/topics/retries.md";
const NEW: &str = "wiki/sources/retries.md";

/// A written page, with a proposal that changes one word and adds a claim.
fn proposed() -> Project {
    let project = Project::with_code();
    project
        .write("wiki/topics/other.md", "Other.\n")
        .page(PAGE, "There are three retries.^[src/http.rs:3]\n\nThe delay grows.^[src/http.rs:5-7]");
    project.append("llmwiki.toml", "review = true\n").ok(&["synth", "--force", PAGE]);
    let body =
        project.shown(PAGE).replace("grows", "doubles") + "\nBilling is fatal, see [[other]].^[src/http.rs:10]\n";
    assert_eq!(project.complete(&project.task(PAGE), &body).exits(0).json()["outcome"], "proposed");
    project
}

fn propose(project: &Project, page: &str, body: &str) {
    project
        .run_with_input(&["complete", "--propose", &project.task(page).uuid, page, "-"], body)
        .exits(0)
        .says("Proposed");
}

#[test]
fn a_proposal_leaves_the_page_and_is_accepted_in_another_clone() {
    let project = proposed();
    assert_eq!((project.state(PAGE).as_str(), project.tasks().len()), ("proposed", 0));
    assert_has(&project.shown(PAGE), "grows");
    project.ok(&["search", "doubles"]).says("No page matches");
    project.unchanged_by(&["synth", "--force", PAGE]);
    let clone = project.commit().cloned();
    assert_eq!(each(&clone.json(&["review"])["proposals"], "page"), [PAGE]);
    let shown = clone
        .unchanged_by(&["review", "show", "retries"])
        .says("The delay [-grows.-]{+doubles.+}^[src/http.rs:5-7]")
        .says("10|     status == 402");
    assert_lacks(&shown.stdout, "Claim: There are three");
    clone.prepend("src/http.rs", "// shifted\n").ok(&["review", "accept", "retries", "--by", "reviewer"]);
    assert_has(&clone.read(PAGE), &format!("verified: [{{by: \"human:reviewer\", at: \"{NOW}\"}}]"));
    assert_has(&clone.shown(PAGE), "see [[other]].^[src/http.rs:11]");
    assert_lacks(&format!("{:?}", clone.files()), "proposal:");
    clone.ok(&["lint", "--fix", "--strict"]);
}

#[test]
fn no_person_is_recorded_for_an_unattended_run() {
    let project = proposed();
    project.commit().ok(&["review", "accept", "--all"]);
    assert_has(&project.read(PAGE), "process:test");
    let mut project = proposed();
    project.set("CLAUDECODE", "1").ok(&["review", "accept", "--all", "--by", "human:reviewer"]);
    assert_lacks(&project.read(PAGE), "human:");
}

#[test]
fn accepting_fails_on_a_conflict_on_changed_evidence_and_on_tampering() {
    for (file, old, new, said) in [
        (PAGE, "three", "3", "conflict"),
        ("src/http.rs", "402", "403", "cited text changed"),
        (
            ".llmwiki/proposals/wiki/topics/retries.md",
            "Billing is fatal",
            "It says \"billing is never ever fatal\"",
            "is not in src/http.rs",
        ),
    ] {
        proposed().edit(file, old, new).unchanged_by(&["review", "accept", PAGE]).exits(1).says(said);
    }
}

#[test]
fn renames_and_frontmatter_edits_do_not_spoil_a_proposal() {
    let project = proposed();
    project.edit(PAGE, "type: topic\n", "type: topic\nowner: platform\n").ok(&["mv", "other", "renamed"]);
    project.ok(&["mv", PAGE, "wiki/deep/er/retries.md"]);
    project.ok(&["review", "accept", "retries"]);
    let page = project.read("wiki/deep/er/retries.md");
    assert!(page.contains("owner: platform") && page.contains("[other](../../topics/renamed.md)"), "{page}");
    project.assert_clean();
}

#[test]
fn rejecting_restores_or_removes_and_tells_the_next_writer_why() {
    let project = proposed();
    let page = project.read(PAGE);
    project.write("raw/retries.md", RETRIES).ok(&["synth", "raw"]);
    propose(&project, NEW, "Three.^[raw/retries.md:3]");
    project.ok(&["review", "reject", "--all", "--reason", "Too\nvague"]).says("2 proposals rejected");
    assert_eq!((project.read(PAGE), project.has(NEW)), (page, false));
    project.ok(&["synth", "raw"]);
    assert_has(&project.prompt(NEW), "rejected earlier proposals\n\n- Too vague");
    project.land(NEW, "Three times.^[raw/retries.md:3]").ok(&["review", "accept", NEW]);
    project.ok(&["synth", "--force", NEW]);
    assert_lacks(&project.prompt(NEW), "vague");
}

#[test]
fn all_goes_by_rank_and_carries_on_past_failures() {
    let pages = ["wiki/topics/backoff.md", "wiki/topics/retries.md", "wiki/topics/backoff/duration.md"];
    let with_proposals = || {
        let project = Project::with_code();
        project.ok(&["synth", "--topic", "backoff/duration", "--topic", "retries", "--topic", "backoff"]);
        pages.iter().for_each(|page| propose(&project, page, "Text.^[src/http.rs:5]"));
        project
    };
    let report =
        with_proposals().append(pages[1], "An edit.\n").run(&["review", "accept", "--all", "--json"]).exits(1).json();
    assert_eq!(
        (&report["accepted"], each(&report["failed"], "page")),
        (&serde_json::json!([pages[0], pages[2]]), vec![pages[1].into()])
    );
    assert_eq!(
        with_proposals().json(&["review", "reject", "--all"])["rejected"],
        serde_json::json!([pages[2], pages[1], pages[0]])
    );
}

#[test]
fn a_backend_proposes_and_an_accepted_extract_is_still_a_draft() {
    let project = Project::with_documents(2);
    assert_eq!(
        lengths(&project.json(&["synth", "--backend", "extract", "--propose"]), ["completed", "proposed"]),
        [0, 2]
    );
    project.assert_settled();
    project.ok(&["review", "accept", "--all"]);
    assert_eq!(project.state("wiki/sources/d0.md"), "draft");
    project.assert_clean();
}

#[test]
fn revert_brings_back_the_body_and_its_pins_from_history_or_git() {
    let project = proposed();
    let old = project.commit().shown(PAGE);
    project.ok(&["review", "accept", PAGE]);
    let new = project.shown(PAGE);
    for expected in [&old, &new] {
        project.ok(&["revert", PAGE]);
        assert_eq!(project.shown(PAGE), *expected);
    }
    project.remove(".llmwiki/history").edit("src/http.rs", "1 <<", "2 <<").ok(&["revert", PAGE]);
    assert_eq!((project.shown(PAGE), project.state(PAGE).as_str()), (old, "stale"));
    assert_has(&project.read("wiki/log.md"), "Reverted");
    project.run(&["revert", "other"]).exits(2).says("no earlier body");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs script"]
fn on_a_terminal_review_walks_through_the_proposals() {
    let project = proposed();
    let mut terminal = project.commit().command("script");
    terminal.args(["-qec", "llmwiki review", "/dev/null"]);
    finish(terminal, "a\n").exits(0).says("Accept, reject, skip or quit?").says("1 proposal accepted");
    assert_has(&project.read(PAGE), "human:test");
}

#[test]
fn accepting_keeps_a_nested_tag_whole() {
    let (project, task) = Project::staged();
    project.append("llmwiki.toml", "\nreview = true\n");
    project.complete(&task, "<!-- tags: area/http -->\nThree times.^[raw/retries.md:3]").exits(0).says("proposed");
    project.ok(&["review", "accept", "--all"]);
    assert_has(&project.read(&task.page), "tags: [\"area/http\"]");
}
