//! Commit messages as sources.

use crate::harness::*;

const PAGE: &str = "wiki/topics/pause.md";
const WHY: &str = "Wait 30 seconds before a retry\n\nThe carrier bans clients that come back sooner,\nso a pause of 5 locked us out.\n\nSigned-off-by: Test <test@example.com>";

fn commit(project: &Project, message: &str) -> String {
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", message]);
    project.git(&["rev-parse", "HEAD"])[..10].to_owned()
}

fn project() -> (Project, String) {
    let project = Project::with_code();
    project.write("src/pause.py", "def retry_pause(call):\n    return wait(call, 5)\n").commit();
    let hash = commit(project.edit("src/pause.py", "5", "30"), WHY);
    (project, hash)
}

#[test]
fn a_writer_is_shown_the_reasons_callers_and_tests_and_no_housekeeping() {
    let (project, hash) = project();
    commit(
        project.edit("src/pause.py", "(call, 30)", "(call,  30,)"),
        "Make the pause look nicer, because it was ugly",
    );
    commit(project.edit("src/pause.py", "wait", "sleep"), "Rename wait to sleep, since a pause is no wait");
    project.write("src/send.py", "def send(call):\n    retry_pause(call)\n");
    project.write("src/tests/test_a.py", "def test_is_polite():\n    setup()\n    assert retry_pause(1)\n").commit();
    project.git(&["branch", "-M", "main"]);
    project.git(&["switch", "-qc", "side"]);
    commit(project.edit("src/pause.py", "sleep", "doze"), "Doze in the pause, because sleeping blocks others");
    project.ok(&["synth", "--topic", "retry_pause"]);
    let prompt = project.prompt("wiki/topics/retry-pause.md");
    for shown in [
        &format!("### git:{hash} (lines 1-4 of 6)"),
        "3| The carrier bans",
        "2|     retry_pause(call)",
        "1| def test_is_polite",
    ] {
        assert_has(&prompt, shown);
    }
    project
        .ok(&["query", "why does a retry wait so long"])
        .says(&format!("git:{hash}:1-4  commit message\n1| Wait 30"));
    ["nicer", "Rename", "Doze", "Signed-off-by"].iter().for_each(|left_out| assert_lacks(&prompt, left_out));
}

#[test]
fn a_message_is_checked_like_any_source_and_never_goes_stale() {
    let (project, hash) = project();
    project.git(&["remote", "add", "origin", "git@example.com:shop/parcel.git"]);
    project.write(".gitignore", format!("{}git*\n", project.read(".gitignore"))).ok(&["synth", "--topic", "Pause"]);
    let task = project.task(PAGE);
    for (body, rule) in [
        (format!("It is banned.^[git:{hash}:40]"), "bad-citation"),
        ("It is banned.^[git:0123456789]".into(), "bad-citation"),
        ("It is banned.^[git:HEAD]".into(), "bad-citation"),
        ("It is banned.^[git:01234]".into(), "bad-citation"),
        (format!("> \"The carrier loves clients that come back sooner\"^[git:{hash}]"), "unsupported-quote"),
    ] {
        assert_eq!(project.complete(&task, &body).exits(1).rules("error"), [rule], "{body}");
    }
    let body =
        format!("The carrier bans early clients.^[git:{hash}:3-4] The pause is 30.^[src/pause.py:2]^[git:{hash}]");
    project.complete(&task, &body).exits(0);
    assert_has(
        &project.read(PAGE),
        &format!("[^commit-1]: [git:{hash}:3-4](https://example.com/shop/parcel/commit/{hash})\n"),
    );
    assert_has(&project.shown(PAGE), &format!("clients.^[git:{hash}:3-4]"));
    assert_eq!(project.shown(&format!("git:{hash}:4")), "4| so a pause of 5 locked us out.\n");
    project.ok(&["claims", &format!("git:{hash}")]).says("2 claims: 2 cited");
    project.ok(&["verify", PAGE]);
    assert_has(&project.prompt(PAGE), "3| The carrier bans");
    project.ok(&["cancel", &project.task(PAGE).uuid]);
    project.ok(&["mv", PAGE, "wiki/pause.md"]);
    project.git(&["remote", "set-url", "origin", "git@example.com:fork/parcel.git"]);
    project.prepend("src/pause.py", "\n").ok(&["lint", "--fix"]);
    assert_has(&project.read("wiki/pause.md"), "shop/parcel/commit");
    assert_eq!(project.commit().state("wiki/pause.md"), "active");
    project.ok(&["site", "--out", "public"]);
    assert_has(&project.read("public/wiki/pause.html"), "The carrier bans clients that come back sooner");
}

#[test]
fn a_clone_that_lacks_the_commit_says_so_and_keeps_the_citation() {
    let (project, hash) = project();
    project.ok(&["synth", "--topic", "Pause"]);
    project.land(PAGE, &format!("The carrier bans early clients.^[git:{hash}:3-4] The pause is 30.^[src/pause.py:2]"));
    let squashed = project.remove(".git");
    squashed.git(&["init", "-q"]);
    squashed.commit().ok(&["stale"]);
    assert_has(&squashed.findings().join(" "), "unavailable-source");
    assert_eq!(squashed.json(&["site", "--out", "public"])["left_out"], serde_json::json!([]));
    squashed.edit("src/pause.py", "30", "40").ok(&["synth", PAGE]);
    squashed.land(PAGE, &squashed.shown(PAGE).replace("is 30", "is 40"));
    assert_has(&squashed.read(PAGE), &format!("[git:{hash}:3-4]"));
    assert_eq!(squashed.state(PAGE), "active");
}

#[test]
fn a_commit_of_a_branch_draws_a_warning_and_a_merge_keeps_both_sides_commits() {
    let (project, hash) = project();
    project.ok(&["init", "--hook"]);
    project
        .page(PAGE, &format!("One waits.^[git:{hash}:1] Top.\n\nMiddle.\n\nOne was banned.^[git:{hash}:3]"))
        .commit();
    project.git(&["branch", "-M", "main"]);
    project.git(&["switch", "-qc", "side"]);
    project.edit(PAGE, "Middle.", &format!("It locked us out.^[git:{hash}:4]")).ok(&["pin"]);
    let own = commit(&project, "Say why we were locked out");
    project.git(&["switch", "-q", "main"]);
    project.edit(PAGE, "Top.", &format!("Sooner is banned.^[git:{hash}:3-4]")).ok(&["pin"]);
    project.commit().ok(&["synth", "--topic", "retry_pause"]);
    let task = project.task("wiki/topics/retry-pause.md");
    let landed = project.complete(&task, &format!("We were locked out.^[git:{own}]")).exits(0);
    assert_eq!(landed.rules("warning"), ["bad-citation"]);
    project.commit().git(&["merge", "-q", "side", "-m", "Merge"]);
    project.ok(&["claims", &format!("git:{}", &hash[..7])]).says("4 claims: 4 cited");
}
