//! The checks with no model, at the gate and on stored pages.

use crate::harness::*;
use crate::server::Server;

const PAGE: &str = "wiki/sources/retries.md";
const WRONG: &str = "A call is retried 7 times.^[raw/retries.md:3]";
const RIGHT: &str = "A call is retried 3 times.^[raw/retries.md:3]";

fn strictly(project: &Project, task: &Task, body: &str) -> Output {
    project.run_with_input(&["complete", "--strict", "--json", &task.uuid, &task.page, "-"], body)
}

#[test]
fn each_doubt_is_a_warning_that_only_strict_refuses_and_lint_repeats() {
    let long = format!("{RETRIES}<!-- page 2 -->\n{}", "More words.\n".repeat(90));
    for (body, rule) in [
        (WRONG, "unsupported-number"),
        ("The policy won the Dijkstra Prize.^[raw/retries.md:3]", "unsupported-name"),
        ("It calls `retry_call`.^[raw/retries.md:3]", "unknown-identifier"),
        ("Like this:^[raw/retries.md:3]\n\n```rust\nretry(call);\n```", "unsupported-code"),
        ("Calls are retried.^[raw/retries.md:1-97]", "wide-citation"),
        ("It won an award.^[raw/retries.md:7]", "empty-citation"),
    ] {
        let project = Project::new();
        project.write("raw/retries.md", &long).ok(&["synth"]);
        let (task, before) = (project.task(PAGE), project.files());
        assert_has(&project.read(&task.prompt), "complete --strict -- ");
        assert_eq!(strictly(&project, &task, body).exits(1).rules("warning"), [rule]);
        assert_eq!(project.files(), before);
        assert_eq!(project.complete(&task, body).exits(0).rules("warning"), [rule]);
        assert_eq!(project.run(&["lint", "--strict", "--json"]).exits(1).rules("warning"), [rule]);
        assert_eq!(project.json(&["status"])["claims"]["unsupported"], 1);
        // The writer has heard it, and is not asked again.
        project.assert_settled();
    }
}

#[test]
fn a_name_that_goes_from_the_code_is_found_later_and_repaired() {
    let project = Project::with_code();
    project
        .page("wiki/a.md", "It tries 3 times.^[src/http.rs:3] The wait comes from `backoff`.")
        .ok(&["lint", "--fix", "--strict"]);
    project.edit("src/http.rs", "fn backoff", "fn backoff_for");
    assert_eq!(project.findings(), ["wiki/a.md:4 unknown-identifier"]);
    assert_eq!(project.stages(&["wiki/a.md"]), ["repair wiki/a.md"]);
    let prompt = project.prompt("wiki/a.md");
    ["`backoff` is in no source", "fn backoff_for"].iter().for_each(|words| assert_has(&prompt, words));

    project.edit("src/http.rs", "fn backoff_for", "fn backoff");
    assert_eq!(each(&project.json(&["synth", "wiki/a.md"])["withdrawn"], "page"), ["wiki/a.md"]);
    project.edit("src/http.rs", "fn backoff", "fn backoff_for").ok(&["synth", "wiki/a.md"]);
    // The sentence is a person's, so its repair waits for them.
    project.land("wiki/a.md", "It tries 3 times.^[src/http.rs:3] It waits by `backoff_for`.^[src/http.rs:5]");
    project.ok(&["review", "accept", "wiki/a.md"]);
    project.assert_clean();
}

#[test]
fn a_rule_that_is_turned_off_doubts_nothing() {
    let project = Project::new();
    project
        .write("raw/retries.md", RETRIES)
        .page("wiki/a.md", &format!("<!-- llmwiki-disable unsupported-number -->\n\n{WRONG}"));
    project.page("wiki/b.md", WRONG);
    assert_eq!(each(&project.json(&["claims"])["claims"], "state"), ["cited", "unsupported"]);
    project.append("llmwiki.toml", "[rules]\nunsupported-number = \"off\"\n").ok(&["lint", "--fix", "--strict"]);
    assert_eq!(each(&project.json(&["claims"])["claims"], "state"), ["cited", "cited"]);
    assert!(project.stages(&["wiki"]).is_empty());
}

#[test]
fn a_botched_mark_is_refused_and_an_inline_footnote_is_not() {
    let (project, task) = Project::staged();
    for mark in [
        "^[12-14]",
        "^[L3]",
        "^[line 3]",
        "^[]",
        "^[raw/retries.md 3]",
        "^[raw/retries.md:3",
        "[raw/retries.md:3]",
        "^(raw/retries.md:3)",
    ] {
        assert_eq!(
            project.complete(&task, &format!("{RIGHT} It waits.{mark}")).exits(1).rules("error"),
            ["bad-citation"],
            "{mark}"
        );
    }
    project.land(PAGE, &format!("{RIGHT}\n\nSo.^[An aside.] See `^[1-2]`, \\^[1] and $x^[2]$."));
    project.write("wiki/a.md", "Built.^[12-14] Long ago.^[1890]\n");
    assert!(project.findings().contains(&"wiki/a.md:1 bad-citation".into()));
    assert_eq!(project.run(&["lint", "--json"]).rules("error").len(), 1);
}

#[test]
fn reasoning_and_fenced_frontmatter_never_land() {
    for wrapping in [
        "<thinking>\nPlan.\n</thinking>\n",
        "[THINK]Plan.[/THINK]",
        "```yaml\n---\ntitle: Plan\n---\n```\n",
        "```yaml\ntitle: Plan\ntags: [a]\n```\n",
    ] {
        let (project, task) = Project::staged();
        project.complete(&task, &format!("{wrapping}{RIGHT}")).exits(0);
        assert_eq!(project.shown(PAGE).trim(), RIGHT, "{wrapping}");
    }
    let (project, task) = Project::staged();
    for body in [
        format!("{RIGHT}\n\n<think>Plan.</think>"),
        format!("<!-- description: D. -->\n```yaml\ntitle: Plan\ntags: [a]\n```\n{RIGHT}"),
        format!("<reasoning>Plan.\n\n{RIGHT}"),
        format!("Here it is:\n\n```markdown\n---\ntitle: Plan\n---\n{RIGHT}\n```"),
    ] {
        assert!(project.complete(&task, &body).exits(1).rules("error").contains(&"bad-body".into()), "{body}");
    }
}

#[test]
fn a_model_hears_warnings_and_never_loses_a_page_by_them() {
    let broken = "It is retried.^[raw/retries.md:99]";
    for (replies, landed) in
        [(vec![WRONG, RIGHT], RIGHT), (vec![WRONG, WRONG], WRONG), (vec![WRONG, broken, broken], WRONG)]
    {
        let (mut project, _) = Project::staged();
        let (asked, queue) = (replies.len(), std::sync::Mutex::new(replies.into_iter()));
        let server = Server::new(move |request| request.reply(queue.lock().unwrap().next().unwrap()));
        project.use_server("openai", &server.url).ok(&["synth", "--model", "m"]);
        assert_eq!((project.shown(PAGE).trim(), server.requests().len()), (landed, asked));
        assert_has(&server.requests()[1].messages().concat(), "7 is not in or beside raw/retries.md:3");
    }
}

#[test]
fn a_document_counts_as_cited_only_if_something_cites_it() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES).write(PAGE, "---\nresource: repo://raw/retries.md\n---\nA summary.\n");
    assert_eq!(project.json(&["status"])["coverage"]["uncited"][0], "raw/retries.md");
}

#[test]
fn a_reviewer_sees_the_doubt_beside_the_claim() {
    let (project, task) = Project::staged();
    project.run_with_input(&["complete", "--propose", &task.uuid, PAGE, "-"], WRONG).exits(0);
    project.ok(&["review", "show"]).says("[unsupported]").says("7 is not in or beside");
    project.ok(&["review", "accept", "--all"]);
    project.assert_settled();
}

#[test]
fn a_quote_is_checked_in_a_description_below_a_lead_in_and_across_its_gaps() {
    let project = Project::new();
    project
        .write("raw/retries.md", "The first score was 25 and the second was 20.\nIt is unlikely to fail at all.\n")
        .ok(&["synth"]);
    for body in [
        "<!-- description: It says \"every call is retried for ever\". -->\nScores.^[raw/retries.md:1]",
        "It says:^[raw/retries.md:1]\n\n\"Every call is retried for ever.\"",
        "> The first score was … 20.^[raw/retries.md:1]",
        "> It is … to fail at all.^[raw/retries.md:2]",
    ] {
        assert_eq!(
            project.complete(&project.task(PAGE), body).exits(1).rules("error"),
            ["unsupported-quote"],
            "{body}"
        );
    }
}
