//! A new document that corrects what the wiki says.

use crate::harness::*;

const TOPIC: &str = "wiki/topics/membership.md";
const OLD: &str = "raw/draft.md";
const NEW: &str = "raw/final.md";

fn with_draft() -> Project {
    let project = Project::new();
    project
        .write(OLD, "# Raft\n\nRemoved servers can disrupt the cluster, and there is no solution yet.\n")
        .ok(&["synth"]);
    project.land("wiki/sources/draft.md", "Removed servers can disrupt it.^[raw/draft.md:3]");
    project.page(TOPIC, "Raft has no solution to removed servers that disrupt the cluster.^[raw/draft.md:3]");
    let filler = "Logs are compacted by snapshots, which each replica takes alone.\n\n".repeat(400);
    project.write(NEW, format!("# Raft\n\n{filler}Servers disregard votes while a leader is alive, so removed servers can't disrupt the cluster.\n"));
    project
}

#[test]
fn a_new_documents_writer_sees_the_claims_near_it_and_the_topic_then_sees_what_it_cited() {
    let project = with_draft();
    project.ok(&["synth"]).says("llmwiki supersede OLD NEW");
    let prompt = project.prompt("wiki/sources/final.md");
    assert_has(&prompt, "Raft has no solution to removed servers that disrupt the cluster.^[raw/draft.md:3]");
    assert_has(&prompt, "Its evidence: Removed servers can disrupt");
    project.land("wiki/sources/final.md", "Votes are disregarded.^[raw/final.md:803]\n\nSee [[membership]].");
    assert_eq!(project.stages(&[]), [format!("refresh {TOPIC}")]);
    assert_has(&project.prompt(TOPIC), "803| Servers disregard votes");
}

#[test]
fn claims_on_the_old_document_are_stale_until_a_writer_has_seen_the_new_one() {
    let project = with_draft();
    assert_eq!(project.ok(&["supersede", OLD, NEW, "--json"]).json()["stale"], serde_json::json!([TOPIC]));
    project.unchanged_by(&["supersede", "draft", NEW]).exits(0);
    project.run(&["stale"]).exits(1).says("superseded by raw/final.md").says("Raft has no solution");
    assert_eq!(each(&project.json(&["claims", TOPIC])["claims"], "state"), ["stale"]);
    project.ok(&["verify", "--stale"]).says("no verdict can clear it");

    project.ok(&["synth", TOPIC]);
    assert_has(&project.prompt(TOPIC), "803| Servers disregard votes");
    project.land(TOPIC, "The draft had no solution.^[raw/draft.md:3] Votes are now disregarded.^[raw/final.md:803]");
    project.ok(&["stale"]);
    project.write("raw/third.md", "# Raft again\n").ok(&["supersede", NEW, "raw/third.md"]);
    project.run(&["stale"]).exits(1).says("raw/draft.md, which raw/third.md supersedes");
    project.ok(&["pin", "--force", TOPIC]);
    project.ok(&["stale"]);
}

#[test]
fn the_old_document_ranks_last_and_is_labelled_until_that_is_undone() {
    let project = with_draft();
    project.ok(&["supersede", OLD, NEW]);
    for (flags, last) in [(&["--sources"][..], OLD), (&[], "wiki/sources/draft.md")] {
        let hits = project.json(&[&["search", "removed servers disrupt"], flags].concat())["hits"].clone();
        assert_eq!([&hits[1]["path"], &hits[1]["superseded_by"]], [last, NEW]);
    }
    project.unchanged_by(&["supersede", NEW, OLD]).exits(2).says("supersede itself");
    project.unchanged_by(&["supersede", OLD, "raw/absent.md"]).exits(2).says("raw/absent.md is not a document");
    project.ok(&["supersede", "--undo", OLD]);
    project.ok(&["stale"]);
}

#[test]
fn renaming_either_document_clears_nothing() {
    let project = with_draft();
    project.ok(&["supersede", OLD, NEW]);
    project.rename(OLD, "raw/archive/draft.md").rename(NEW, "raw/paper.md").ok(&["synth"]);
    project.ok(&["synth"]);
    project.run(&["stale"]).exits(1).says("which raw/paper.md supersedes");
    assert_has(&project.prompt(TOPIC), "803| Servers disregard votes");
    let handed_back = project.complete(&project.task(TOPIC), &project.shown(TOPIC)).exits(0);
    assert_eq!(handed_back.rules("warning"), ["stale-page"]);
    project.ok(&["stale"]);
}
