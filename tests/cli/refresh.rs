use crate::harness::*;

const PAGE: &str = "wiki/topics/retries.md";
const BODY: &str = "\nThere are three retries,^[src/http.rs:3] see [the *other* page](./other.md \"Title\")\nand [[other]].\n\n\
                    The delay starts at one second.^[src/http.rs:5-7]\n\n- Billing errors are fatal.^[http.rs:9-11]";

fn written() -> Project {
    let project = Project::with_code();
    project.write("wiki/topics/other.md", "Other.\n").page(PAGE, BODY).ok(&["lint", "--fix"]);
    project
}

fn shown(project: &Project) -> String {
    project.ok(&["show", PAGE]).stdout
}

fn refresh(project: &Project) -> Task {
    project.ok(&["synth", PAGE]);
    project.task(PAGE)
}

#[test]
fn a_refresh_changes_only_the_claim() {
    let project = written();
    project.commit().edit("src/http.rs", "1 <<", "2 <<");
    let task = refresh(&project);
    assert_has(&project.read(PAGE), "The delay starts at one second.[^http-2]");
    project.run(&["stale"]).exits(1);
    let prompt = project.read(&task.prompt);
    assert_has(&prompt, "The delay starts at one second.");
    assert_has(&prompt, "-    Duration::from_secs(1 << attempt)\n+    Duration::from_secs(2 << attempt)");
    project.land(PAGE, &shown(&project).replace("one second", "two seconds"));
    let diff = project.git(&["diff", "-U0", PAGE]);
    let changed: Vec<&str> =
        diff.lines().skip(4).filter(|line| line.starts_with(['+', '-'])).map(|line| &line[..15]).collect();
    assert_eq!(changed, ["-The delay star", "+The delay star"]);
    assert_has(&diff, "+The delay starts at two seconds.[^http-2]");
    assert_eq!(project.state(PAGE), "active");
}

#[test]
fn a_changed_citation_handed_back_points_at_its_passage() {
    let project = written();
    project.edit("src/http.rs", "1 <<", "2 <<").prepend("src/http.rs", "// a\n// b\n// c\n// d\n");
    refresh(&project);
    project.land(PAGE, &shown(&project)).ok(&["stale"]).says("2 citations only moved");
    assert_has(&project.read(PAGE), "[^http-2]: [http.rs:9-11]");
    assert_has(&project.read(PAGE), "[^http-3]: [http.rs:9-11]");
    assert_has(&project.read("wiki/log.md"), "Confirmed");
}

#[test]
fn a_citation_with_no_place_cannot_be_handed_back() {
    let project = written();
    project.edit(
        "src/http.rs",
        "fn backoff(attempt: u32) -> Duration {\n    Duration::from_secs(1 << attempt)\n}\n\n",
        "",
    );
    let task = refresh(&project);
    assert_has(&shown(&project), "one second.^[src/http.rs:?]");
    assert_eq!(project.complete(&task, &shown(&project)).exits(1).rules("error"), ["bad-citation"]);
    let stored = project.read(PAGE);
    assert_eq!(
        project.complete(&task, stored.split_once("-->\n").unwrap().1).exits(1).rules("error"),
        ["bad-citation"]
    );
}

#[test]
fn a_page_that_lost_one_source_is_refreshed_from_the_rest() {
    let project = written();
    project
        .write("src/limit.rs", "const LIMIT: u32 = 40;\n")
        .append(PAGE, "\nThe limit is forty.^[src/limit.rs:1]\n")
        .ok(&["pin"]);
    project.remove("src/limit.rs");
    refresh(&project);
    project.land(PAGE, &shown(&project).replace("The limit is forty.^[src/limit.rs:?]", "")).assert_clean();
    assert_lacks(&project.read(PAGE), "limit");
}

#[test]
fn force_refreshes_any_page_and_dropping_evidence_is_warned() {
    let project = written();
    project.ok(&["synth", "--force", PAGE]);
    let task = project.task(PAGE);
    project.unchanged_by(&["synth", PAGE]);
    assert_eq!(project.complete(&task, "No citation.").exits(1).rules("error"), ["no-citation"]);
    let warnings = project.complete(&task, "Three.^[src/http.rs:3]").exits(0).rules("warning");
    assert_eq!(warnings, [&["dropped-source"; 2][..], &["dropped-text"; 3]].concat());
}

#[test]
fn handing_back_clears_an_expired_date() {
    let project = written();
    let fresh = project.read(PAGE);
    project.edit(PAGE, "type: topic\n", "type: topic\nstale_after: 2026-01-01\n");
    refresh(&project);
    assert_eq!(project.land(PAGE, &shown(&project)).read(PAGE), fresh);
}

#[test]
fn a_refresh_is_dropped_when_the_change_is_undone() {
    let project = written();
    let fresh = project.read(PAGE);
    refresh(project.edit("src/http.rs", "1 <<", "2 <<"));
    project.write("src/http.rs", HTTP).ok(&["synth", PAGE]).says("Dropped");
    assert_eq!(project.read(PAGE), fresh);
}

#[test]
fn a_citation_of_a_private_source_survives_a_refresh_in_a_clone() {
    let project = written();
    project
        .write("raw/transcripts/chat.md", RETRIES)
        .append(PAGE, "\nWe agreed.^[raw/transcripts/chat.md:4]\n")
        .ok(&["pin"]);
    let clone = project.commit().cloned();
    refresh(clone.edit("src/http.rs", "1 <<", "2 <<"));
    clone.land(PAGE, &shown(&clone).replace("one second", "two seconds"));
    clone
        .write("raw/transcripts/chat.md", RETRIES)
        .prepend("llmwiki.toml", "share = [\"raw/transcripts\"]\n")
        .assert_clean();
    assert_has(&clone.read(PAGE), "We agreed.[^chat-");
}

#[test]
fn fixing_and_renaming_do_not_spoil_a_task() {
    let project = written();
    let task = refresh(project.edit("src/http.rs", "1 <<", "2 <<").prepend("src/http.rs", "\n"));
    project.ok(&["lint", "--fix"]);
    project.ok(&["mv", "other", "renamed"]);
    project.complete(&task, &shown(&project).replace("one second", "two seconds")).exits(0);
    project.assert_clean();
}

#[test]
fn what_a_person_appends_below_the_footnotes_is_prose() {
    for newline in ["\n", "\r\n"] {
        let project = written();
        project.append(PAGE, "My note on [[nowhere]].\n\n> Ask before changing this.\n");
        project.write(PAGE, project.read(PAGE).replace('\n', newline)).run(&["lint"]).exits(1).says("nowhere");
        project.prepend("src/http.rs", "\n").run(&["lint", "--fix"]);
        assert_has(&project.read(PAGE), "[http.rs:10-12]");
        refresh(project.edit("src/http.rs", "1 <<", "2 <<"));
        project.land(PAGE, &shown(&project));
        assert_has(&project.read(PAGE).replace('\r', ""), "My note on [[nowhere]].\n\n> Ask before changing this.\n");
    }
}

#[test]
fn a_merge_notices_an_edit_to_the_page_that_goes_and_its_lost_evidence() {
    let (project, other) = (written(), "wiki/topics/time.md");
    project.page(other, "It uses durations.^[src/http.rs:1]").ok(&["merge", other, PAGE]);
    let task = project.task(PAGE);
    project.edit(other, "It uses", "A note. It uses");
    assert_eq!(project.complete(&task, &shown(&project)).exits(1).rules("error"), ["page-changed"]);
    let task = refresh(&project);
    assert_has(&project.read(&task.prompt), "A note.");
    assert_eq!(project.complete(&task, &shown(&project)).exits(1).rules("error"), ["dropped-text"]);
    let body = format!("{}\nA note.\n", shown(&project));
    assert_eq!(project.complete(&task, &body).exits(0).rules("warning"), ["dropped-source", "dropped-text"]);
}
