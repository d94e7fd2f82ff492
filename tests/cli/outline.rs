use crate::harness::*;

const OVERVIEW: &str = "wiki/overview.md";
const RETRY: &str = "wiki/topics/retry-policy.md";
const WAL: &str = "wiki/topics/storage/wal.md";
const OUTLINE: &str = "A courier, with a [[Retry policy]].\n\n- [[Retry policy]]: when calls are repeated. `src/http.rs`\n\
                       - [[storage/wal|Write-ahead log]]: how writes survive. `src/storage/`\n";

fn repository() -> Project {
    let project = Project::empty();
    project.write("README.md", "# Courier\n\nCourier sends parcels to carriers.\n").write("src/http.rs", HTTP);
    project.write("src/storage/wal.rs", "//! Appends each write to a journal.\nfn append() {}\n");
    project.write("src/util.rs", "fn pad() {}\n").ok(&["init", "--code", "."]);
    project
}

fn written() -> Project {
    let project = repository();
    project.ok(&["synth"]);
    project.land(OVERVIEW, OUTLINE).ok(&["synth"]);
    project
        .land(RETRY, "Three times, with [[Jitter]].^[src/http.rs:3]")
        .land(WAL, "A journal, with [[Jitter]].^[src/storage/wal.rs:1]");
    project
}

#[test]
fn the_first_outline_sees_only_what_people_wrote() {
    let project = repository();
    for hidden in ["Cargo.lock", "vendor/lib.rs", ".env", "server.pem", "ignored.rs", "app.min.js"] {
        project.write(hidden, "unwanted\n");
    }
    project.write("made.rs", "// @generated\n").write("blob.dat", b"\0\x01").append(".gitignore", "ignored.rs\n");
    project.append("README.md", &format!("\nUse {}\n", fake_token()));
    assert_eq!(project.stages(&[]), [format!("outline {OVERVIEW}")]);
    let prompt = project.prompt(OVERVIEW);
    let listed = "README.md (5)\nsrc/http.rs (11): backoff, is_fatal\nsrc/storage/wal.rs (2): Appends each write to a journal.\nsrc/util.rs (1): pad\n```";
    assert_has(&prompt, &format!("```text\n{listed}"));
    assert_has(&prompt, "3| Courier sends parcels to carriers.\n4|\n5| Use [REDACTED]");
    project.unchanged_by(&["synth"]);
}

#[test]
fn a_huge_file_list_is_bounded() {
    let project = repository();
    for number in 0..900 {
        project.write(&format!("packages/part-{}/a-file-with-a-long-name-{number}.rs", number % 30), "fn a() {}\n");
    }
    project.ok(&["synth"]);
    assert!(project.prompt(OVERVIEW).len() < 24_000);
    assert_has(&project.prompt(OVERVIEW), "packages/part-7/ holds 30 files");
    project.land(OVERVIEW, "Parts.").assert_settled();
}

#[test]
fn the_outlines_links_become_topics_and_growth_ends() {
    let project = repository();
    project.ok(&["synth"]);
    assert_eq!(project.land(OVERVIEW, OUTLINE).stages(&[]), [format!("topic {RETRY}"), format!("topic {WAL}")]);
    assert_has(&project.prompt(RETRY), "when calls are repeated");
    assert_has(&project.prompt(RETRY), "3| const RETRIES");
    assert_has(&project.prompt(WAL), "- Title: Write-ahead log");
    assert_has(&project.prompt(WAL), "1| //! Appends");
    let project = written();
    project.assert_settled();
    project.assert_clean();
    assert_eq!(project.json(&["status"])["coverage"]["uncited"], serde_json::json!(["README.md", "src/util.rs"]));
    project.commit().cloned().assert_settled();
}

#[test]
fn new_files_are_offered_after_refreshes_and_go_where_they_are_placed() {
    let project = written();
    project
        .edit("src/http.rs", "= 3", "= 4")
        .write("src/limit.rs", "const LIMIT: u32 = 9;\n")
        .write("src/junk.rs", "fn junk() {}\n");
    project.write("src/storage/sync.rs", "fn flush() {}\n");
    assert_eq!(project.stages(&[]), [format!("refresh {RETRY}"), format!("outline {OVERVIEW}")]);
    assert_has(
        &project.prompt(OVERVIEW),
        "```text\nsrc/junk.rs (1): junk\nsrc/limit.rs (1)\nsrc/storage/sync.rs (1): flush\n```",
    );
    project.land(RETRY, &project.shown(RETRY));
    project.land(OVERVIEW, &project.shown(OVERVIEW).replace("`src/http.rs`", "`src/http.rs`, `src/limit.rs`"));
    assert_eq!(project.stages(&[]), [format!("refresh {RETRY}"), format!("refresh {WAL}")]);
    assert_has(&project.prompt(RETRY), "src/limit.rs (lines 1 of 1, new to this page)");
    project.land(RETRY, &project.shown(RETRY)).land(WAL, &project.shown(WAL)).assert_settled();
    project.append("src/junk.rs", "fn private() {}\n").assert_settled();
    assert_eq!(project.append("src/junk.rs", "pub fn more() {}\n").stages(&[]), [format!("outline {OVERVIEW}")]);
}

#[test]
fn at_most_forty_files_are_offered_at_once_and_cancelling_takes_the_offer_back() {
    let project = written();
    for number in 0..45 {
        project.write(&format!("src/new{number}.rs"), format!("fn new{number}() {{}}\n"));
    }
    let before = project.files();
    project.ok(&["synth"]);
    project.ok(&["cancel", &project.task(OVERVIEW).uuid]);
    assert_eq!(project.files(), before);
    for offered in [40, 5] {
        assert_eq!(project.json(&["synth"])["staged"][0]["sources"].as_array().unwrap().len(), offered);
        project.land(OVERVIEW, &project.shown(OVERVIEW));
    }
    project.assert_settled();
}

#[test]
fn since_narrows_a_run_to_what_changed() {
    let project = written();
    project
        .edit("src/http.rs", "= 3", "= 4")
        .write("raw/old.md", RETRIES)
        .write("src/old.rs", "fn old() {}\n")
        .commit();
    project.unchanged_by(&["synth", "--since", "HEAD"]).exits(0);
    project.edit("src/storage/wal.rs", "journal", "log").write("src/new.rs", "fn new() {}\n");
    assert_eq!(project.stages(&["--since", "HEAD"]), [format!("refresh {WAL}"), format!("outline {OVERVIEW}")]);
    assert_lacks(&project.prompt(OVERVIEW), "old.rs");
    project.run(&["synth", "--since=--all"]).exits(2).says("no commit --all");
}

#[test]
fn extract_makes_a_skeleton_that_a_real_writer_replaces() {
    let project = repository();
    project.ok(&["synth", "--backend", "extract"]);
    assert_has(&project.read(OVERVIEW), "Courier sends parcels to carriers.");
    assert_has(&project.read(WAL), "> \"Appends each write to a journal.\"[^wal-1]");
    project.assert_clean();
    project.unchanged_by(&["synth", "--backend", "extract"]);
    project.write("src/queue.rs", "//! Holds parcels until they are sent.\n").ok(&["synth", "--backend", "extract"]);
    assert_eq!(project.state("wiki/topics/queue.md"), "draft");
    assert_eq!(
        project.stages(&[]),
        [format!("outline {OVERVIEW}"), "topic wiki/topics/queue.md".into(), format!("topic {WAL}")]
    );
}

#[test]
fn fixing_tidies_a_merged_record_of_seen_files() {
    let project = written();
    let seen = project.read(".llmwiki/seen");
    project.append(".llmwiki/seen", &format!("{seen}v1:0000000000000001 src/util.rs\n")).assert_settled();
    project.ok(&["lint", "--fix"]);
    assert_eq!(project.read(".llmwiki/seen"), seen);
}

#[test]
fn every_placed_file_reaches_its_topic_however_many_there_are() {
    let (project, mut shown) = (written(), 0);
    for number in 0..90 {
        project.write(&format!("src/storage/new{number}.rs"), format!("fn new{number}() {{}}\n"));
    }
    while !project.stages(&[]).is_empty() {
        shown += project.record(WAL).matches("\"new\":true").count();
        for task in project.tasks() {
            project.land(&task.page, &project.shown(&task.page));
        }
    }
    assert_eq!(shown, 90);
}

#[test]
fn a_topic_is_shown_the_definitions_that_are_named_for_it() {
    let project = repository();
    let caller = |number| {
        format!(
            "def call_{number}(follow_redirects):\n{}\n",
            format!("    send_{number}(follow_redirects=follow_redirects, headers=headers)\n").repeat(9)
        )
    };
    let code: String = (0..80).map(caller).collect();
    project.write("client.py", code + "def redirect_url(response):\n    return response.location\n").ok(&["synth"]);
    project.land(OVERVIEW, "- [[Redirects]]: how they are followed. `client.py`\n").ok(&["synth"]);
    assert_has(&project.prompt("wiki/topics/redirects.md"), "882|     return response.location");
}
