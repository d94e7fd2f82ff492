//! What a person has written or corrected survives every command.

use crate::harness::*;

const PAGE: &str = "wiki/sources/retries.md";
const BODY: &str = "<!-- description: On retries. -->\nCalls are retried, see [the spec](https://old.example) and [[other|this]].^[raw/retries.md:3]\n\n\
                    Billing errors are never retried.^[raw/retries.md:4]\n\nThe delay doubles.^[raw/retries.md:6]\n";

fn landed() -> Project {
    let (project, _) = Project::staged();
    project.write("wiki/other.md", "# The other\n").write("wiki/third.md", "Third.\n").land(PAGE, BODY);
    project
}

fn pending() -> (Project, Task) {
    let project = landed();
    project.ok(&["synth", "--force", PAGE]);
    let task = project.task(PAGE);
    (project, task)
}

#[test]
fn every_edit_of_a_pending_page_counts() {
    for (old, new) in [
        ("old.example", "new.example"),
        ("other.md)", "third.md)"),
        ("The delay", "[[third]] The delay"),
        ("doubles.[^retries-3]", "doubles.[^retries-2]"),
        ("retries.md#L6)", "retries.md#L5)"),
    ] {
        let (project, task) = pending();
        assert_eq!(
            project.edit(PAGE, old, new).complete(&task, BODY).exits(1).rules("error"),
            ["page-changed"],
            "{new}"
        );
    }
}

#[test]
fn a_title_or_description_typed_while_a_task_is_pending_beats_the_writers() {
    let (project, task) = pending();
    project.edit(PAGE, "On retries.", "Mine.").complete(&task, BODY).exits(0);
    assert_has(&project.read(PAGE), "description: Mine.");
    let (project, task) = Project::staged();
    project.edit(PAGE, "title: Retries", "title: Mine").ok(&["cancel", &task.uuid]);
    assert_has(&project.read(PAGE), "title: Mine");
    let (project, task) = Project::staged();
    project
        .edit(PAGE, "title: Retries", "title: Mine")
        .complete(&task, &format!("<!-- title: Theirs -->\n{BODY}"))
        .exits(0);
    assert_has(&project.read(PAGE), "title: Mine");
}

#[test]
fn llmwikis_own_rewrites_leave_tasks_and_proposals_valid() {
    let rewrite = |project: &Project| {
        project.ok(&["mv", "other", "wiki/deep/renamed.md"]);
        project.ok(&["mv", "wiki/deep/renamed.md", "again"]);
    };
    let (project, task) = pending();
    rewrite(&project);
    project.complete(&task, &project.shown(PAGE)).exits(0);

    let (project, task) = pending();
    project.run_with_input(&["complete", "--propose", &task.uuid, PAGE, "-"], &format!("{BODY}\nMore.")).exits(0);
    rewrite(&project);
    project.ok(&["mv", PAGE, "wiki/moved.md"]);
    project.ok(&["review", "accept", "--all"]);

    let project = landed();
    project.ok(&["merge", PAGE, "third"]);
    rewrite(&project);
    project.ok(&["mv", PAGE, "wiki/moved.md"]);
    project.land("wiki/third.md", &format!("Third.\n\n{}", project.shown("moved")));
    assert_eq!(project.state("wiki/moved.md"), "archived");
}

#[test]
fn a_rewrite_does_not_excuse_an_edit_made_before_it() {
    let (project, task) = pending();
    project.edit(PAGE, "old.example", "new.example").ok(&["mv", "other", "renamed"]);
    assert_eq!(project.complete(&task, BODY).exits(1).rules("error"), ["page-changed"]);
}

#[test]
fn an_extract_with_any_edit_is_not_replaced_by_another() {
    for (old, new) in [("## Summary", "[[other]]\n\n## Summary"), ("description: A", "description: My")] {
        let project = Project::with_documents(1);
        project.ok(&["synth", "--backend", "extract"]);
        project.edit("wiki/sources/d0.md", old, new).edit("raw/d0.md", "three", "four").ok(&[
            "synth",
            "--backend",
            "extract",
        ]);
        assert_has(&project.read("wiki/sources/d0.md"), new);
    }
}

#[test]
fn mv_takes_no_other_page_for_its_own_copy() {
    let project = Project::new();
    project.write("wiki/a.md", "See [it](https://a.example).\n").write("wiki/b.md", "See [it](https://b.example).\n");
    project.unchanged_by(&["mv", "a", "b"]).exits(2).says("already exists");
}

#[test]
fn revert_brings_back_a_link_that_was_replaced_by_force() {
    let (project, task) = pending();
    project.edit(PAGE, "old.example", "new.example");
    project.run_with_input(&["complete", "--force", &task.uuid, PAGE, "-"], BODY).exits(0);
    project.ok(&["revert", PAGE]);
    assert_has(&project.read(PAGE), "new.example");
}

#[test]
fn a_refresh_may_not_drop_what_a_person_wrote() {
    for (old, new) in [
        ("The delay", "The thermostat reads low.\n\nThe delay"),
        ("never retried.[^retries-2]", "never retried.[^retries-2] Ask finance about refunds."),
        ("Billing errors are never", "Billing errors are seldom"),
        ("The delay", "```sh\nmake retry\n```\n\nThe delay"),
        ("The delay", "<!-- check with the carrier -->\n\nThe delay"),
        ("The delay", "%%\nA private reminder.\n%%\n\nThe delay"),
        ("The delay", "- [[third]]\n\nThe delay"),
        ("Calls are", "Staging behaves differently here. Calls are"),
    ] {
        let project = landed();
        project.edit(PAGE, old, new).edit("raw/retries.md", "three", "four").ok(&["synth"]);
        let task = project.task(PAGE);
        let mut errors = project.complete(&task, BODY).exits(1).rules("error");
        errors.dedup();
        assert_eq!(errors, ["dropped-text"], "{new}");
        let forced = project.run_with_input(&["complete", "--json", "--force", &task.uuid, PAGE, "-"], BODY).exits(0);
        assert!(forced.rules("warning").contains(&"dropped-text".into()));
        assert_has(&project.read(&format!(".llmwiki/history/{PAGE}/1.md")), new);
    }
}

#[test]
fn a_persons_text_stays_theirs_through_a_refresh_and_a_change_to_it_can_be_proposed() {
    let project = landed();
    project.edit(PAGE, "The delay", "The thermostat reads low in winter.\n\nThe delay").ok(&["synth", "--force", PAGE]);
    project.land(PAGE, &project.shown(PAGE).replace("doubles", "grows")).ok(&["mv", "other", "renamed"]);
    project.ok(&["synth", "--force", PAGE]);
    let (task, shown) = (project.task(PAGE), project.shown(PAGE));
    project.complete(&task, &shown.replace("The thermostat reads low in winter.", "")).exits(1).says("thermostat");
    let reworded = shown.replace("The thermostat reads low in winter.", "In winter, the thermostat reads low.");
    project.complete(&task, &reworded).exits(1);
    project.run_with_input(&["complete", "--propose", &task.uuid, PAGE, "-"], &reworded).exits(0);
    assert_lacks(&project.read(PAGE), "In winter");
    project.ok(&["review", "show", PAGE]).says("The thermostat reads low in winter.");
    project.ok(&["review", "accept", PAGE]);
    assert_has(&project.read(PAGE), "In winter");
}

#[test]
fn dropping_a_writers_paragraph_warns_unless_it_was_in_doubt() {
    let project = landed();
    project.edit("raw/retries.md", "doubles", "triples").ok(&["synth"]);
    let first = BODY.split("\n\n").next().unwrap();
    let output = project.complete(&project.task(PAGE), first).exits(0).says("Billing errors are never retried.");
    assert_eq!(output.rules("warning"), ["dropped-source", "dropped-text"]);
}

#[test]
fn on_a_page_with_no_record_of_its_landing_uncited_text_is_a_persons() {
    let project = Project::copy_of(&std::path::Path::new(CHECKOUT).join("fixtures/parcel"));
    let page = "wiki/topics/carrier-calls.md";
    let shown = project.shown(page).replace("three times", "five times");
    project.append(page, "\nThe thermostat reads low.\n").ok(&["synth"]);
    assert_eq!(project.complete(&project.task(page), &shown).exits(1).rules("error"), ["dropped-text"]);
}

#[test]
fn a_merge_may_not_drop_a_note_from_a_page_written_by_hand() {
    let project = landed();
    project.ok(&["merge", "third", PAGE]);
    assert_eq!(
        project.complete(&project.task(PAGE), BODY).exits(1).says("wiki/third.md:1").rules("error"),
        ["dropped-text"]
    );
}

#[cfg(unix)]
#[test]
fn an_unattended_run_reports_the_gates_warnings() {
    let (project, _) = pending();
    project.write("body.md", BODY.split("\n\n").next().unwrap());
    let run = ["synth", "--force", PAGE, "--backend", "command", "--command", "cat body.md"];
    assert!(each(&Project::copy_of(&project.root).json(&run)["findings"], "rule").contains(&"dropped-text".into()));
    project.ok(&run).says("dropped-text").says("The delay doubles.");
}

#[test]
fn add_keeps_a_hand_edit_of_its_copy() {
    for name in ["n.md", "n.html"] {
        let (project, origin) = (Project::new(), format!("in/{name}"));
        project.write(&origin, "The original text is here.\n").ok(&["add", &origin]);
        project
            .append("raw/n.md", "Mine.\n")
            .unchanged_by(&["add", "--refresh", &origin])
            .exits(0)
            .says("edited by hand");
        project.unchanged_by(&["add", &origin]).exits(0);
        project
            .write(&origin, "The newer text is here.\n")
            .unchanged_by(&["add", "--refresh", &origin])
            .exits(1)
            .says("--force");
        project.ok(&["add", "--refresh", "--force", &origin]);
        assert_has(&project.read("raw/n.md"), "newer");
        assert_has(&project.read(".llmwiki/history/raw/n.md/1.md"), "Mine.");
    }
}

#[test]
fn a_corrected_conversion_is_not_converted_over() {
    let project = Project::new();
    project.write("raw/a.html", "<p>The frist words.</p>").ok(&["synth"]);
    project.edit("raw/a.html.md", "frist", "first").write("raw/a.html", "<p>Other words.</p>");
    project.run(&["synth"]).exits(1).says("raw/a.html.md was edited by hand");
    assert_has(&project.read("raw/a.html.md"), "first");
}

#[test]
fn two_adds_at_once_store_each_document_once_and_a_long_name_stops_none() {
    let project = Project::new();
    for number in 0..30 {
        project.write(&format!("in/{number}.md"), format!("Number {number}.\n"));
    }
    project.write(&format!("in/{}.md", "1".repeat(252)), "Long.\n");
    std::thread::scope(|scope| [(); 2].map(|()| drop(scope.spawn(|| project.ok(&["add", "in"])))));
    assert_eq!(project.files().keys().filter(|name| name.starts_with("raw/")).count(), 31);
}

#[test]
fn odd_frontmatter_is_left_as_it_is_and_named() {
    for header in [
        "\n---\ntitle: Mine\n---\n",
        "+++\ntitle = \"Mine\"\n+++\n",
        "---\ntitle: Never closed\n\n",
        "---\ntitle: \"C:\\docs: a guide\"\n---\n",
        "---\ntitle: 'It's: odd'\n---\n",
        "---\nsources: 3\n---\n",
        "---\nJust words between two rules.\n---\n",
        "---\n{title: Mine}\n---\n",
    ] {
        let project = Project::with_code();
        project.write("wiki/a.md", format!("{header}Three.^[src/http.rs:3]\n"));
        project.run(&["lint", "--fix"]);
        let pinned = project.run(&["pin"]);
        assert!(project.read("wiki/a.md").starts_with(header), "{header}");
        if !project.has(&record_of("wiki/a.md")) {
            pinned.exits(1).says("frontmatter").says("wiki/a.md");
        }
    }
}

#[test]
fn a_pin_keeps_the_comments_and_spelling_of_an_item() {
    let project = Project::with_code();
    let item = "sources:\n- resource: repo://src/http.rs#L3 # the limit\n  weight: 1.50\n";
    project.write("wiki/a.md", format!("---\n{item}---\nText.\n")).ok(&["pin"]);
    assert_has(&project.read("wiki/a.md"), item);
    assert_has(&project.record("wiki/a.md"), "listed src/http.rs 3 v2:");
}

/// Stages a refresh, and hands the page back with one change.
fn refreshed(project: &Project, old: &str, new: &str) -> Output {
    project.ok(&["synth", "--force", PAGE]);
    let shown = project.shown(PAGE);
    assert_has(&shown, old);
    project.complete(&project.task(PAGE), &shown.replace(old, new))
}

#[test]
fn a_comment_a_block_id_or_a_tick_that_a_person_added_must_come_back_as_it_is() {
    for (added, returned) in [(" %% ask first %%", " ask first"), (" <!-- ask -->", ""), (" ^rule-1", "")] {
        let project = landed();
        project.edit(PAGE, "retried.[^retries-2]", &format!("retried.[^retries-2]{added}"));
        let (old, new) = ("never retried.^[raw/retries.md:4]", "not retried.^[raw/retries.md:4]");
        refreshed(&project, &format!("{old}{added}"), &format!("{new}{returned}")).exits(1).says("dropped-text");
        refreshed(&project, old, new).exits(0);
    }
    let (project, _) = Project::staged();
    project.land(PAGE, "- [ ] Retry three times.^[raw/retries.md:3]\n").edit(PAGE, "[ ]", "[x]");
    refreshed(&project, "[x]", "[ ]").exits(1).says("dropped-text");
}

#[test]
fn a_persons_sentence_and_description_stay_theirs_through_refreshes() {
    let project = landed();
    project.edit(PAGE, "The delay", "We don't page anyone at night.\n\nThe delay").edit(PAGE, "On retries.", "Mine.");
    refreshed(&project, "We don't page", "We *don't*\npage").exits(0);
    refreshed(&project, "description: Mine.", "description: The writer's.").exits(0);
    assert_has(&project.read(PAGE), "description: Mine.");
    refreshed(&project, "anyone at night.", "anyone.").exits(1).says("dropped-text");
}

#[test]
fn a_note_on_a_citations_footnote_survives_a_fix_and_a_refresh() {
    let project = landed();
    project
        .edit(PAGE, "retries.md#L4)", "retries.md#L4) checked (twice)")
        .prepend("raw/retries.md", "\n")
        .ok(&["lint", "--fix"]);
    assert_has(&project.read(PAGE), "retries.md#L5) checked (twice)\n");
    refreshed(&project, "The delay doubles", "The delay grows").exits(0);
    assert_has(&project.read(PAGE), "retries.md#L5) checked (twice)\n");
}

#[test]
fn edits_of_a_proposal_are_accepted_as_the_reviewers() {
    let (project, file) = (landed(), format!(".llmwiki/proposals/{PAGE}"));
    project.edit("llmwiki.toml", "format =", "review = true\nformat =");
    refreshed(&project, "The delay doubles", "The delay grows").exits(0);
    project.edit(&file, "type: source", "type: source\npublish: false").edit(
        &file,
        "The delay",
        "Ask the night shift first.\n\nThe delay",
    );
    project
        .edit(PAGE, "type: source", "type: source\nowner: ops")
        .unchanged_by(&["review", "accept", PAGE])
        .exits(1)
        .says("both");
    project.edit(PAGE, "\nowner: ops", "").ok(&["review", "accept", PAGE]);
    assert_has(&project.read(PAGE), "publish: false");
    refreshed(&project, "Ask the night shift first.", "").exits(1).says("dropped-text");
}

#[test]
fn a_rewording_may_not_reverse_renumber_or_hide_a_persons_sentence() {
    let project = landed();
    let [ban, count] = ["Do not use this in production.", "Our team keeps 4 spare workers."];
    project.edit(PAGE, "The delay", &format!("{ban} {count}\n\nThe delay")).ok(&["synth", "--force", PAGE]);
    let (task, shown) = (project.task(PAGE), project.shown(PAGE));
    for (own, changed) in [
        (ban, "Do use this in production."),
        (count, "Our team never keeps 4 spare workers."),
        (count, "Our team keeps 8 spare workers."),
        (count, &format!("\n\n<!-- {count} -->")),
        (count, &format!("<!-- {count} -->")),
        (count, &format!("%% {count} %%")),
        (count, &format!("\n\n%% {count} %%")),
    ] {
        let output = project.complete(&task, &shown.replace(own, changed));
        assert_eq!(output.rules("error"), ["dropped-text"], "{changed}");
        output.exits(1).says(own);
    }
    let reworded =
        shown.replace(ban, "In production, don’t use this.").replace(count, "Our team keeps four spare workers.");
    project.complete(&task, &reworded).exits(1);
}

#[test]
fn a_persons_columns_numbering_nesting_and_signs_stay() {
    let project = landed();
    let notes = "| a | b |\n|---|---|\n| 3 |  |\n\n7. Seventh\n   - Within\n\nIt is 2*3*4.\n\nThe delay";
    project.edit(PAGE, "The delay", notes);
    for (old, new) in [("| 3 |  |", "|  | 3 |"), ("7. ", "1. "), ("   - W", "- W"), ("2*3*4", "234")] {
        refreshed(&project, old, new).exits(1).says("dropped-text");
    }
    refreshed(&project, "| 3 |  |", "|3|   |").exits(0);
}

#[test]
fn a_merge_takes_a_persons_link_between_its_two_pages() {
    let project = Project::new();
    project.write("wiki/a.md", "See [[b]].\n").write("wiki/b.md", "Kept.\n").ok(&["merge", "a", "b"]);
    project.land("wiki/b.md", "Kept.\n\nSee [[b]].");
    assert_has(&project.read("wiki/b.md"), "See ");
}
