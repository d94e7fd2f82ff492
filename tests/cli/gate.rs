use crate::harness::*;

const BODY: &str = "Calls are retried.^[raw/retries.md:3]\n";

#[test]
fn a_body_is_stored_in_the_documented_format() {
    let (project, task) = Project::staged();
    let body = "<!-- description: When: a call is tried again. -->\n<!-- suggested-tags: HTTP, retry policy -->\n\
                Calls are retried, with [[Exponential backoff]].^[raw/retries.md:3-6]\n\n\
                > \"Never retry a billing error.\"^[raw/retries.md:4]\n";
    assert_eq!(project.complete(&task, body).exits(0).json()["outcome"], "completed");
    snapbox::assert_data_eq!(
        project.read(&task.page),
        r#"---
type: source
title: Retries
description: "When: a call is tried again."
tags: [http, retry-policy]
resource: "repo://raw/retries.md"
---
Calls are retried, with [Exponential backoff](../topics/exponential-backoff.md).[^retries-1]

> "Never retry a billing error."[^retries-2]

[^retries-1]: [retries.md:3-6](../../raw/retries.md#L3-L6)

[^retries-2]: [retries.md:4](../../raw/retries.md#L4)
"#
    );
    snapbox::assert_data_eq!(
        project.record(&task.page),
        r#"authors
description 0df3cee4

writer 63f68012
footnote retries-1 raw/retries.md 3-6 v2:[..] 43c7f1c6
written 1 2026-12-25T10:00:00Z agent
document 1 v1:e5fa62419f2e887c
wanted "Exponential backoff"

writer bedeccc2
footnote retries-2 raw/retries.md 4 v2:[..] bedeccc2
"#
    );
    assert_has(
        &project.read("wiki/index.md"),
        "# Sources\n\n* [Retries](sources/retries.md) - When: a call is tried again.\n",
    );
    assert_has(&project.read("wiki/log.md"), "## 2026-12-25\n\n* 10:00:00 Wrote [Retries](sources/retries.md)\n");
    assert!(project.tasks().is_empty() && !project.has(&task.prompt));
    assert_eq!(project.state(&task.page), "active");
    project.assert_clean();
    assert_eq!(project.complete(&task, body).exits(1).rules("error"), ["not-pending"]);
}

#[test]
fn each_refusal_changes_nothing_and_can_be_mended() {
    let (project, task) = Project::staged();
    let before = project.write("wiki/other.md", "A page.\n").write("private.md", "Not a source.\n").files();
    for (body, rule) in [
        ("", "empty-body"),
        ("<!-- description: Only this. -->\n\n", "empty-body"),
        (&format!("Text.^[raw/retries.md:3]\n\n<!-- llmwiki-pending: {} -->", task.uuid), "bad-body"),
        ("Text.^[raw/retries.md:3]\n\n```\nleft open", "bad-body"),
        ("Text.^[raw/retries.md:1-999]", "bad-citation"),
        ("A summary.", "no-citation"),
        ("Text.^[raw/retries.md:0]", "bad-citation"),
        ("Text.^[raw/retries.md:4-3]", "bad-citation"),
        ("Text.^[raw/retries.md:2]", "bad-citation"),
        ("Text.^[raw/retries.md:line three]", "bad-citation"),
        ("Text.^[raw/missing.md:1]", "bad-citation"),
        ("Text.^[wiki/other.md:1]", "bad-citation"),
        ("Text.^[private.md:1]", "bad-citation"),
        ("Text.^[../home/x.md:1]", "bad-citation"),
        ("Text.[^made-up]", "bad-citation"),
        ("> \"Always retry a billing error.\"^[raw/retries.md:4]", "unsupported-quote"),
        ("> Invented, and not cited.", "unsupported-quote"),
        ("It says \"a failed call is retried four times\".^[raw/retries.md:3]", "unsupported-quote"),
        (&format!("Use {}.^[raw/retries.md:3]", fake_token()), "secret"),
    ] {
        let refusal = project.complete(&task, body).exits(1);
        assert_eq!(refusal.rules("error"), [rule], "{body}");
        assert_lacks(&refusal.stdout, &fake_token());
        assert_eq!(project.files(), before);
    }
    project.complete(&task, BODY).exits(0);
}

#[test]
fn all_findings_come_at_once_with_the_writers_line_numbers() {
    let (project, task) = Project::staged();
    let body = "```markdown\n---\ntitle: x\n---\nOne.^[raw/nope.md:1]\n\n> \"Never retry a payment error.\"^[raw/retries.md:4]\n```\n";
    let findings = project.complete(&task, body).exits(1).json()["findings"].clone();
    assert_eq!((&findings[0]["line"], &findings[1]["line"]), (&5.into(), &7.into()));
    assert_has(&text(&findings[1]["hint"]), "raw/retries.md:4 reads: Never retry a billing error.");
}

#[test]
fn a_true_quote_gets_its_true_lines() {
    for citation in ["^[raw/retries.md:1]", "^[raw/retries.md:1-999]", "^[raw/retries.md]", "^[retries.md:6]", ""] {
        let (project, task) = Project::staged();
        project.complete(&task, &format!("> “never retry a *billing* error”{citation}")).exits(0);
        assert_has(&project.read(&task.page), "error”[^retries-1]\n\n[^retries-1]: [retries.md:4]");
    }
}

#[test]
fn correcting_a_quote_spares_the_citation_of_another_claim() {
    let (project, task) = Project::staged();
    project.land(&task.page, "It says \"Never retry a billing error.\" The delay grows.^[raw/retries.md:6]");
    assert_has(&project.read(&task.page), "error.\"[^retries-1] The delay grows.[^retries-2]");
}

#[test]
fn a_hand_edit_is_not_overwritten() {
    let (project, task) = Project::staged();
    project.append(&task.page, "\nMy own note.\n");
    assert_eq!(project.complete(&task, BODY).exits(1).rules("error"), ["page-changed"]);
    project.ok(&["synth"]);
    let again = project.task(&task.page);
    assert_has(&project.read(&again.prompt), "My own note.");
    project.append(&task.page, "And another.\n");
    project.run_with_input(&["complete", "--force", &again.uuid, &task.page, "-"], BODY).exits(0);
    assert_has(&project.read(".llmwiki/history/wiki/sources/retries.md/1.md"), "And another.");
}

#[test]
fn an_answer_to_an_outdated_prompt_is_refused() {
    let (project, task) = Project::staged();
    project.prepend("raw/retries.md", "New.\n\n");
    assert_eq!(project.complete(&task, BODY).exits(1).rules("error"), ["source-changed"]);
    project.ok(&["synth"]);
    assert_eq!(project.complete(&task, BODY).exits(1).rules("error"), ["uuid-mismatch"]);
    assert!(!project.has(&task.prompt));
}

#[test]
fn warnings_do_not_block() {
    let (project, task) = Project::staged();
    let body =
        "It calls `made_up_name`.^[raw/retries.md:3]\n\nThis long sentence makes a claim and cites nothing at all.\n";
    assert_eq!(project.complete(&task, body).exits(0).rules("warning"), ["unknown-identifier", "uncited-claim"]);
}

#[test]
fn syntax_inside_a_quote_stays_text() {
    let project = Project::new();
    let line = "See [[Nowhere]], [x](gone.md), ^[a.md:1], [^n] and <b>this</b>.";
    project.write("raw/a.md", line).ok(&["synth"]);
    project.land("wiki/sources/a.md", &format!("> \"{line}\"^[raw/a.md:1]")).assert_clean();
    let page = project.read("wiki/sources/a.md");
    assert_has(&page, r"See \[[Nowhere]], \[x](gone.md), \^[a.md:1], \[^n] and \<b>this\</b>.");
    assert_lacks(&page, "wanted");
}

#[test]
fn an_allowed_secret_passes() {
    let (project, task) = Project::staged();
    project.append("llmwiki.toml", &format!("allow_secrets = [\"{}\"]\n", fake_token()));
    project.land(&task.page, &format!("For example {}.^[raw/retries.md:3]", fake_token())).assert_clean();
}

#[test]
fn links_are_stored_in_the_chosen_style() {
    for (style, stored) in [
        (
            "markdown",
            "[Backing off](../topics/backoff.md), [why](../topics/backoff.md#the-reason), [New idea](../topics/new-idea.md)",
        ),
        ("wiki", "[[backoff|Backing off]], [[backoff#The reason|why]], [[new-idea|New idea]]"),
    ] {
        let (project, task) = Project::staged();
        project
            .append("llmwiki.toml", &format!("links = \"{style}\"\n"))
            .write("wiki/topics/backoff.md", "# Backing off\n## The reason\n");
        project.land(&task.page, "[[Backing off]], [[backoff#The reason|why]], [[New idea]].^[raw/retries.md:3]");
        assert_has(&project.read(&task.page), stored);
        assert!(project.run(&["lint", "--json"]).exits(0).rules("info").contains(&"wanted-page".into()));
    }
}

#[test]
fn awkward_file_names_can_be_cited() {
    let project = Project::new();
    project.write("raw/Q3 plan (v2) #1, [final].md", RETRIES).ok(&["synth"]);
    let task = project.tasks().remove(0);
    project.land(&task.page, "Retried.^[raw/Q3 plan (v2) #1, [final].md:3](really)").assert_clean();
    assert_has(&project.read(&task.page), "(../../raw/Q3%20plan%20%28v2%29%20%231,%20%5Bfinal%5D.md#L3)");
    assert_has(&project.ok(&["show", &task.page]).stdout, "^[raw/Q3 plan (v2) #1, [final].md:3]");
}

#[test]
fn a_listed_contradiction_marks_the_page() {
    let (project, task) = Project::staged();
    project.land(&task.page, &format!("{BODY}\n## Contradictions\n\n- It also says never.^[raw/retries.md:4]"));
    assert_eq!(project.state(&task.page), "contradicted");
}
