//! Upkeep by the claim: what a refresh shows, the edits that it takes, and what raises no alarm.

use serde_json::{Value, json};

use crate::harness::*;
use crate::server::Server;

const PAGE: &str = "wiki/topics/calls.md";
const CODE: &str = "def call(job):\n    start(job, delay=3)\n    return job\n\n\ndef limit(n):\n    return n + 40\n\n\ndef last():\n    return 'omega'\n";
const BODY: &str = "## Calls\n\nA job is started. It waits 3 seconds.^[src/a.py:2] It is handed back.^[src/a.py:3]\n\n\
                    - The limit adds 40.^[src/a.py:6-7]\n- The last is omega.^[src/a.py:10-11]\n\nAn unrelated paragraph on omega.^[src/a.py:11]\n";

fn written() -> Project {
    let project = Project::with_code();
    project.write("src/a.py", CODE).ok(&["synth", "--topic", "call"]);
    project.land("wiki/topics/call.md", BODY).ok(&["mv", "wiki/topics/call.md", PAGE]);
    project.commit();
    project
}

/// With claims 1 and 2 on the delay, and 3 on the limit.
fn in_doubt() -> (Project, Task) {
    let project = written();
    project.edit("src/a.py", "delay=3", "delay=8").edit("src/a.py", "n + 40", "40 + n").ok(&["synth", PAGE]);
    let task = project.task(PAGE);
    (project, task)
}

fn holds(claim: usize, quote: &str) -> Value {
    json!({ "claim": claim, "holds": true, "quote": quote })
}

fn states(project: &Project) -> String {
    each(&project.json(&["claims", PAGE])["claims"], "state").join(" ")
}

#[test]
fn a_refresh_shows_only_the_claims_in_doubt_and_takes_edits() {
    let (project, task) = in_doubt();
    let prompt = project.read(&task.prompt);
    for words in [
        "### Claim 3",
        "Calls › [claim 1] [claim 2] It is handed back.",
        "-    start(job, delay=3)\n+    start(job, delay=8)",
    ] {
        assert_has(&prompt, words);
    }
    ["unrelated paragraph", "llmwiki show"].iter().for_each(|words| assert_lacks(&prompt, words));
    let reply = json!({
        "claims": [holds(1, "start(job, delay=8)"), { "claim": 2, "text": "It waits 8 seconds.^[src/a.py:2]" }, holds(3, "return 40 + n")],
        "add": [{ "after": 3, "text": "It takes a number.^[src/a.py:6]" }],
    });
    project.complete(&task, &format!("```json\n{reply}\n```")).exits(0);
    let expected = BODY.replace("started. It waits 3", "started.^[src/a.py:2] It waits 8");
    assert_eq!(project.shown(PAGE), expected.replace("6-7]\n", "6-7]\n- It takes a number.^[src/a.py:6]\n"));
    assert_eq!(states(&project), "verified cited cited verified cited cited cited");
}

#[test]
fn a_removed_claim_takes_its_line_and_leaves_its_neighbours_their_citation() {
    let (project, task) = in_doubt();
    let reply = json!({ "claims": [holds(1, "start(job, delay=8)"), { "claim": 2, "remove": true }, { "claim": 3, "remove": true }] });
    project.complete(&task, &reply.to_string()).exits(0);
    let expected = BODY.replace(" It waits 3 seconds.", "").replace("- The limit adds 40.^[src/a.py:6-7]\n", "");
    assert_eq!(project.shown(PAGE), expected);
}

#[test]
fn each_edit_passes_the_gate_and_json_is_never_a_body() {
    let (project, task) = in_doubt();
    let (before, rest) = (project.files(), [holds(1, "start(job, delay=8)"), holds(3, "return 40 + n")]);
    let with = |second: Value| json!({ "claims": [rest[0], second, rest[1]] }).to_string();
    for (reply, rule) in [
        (json!({ "claims": rest }).to_string(), "bad-body"),
        (with(holds(2, "start(job, delay=3)")), "unsupported-quote"),
        (with(holds(2, "delay")), "unsupported-quote"),
        (with(json!({ "claim": 2, "text": "It waits.^[src/a.py:99]" })), "bad-citation"),
        (with(json!({ "claim": 2, "holds": false })), "bad-body"),
        (with(json!({ "claim": 9, "remove": true })), "bad-body"),
        (r#"{"claims": [{"claim": 1, "text": "Cut short.^[src/a.py:2]"#.into(), "bad-body"),
        (r#"[{"type": "result", "result": "It waits.^[src/a.py:2]"}]"#.into(), "bad-body"),
    ] {
        assert_eq!(project.complete(&task, &reply).exits(1).rules("error")[0], rule, "{reply}");
        assert_eq!(project.files(), before);
    }
    let (project, task) = Project::staged();
    assert_eq!(
        project.complete(&task, r#"{"text": "It retries.^[raw/retries.md:3]"}"#).exits(1).rules("error"),
        ["bad-body"]
    );
}

#[test]
fn a_model_answers_by_claim_and_cannot_put_a_fragment_in_the_pages_place() {
    let (mut project, _) = in_doubt();
    let server = Server::new(|request| match request.number {
        0 => request.reply("It waits 8 seconds.^[src/a.py:2]"),
        _ => {
            let text = json!({ "claim": 2, "text": "It waits 8 seconds." });
            request.reply(
                &json!({ "claims": [holds(1, "start(job, delay=8)"), text, holds(3, "return 40 + n")] }).to_string(),
            )
        }
    });
    project.use_server("openai", &server.url).ok(&["synth", PAGE]);
    assert_has(&server.requests()[1].messages().concat(), "lacks most of the page");
    assert_has(&project.shown(PAGE), "It waits 8 seconds.^[src/a.py:2] It is handed back.");
}

#[test]
fn a_pragma_is_no_change_and_nor_are_comments_and_types_under_a_verdict_on_code() {
    let project = written();
    project.edit("src/a.py", "return job", "return job  # type: ignore[x]  # noqa: E501").ok(&["stale"]);
    project.edit("src/a.py", "n + 40", "n + 40  # At most.").run(&["stale"]).exits(1);
    project.ok(&["synth", PAGE]);
    project.land(PAGE, &json!({ "claims": [holds(1, "return n + 40")] }).to_string());
    project.edit("src/a.py", "At most", "At least").edit("src/a.py", "limit(n)", "limit(n: int) -> int").ok(&["stale"]);
    project.ok(&["lint", "--fix"]);
    assert_has(&states(&project), "verified");
    project.edit("src/a.py", "n: int", "n: float").ok(&["stale"]);
    project.edit("src/a.py", "n + 40", "n - 40").run(&["stale"]).exits(1);
}

#[test]
fn what_a_commit_adds_to_a_cited_file_is_offered_once() {
    let project = written();
    project.append(
        "src/a.py",
        "\n\ndef is_insecure(url):\n    raise ValueError('no plain HTTP here')\n\n\nadd('--allow-http')\n",
    );
    assert!(project.stages(&[PAGE]).is_empty());
    project.git(&["commit", "-qam", "Refuse downgrades"]);
    assert_eq!(project.stages(&[PAGE]), [format!("refresh {PAGE}")]);
    assert_has(
        &project.prompt(PAGE),
        "- Refuse downgrades: `is_insecure` ^[src/a.py:14-15], `--allow-http` ^[src/a.py:18]",
    );
    project.land(PAGE, r#"{"claims": []}"#).commit();
    assert!(project.stages(&[PAGE]).is_empty());
    project.append("src/a.py", "\n\ndef newer():\n    pass\n").commit().ok(&["synth", PAGE]);
    assert_lacks(&project.prompt(PAGE), "is_insecure");
}

#[test]
fn history_is_walked_once_for_all_files_and_not_at_all_where_head_has_the_old_text() {
    let mut project = Project::with_code();
    for name in ["a", "b", "c"] {
        project.write(&format!("src/{name}.py"), format!("def {name}():\n    return 1\n"));
        project.page(&format!("wiki/{name}.md"), &format!("It is 1.^[src/{name}.py:1-2]"));
    }
    project.commit();
    for name in ["a", "b", "c"] {
        project.edit(&format!("src/{name}.py"), "1", "2");
    }
    let trace = project.outside("trace");
    project.set("GIT_TRACE", trace.to_str().unwrap());
    let walks = || {
        std::fs::write(&trace, "").unwrap();
        assert_eq!(project.run(&["stale"]).stdout.matches("-    return 1").count(), 3);
        std::fs::read_to_string(&trace).unwrap().matches("--full-history").count()
    };
    assert_eq!(walks(), 0);
    project.commit();
    assert_eq!(walks(), 1);
}

#[test]
fn a_comment_names_each_claim_once_with_all_its_changes() {
    let project = Project::with_code();
    project
        .write("src/a.py", CODE)
        .page("wiki/a.md", "It starts and returns.^[src/a.py:2]^[src/a.py:3]^[src/a.py:7]")
        .commit();
    project.edit("src/a.py", "delay=3", "delay=5").edit("src/a.py", "40", "50");
    let comment = project.run(&["stale", "--since", "HEAD", "--format", "markdown"]).stdout;
    assert_eq!((comment.matches("It starts and returns").count(), comment.matches("```diff").count()), (1, 2));
}

#[test]
fn a_broken_answer_never_lands_as_the_page() {
    let (project, task) = in_doubt();
    let text = "It waits 8 seconds.^[src/a.py:2]";
    for reply in [
        format!("{{\"claim\": 1, \"remove\": true}}\n{{\"claim\": 2, \"text\": \"{text}\"}}"),
        format!("Here you are: [{{\"claim\": 2, \"text\": \"{text}\"}}]"),
        format!("Done.\n\n{{\"claims\": [{{\"claim\": 2, \"text\": \"{text}"),
        format!("{{'claims': [{{'claim': 2, 'text': '{text}'}}]}}"),
        format!("claims:\n- claim: 2\n  text: {text}"),
    ] {
        assert!(project.complete(&task, &reply).exits(1).rules("error").contains(&"bad-body".into()), "{reply}");
    }
}

#[test]
fn a_refresh_shows_what_the_change_began_to_use() {
    let project = written();
    project
        .edit("src/a.py", "n + 40", "n + HEADROOM")
        .append("src/a.py", "\n\n\n\nHEADROOM = 55\n")
        .ok(&["synth", PAGE]);
    assert_has(&project.prompt(PAGE), "| HEADROOM = 55");
}

#[test]
fn a_function_keeps_its_citation_beside_a_new_twin_and_its_verdict_under_a_new_comment() {
    let function = |name: &str| {
        format!(
            "// On{name} sets what is run.\nfunc On{name}(y ...func()) {{\n\tall{name} = append(all{name}, y...)\n}}\n\n"
        )
    };
    let plain = |name: &str| format!("func {name}() {{\n\tlog(\"{name}\")\n}}\n\n");
    let (project, page) = (Project::with_code(), "wiki/topics/onstart.md");
    let code = ["package a\n\n".into(), plain("First"), function("Start"), plain("Last"), plain("Other")].concat();
    project.write("src/a.go", &code).ok(&["synth", "--topic", "onstart"]);
    project.land(page, "Functions are appended.^[src/a.go:7-10]").ok(&["verify", page]);
    let verdict = json!({"verdicts": [{"claim": 1, "supported": true, "quote": "allStart = append(allStart, y...)"}]});
    project.complete(&project.task(page), &verdict.to_string()).exits(0);
    project.edit("src/a.go", "func Last", &format!("{}func Last", function("Stop"))).edit("src/a.go", "\"First\"", "1");
    project.ok(&["claims", page]).says("verified").says("src/a.go:7-10");
    project.edit("src/a.go", "OnStart sets what is run", "Use this early").prepend("src/a.go", "// A.\n");
    project.ok(&["claims", page]).says("verified").says("src/a.go:8-11");
}
