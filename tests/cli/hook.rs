use crate::harness::*;

fn hooked() -> Project {
    let project = Project::with_code();
    project
        .write("wiki/a.md", "See [[b]] and [[old-fault]].\n")
        .page("wiki/b.md", "Three.^[src/http.rs:3]")
        .commit()
        .ok(&["hook", "install"]);
    project
}

fn commit(project: &Project, flags: &[&str]) -> Output {
    project.try_git(&[&["commit", "-qm", "change"], flags].concat())
}

#[test]
fn only_errors_that_the_commit_brings_in_fail_it() {
    let project = hooked();
    commit(project.prepend("wiki/a.md", "A new line.\n\n"), &["-a"]).exits(0);
    let refused =
        commit(project.append("wiki/a.md", "[[new-fault]]\n"), &["-a"]).exits(1).says("new-fault").says("older errors");
    assert_lacks(&refused.stderr, "old-fault");
    commit(&project, &["wiki/a.md"]).exits(1);
    assert_eq!(project.git(&["diff", "--cached", "--name-only"]), "");
}

#[test]
fn the_staged_content_is_judged_and_not_the_working_tree() {
    let project = hooked();
    project.write("wiki/c.md", "[[nowhere]]\n").git(&["add", "wiki/c.md"]);
    commit(project.write("wiki/c.md", "Mended.\n"), &[]).exits(1);
    project.git(&["add", "wiki/c.md"]);
    commit(
        project.write("wiki/c.md", "[[nowhere]]\n").remove("wiki/b.md").write("wiki/untracked.md", "[[nowhere]]"),
        &[],
    )
    .exits(0);
    project.write("wiki/c.md", "[[untracked]]\n").git(&["add", "wiki/c.md"]);
    commit(&project, &[]).exits(1).says("\"untracked\" leads nowhere");
}

#[test]
fn a_deletion_that_breaks_a_link_elsewhere_fails() {
    let project = hooked();
    project.git(&["rm", "-q", "--cached", "wiki/b.md"]);
    commit(&project, &[]).exits(1).says("wiki/a.md:1");
}

#[test]
fn a_renamed_page_brings_in_none_of_its_old_faults() {
    let project = hooked();
    project.git(&["mv", "wiki/a.md", "wiki/z.md"]);
    commit(&project, &[]).exits(0);
}

#[test]
fn pages_made_stale_are_named_and_can_fail_the_commit() {
    let project = hooked();
    commit(project.edit("src/http.rs", "= 3", "= 4"), &["-a"]).exits(0).says("wiki/b.md");
    assert_eq!(commit(project.append("src/http.rs", "// More.\n"), &["-a"]).exits(0).stderr, "");
    project.ok(&["pin", "--force", "b"]);
    project.append("llmwiki.toml", "[hook]\nfail_on_stale = true\n").commit();
    commit(project.edit("src/http.rs", "= 4", "= 5"), &["-a"]).exits(1).says("stale-page");
}

#[test]
fn the_first_commit_is_judged() {
    let project = Project::empty();
    project.git(&["init", "-q"]);
    project.ok(&["init", "--hook"]);
    project.write("wiki/a.md", "[[b]]\n").git(&["add", "-A"]);
    commit(&project, &[]).exits(1);
    project.write("wiki/b.md", "B.\n").git(&["add", "-A"]);
    commit(&project, &[]).exits(0);
}

#[test]
fn a_wiki_below_the_top_is_judged_in_a_linked_worktree() {
    let mut project = Project::empty();
    project
        .write("my docs/wiki/a.md", "[[old]] [readme](../../README.md)\n")
        .write("README.md", "")
        .ok(&["-C", "my docs", "init"]);
    project.commit().ok(&["-C", "my docs", "hook", "install"]);
    project.git(&["worktree", "add", "-q", "../linked"]);
    project.root = project.outside("linked");
    commit(project.append("my docs/wiki/a.md", "Fine.\n"), &["-a"]).exits(0);
    commit(project.append("my docs/wiki/a.md", "[[new]]\n"), &["-a"]).exits(1).says("\"new\" leads nowhere");
}

#[cfg(unix)]
#[test]
fn an_existing_hook_keeps_running_and_comes_back() {
    use std::os::unix::fs::PermissionsExt;
    for theirs in ["#!/bin/sh\necho theirs ran\nexit 0\n", "#!/usr/bin/awk -f\nBEGIN { print \"theirs ran\" }\n"] {
        let project = Project::new();
        project.commit().write("hooks/pre-commit", theirs).git(&["config", "core.hooksPath", "hooks"]);
        std::fs::set_permissions(project.root.join("hooks/pre-commit"), PermissionsExt::from_mode(0o755)).unwrap();
        project.ok(&["hook", "install"]);
        project.unchanged_by(&["hook", "install"]);
        assert_lacks(&project.read("hooks/pre-commit"), PROGRAM);
        project.write("wiki/a.md", "[[no]]").git(&["add", "wiki"]);
        commit(&project, &[]).exits(1);
        commit(project.write("wiki/a.md", "Fine."), &["-a"]).exits(0).says("theirs ran");
        project.ok(&["hook", "uninstall"]);
        assert_eq!(project.read("hooks/pre-commit"), theirs);
    }
}

#[test]
#[ignore = "needs pre-commit"]
fn the_pre_commit_framework_runs_the_hook() {
    let hooks = Project::empty();
    let revision = hooks
        .write(".pre-commit-hooks.yaml", std::fs::read(format!("{CHECKOUT}/.pre-commit-hooks.yaml")).unwrap())
        .commit()
        .git(&["rev-parse", "HEAD"]);
    let project = Project::new();
    let config = format!(
        "repos:\n- repo: {}\n  rev: {}\n  hooks:\n  - id: llmwiki-lint-system\n",
        hooks.root.display(),
        revision.trim()
    );
    project.write(".pre-commit-config.yaml", config).write("wiki/a.md", "[[b]]\n").write("wiki/b.md", "B.\n").commit();
    let mut install = project.command("pre-commit");
    install.arg("install");
    finish(install, "").exits(0);
    commit(project.append("wiki/b.md", "More.\n"), &["-a"]).exits(0).says("Passed");
    commit(project.remove("wiki/b.md"), &["-a"]).exits(1).says("broken-link");
}

#[test]
fn a_commit_that_breaks_a_page_it_does_not_touch_is_refused() {
    for (file, old, new, rule) in [
        ("wiki/b.md", "## Part", "## Piece", "broken-anchor"),
        ("wiki/b.md", "# The title", "# Another title", "broken-link"),
        ("raw/a.md", "Two.\n", "", "bad-citation"),
    ] {
        let project = Project::new();
        project
            .write("raw/a.md", "One.\nTwo.\n")
            .write("wiki/b.md", "# The title\n\n## Part\n")
            .write("wiki/anchor.md", "[[b#Part]]\n");
        project.write("wiki/title.md", "[[The title]]\n").write("wiki/cites.md", "Two.^[raw/a.md:2]\n").commit();
        project.edit(file, old, new).git(&["add", "-u"]);
        assert_eq!(project.run(&["lint", "--staged", "--json"]).exits(1).rules("error"), [rule]);
    }
}

#[test]
fn the_staged_settings_decide() {
    let project = hooked();
    project.append("wiki/a.md", "[[new-fault]]\n").git(&["add", "wiki/a.md"]);
    commit(project.append("llmwiki.toml", "\n[rules]\nbroken-link = \"off\"\n"), &[]).exits(1);
    commit(&project, &["-a"]).exits(0);
    project.write(".llmwikiignore", "src/http.rs\n").git(&["add", ".llmwikiignore"]);
    commit(project.remove(".llmwikiignore"), &[]).says("wiki/b.md");
}

#[test]
fn mending_one_of_two_stale_citations_is_no_new_fault() {
    let project = hooked();
    project.page("wiki/c.md", "Three.^[src/http.rs:3]\n\nFatal.^[src/http.rs:10]");
    project.append("llmwiki.toml", "\n[hook]\nfail_on_stale = true\n");
    project.edit("src/http.rs", "= 3", "= 4").edit("src/http.rs", "402", "403").commit();
    commit(project.edit("src/http.rs", "403", "402"), &["-a"]).exits(0);
}

#[test]
fn an_edit_that_makes_a_page_a_copy_of_another_is_pointed_out() {
    let project = hooked();
    let words = "A failed call is tried again after a pause, and the pause doubles each time, until the fifth try has \
                 failed too and the call is given up.\n";
    project.write("wiki/backoff.md", words).write("wiki/pauses.md", "Nothing yet.\n").commit();
    let said = commit(project.write("wiki/pauses.md", words), &["-a"]).exits(0);
    said.says("wiki/pauses.md:1").says("the same text as wiki/backoff.md");
}

#[test]
fn a_link_to_a_file_that_git_ignores_fails_as_it_would_in_a_clone() {
    let project = hooked();
    project.write(".gitignore", "*.png\nown*.md\n").write("wiki/shot.png", "x").write("wiki/own.md", "[[own-too]]\n");
    project.write("wiki/own-too.md", "Mine.\n").git(&["add", "-A"]);
    commit(&project, &[]).exits(0);
    for link in ["![A shot](shot.png)\n", "[[own]]\n"] {
        project.write("wiki/c.md", link).git(&["add", "-A"]);
        commit(&project, &[]).exits(1).says("wiki/c.md:1").says("which Git ignores");
    }
    project.append("wiki/c.md", "![A shot](shot.png)\n").git(&["add", "--force", "wiki/c.md", "wiki/shot.png"]);
    project.write("wiki/own.md", "Shared.\n").git(&["add", "--force", "wiki/own.md"]);
    commit(&project, &[]).exits(0);
    for file in ["wiki/shot.png", "wiki/own.md"] {
        project.git(&["rm", "-q", "--cached", file]);
        commit(&project, &[]).exits(1).says(&format!("{file}, which Git ignores"));
        project.commit();
    }
    commit(project.append("wiki/c.md", "More.\n"), &["-a"]).exits(0);
}

#[test]
fn a_name_that_goes_from_an_uncited_file_fails_where_the_settings_say_so() {
    let project = hooked();
    project
        .append("llmwiki.toml", "\n[rules]\nunknown-identifier = \"error\"\n")
        .write("src/pool.rs", "fn take_slot() {}\n");
    project.page("wiki/c.md", "It calls `take_slot` too.^[src/http.rs:3]").commit();
    commit(project.edit("src/pool.rs", "take_slot", "acquire"), &["-a"]).exits(1).says("take_slot");
}

#[cfg(unix)]
#[test]
fn a_name_that_no_page_may_have_fails() {
    for name in ["wiki/c\\d.md", "wiki/c\td.md", "wiki/c\\d/e.md"] {
        let project = hooked();
        project.write(name, "Text.\n");
        commit(project.append("wiki/a.md", "More.\n"), &["-a"]).exits(0);
        project.git(&["add", "-A"]);
        commit(&project, &[]).exits(1).says("unreadable-page");
        commit(project.commit().append(name, "More.\n"), &["-a"]).exits(0);
    }
}
