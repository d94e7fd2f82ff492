use serde_json::{Value, json};

use crate::add::zipped;
use crate::harness::*;

pub const EARLIER: &str = "2026-12-20T09:00:00Z";
pub const SESSION: &str = "../home/.claude/projects/p/one.jsonl";

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn claude(project: &Project, uuid: &str, role: &str, content: Value) -> Value {
    json!({ "type": role, "uuid": uuid, "sessionId": "s", "cwd": project.root, "timestamp": EARLIER, "message": { "role": role, "content": content } })
}

pub fn with(mut record: Value, key: &str, value: impl Into<Value>) -> Value {
    record[key] = value.into();
    record
}

fn tool(name: &str, input: Value) -> Value {
    json!([{ "type": "tool_use", "name": name, "input": input }])
}

pub fn counts(project: &Project, arguments: &[&str]) -> [u64; 5] {
    let report = project.json(&[&["sync"], arguments].concat());
    ["converted", "unchanged", "live", "filtered", "failed"].map(|key| report[key].as_u64().unwrap())
}

pub fn copies(project: &Project) -> Vec<String> {
    project
        .files()
        .into_iter()
        .filter(|(name, _)| name.starts_with("raw/transcripts/") && name.ends_with(".md"))
        .map(|(_, text)| text)
        .collect()
}

/// Every copy below its frontmatter, on one line and without its keys.
pub fn said(project: &Project) -> String {
    let copies = copies(project);
    let lines = copies.iter().flat_map(|copy| copy.lines().skip(5)).filter(|line| !line.is_empty());
    lines.map(|line| line.split(" <!-- ").next().unwrap()).collect::<Vec<_>>().join(" | ")
}

#[test]
fn what_was_said_is_kept_and_bookkeeping_is_not() {
    let project = Project::new();
    let record = |uuid, role, content| claude(&project, uuid, role, content);
    let reply = json!([{ "type": "thinking", "thinking": "hm" }, { "type": "text", "text": "## Plan\n```\nopen" }]);
    let queued = json!({ "type": "attachment", "attachment": { "type": "queued_command", "commandMode": "prompt", "prompt": "Also test it." } });
    let records = lines(&[
        json!({ "type": "file-history-snapshot" }),
        record("1", "user", json!("<system-reminder>Be brief.</system-reminder>Why three retries?")),
        record("2", "assistant", reply),
        record("3", "assistant", tool("Bash", json!({ "command": "cargo\ntest" }))),
        record("4", "user", json!([{ "type": "tool_result", "content": "x".repeat(5 << 20), "text": "bulk" }])),
        with(record("5", "user", json!("Summary so far")), "isCompactSummary", true),
        with(record("6", "assistant", json!("Overloaded")), "isApiErrorMessage", true),
        record("7", "user", json!("<local-command-stdout>ok</local-command-stdout>")),
        queued,
        json!({ "type": "ai-title", "aiTitle": "Retries: why" }),
    ]);
    let joined = format!("{}{}", record("8", "assistant", json!("One.")), record("9", "assistant", json!("Two.")));
    project.write(SESSION, format!("{records}not json\n{joined}\n{{\"type\": \"us"));
    project.unchanged_by(&["sync", "--dry-run"]).says("1 converted");
    project.ok(&["sync"]).says("1 converted, 0 unchanged, 0 live, 0 filtered, 0 failed.").says("Skipped 1 bad line.");
    let expected = "## User | Why three retries? | ## Assistant | ### Plan | ``` | open | ``` | - Tool Bash: `cargo test` | \
        ## User | Also test it. | ## Assistant | One. | ## Assistant | Two.";
    assert_eq!(said(&project), expected);
    project.ok(&["synth"]);
    assert_has(&project.read(&project.tasks()[0].prompt), "## What failed");
    assert_has(&project.read(&project.tasks()[0].page), "title: \"Retries: why\"");
}

#[test]
fn a_copy_is_extended_never_doubled_and_outlives_its_original() {
    let project = Project::new();
    let turn = |uuid: &str| lines(&[claude(&project, uuid, "user", json!(format!("Turn {uuid}")))]);
    project.write(SESSION, turn("1")).ok(&["sync"]);
    let first = copies(&project).remove(0);
    project.unchanged_by(&["sync"]).says("1 unchanged");
    project.append(SESSION, &(turn("2") + "{\"type\":\"custom-title\",\"customTitle\":\"New\"}\n")).ok(&["sync"]);
    assert!(copies(&project)[0].starts_with(&first));
    project
        .remove(SESSION)
        .write("../home/.claude/projects/p/two.jsonl", utf16(&["1", "2", "3"].map(turn).concat().replace('\n', "\r\n")))
        .ok(&["sync"]);
    assert_eq!(
        said(&project),
        "## User | Turn 1 | ## User | Turn 2 | Its earlier turns are in another transcript. | ## User | Turn 3"
    );
}

#[test]
fn only_this_projects_finished_conversations_are_taken_unless_asked() {
    let mut project = Project::empty();
    let record = |uuid| claude(&project, uuid, "user", json!("Hello"));
    let sibling = format!("{}-other", project.root.display());
    for (name, record) in
        [("a", record("1")), ("b", with(record("2"), "cwd", sibling)), ("c", with(record("3"), "timestamp", NOW))]
    {
        project.write(&format!("../moved/projects/p/{name}.jsonl"), lines(&[record]));
    }
    let moved = project.outside("moved").display().to_string();
    project.set("CLAUDE_CONFIG_DIR", &moved).write("raw/a.md", "Text.\n").commit();
    assert_eq!(counts(&project, &["--dry-run", "--since", "2026-12-21", "--include-live"]), [1, 0, 0, 2, 0]);
    assert_eq!(counts(&project, &["--dry-run", "--project", "project-other"]), [1, 0, 0, 2, 0]);
    assert_eq!(counts(&project, &["--dry-run", "--from", &moved]), [2, 0, 1, 0, 0]);
    assert_eq!(counts(&project, &[]), [1, 0, 1, 1, 0]);
    assert_eq!(counts(&project, &["--all", "--include-live"]), [2, 1, 0, 0, 0]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(counts(project.set("CLAUDE_CODE_SESSION_ID", "a"), &[]), [0, 0, 2, 1, 0]);
    project
        .write("odd.jsonl", "{}\n")
        .run(&["sync", "--from", "odd.jsonl", "--from", "absent"])
        .exits(1)
        .says("odd.jsonl holds no conversation")
        .says("2 failed");
}

#[test]
fn llmwikis_own_turns_do_not_feed_back() {
    let project = Project::new();
    let record = |uuid, role, content| claude(&project, uuid, role, content);
    project.write(
        SESSION,
        lines(&[
            record("1", "user", json!("Before")),
            record(
                "2",
                "user",
                json!("<command-message>wiki-sync</command-message>\n<command-name>/wiki-sync</command-name>"),
            ),
            record("3", "assistant", json!("There are 25 tasks. Write them all?")),
            record("4", "user", json!("yes")),
            record("5", "assistant", tool("Read", json!({ "file_path": ".llmwiki-pending-prompts/1.md" }))),
            record("6", "assistant", json!("I wrote 25 pages.")),
            record(
                "7",
                "user",
                json!("<command-name>/fix</command-name><command-args>the bug that came after</command-args>"),
            ),
        ]),
    );
    project.write(
        "../home/.claude/projects/p/own.jsonl",
        lines(&[record("8", "user", json!("$wiki-sync")), record("9", "assistant", json!("Done."))]),
    );
    assert_eq!(counts(&project, &[]), [1, 0, 0, 1, 0]);
    assert_eq!(said(&project), "## User | Before | ## User | /fix the bug that came after");
}

#[test]
fn private_things_are_redacted_before_anything_is_written() {
    let mut project = Project::new();
    let key = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----", "PRIVATE KEY", "Qk".repeat(30));
    let private = [
        &fake_token(),
        &key,
        "postgres://app:s3cr3tpw@db/x",
        "APP_SECRET=hunter2hunter",
        "someone@example.com",
        "/Users/other1/x",
        "C:\\Users\\other2\\x",
        "owner builder7",
        "TICKET-12",
    ];
    let public = "react@18.2.0 git@host:o/r.git git@example.com:o/r.git icon@2x.png a@b.transpose() getty@tty1.service 9fceb02d0ae598e95dc970b74767f19372d61af8 \
        123e4567-e89b-12d3-a456-426614174000 token verification https://example.com/home/about";
    let long_command = format!("{} {}", "x".repeat(140), fake_token());
    let records = [
        claude(&project, "1", "user", json!(format!("{}\n\n{public}", private.join("\n")))),
        claude(&project, "2", "assistant", tool("Bash", json!({ "command": long_command }))),
    ];
    let home = project.outside("builder7").display().to_string();
    project
        .set("HOME", &home)
        .set("USERPROFILE", &home)
        .prepend("llmwiki.toml", "redact = ['TICKET-\\d+']\n")
        .write("../in.jsonl", lines(&records))
        .ok(&["sync", "--from", "../in.jsonl"]);
    let written = format!("{:?}", project.files());
    for secret in ["a1B2c3", "QkQk", "s3cr3tpw", "hunter2", "someone@", "other1", "other2", "builder7", "TICKET-12"] {
        assert_lacks(&written.to_lowercase(), &secret.to_lowercase());
    }
    assert_has(&said(&project), public);
}

#[test]
fn codex_prose_is_taken_once_in_either_shape_and_a_fork_adds_only_its_own() {
    let project = Project::new();
    let record = |kind: &str, payload: Value| json!({ "timestamp": EARLIER, "type": kind, "payload": payload });
    let message = |role: &str, text: &str| json!({ "type": "message", "role": role, "content": [{ "type": "input_text", "text": text }] });
    let meta = |id: &str| record("session_meta", json!({ "id": id, "cwd": project.root }));
    let turn = [
        record("response_item", message("developer", "Rules")),
        record("response_item", message("user", "# AGENTS.md instructions for x")),
        record("turn_context", json!({ "turn_id": "t1" })),
        record("response_item", message("user", "Fix it")),
        record("event_msg", json!({ "type": "user_message", "message": "Fix it" })),
        record(
            "response_item",
            json!({ "type": "function_call", "name": "shell", "arguments": "{\"command\":[\"ls\",\"-l\"]}" }),
        ),
        record("event_msg", json!({ "type": "agent_message", "message": "Fixed" })),
        record("response_item", message("assistant", "Fixed")),
        record("compacted", json!({ "message": "Again" })),
    ];
    let more = lines(&[
        record("turn_context", json!({ "turn_id": "t2" })),
        record("response_item", message("user", "Fix it")),
    ]);
    project.write("../home/.codex/sessions/2026/a.jsonl", lines(&[meta("a")]) + &lines(&turn)).ok(&["sync"]);
    assert_eq!(said(&project), "## User | Fix it | ## Assistant | - Tool shell: `ls -l` | ## Assistant | Fixed");
    let fork = lines(&[meta("b")]) + &lines(&turn) + &more;
    project.write(
        "../home/.codex/archived_sessions/b.jsonl.zst",
        ruzstd::encoding::compress_to_vec(fork.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest),
    );
    let context = format!("<environment_context><cwd>{}</cwd></environment_context>", project.root.display());
    let old = [
        json!({ "id": "c", "timestamp": EARLIER, "instructions": null }),
        json!({ "record_type": "state" }),
        message("user", &context),
        message("user", "Old shape"),
    ];
    project.write("../home/.codex/sessions/c.jsonl", lines(&old));
    assert_eq!(counts(&project, &[]), [2, 1, 0, 0, 0]);
    assert_eq!(["Fix it", "Fixed", "Old shape"].map(|words| said(&project).matches(words).count()), [2, 1, 1]);
}

#[test]
fn gemini_replaces_and_rewinds() {
    let project = Project::new();
    let message = |id: &str, kind: &str, text: &str| json!({ "id": id, "timestamp": EARLIER, "type": kind, "content": [{ "text": text }] });
    let header = |id: &str| json!({ "sessionId": id, "projectHash": "0", "startTime": EARLIER });
    let call = json!([{ "name": "read_file", "args": { "file_path": "a.rs" }, "result": "bulk" }]);
    let records = [
        header("a"),
        message("1", "user", "Ask"),
        message("2", "gemini", "Part"),
        with(message("2", "gemini", "Whole"), "toolCalls", call),
        message("3", "user", "Oops"),
        json!({ "$rewindTo": "3" }),
        message("4", "info", "Notice"),
    ];
    project.write(
        "../home/.gemini/projects.json",
        json!({ "projects": { project.root.to_str().unwrap(): "mine" } }).to_string(),
    );
    project.write("../home/.gemini/tmp/mine/chats/session-a.jsonl", lines(&records));
    project.write(
        "../home/.gemini/tmp/mine/chats/session-b.json",
        format!("{:#}", with(header("b"), "messages", json!([message("1", "user", "Older")]))),
    );
    project.write(
        "../home/.gemini/tmp/theirs/chats/session-c.jsonl",
        lines(&[header("c"), message("1", "user", "Foreign")]),
    );
    assert_eq!(counts(&project, &[]), [2, 0, 0, 1, 0]);
    assert_eq!(said(&project), "## User | Ask | ## Assistant | Whole | - Tool read_file: `a.rs` | ## User | Older");
}

#[test]
fn a_chatgpt_export_gives_each_conversations_current_branch() {
    let node = |parent: &str, role: &str, text: &str| json!({ "parent": parent, "message": { "author": { "role": role }, "recipient": "all", "content": { "content_type": "text", "parts": [text, {}] } } });
    let mapping = json!({ "q": node("", "user", "Ask"), "old": node("q", "assistant", "Dropped"), "new": node("q", "assistant", "Kept【1†source】") });
    let first = json!([{ "id": "a", "title": "A", "create_time": 1.5e9, "current_node": "new", "mapping": mapping }]);
    let second =
        json!([{ "id": "b", "title": null, "current_node": "x", "mapping": { "x": node("x", "user", "Loop") } }]);
    let project = Project::new();
    project.write(
        "export.zip",
        zipped(&[
            ("user.json", "{}"),
            ("conversations-000.json", &first.to_string()),
            ("conversations-001.json", &second.to_string()),
        ]),
    );
    assert_eq!(counts(&project, &["--from", "export.zip"]), [2, 0, 0, 0, 0]);
    assert_eq!(said(&project), "## User | Ask | ## Assistant | Kept | ## User | Loop");
}
