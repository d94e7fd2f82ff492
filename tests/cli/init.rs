use crate::harness::*;

#[test]
fn init_installs_the_agent_commands_and_settles() {
    let project = Project::new();
    let command = std::fs::read_to_string(format!("{CHECKOUT}/.claude/commands/wiki-sync.md")).unwrap();
    assert!(project.read(".claude/commands/wiki-sync.md").starts_with(&command));
    assert!(project.read(".agents/skills/wiki-sync/SKILL.md").starts_with(&command));
    assert_has(&project.read("CLAUDE.md"), "<!-- llmwiki:begin -->");
    assert_has(&project.read(".gitattributes"), "/wiki/index.md merge=union");
    project.unchanged_by(&["init"]).exits(0).says("Already set up");
}

#[test]
fn the_users_files_keep_their_own_text() {
    let project = Project::empty();
    project
        .write("AGENTS.md", "Mine.\r\n")
        .write(".gitignore", "target")
        .write(".claude/commands/wiki-sync.md", "My own.");
    project.ok(&["init"]);
    assert!(project.read("AGENTS.md").starts_with("Mine.\r\n\r\n<!-- llmwiki:begin -->\r\n"));
    assert!(project.read("CLAUDE.md").starts_with("@AGENTS.md\n"));
    assert!(project.read(".gitignore").starts_with("target\n"));
    assert_eq!(project.read(".claude/commands/wiki-sync.md"), "My own.");
    project.append("AGENTS.md", "After.\r\n").unchanged_by(&["init"]);
}

#[test]
fn a_code_folder_can_be_added_later() {
    let project = Project::new();
    project.append("llmwiki.toml", "links = \"wiki\" # mine\n").write("src/a.rs", "").ok(&["init", "--code", "src"]);
    assert_has(&project.read("llmwiki.toml"), "code = [\"src\"]\nlinks = \"wiki\" # mine\n");
    project.unchanged_by(&["init", "--code", "nowhere"]).exits(2).says("--code nowhere is not a folder");
    project.unchanged_by(&["init", "--wiki", "../out"]).exits(2).says("outside the wiki's root");
}

#[test]
fn synth_needs_a_root_but_no_init() {
    let project = Project::empty();
    project.write("notes.md", "A note.\n").unchanged_by(&["synth"]).exits(2).says("llmwiki init");
    project.write("raw/a.md", RETRIES).commit().ok(&["synth"]);
    assert_eq!(project.tasks().len(), 1);
    assert_lacks(&project.git(&["status", "--porcelain", "-uall"]), "pending-prompts");
}

#[test]
fn commands_find_the_root_from_a_subfolder() {
    let (project, task) = Project::staged();
    project.write(&task.prompt.replace(".md", ".body.md"), "Retried.^[raw/retries.md:3]");
    project.ok(&["-C", "raw", "show", "retries.md:3"]).says("3| A failed call");
    project.ok(&["-C", "wiki/sources", "complete", &task.uuid, &task.page, &task.prompt.replace(".md", ".body.md")]);
}

#[test]
fn bad_settings_are_refused_by_name() {
    for (setting, words) in [
        ("linsk = \"wiki\"", "unknown field `linsk`"),
        ("backend = \"command\"", "not allowed to choose"),
        ("wiki = \"../elsewhere\"", "outside the wiki's root"),
        ("code = [\"/etc\"]", "outside the wiki's root"),
        ("format = 99", "install a newer llmwiki"),
        ("[rules]\nbroken-lnk = \"off\"", "did you mean broken-link"),
    ] {
        Project::empty().write("llmwiki.toml", setting).run(&["lint"]).exits(2).says(words);
    }
}

#[test]
fn errors_are_json_too() {
    let project = Project::new();
    assert_has(&text(&project.run(&["cancel", "3f2a", "--json"]).exits(2).json()["error"]["hint"]), "llmwiki pending");
    assert_has(&text(&project.run(&["synth", "--nope", "--json"]).exits(2).json()["error"]["message"]), "--nope");
}

#[test]
fn in_a_vault_it_suggests_the_vault_and_leaves_its_index_to_the_agent() {
    let project = Project::empty();
    project.write(".obsidian/app.json", "{}").write("index.md", "# My notes\n").write("Note.md", "Text.\n");
    project.ok(&["init"]).says("llmwiki init --wiki .");
    project.ok(&["init", "--wiki", "."]);
    assert_lacks(&project.read("AGENTS.md"), "index or log by hand");
    assert_eq!(project.read("index.md"), "# My notes\n");
}

#[test]
fn it_warns_before_a_first_run_of_very_many_tasks() {
    Project::with_documents(500).ok(&["init"]).says("500 documents have no page");
}
