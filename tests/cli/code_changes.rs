//! Staleness that knows code: restyling, copies, placing what changed, and changes nearby.

use serde_json::{Value, json};

use crate::harness::*;

const CODE: &str = "import os\n\n\ndef retry(call, times=3):\n    # Billing errors are final.\n    for attempt in range(times):\n        \
                    call('again', attempt)\n    return None\n\n\ndef limit():\n    return 40\n\n\ndef last():\n    return 0\n";

fn citing(place: &str) -> Project {
    let project = Project::with_code();
    project.write("src/a.py", CODE).page("wiki/a.md", &format!("It is so.^[src/a.py:{place}]")).commit();
    project
}

fn citation(project: &Project) -> Value {
    project.run(&["stale", "--json"]).json()["pages"][0]["citations"][0].clone()
}

/// Such as `changed src/a.py:4-8`.
fn fate(project: &Project) -> String {
    let citation = citation(project);
    let now = &citation["now"];
    let place =
        if now.is_null() { "?".into() } else { format!("{}:{}-{}", text(&now["path"]), now["start"], now["end"]) };
    format!("{} {place}", text(&citation["state"]))
}

#[test]
fn a_formatter_only_moves_a_citation_and_a_fix_settles_it() {
    let project = citing("4-8");
    project.edit("src/a.py", "'again', attempt", "\n            \"again\",\n            attempt,\n        ");
    project
        .edit("src/a.py", "errors are", "errors\n    # are")
        .write("src/a.py", project.read("src/a.py").replace("    ", "\t"));
    project.ok(&["stale"]).says("1 citation only moved");
    assert_eq!((fate(&project), &citation(&project)["restyled"]), ("moved src/a.py:4-12".into(), &json!(true)));
    project.ok(&["lint", "--fix"]);
    project.assert_clean();
    project.edit("src/a.py", "\treturn None", "\t\treturn None");
    assert_eq!(fate(&project), "changed src/a.py:4-12");
}

#[test]
fn a_file_that_is_moved_and_restyled_at_once_is_followed() {
    let project = citing("4-8");
    project.remove("src/a.py").write("src/core/a.py", CODE.replace('\'', "\""));
    assert_eq!(fate(&project), "moved src/core/a.py:4-8");
}

#[test]
fn a_change_says_whether_it_is_of_comments_types_or_code() {
    for (old, new, change) in
        [("are final", "are rare", "comments"), ("times=3)", "times: int = 3) -> None", "types"), ("=3", "=4", "code")]
    {
        let project = Project::with_code();
        project.write("src/a.py", CODE).page("wiki/a.md", "It is so.^[src/a.py:4-8]").edit("src/a.py", old, new);
        assert_eq!(citation(&project)["change"], change);
        project.run(&["stale"]).exits(1);
    }
}

#[test]
fn an_edit_in_place_outranks_any_copy() {
    let edited = CODE.replace("return 40", "return 50");
    for copy in ["src/a.py.bak", "src/a.py.orig", "src/a.py~", "src/a_before.py", "src/old/a.py"] {
        let project = citing("11-12");
        project.write(copy, CODE).write("src/a.py", &edited);
        assert_eq!(fate(&project), "changed src/a.py:11-12", "{copy}");
        project.write("src/a.py", CODE.replace("def limit():\n    return 40\n", ""));
        assert_eq!(fate(&project), "changed ?", "{copy}");
    }
    let project = citing("12");
    project.write("src/a.py", edited + "\n\ndef old_limit():\n    return 40\n");
    assert_eq!(fate(&project), "changed src/a.py:12-12");
    project.write("src/a.py", CODE.replace("return 40", "return X").replace("return 0", "return 40").replace('X', "0"));
    assert_eq!(fate(&project), "changed src/a.py:12-12");
    project.write("src/a.py.bak", CODE).remove("src/a.py");
    assert_eq!(fate(&project), "gone ?");
}

#[test]
fn a_changed_passage_is_followed_whole_into_its_own_function_only() {
    let project = citing("4-8");
    let function = &CODE[CODE.find("def retry").unwrap()..CODE.find("def limit").unwrap()];
    let (rest, edited) =
        (CODE.replace(function, ""), function.replace("    return None", "    log(call)\n    return False"));
    project.write("src/a.py", format!("{rest}\n\n{edited}"));
    assert_eq!(fate(&project), "changed src/a.py:12-17");
    project.write("src/a.py", CODE.replace("def retry", "def persist"));
    assert_eq!(fate(&project), "changed src/a.py:4-8");
    project.write("src/a.py", &rest).write("src/b.py", &edited);
    assert_eq!(fate(&project), "changed src/b.py:1-6");

    project.remove("src/b.py");
    assert_eq!(fate(&project), "changed ?");
    project.unchanged_by(&["pin", "--force", "a"]).exits(1).says("can't be found today");
    assert_has(&project.shown("a"), "^[src/a.py:?]");
}

#[test]
fn a_passage_that_was_torn_apart_gets_no_lines_and_its_diff_deletes_only_what_went() {
    let project = citing("4-8");
    let far =
        format!("{}def again(call, attempt):\n    if call:\n        call('again', attempt)\n", "x = 1\n".repeat(50));
    project.edit("src/a.py", "call('again', attempt)", "again(call, attempt)").append("src/a.py", &far);
    assert_eq!(fate(&project), "changed ?");
    assert!(text(&citation(&project)["diff"]).lines().all(|line| line.starts_with(' ')));
}

#[test]
fn a_change_around_the_lines_is_shown_only_to_who_asks_about_it_and_ends_no_verdict() {
    let project = citing("7");
    project.ok(&["verify"]);
    let upheld = r#"{"verdicts": [{"claim": 1, "supported": true, "quote": "call('again', attempt)"}]}"#;
    project.complete(&project.task("wiki/a.md"), upheld).exits(0);
    let state = || text(&project.json(&["claims"])["claims"][0]["state"]);
    project.write("src/a.py", CODE.replace('\'', "\"").replace("return 40", "return 50")).ok(&["lint", "--fix"]);
    project.commit();
    assert_eq!(state(), "verified");

    project
        .edit("src/a.py", "def retry", "@deprecated\ndef retry")
        .append("llmwiki.toml", "[rules]\nnearby-change = \"off\"\n");
    project.ok(&["stale", "--since", "HEAD"]).says("retry changed around src/a.py:8").says("+@deprecated");
    assert_eq!((state(), project.json(&["stale"])["nearby"].clone()), ("verified".into(), json!([])));
    project.ok(&["lint"]);
}

#[test]
fn a_refresh_hears_of_new_public_definitions() {
    let project = Project::with_code();
    project.write("src/a.py", CODE).page("wiki/a.md", "It calls.^[src/a.py:7] It is forty.^[src/a.py:limit]").commit();
    project.edit("src/a.py", "def retry", "@deprecated\ndef retry").edit("src/a.py", "40", "50");
    project.append("src/a.py", "\n\ndef ceiling():\n    return 9\n\n\ndef _helper():\n    pass\n").commit();
    project.ok(&["synth", "wiki/a.md"]);
    let task = project.task("wiki/a.md");
    let prompt = project.read(&task.prompt);
    assert_has(&prompt, "`ceiling` ^[src/a.py:20-21]");
    assert_lacks(&prompt, "`_helper`");
    project.complete(&task, &project.shown("a").replace("forty", "fifty")).exits(0);
    assert_eq!(project.json(&["stale"])["nearby"], json!([]));
}

#[test]
fn a_merge_shows_its_writer_what_changed_under_the_page_that_is_folded_in() {
    let project = citing("11-12");
    project.page("wiki/b.md", "It retries.^[src/a.py:4-8]").edit("src/a.py", "40", "50").ok(&["merge", "a", "b"]);
    let prompt = project.read(&project.task("wiki/b.md").prompt);
    ["Claims in doubt, on the page to fold in", "-    return 40\n+    return 50"]
        .iter()
        .for_each(|words| assert_has(&prompt, words));
}

#[test]
fn a_name_stands_wherever_lines_do() {
    let project = citing("retry");
    assert_has(&project.read("wiki/a.md"), "../src/a.py#L4-L8");
    project.ok(&["show", "src/a.py:limit"]).says("11| def limit():\n12|     return 40");
    let outline = json!([{ "name": "last", "kind": "function", "start": 15, "end": 16, "public": true }]);
    assert_eq!(project.json(&["show", "--outline", "src/a.py:15"])["outline"], outline);
    let resting_on = |target| project.json(&["claims", target])["claims"].as_array().unwrap().len();
    assert_eq!(["src/a.py:retry", "src/a.py:8-11", "src/a.py:limit"].map(resting_on), [1, 1, 0]);
    for command in ["show", "claims", "stale"] {
        project.run(&[command, "src/a.py:rerty"]).exits(2).says("did you mean retry");
    }
    project.write("wiki/b.md", "It is so.^[src/a.py:nothing]\n").run(&["pin"]).exits(1).says("defines no `nothing`");
}

#[test]
fn a_changed_citation_does_not_hide_what_else_changed_in_its_function() {
    let project = citing("6-7");
    project.edit("src/a.py", "'again'", "'anew'").edit("src/a.py", "times=3", "times=0");
    assert_has(&text(&citation(&project)["function_diff"]), "+def retry(call, times=0)");
    project.ok(&["synth", "wiki/a.md"]);
    assert_has(&project.prompt("wiki/a.md"), "def retry(call, times=0)");
}

#[test]
fn a_decorator_above_a_files_first_line_is_a_change_nearby() {
    let project = Project::with_code();
    project.write("src/a.py", "def limit():\n    return 40\n").page("wiki/a.md", "It is 40.^[src/a.py:2]").commit();
    assert_eq!(
        project.prepend("src/a.py", "@deprecated\n").json(&["stale", "--since", "HEAD"])["nearby"][0]["function"],
        "limit"
    );
}
