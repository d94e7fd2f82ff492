//! What the agent commands pre-approve, and how they are kept current.

use crate::harness::*;

const SYNC: &str = ".claude/commands/wiki-sync.md";

/// What each `Bash(…)` pattern holds.
fn patterns(project: &Project) -> Vec<String> {
    let commands = project.files().into_iter().filter(|(name, _)| name.starts_with(".claude/commands/"));
    let of_command = |(_, text): (String, String)| {
        let line = text.lines().find(|line| line.starts_with("allowed-tools:")).unwrap().to_owned();
        Vec::from_iter(line.split("Bash(").skip(1).map(|rest| rest.split(')').next().unwrap().to_owned()))
    };
    commands.flat_map(of_command).collect()
}

#[test]
fn no_pattern_lets_a_line_run_a_program_make_a_request_force_or_accept() {
    let project = Project::new();
    for pattern in patterns(&project) {
        let words = Vec::from_iter(pattern.split(' '));
        assert!(
            words[0] == "llmwiki" && !["*", "add", "review", "index", "pin", "hook"].contains(&words[1]),
            "{pattern}"
        );
        assert!(!pattern.contains("--force") && !pattern.contains("--yes"), "{pattern}");
        let help = project.ok(&[words[1], "--help"]).stdout;
        let has_risky_flags = ["--backend", "--force", "--from"].iter().any(|flag| help.contains(flag));
        assert!(!has_risky_flags || !pattern.contains('*') || pattern.ends_with(" -- *"), "{pattern}");
        let picks_agent = pattern.contains("--backend agent") || pattern.ends_with("--list");
        assert!(!help.contains("--backend <") || picks_agent, "{pattern}");
    }
}

#[test]
fn the_command_that_a_prompt_gives_is_pre_approved() {
    let (project, task) = Project::staged();
    let prompt = project.read(&task.prompt);
    let line = prompt.lines().map(str::trim).find(|line| line.starts_with("llmwiki complete")).unwrap();
    assert!(patterns(&project).iter().any(|it| it.strip_suffix('*').is_some_and(|start| line.starts_with(start))));
}

#[test]
fn init_and_upgrade_replace_unedited_commands_and_name_the_others() {
    let released = std::fs::read_to_string(format!("{CHECKOUT}/tests/data/wiki-sync-of-format-2.md")).unwrap();
    for command in ["init", "upgrade"] {
        let project = Project::new();
        let (current, query) = (project.read(SYNC), ".claude/commands/wiki-query.md");
        project.write(SYNC, released.replace("\r\n", "\n").replace('\n', "\r\n")).edit(
            query,
            "Answer first",
            "Be brief",
        );
        project.ok(&[command]).says("were edited").says(query);
        assert_eq!(project.read(SYNC), current);
        assert_has(&project.read(query), "Be brief");
    }
}
