//! Writing, judging and repairing as one flow, and the marks of what is rejected.

use serde_json::json;

use crate::harness::*;
use crate::server::{Request, Response, Server};

const PAGE: &str = "wiki/sources/retries.md";
const TRUE: &str = "A failed call is retried.^[raw/retries.md:3]";
const FALSE: &str = "A failed call is never retried.^[raw/retries.md:3]";

fn verdicts_on(prompt: &str) -> String {
    let claims = prompt.split("### Claim ").skip(1).map(|case| {
        let (number, claim) =
            (case.lines().next().unwrap().parse::<usize>().unwrap(), case.split("```claim").nth(1).unwrap());
        match claim.split("```").next().unwrap().contains("never") {
            true => json!({ "claim": number, "supported": false, "reason": "It is retried." }),
            false => json!({ "claim": number, "supported": true, "quote": "A failed call is retried three times" }),
        }
    });
    json!({ "verdicts": Vec::from_iter(claims) }).to_string()
}

/// A model that writes `first`, mends it with `repair`, and rejects what says "never".
fn served(first: &'static str, repair: &'static str) -> (Project, Server) {
    let server = Server::new(move |request: &Request| -> Response {
        match request.prompt().lines().find_map(|line| line.strip_prefix("# Task: ")) {
            Some("verify") => request.reply(&verdicts_on(request.prompt())),
            Some("repair") => request.reply(repair),
            _ => request.reply(first),
        }
    });
    let mut project = Project::new();
    project.write("raw/retries.md", RETRIES);
    project.set("LLMWIKI_BACKEND", "openai").set("LLMWIKI_BASE_URL", &server.url);
    (project, server)
}

fn kinds_asked(server: &Server) -> Vec<String> {
    server.requests().iter().map(|it| it.prompt().lines().next().unwrap().replace("# Task: ", "")).collect()
}

fn states(project: &Project) -> Vec<String> {
    each(&project.json(&["claims"])["claims"], "state")
}

#[test]
fn a_run_judges_what_it_wrote_and_repairs_what_is_rejected() {
    let (project, server) = served(FALSE, TRUE);
    project.unchanged_by(&["synth", "--dry-run"]).says("would then be judged");
    project.ok(&["synth"]).says("judged wiki/sources/retries.md");
    assert_eq!(kinds_asked(&server), ["source", "verify", "repair", "verify"]);
    assert_eq!((states(&project), project.state(PAGE)), (vec!["verified".into()], "active".into()));
    project.assert_settled();
}

#[test]
fn after_one_repair_the_doubt_stays_visible_everywhere() {
    let (project, server) = served(FALSE, "It is never retried at all.^[raw/retries.md:3]");
    project.ok(&["synth"]).says("rejected again");
    assert_eq!(kinds_asked(&server), ["source", "verify", "repair", "verify"]);
    project.assert_settled();
    assert_eq!(project.state(PAGE), "unsupported");
    assert_eq!(project.run(&["lint", "--json"]).exits(1).rules("error"), ["unsupported-claim"]);
    assert_has(&project.read("wiki/index.md"), "(unsupported");
    for command in [&["search", "retried"][..], &["query", "--backend", "agent", "retried"], &["show", PAGE]] {
        project.ok(command).says("unsupported: It is never retried");
    }
    project.ok(&["site"]);
    assert_has(&project.read("site/llms-full.txt"), "[unsupported] It is never retried");
}

#[test]
fn judging_can_be_turned_off_and_status_then_suggests_it() {
    let (project, server) = served(TRUE, TRUE);
    project.ok(&["synth", "--no-verify"]);
    assert_eq!((kinds_asked(&server), states(&project)), (vec!["source".into()], vec!["cited".into()]));
    project.ok(&["status"]).says("`llmwiki verify`");
    project.prepend("llmwiki.toml", "verify = false\n").ok(&["status"]).says("up to date");
}

#[test]
fn with_no_verdict_to_be_had_the_page_stays_and_the_report_says_so() {
    let (project, _) = served(TRUE, TRUE);
    project.ok(&["synth", "--max-tokens", "1"]).says("not judged");
    assert_eq!((states(&project), project.state(PAGE)), (vec!["cited".into()], "active".into()));

    let (project, _) = Project::staged();
    project.write("../body", TRUE);
    project
        .ok(&["synth", "--backend", "command", "--command", "sh -c 'cat >/dev/null; cat ../body'"])
        .says("not judged");
    assert_eq!((states(&project), project.tasks().len()), (vec!["cited".into()], 0));
}

#[test]
fn a_saved_answer_is_judged_and_repaired_too() {
    let (project, server) = served(FALSE, TRUE);
    project.ok(&["query", "--save", "is a failed call retried"]);
    assert_eq!(kinds_asked(&server), ["answer", "verify", "repair", "verify"]);
    assert_eq!(states(&project), ["verified"]);
}

#[test]
fn a_proposal_is_judged_before_review_and_keeps_its_verdicts() {
    let (project, _) = served(FALSE, TRUE);
    project.ok(&["synth", "--propose"]);
    assert_eq!(project.json(&["review", "show", PAGE])["proposals"][0]["claims"][0]["state"], "unsupported");

    let (project, task) = Project::staged();
    project.run_with_input(&["complete", "--propose", &task.uuid, PAGE, "-"], TRUE).exits(0);
    project.ok(&["verify"]);
    project.land(PAGE, &verdicts_on(&project.prompt(PAGE))).ok(&["review", "accept", PAGE]);
    assert_eq!((states(&project), project.tasks().len()), (vec!["verified".into()], 0));
}

#[test]
fn a_sentence_with_no_citation_is_warned_of_and_judged_by_its_paragraph() {
    let (project, task) = Project::staged();
    let body =
        format!("{TRUE} Norway is never called.\n\nSee [[Backoff]] for more.\n\n- [[Billing]]: what fails for good\n");
    assert_eq!(project.complete(&task, &body).exits(0).rules("warning"), ["uncited-claim"]);
    project.append(PAGE, "\nMy own note, which is never judged.\n").ok(&["verify"]);
    let prompt = project.prompt(PAGE);
    assert_eq!(prompt.matches("### Claim").count(), 2);
    project.land(PAGE, &verdicts_on(&prompt));
    assert_eq!(states(&project), ["verified", "unsupported", "uncited", "uncited", "uncited"]);
}

#[test]
fn reported_speech_and_struck_words_are_checked_as_quotes() {
    let project = Project::new();
    let source = "Never retry billing errors.\n\n~~The tenant may keep\na dog in the flat.~~\n\nThe deposit is ~~not~~ paid back in May.\n";
    project.write("raw/a.md", source).ok(&["synth"]);
    let task = project.task("wiki/sources/a.md");
    for body in [
        "The rule says \"always retry\".^[raw/a.md:1]",
        "\"Retry them,\" the rule says.^[raw/a.md:1]",
        "It reads '3 retries are made for billing errors'.^[raw/a.md:1]",
        "> a dog in the flat^[raw/a.md:4]",
        "> The deposit is not paid back in May.^[raw/a.md:6]",
    ] {
        assert_eq!(project.complete(&task, body).exits(1).rules("error"), ["unsupported-quote"], "{body}");
    }
    let body = "It says \"never retry\" of a \"hard failure\".^[raw/a.md:1]\n\n> The deposit is paid back in May.^[raw/a.md:6]\n\n\
                > The deposit is ~~not~~ paid back^[raw/a.md:6]";
    assert!(project.complete(&task, body).exits(0).rules("warning").is_empty());
}

#[test]
fn a_flag_is_one_name() {
    let project = Project::with_code();
    project.write("src/a.py", "add('--keep-lines')\ndry_run = keep = lines = 1\n");
    project
        .page("wiki/a.md", "It keeps.^[src/a.py:2]\n\nPass `--keep-lines` or `--dry-run`.")
        .ok(&["lint", "--fix", "--strict"]);
    project.edit("src/a.py", "--keep-lines", "--frozen");
    assert_eq!(project.findings(), ["wiki/a.md:6 unknown-identifier"]);
}
