//! Every command reads a page the same way, and as its author means it.

use serde_json::json;

use crate::harness::*;

#[test]
fn a_citation_covers_the_claims_back_to_the_one_before() {
    let project = Project::with_code();
    project.page(
        "wiki/a.md",
        "It is false that Dr. Smith set it to three. It is a constant.^[src/http.rs:3] Nobody knows why.\n\n\
         The delay is:^[src/http.rs:5-7]\n\n- doubled\n- in seconds\n\n```rust\nfn backoff\n```",
    );
    project.edit("src/http.rs", "= 3", "= 4");
    let claims = &project.unchanged_by(&["claims", "--json", "a"]).exits(0).json()["claims"];
    let texts = [
        "It is false that Dr. Smith set it to three.",
        "It is a constant.",
        "Nobody knows why.",
        "The delay is:",
        "doubled",
        "in seconds",
        "fn backoff",
    ];
    assert_eq!(each(claims, "text"), texts);
    assert_eq!(each(claims, "state"), ["stale", "stale", "uncited", "cited", "cited", "cited", "uncited"]);
    assert_eq!(claims[4]["citations"], json!([{ "path": "src/http.rs", "start": 5, "end": 7 }]));
    assert_eq!(project.json(&["stale"])["pages"][0]["citations"][0]["claims"], json!(texts[..2]));
    project.run(&["claims", "wiki/nothing.md"]).exits(2);
}

#[test]
fn frontmatter_means_the_same_whatever_other_keys_it_has() {
    let project = Project::with_code();
    project.write("wiki/a.md", "---\ntitle: \"&mut versus *mut\"\n---\nThree.^[src/http.rs:3]\n").ok(&["pin"]);
    project.edit("wiki/a.md", "---\n", "---\nweight: 1\n").edit("src/http.rs", "= 3", "= 4");
    assert_eq!(each(&project.run(&["stale", "--json"]).exits(1).json()["pages"], "page"), ["wiki/a.md"]);
}

#[test]
fn a_page_that_cannot_be_read_is_never_fresh() {
    let project = Project::with_code();
    project.page("wiki/a.md", "Three.^[src/http.rs:3]").ok(&["stale"]);
    project.edit(&record_of("wiki/a.md"), "footnote http-1 src/http.rs 3", "footnote http-1 src/http.rs three");
    assert_eq!(each(&project.run(&["stale", "--json"]).exits(1).json()["unreadable"], "path"), ["wiki/a.md"]);
    assert_eq!(project.run(&["lint", "--json"]).exits(1).rules("error"), ["lost-record"]);
    project.write("wiki/a.md", b"caf\xe9\n").run(&["stale"]).exits(1).says("wiki/a.md");
}

#[test]
fn prices_hide_no_link_and_maths_holds_none() {
    let project = Project::empty();
    project.write("wiki/a.md", "It costs $5/[[lost]]/$25.\n\nAnd $x[[i]]$ is maths.\n");
    assert_eq!(project.findings(), ["wiki/a.md:1 broken-link"]);
}

#[test]
fn any_line_ends_give_the_same_findings() {
    for end in ["\n", "\r\n", "\r"] {
        let project = Project::empty();
        project.write("wiki/a.md", "---\ntitle: A\n---\n# Top\n\n[[#Top]]\n\n[[lost]]\n".replace('\n', end));
        assert_eq!(project.findings(), ["wiki/a.md:8 broken-link"], "{end:?}");
    }
}

#[test]
fn an_index_or_a_log_that_a_person_keeps_is_a_page() {
    let project = Project::empty();
    project.write("wiki/ships/index.md", "[[lost]]\n").write("wiki/ships/Log.md", "[[gone]]\n");
    assert_eq!(project.findings(), ["wiki/ships/Log.md:1 broken-link", "wiki/ships/index.md:1 broken-link"]);
}

#[test]
fn a_markdown_link_by_file_name_is_loose_and_an_attachment_is_no_note() {
    let project = Project::empty();
    project.write("wiki/deep/plan.md", "# Plan\n").write("wiki/a.md", "[The plan](plan.md)\n\n![[plan.png]]\n");
    assert_eq!(project.findings(), ["wiki/a.md:1 loose-link", "wiki/a.md:3 broken-link"]);
    project.write("wiki/b.md", "[It](plan) [again](Plan.md)\n");
    assert_eq!(project.findings()[2..], ["wiki/b.md:1 loose-link"; 2]);
    project.write("wiki/files/plan.png", "image").ok(&["lint", "--fix"]);
    assert_has(&project.read("wiki/a.md"), "[The plan](deep/plan.md)\n\n![[plan.png]]");
}

#[test]
fn anchors_that_lint_accepts_are_reached_on_the_site() {
    let project = Project::empty();
    project.write("wiki/b.md", "# B\n\n## Setup {#begin}\n\n### Linux\n\nRun it. ^step\n");
    project.write("wiki/a.md", "[[b#begin]] [[b#Setup#Linux]] [[b#^step]]\n");
    assert_eq!(project.findings(), [""; 0]);
    project.ok(&["site"]);
    let files = project.files();
    let page = |name: &str| files.iter().find(|(path, _)| path.starts_with("site/") && path.ends_with(name)).unwrap().1;
    let anchors: Vec<&str> =
        page("/a.html").split("b.html#").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert_eq!(anchors.len(), 3);
    for anchor in anchors {
        assert_has(page("/b.html"), &format!("id=\"{}\"", anchor.replace("%5E", "^")));
    }
}

#[test]
fn the_site_marks_the_sentence_of_a_stale_quote() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES);
    let body = "Calls fail.^[raw/retries.md:3] The rule is \"times. Never retry a billing error\".^[raw/retries.md:3-4] So it is.";
    project.page("wiki/a.md", body).edit("raw/retries.md", "billing", "network").ok(&["site"]);
    let page = project.files().into_iter().find(|(path, _)| path.ends_with("/a.html")).unwrap().1;
    let marked = page.split_once("<mark").unwrap().1.split_once("</mark>").unwrap().0;
    assert_has(marked, "The rule is");
    ["Calls fail", "So it is"].iter().for_each(|other| assert_lacks(marked, other));
}
