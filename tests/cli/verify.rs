//! The judge: its tasks, the gate for its verdicts, and how long they last.

use serde_json::{Value, json};

use crate::harness::*;
use crate::server::Server;

const PAGE: &str = "wiki/a.md";
const BODY: &str = "It retries three times.^[src/http.rs:3]\n\nA 402 is harmless.^[src/http.rs:9-11]\n\nMy own words.";

fn upheld(claim: usize, quote: &str) -> Value {
    json!({ "claim": claim, "supported": true, "quote": quote })
}

fn rejected(claim: usize) -> Value {
    json!({ "claim": claim, "supported": false, "reason": "It is [[fatal]]: <b>\"no\"</b>\n# at all" })
}

fn verdicts(all: &[Value]) -> String {
    json!({ "verdicts": all }).to_string()
}

fn states(project: &Project) -> Vec<String> {
    each(&project.json(&["claims", PAGE])["claims"], "state")
}

fn written() -> Project {
    let project = Project::with_code();
    project.page(PAGE, BODY).ok(&["lint", "--fix"]);
    project.commit();
    project
}

fn judged() -> Project {
    let project = written();
    project.ok(&["verify"]).says("/wiki-verify");
    project.land(PAGE, &verdicts(&[upheld(1, "RETRIES: u32 = 3"), rejected(2)]));
    project
}

#[test]
fn verdicts_are_stored_shown_and_not_asked_for_twice() {
    let project = judged();
    assert_eq!(states(&project), ["verified", "unsupported", "uncited"]);
    assert_eq!(project.shown(PAGE).trim(), BODY);
    project.unchanged_by(&["verify"]).exits(0).says("Nothing to judge");
    project.ok(&["status"]).says("3 claims: 1 verified, 1 unsupported");
    let lint = project.run(&["lint", "--strict", "--json"]).exits(1);
    assert_eq!((lint.rules("error"), lint.rules("warning").len()), (vec!["unsupported-claim".into()], 0));
    project.ok(&["query", "is a 402 harmless"]).says("unsupported: A 402 is harmless.");
    assert_eq!(states(&project.commit().cloned()), ["verified", "unsupported", "uncited"]);

    project.ok(&["site"]);
    let html = project.read("site/wiki/a.html");
    for words in ["badge verified", "badge unsupported", "1 verified claim", "&lt;b&gt;"] {
        assert_has(&html, words);
    }
    assert_has(&project.read("site/health.html"), "1 unsupported");
}

#[test]
fn the_prompt_holds_the_claims_and_their_lines() {
    let project = written();
    assert_eq!(each(&project.unchanged_by(&["verify", "--dry-run", "--json"]).json()["staged"], "kind"), ["verify"]);
    project.ok(&["verify"]);
    let prompt = project.prompt(PAGE);
    ["### Claim 2", "A 402 is harmless.", "10|     status == 402"].iter().for_each(|words| assert_has(&prompt, words));
    assert_lacks(&prompt, "My own words");
    project.unchanged_by(&["verify"]).says("1 task pending");
    project.remove(".llmwiki-pending-prompts").ok(&["verify"]);
    assert_eq!(project.prompt(PAGE), prompt);
    project.ok(&["cancel", &project.task(PAGE).uuid]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_judge_cannot_bluff_or_skip() {
    let project = written();
    project.ok(&["verify"]);
    let (task, before) = (project.task(PAGE), project.files());
    for (body, rule) in [
        (verdicts(&[upheld(1, "RETRIES: u32 = 4"), rejected(2)]), "unsupported-quote"),
        (verdicts(&[upheld(1, "status == 402"), rejected(2)]), "unsupported-quote"),
        (verdicts(&[upheld(1, "RETRIES"), rejected(2)]), "unsupported-quote"),
        (verdicts(&[upheld(1, "="), rejected(2)]), "unsupported-quote"),
        (verdicts(&[json!({ "claim": 1, "supported": true }), rejected(2)]), "unsupported-quote"),
        (verdicts(&[rejected(2)]), "bad-body"),
        (verdicts(&[rejected(1), rejected(2), rejected(3)]), "bad-body"),
        (verdicts(&[upheld(1, "RETRIES: u32 = 3"), rejected(1), rejected(2)]), "bad-body"),
        ("All is well.^[src/http.rs:3]".into(), "bad-body"),
    ] {
        assert_eq!(project.complete(&task, &body).exits(1).rules("error"), [rule], "{body}");
        assert_eq!(project.files(), before);
    }
    let fenced = format!("```json\n{}\n```", verdicts(&[upheld(1, "3| const RETRIES: u32 = 3;"), rejected(2)]));
    project.prepend("src/http.rs", "// Calls.\n");
    assert_eq!(project.complete(&task, &fenced).exits(1).rules("error"), ["source-changed"]);
    project.write("src/http.rs", HTTP).append(PAGE, "\nMore.\n");
    assert_eq!(project.complete(&task, &fenced).exits(1).rules("error"), ["page-changed"]);
    project.ok(&["verify"]);
    assert_eq!(project.complete(&project.task(PAGE), &fenced).exits(0).json()["verdicts"]["upheld"], 1);
    assert_has(&project.read(PAGE), "More.");
}

#[test]
fn a_verdict_follows_moved_text_and_lapses_with_its_words_or_evidence() {
    let project = judged();
    project.prepend("src/http.rs", "// Calls.\n").run(&["lint", "--fix"]).says("Fixed 1 file");
    project.ok(&["mv", PAGE, "wiki/b.md"]);
    project.ok(&["mv", "wiki/b.md", PAGE]);
    project.edit(PAGE, "retries three", "retries\n*three*");
    assert_eq!(states(&project), ["verified", "unsupported", "uncited"]);
    project.edit(PAGE, "harmless", "fatal").edit("src/http.rs", "= 3;", "= 3 * 1;");
    assert_eq!(states(&project), ["stale", "cited", "uncited"]);
    project.ok(&["pin", "--force", PAGE]);
    assert_eq!(states(&project), ["cited", "cited", "uncited"]);
}

#[test]
fn a_rejected_claim_is_repaired_and_the_other_verdicts_stay() {
    let project = judged();
    assert_eq!(project.stages(&[PAGE]), ["repair wiki/a.md"]);
    assert_has(&project.prompt(PAGE), "the judge says: It is");
    project.unchanged_by(&["verify", "--force"]).says("it waits for a writer");
    assert_eq!(project.complete(&project.task(PAGE), BODY).exits(0).rules("warning"), ["unsupported-claim"]);
    assert!(project.stages(&[PAGE]).is_empty());
    project.ok(&["synth", "--force", PAGE]);
    project.land(PAGE, &BODY.replace("harmless", "fatal")).assert_clean();
    assert_eq!(states(&project), ["verified", "cited", "uncited"]);
    assert_eq!(project.record(PAGE).matches("verdict ").count(), 1);
}

#[test]
fn a_judge_settles_a_doubt_but_not_one_that_arises_later() {
    let project = Project::with_code();
    project.page(PAGE, "With the first call there are 4 tries, spaced by `backoff`.^[src/http.rs:3]").ok(&["verify"]);
    assert_eq!(states(&project), ["unsupported"]);
    project.land(PAGE, &verdicts(&[upheld(1, "RETRIES: u32 = 3")])).assert_clean();
    project.edit("src/http.rs", "fn backoff", "fn delay");
    assert_eq!(states(&project), ["unsupported"]);
}

#[test]
fn stale_claims_that_still_hold_are_pinned_again() {
    let project = Project::with_code();
    let body = "It retries three times.^[src/http.rs:3]\n\nOnly a 402 is fatal.^[src/http.rs:9-11]\n\n\
                > Duration::from_secs(1 << attempt)^[src/http.rs:5-7]";
    project.page(PAGE, body).ok(&["lint", "--fix"]);
    project.commit();
    project.edit("src/http.rs", "RETRIES: u32", "RETRIES: u8").edit("src/http.rs", "== 402", ">= 400").edit(
        "src/http.rs",
        "1 <<",
        "2 <<",
    );
    project.unchanged_by(&["verify"]).says("--stale");
    assert_eq!(project.stages(&[PAGE]), ["refresh wiki/a.md"]);
    project.ok(&["verify", "--stale"]);
    assert_has(&project.prompt(PAGE), "-const RETRIES: u32 = 3;\n+const RETRIES: u8 = 3;");
    assert!(project.stages(&[PAGE]).is_empty());
    project.land(
        PAGE,
        &verdicts(&[upheld(1, "RETRIES: u8 = 3"), rejected(2), upheld(3, "Duration::from_secs(2 << attempt)")]),
    );
    // No judge can uphold a quote that is no longer there.
    assert_eq!(states(&project), ["verified", "stale", "stale"]);
    assert_eq!(project.shown(PAGE).trim(), body);
    assert_has(&project.read("wiki/log.md"), "Confirmed");
    project.unchanged_by(&["verify", "--stale"]).says("no verdict can clear it");
    assert_eq!(project.stages(&[PAGE]), ["refresh wiki/a.md"]);
}

#[test]
fn every_kind_of_model_judges_and_is_asked_again_after_a_bluff() {
    for backend in ["openai", "anthropic", "ollama"] {
        let mut project = written();
        let server = Server::new(|request| {
            if !request.prompt().contains("was refused") {
                request.reply(&verdicts(&[upheld(1, "three retries"), rejected(2)]))
            } else {
                request.reply(&verdicts(&[upheld(1, "RETRIES: u32 = 3")]))
            }
        });
        project.use_server(backend, &server.url).set("ANTHROPIC_API_KEY", "key");
        project.ok(&["verify", "--model", "m"]).says("1 claim upheld, 1 rejected");
        assert_lacks(server.requests()[1].prompt(), "### Claim 2");
        assert_eq!(states(&project), ["verified", "unsupported", "uncited"]);
        project.unchanged_by(&["verify", "--model", "m"]).exits(0);
        assert_eq!(server.requests().len(), 2);
    }
}

#[test]
fn verdicts_that_a_model_did_give_are_kept() {
    let project = written();
    project.run(&["verify", "--backend", "extract"]).exits(2).says("can't judge");
    let judge = |reply: &str| {
        std::fs::write(project.outside("reply"), reply).unwrap();
        project.run(&["verify", "--backend", "command", "--command", "sh -c 'cat >/dev/null; cat ../reply'"]).exits(1)
    };
    judge("No idea.").says("stay pending");
    judge(&verdicts(&[upheld(1, "RETRIES: u32 = 3"), upheld(2, "harmless")])).says("1 of 2 claims were not judged");
    assert_eq!(states(&project), ["verified", "cited", "uncited"]);
}

#[test]
fn a_verdict_lapses_with_the_words_that_its_claim_completes() {
    let body = "## Three tries^[src/http.rs:3]\n\nThese are fatal:\n\n- a 402^[src/http.rs:10]\n\n\
                | what | retries |\n|---|---|\n| calls | 3^[src/http.rs:3] |\n\nIt never stops at once.^[src/http.rs:3]";
    let project = Project::with_code();
    project.page(PAGE, body).ok(&["verify"]);
    project.land(
        PAGE,
        &verdicts(&[
            upheld(1, "RETRIES: u32 = 3"),
            upheld(2, "status == 402"),
            upheld(3, "RETRIES: u32 = 3"),
            upheld(4, "RETRIES: u32 = 3"),
        ]),
    );
    for (verified, old, new) in
        [(3, "are fatal", "are not fatal"), (2, "| retries", "| hours"), (1, "never", "~~never~~"), (0, "Three", "Two")]
    {
        assert_eq!(project.edit(PAGE, old, new).json(&["status"])["claims"]["verified"], verified, "{new}");
    }
}

#[test]
fn a_revert_brings_a_rejection_back_with_its_words() {
    let project = judged();
    project.ok(&["synth", PAGE]);
    project.land(PAGE, &BODY.replace("harmless", "fatal")).ok(&["revert", PAGE]);
    assert_eq!(states(&project), ["verified", "unsupported", "uncited"]);
}

#[test]
fn a_reason_does_not_carry_private_words_into_a_tracked_page() {
    let project = Project::new();
    project
        .write("raw/transcripts/pay.md", "The pool is huge.\n")
        .page(PAGE, "The pool is tiny.^[raw/transcripts/pay.md:1]");
    project.commit().ok(&["verify"]);
    project.land(PAGE, &verdicts(&[json!({ "claim": 1, "supported": false, "reason": "It is huge." })]));
    assert_eq!(states(&project), ["unsupported"]);
    assert_lacks(&project.read(PAGE), "huge");
}
