//! What one change put in doubt: for a reviewer, a committer and an agent.

use serde_json::json;

use crate::harness::*;

const CODE: &str = "import sys\n\n\ndef usage():\n    sys.exit(2)\n\n\ndef failure():\n    sys.exit(1)\n\n\ndef limit():\n    return 40\n";

/// The claim on the limit is already stale.
fn reviewed() -> Project {
    let project = Project::with_code();
    project.write("src/cli.py", CODE);
    project
        .page("wiki/a.md", "Misuse exits with 2, says @all.^[src/cli.py:4-5] Failure exits with 1.^[src/cli.py:8-9]");
    project.page("wiki/b.md", "The limit is 40.^[src/cli.py:12-13]").edit("src/cli.py", "40", "50").commit();
    project
}

fn change(project: &Project) -> &Project {
    project.prepend("src/cli.py", "import os\n").edit("src/cli.py", "exit(2)", "exit(64)")
}

#[test]
fn an_import_and_a_changed_exit_code_give_one_annotation() {
    let project = reviewed();
    project.git(&["checkout", "-qb", "feature"]);
    change(&project).commit().git(&["checkout", "-q", "main"]);
    project.edit("src/cli.py", "exit(1)", "exit(3)").commit().git(&["checkout", "-q", "feature"]);
    assert_eq!(
        project.unchanged_by(&["stale", "--since", "main", "--format", "github"]).exits(1).stdout,
        "::warning file=src/cli.py,line=6,title=The wiki may no longer be right::wiki/a.md: Misuse exits with 2, says @all.\n"
    );
    let comment = project.run(&["stale", "--since", "main", "--format", "markdown"]).exits(1).stdout;
    assert_has(&comment, "-    sys.exit(2)\n+    sys.exit(64)");
    ["@all", "limit", "Failure"].iter().for_each(|words| assert_lacks(&comment, words));
    project.ok(&["stale", "--since", "HEAD"]).says("none has gone stale since HEAD");
    project.run(&["stale", "--since", "no-such-branch"]).exits(2).says("no-such-branch");
}

#[test]
fn the_hook_names_only_the_claims_that_the_commit_put_in_doubt() {
    let project = reviewed();
    change(&project).git(&["add", "-A"]);
    let said = project.ok(&["lint", "--staged"]).says("Misuse exits with 2").stdout;
    ["limit", "moved-citation"].iter().for_each(|words| assert_lacks(&said, words));
}

#[test]
fn a_part_of_a_file_or_a_mistyped_path_gives_no_false_all_clear() {
    let project = reviewed();
    project.run(&["stale", "src/cli.py:13"]).exits(1).says("The limit is 40");
    project.run(&["stale", "src/cli.py:limit"]).exits(1);
    project.ok(&["stale", "src/cli.py:usage"]);
    for target in ["src/cly.py", "src/cli.py:limt", "src/cli.py:90-99"] {
        project.run(&["stale", target]).exits(2);
    }
    project.write("cli.py", "").commit().remove("cli.py").commit().run(&["stale", "cli.py"]).exits(1);
    assert_eq!(each(&project.json(&["claims", "src/cli.py:failure"])["claims"], "text"), ["Failure exits with 1."]);
}

#[test]
fn the_agent_hook_joins_the_users_settings_and_reports_one_edit() {
    let project = reviewed();
    let own = json!({ "model": "x", "hooks": { "PostToolUse": [{ "matcher": "Bash", "hooks": [] }] } });
    project.write(".claude/settings.json", own.to_string()).ok(&["init", "--agent-hook"]);
    project.unchanged_by(&["init", "--agent-hook"]).exits(0);
    let mut settings: serde_json::Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
    let added = settings["hooks"]["PostToolUse"].as_array_mut().unwrap().pop().unwrap();
    assert_eq!(settings, own);

    let after = |old: &str, new: &str| {
        project.edit("src/cli.py", old, new);
        let input = json!({ "file_path": project.root.join("src/cli.py"), "old_string": old, "new_string": new });
        let mut command = project.command("sh");
        command.args(["-c", &text(&added["hooks"][0]["command"])]);
        finish(command, &json!({ "tool_input": input }).to_string()).exits(0)
    };
    let told = text(&after("exit(2)", "exit(64)").json()["hookSpecificOutput"]["additionalContext"]);
    assert_has(&told, "wiki/a.md: Misuse exits with 2");
    assert_lacks(&told, "limit");
    assert_eq!(after("import sys", "import sys, os").stdout, "");

    project.write(".claude/settings.json", "{\n\t\"cost\": 1.50\n}\n").ok(&["init", "--agent-hook"]);
    assert_has(&project.read(".claude/settings.json"), "{\n\t\"cost\": 1.50,\n\t\"hooks\": {");
    project
        .write(".claude/settings.json", "{ broken")
        .run(&["init", "--agent-hook"])
        .exits(2)
        .says("is not valid JSON");
    assert_eq!(project.read(".claude/settings.json"), "{ broken");
}
