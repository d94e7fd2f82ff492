//! A page and its record: apart, mismatched, renamed, copied, staged and merged.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::harness::*;

const PAGE: &str = "wiki/sources/limits.md";
const DOCUMENT: &str = "raw/limits.md";
const NAMES: [&str; 4] = ["alpha", "bravo", "charlie", "delta"];

fn draw(seed: u64, what: usize, below: usize) -> usize {
    xxhash_rust::xxh3::xxh3_64_with_seed(&what.to_le_bytes(), seed) as usize % below
}

/// A document with four limits, and its page with a paragraph on each.
fn limits() -> Project {
    let project = Project::new();
    project
        .write(DOCUMENT, String::from_iter(NAMES.map(|name| format!("## On {name}\n\nThe {name} limit is 100.\n\n"))));
    let paragraph = |(name, at): (&&str, usize)| format!("The {name} limit is 100.^[{DOCUMENT}:{}]\n\n", 4 * at + 3);
    project.ok(&["synth"]);
    project.land(PAGE, &String::from_iter(NAMES.iter().zip(0..).map(paragraph))).commit();
    project
}

/// Changes a limit in the document, and lands the refresh.
fn raise(project: &Project, name: &str, to: usize) {
    let claim = regex::Regex::new(&format!("The {name} limit is [0-9]+")).unwrap();
    let with_new = |text: String| claim.replace(&text, format!("The {name} limit is {to}")).into_owned();
    project.write(DOCUMENT, with_new(project.read(DOCUMENT))).ok(&["synth"]);
    project.land(PAGE, &with_new(project.shown(PAGE)));
}

/// The claims that nothing puts in doubt. The page's own document is left aside, so that only pins decide.
fn fresh_claims(project: &Project, page: &str) -> Vec<String> {
    let (claims, stale) = (project.json(&["claims", page]), project.json(&["stale", page]));
    let citations = stale["pages"].as_array().unwrap().iter().flat_map(|page| page["citations"].as_array().unwrap());
    let doubted = Vec::from_iter(citations.filter(|it| it["state"] != "moved").flat_map(|it| [&it["was"], &it["now"]]));
    let is_fresh = |claim: &&serde_json::Value| claim["state"] != "stale" && !doubted.contains(&&claim["citations"][0]);
    claims["claims"].as_array().unwrap().iter().filter(is_fresh).map(|claim| text(&claim["text"])).collect()
}

#[test]
fn no_mix_of_an_old_page_a_new_record_and_any_source_gives_a_false_fresh() {
    let (project, mut versions) = (limits(), Vec::<BTreeMap<String, String>>::new());
    for step in 0..7 {
        versions.push(project.files());
        if step % 3 == 2 {
            project.prepend(DOCUMENT, "A preface.\n\n").ok(&["lint", "--fix"]);
        } else {
            raise(&project, NAMES[draw(0, step, 3)], 101 + step);
        }
    }
    let fresh = (0..60u64).into_par_iter().map(|seed| {
        let (project, record) = (Project::empty(), record_of(PAGE));
        let file = |name: &str, what: usize| versions[draw(seed, what, versions.len())][name].clone();
        // As Git's union merge leaves it, the record may hold the lines of two versions.
        let more = if seed % 2 == 0 { file(&record, 3) } else { String::new() };
        project.write("llmwiki.toml", "format = 3\n").write(PAGE, file(PAGE, 0)).write(DOCUMENT, file(DOCUMENT, 1));
        project.write(&record, file(&record, 2) + &more);
        let fresh = fresh_claims(&project, PAGE);
        fresh.iter().for_each(|claim| assert!(project.read(DOCUMENT).contains(claim), "seed {seed}: {claim}"));
        fresh.len()
    });
    assert!(fresh.sum::<usize>() > 60);
}

#[test]
fn branches_that_change_different_paragraphs_merge_with_git_alone() {
    let start = limits();
    // As on GitHub, which reads no attributes.
    start.remove(".gitattributes").commit();
    (0..12u64).into_par_iter().for_each(|seed| {
        let (project, first) = (Project::copy_of(&start.root), draw(seed, 0, 4));
        let sides = [("one", first), ("two", (first + 1 + draw(seed, 1, 3)) % 4)];
        for (branch, at) in sides {
            project.git(&["checkout", "-qb", branch, "main"]);
            raise(&project, NAMES[at], 200 + at);
            if draw(seed, 2 + at, 2) == 0 {
                let claim = format!("limit is {}.[^limits-{}]", 200 + at, at + 1);
                project
                    .edit(PAGE, &claim, &format!("{claim} It is a limit.^[{DOCUMENT}:{}-{}]", 4 * at + 1, 4 * at + 3))
                    .ok(&["pin"]);
            }
            project
                .write(&format!("raw/{branch}.md"), RETRIES.replace("Retries", branch))
                .ok(&["synth", &format!("raw/{branch}.md")]);
            project.land(&format!("wiki/sources/{branch}.md"), &format!("It is retried.^[raw/{branch}.md:3]"));
            project.commit().assert_clean();
        }
        project.git(&["checkout", "-q", "main"]);
        project.git(&["merge", "-q", "one"]);
        project.git(&["merge", "-q", "--no-edit", "two"]);
        let fresh = fresh_claims(&project, PAGE);
        assert_eq!(fresh.len(), each(&project.json(&["claims", PAGE])["claims"], "text").len(), "seed {seed}");
        project.run(&["lint", "--fix"]);
        for listing in ["wiki/index.md", "wiki/log.md"] {
            ["one", "two"].iter().for_each(|page| assert_has(&project.read(listing), &format!("(sources/{page}.md)")));
        }
    });
}

#[test]
fn words_from_one_branch_never_rest_on_the_other_branchs_pin() {
    for (has_driver, is_pinned) in [(true, true), (true, false), (false, true), (false, false)] {
        let project = limits();
        if has_driver {
            project.ok(&["hook", "install"]);
        }
        project.git(&["checkout", "-qb", "words"]);
        project.edit(PAGE, "bravo limit is 100", "bravo limit is exactly 100");
        if is_pinned {
            project.ok(&["pin"]);
        }
        project.commit().git(&["checkout", "-q", "main"]);
        project.edit(DOCUMENT, "bravo limit is 100", "bravo limit is about 100").ok(&["pin", "--force", PAGE]);
        project.commit().git(&["merge", "-q", "--no-edit", "--no-verify", "words"]);
        project.run(&["lint", "--fix", "--strict"]).exits(1);
        assert_eq!(fresh_claims(&project, PAGE).len(), 3);
    }
}

#[test]
fn a_renamed_page_finds_its_record_and_a_copy_does_not() {
    let start = limits();
    let upheld = (1..).zip(NAMES).map(|(claim, name)| serde_json::json!({"claim": claim, "supported": true, "quote": format!("The {name} limit is 100.")}));
    start.ok(&["verify"]);
    start.complete(&start.task(PAGE), &serde_json::json!({"verdicts": Vec::from_iter(upheld)}).to_string()).exits(0);
    for new in ["wiki/sources/caps.md", "wiki/limits.md", "wiki/a/b/Caps and floors.md"] {
        let project = Project::copy_of(&start.root);
        let states = || each(&project.json(&["claims", new])["claims"], "state");
        project.write(new, project.read(PAGE)).run(&["stale"]).exits(1).says("has lost its record");
        assert!(!states().contains(&"verified".to_owned()));
        project.remove(PAGE).ok(&["stale"]);
        assert_eq!(states(), ["verified"; 4]);
        project.ok(&["lint", "--fix", "--strict"]);
        assert!(project.has(&record_of(new)) && !project.has(&record_of(PAGE)));
        project.edit(DOCUMENT, "alpha limit is 100", "alpha limit is 5");
        assert_eq!(states(), ["stale", "verified", "verified", "verified"]);
    }
}

#[test]
fn a_page_that_has_lost_its_record_fails_until_it_is_pinned() {
    let project = limits();
    project.remove(&record_of(PAGE)).run(&["stale"]).exits(1);
    assert_eq!(project.run(&["lint", "--json"]).exits(1).rules("error"), ["lost-record"]);
    project.ok(&["pin"]);
    project.assert_clean();
}

#[test]
fn the_hook_refuses_a_page_that_is_staged_without_its_record() {
    let project = limits();
    raise(&project, "alpha", 7);
    project.page("wiki/new.md", &format!("It is 7.^[{DOCUMENT}:3]")).git(&["add", "*.md"]);
    assert_eq!(project.run(&["lint", "--staged", "--json"]).exits(1).rules("error"), ["lost-record"; 2]);
    project.git(&["add", "-A"]);
    project.ok(&["lint", "--staged"]);
    project.commit().git(&["rm", "-q", &record_of(PAGE)]);
    project.run(&["lint", "--staged"]).exits(1).says("has lost its record");
}

#[test]
fn git_takes_a_record_exactly_where_it_takes_its_page() {
    let project = Project::with_code();
    project.append(".gitignore", "mine.md\n.llmwiki/\n").commit().ok(&["init"]);
    project.page("wiki/mine.md", "Three.^[src/http.rs:3]").page("wiki/ours.md", "Three.^[src/http.rs:3]");
    let tracked = project.commit().git(&["ls-files", "*.pins"]);
    assert_eq!(tracked, "wiki/.llmwiki/ours.md.pins\n");
    project.edit(".gitignore", "mine.md", "").run(&["lint"]).exits(1).says("Git ignores its record");
    project.ok(&["lint", "--fix"]);
    assert_has(&project.commit().git(&["ls-files", "*.pins"]), "mine.md.pins");
}

#[test]
fn a_claim_that_is_reworded_or_put_under_another_heading_is_unpinned() {
    for (old, new) in [("bravo limit is", "bravo limit is not"), ("The delta", "## Former\n\nThe delta")] {
        let project = limits();
        assert_eq!(project.edit(PAGE, old, new).ok(&["lint", "--json"]).rules("warning"), ["unpinned-citation"]);
        project.prepend(DOCUMENT, "\n").ok(&["lint", "--fix"]);
        assert_eq!(fresh_claims(&project, PAGE).len(), 3);
        project.ok(&["pin"]);
        assert_eq!(fresh_claims(&project, PAGE).len(), 4);
    }
}

#[test]
fn a_footnote_that_a_writer_imitates_is_checked_like_a_marker() {
    let (project, task) = Project::staged();
    let body = |line: usize| format!("It is retried.[^x]\n\n[^x]: [retries.md:{line}](../../raw/retries.md#L{line})\n");
    assert_eq!(project.complete(&task, &body(99)).exits(1).rules("error"), ["bad-citation"]);
    project.complete(&task, &body(3)).exits(0);
    assert_has(&project.record(&task.page), "footnote retries-1 raw/retries.md 3 v2:");
}

#[test]
fn staging_a_task_does_not_hide_a_lost_record() {
    let project = Project::with_code();
    project.page("wiki/a.md", "It retries.^[src/http.rs:3]").remove(&record_of("wiki/a.md"));
    project.run(&["synth", "--force", "wiki/a.md"]);
    project.run(&["stale"]).exits(1).says("has lost its record");
}

#[test]
fn a_placeholder_that_a_formatter_respelt_is_still_one() {
    let (project, task) = Project::staged();
    project.edit(&task.page, "*Not written yet. ", "\n_Not written yet.\n").edit(&task.page, "task.*", "task._");
    project.complete(&task, "It retries.^[raw/retries.md:3]").exits(0);
}

#[test]
fn hand_edits_of_different_paragraphs_merge_with_git_alone() {
    let (project, task) = Project::staged();
    let body = ["First", "Second", "Third"].map(|word| format!("{word}, it retries.^[raw/retries.md:3]\n\n")).concat();
    project.land(&task.page, &body).commit().write(".git/info/attributes", "* merge=text\n");
    for (branch, word) in [("a", "First"), ("b", "Third")] {
        project.git(&["checkout", "-qb", branch, "main"]);
        project.edit(&task.page, word, &format!("{word} of all")).ok(&["pin"]);
        project.commit();
    }
    project.git(&["merge", "--no-edit", "a"]);
    project.assert_clean();
}
