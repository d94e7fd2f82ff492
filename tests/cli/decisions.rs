//! What people decide in conversations, wherever each host records it.

use serde_json::{Value, json};

use crate::harness::*;
use crate::sync::{EARLIER, SESSION, claude, copies, counts, lines, said, with};

const REJECTED: &str = "The user doesn't want to proceed with this tool use. The tool use was rejected. To tell you how to proceed, the user said:\n";

fn call(project: &Project, id: &str, name: &str, input: Value) -> Value {
    claude(project, id, "assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]))
}

fn result(project: &Project, id: &str, content: &str) -> Value {
    claude(
        project,
        &format!("{id}r"),
        "user",
        json!([{ "type": "tool_result", "tool_use_id": id, "content": content }]),
    )
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    let record = json!({ "type": "queue-operation", "operation": operation, "sessionId": "s", "timestamp": EARLIER });
    content.map_or(record.clone(), |content| with(record, "content", content))
}

fn synced(records: &[Value]) -> Project {
    let project = Project::new();
    project.write("in.jsonl", lines(records)).ok(&["sync", "--from", "in.jsonl"]);
    project
}

#[test]
fn claudes_rejections_answers_and_plans_are_kept() {
    let p = &Project::new();
    let questions = json!([
        { "question": "Which store?", "header": "Store", "options": [{ "label": "Files", "description": "plain" }] },
        { "question": "When?", "header": "Time" },
    ]);
    let answers = json!({ "answers": { "Which store?": "Files", "When?": ["Now"] }, "annotations": { "When?": { "notes": "Before May." } } });
    let records = [
        call(p, "1", "Read", json!({})),
        result(p, "1", &format!("A file that quotes: {REJECTED}No speech.")),
        call(p, "2", "Edit", json!({})),
        result(p, "2", &format!("{REJECTED}Keep the old name.")),
        call(p, "3", "AskUserQuestion", json!({ "questions": questions })),
        with(result(p, "3", "Your questions have been answered."), "toolUseResult", answers),
        call(p, "4", "ExitPlanMode", json!({ "plan": "# Plan\nUse files." })),
        with(
            result(p, "4", "User has approved your plan."),
            "toolUseResult",
            json!({ "plan": "# Plan\nUse files.\n" }),
        ),
    ];
    let expected = "## Assistant | - Tool Read | - Tool Edit | ## User | (Rejecting a call of Edit.) | Keep the old name. | \
        ## Assistant | - Tool AskUserQuestion | ## Assistant | Which store? | - Files: plain | When? | ## User | Store: Files | Time: Now | \
        Before May. | ## Assistant | - Tool ExitPlanMode | ## Assistant | ### Plan | Use files. | ## User | (Approving the plan.)";
    assert_eq!(said(&synced(&records)), expected);
}

#[test]
fn a_queued_message_is_kept_once_unless_it_was_taken_back() {
    let p = &Project::new();
    let attached = json!({ "type": "attachment", "uuid": "a", "attachment": { "type": "queued_command", "commandMode": "prompt", "prompt": "Both." } });
    let mut records = vec![
        claude(p, "1", "user", json!("Start.")),
        queue("enqueue", Some("Oops")),
        queue("popAll", Some("Oops")),
        queue("enqueue", Some("<task-notification>done</task-notification>")),
        queue("enqueue", Some("Use tabs.")),
        queue("remove", None),
        queue("enqueue", Some("Both.")),
        queue("remove", Some("Both.")),
        attached,
        claude(p, "2", "assistant", json!("Fine.")),
        queue("enqueue", Some("Then stop.")),
    ];
    let project = synced(&records);
    let expected =
        "## User | Start. | ## User | Use tabs. | ## User | Both. | ## Assistant | Fine. | ## User | Then stop.";
    assert_eq!(said(&project), expected);
    records.extend([queue("dequeue", None), claude(p, "3", "user", json!("Then stop."))]);
    project.write("in.jsonl", lines(&records)).unchanged_by(&["sync", "--from", "in.jsonl"]);
    assert_eq!(said(&synced(&records)), expected);
}

#[test]
fn a_copy_gains_what_it_lacks_at_its_end_and_says_where_that_belongs() {
    let p = &Project::new();
    let mut records =
        vec![call(p, "1", "Edit", json!({})), result(p, "1", ""), claude(p, "2", "assistant", json!("Kept."))];
    p.write(SESSION, lines(&records)).ok(&["sync"]);
    let before = copies(p).remove(0);
    records[1] = result(p, "1", &format!("{REJECTED}Keep it."));
    records.push(json!({ "type": "a-new-kind" }));
    p.write(SESSION, lines(&records)).ok(&["sync"]).says("1  Claude Code: a-new-kind");
    assert!(copies(p)[0].starts_with(&before));
    assert!(said(p).ends_with(
        "Kept. | (What follows came next after the entry at line 9.) | ## User | (Rejecting a call of Edit.) | Keep it."
    ));
    assert_has(before.lines().nth(8).unwrap(), "- Tool Edit");
    assert_eq!(p.unchanged_by(&["sync", "--json"]).json()["unknown_records"], json!({ "Claude Code: a-new-kind": 1 }));
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({ "type": kind, "timestamp": EARLIER, "payload": payload })
}

fn codex_user(parts: &[&str]) -> Value {
    let parts = Vec::from_iter(parts.iter().map(|text| json!({ "type": "input_text", "text": text })));
    codex("response_item", json!({ "type": "message", "role": "user", "content": parts }))
}

fn codex_records(source: Value) -> Vec<Value> {
    let questions = json!({ "questions": [{ "id": "a", "question": "Which?" }, { "id": "b", "question": "Password?", "isSecret": true }] });
    let answers = json!({ "answers": { "a": { "answers": ["Files"] }, "b": { "answers": ["hunter"] } } });
    vec![
        codex("session_meta", json!({ "id": "one", "source": source })),
        codex_user(&["<recommended_plugins>x</recommended_plugins>", "<environment_context></environment_context>"]),
        codex_user(&["<hook_prompt id=\"1\">x</hook_prompt>", "Why three?"]),
        codex("event_msg", json!({ "type": "user_message", "message": "Why three?" })),
        codex_user(&["<codex_internal_context source=\"goal\">x</codex_internal_context>"]),
        codex_user(&[
            "# Diff comments:\n## User Comment 1\nFile: a.rs\nComment:\nToo long.\n\n## My request:\nMend it.",
        ]),
        codex(
            "response_item",
            json!({ "type": "function_call", "name": "request_user_input", "call_id": "c", "arguments": questions.to_string() }),
        ),
        codex(
            "response_item",
            json!({ "type": "function_call_output", "call_id": "c", "output": answers.to_string() }),
        ),
    ]
}

#[test]
fn codexs_wrappers_and_reviews_of_approvals_are_no_speech() {
    let project = synced(&codex_records(json!("cli")));
    let expected = "## User | Why three? | ## User | (On a.rs.) | Too long. | Mend it. | ## Assistant | - Tool request_user_input | \
        ## Assistant | Which? | Password? | ## User | Question 1: Files";
    assert_eq!(said(&project), expected);
    assert!(project.files().keys().any(|name| name.contains("codex-why-three-")));
    for source in [json!({ "subagent": { "other": "guardian" } }), json!({ "internal": "guardian" })] {
        let project = Project::new();
        assert_eq!(
            counts(project.write("in.jsonl", lines(&codex_records(source))), &["--from", "in.jsonl"]),
            [0, 0, 0, 1, 0]
        );
    }
}

fn gemini(id: &str, kind: &str, parts: &[&str]) -> Value {
    json!({ "id": id, "type": kind, "timestamp": EARLIER, "content": Vec::from_iter(parts.iter().map(|text| json!({ "text": text }))) })
}

fn gemini_records() -> Vec<Value> {
    let context = "<session_context>x</session_context>";
    let masked = [
        gemini("m1", "user", &[context, "Why three?"]),
        gemini("m2", "gemini", &["It is ", "usual."]),
        gemini("m3", "user", &["Yes"]),
    ];
    let summary = [
        gemini("c1", "user", &["Here: <state_snapshot>x</state_snapshot>"]),
        gemini("c2", "gemini", &["Got it. Thanks for the additional context!"]),
        gemini("c3", "user", &["Yes"]),
    ];
    let mut records = vec![
        json!({ "sessionId": "g", "projectHash": "0", "startTime": EARLIER }),
        json!({ "$set": { "messages": [gemini("0", "user", &[context])] } }),
        gemini("1", "user", &["Why three?", "<hook_context>x</hook_context>"]),
        gemini("2", "gemini", &["It is usual."]),
        gemini("3", "user", &["Yes"]),
    ];
    records.extend(masked.clone());
    records.extend([
        json!({ "$set": { "messages": masked } }),
        json!({ "$set": { "messages": summary } }),
        gemini("4", "user", &["Yes"]),
    ]);
    records
}

#[test]
fn geminis_masking_and_compression_lose_nothing_and_double_nothing() {
    let (mut project, mut records) = (Project::new(), gemini_records());
    let home = project.outside("elsewhere");
    project.set("GEMINI_CLI_HOME", home.to_str().unwrap());
    for length in [5, 9, 10, 11] {
        project.write("../elsewhere/.gemini/tmp/p/chats/a.jsonl", lines(&records[..length])).ok(&["sync", "--all"]);
    }
    let first = "## User | Why three? | ## Assistant | It is usual.";
    assert_eq!(said(&project), format!("{first} | ## User | Yes | ## User | Yes"));
    assert_eq!(said(&synced(&records)), said(&project));
    records.push(json!({ "$rewindTo": "c3" }));
    assert_eq!(said(&synced(&records)), first);
}

fn chatgpt() -> Value {
    let marked = "It was signed by \u{e200}entity\u{e202}[\"country\",\"Malta\",\"island\"]\u{e201}.\u{e200}cite\u{e202}turn0\u{e201}\nIt holds.";
    let message =
        json!({ "author": { "role": "assistant" }, "content": { "content_type": "text", "parts": [marked] } });
    json!({ "id": "c", "title": "Treaty", "mapping": { "a": { "message": message } } })
}

#[test]
fn chatgpts_marks_keep_their_names() {
    assert_eq!(said(&synced(&[chatgpt()])), "## Assistant | It was signed by Malta. | It holds.");
}

/// `fixtures/transcripts` holds stored copies of these records.
#[test]
fn stored_copies_are_known_again_and_gain_nothing_twice() {
    let project = Project::new();
    for (name, records) in
        [("codex", codex_records(json!("cli"))), ("gemini", gemini_records()), ("chatgpt", vec![chatgpt()])]
    {
        project.write(&format!("in/{name}.jsonl"), lines(&records));
    }
    let stored = Vec::from_iter(
        std::fs::read_dir(format!("{CHECKOUT}/fixtures/transcripts")).unwrap().map(|file| file.unwrap().path()),
    );
    let place = |file: &std::path::Path| format!("raw/transcripts/{}", file.file_name().unwrap().display());
    for file in &stored {
        project.write(&place(file), std::fs::read(file).unwrap());
    }
    assert_eq!(counts(&project, &["--from", "in"])[0], 2);
    for file in &stored {
        assert!(project.read(&place(file)).starts_with(&std::fs::read_to_string(file).unwrap()));
    }
    let all = said(&project);
    for (words, times) in [
        ("It was signed", 1),
        ("It holds", 1),
        ("Mend it", 1),
        ("1: Files", 1),
        ("It is usual", 1),
        ("Yes", 2),
        ("Why three", 3),
    ] {
        assert_eq!(all.matches(words).count(), times, "{words} in {all}");
    }
    project.unchanged_by(&["sync", "--from", "in"]);
}

#[test]
fn words_are_shown_as_those_of_whoever_wrote_them() {
    let p = &Project::new();
    let plan = "Implement the following plan:\n\n# Files\nUse them.\n\nIf you need specific details from before exiting plan mode, read x";
    let project =
        synced(&[claude(p, "1", "user", json!("Operation stopped by hook: no")), claude(p, "2", "user", json!(plan))]);
    assert_eq!(said(&project), "## User | (Approving this plan, which the agent wrote.) | ### Files | Use them.");
    assert_has(&copies(&project)[0], "title: Files Use them.");
    let records = [
        codex_user(&["<external_id> is a UUID."]),
        codex("event_msg", json!({ "type": "thread_rolled_back", "num_turns": 1 })),
        codex("event_msg", json!({ "type": "thread_goal_updated", "goal": { "objective": "Ship it." } })),
        codex_user(&["<codex_internal_context source=\"user_goal\">\nUser set the goal: [objective omitted]\n"]),
    ];
    let expected = "## User | <external_id> is a UUID. | ## User | (Taking back the last turn.) | ## User | (Setting the goal.) | Ship it.";
    assert_eq!(said(&synced(&records)), expected);
}
