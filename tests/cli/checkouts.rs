//! Clones that lack some of the repository's files, and hooks that other programs keep.

use crate::harness::*;

fn documented() -> Project {
    let (project, task) = Project::staged();
    project.land(&task.page, "It is retried three times.^[raw/retries.md:3]").commit();
    project
}

#[track_caller]
fn assert_unavailable(project: &Project) {
    assert_eq!(project.ok(&["stale", "--json"]).json()["pages"][0]["citations"][0]["state"], "unavailable");
    assert!(project.stages(&["wiki"]).iter().all(|task| task.starts_with("outline")));
    project.ok(&["lint", "--fix"]);
    assert_lacks(&project.json(&["status"])["counts"].to_string(), "archived");
}

#[test]
fn a_file_outside_a_sparse_checkout_is_unavailable() {
    let project = documented();
    project.git(&["sparse-checkout", "set", "wiki", ".llmwiki"]);
    assert_unavailable(&project);
}

#[test]
fn a_pointer_of_git_lfs_is_unavailable_and_gets_no_page() {
    let project = documented();
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 93\n", "0".repeat(64));
    project.write("raw/retries.md", &pointer);
    assert_unavailable(&project);
    project.write("raw/new.md", &pointer).run(&["synth"]).says("LFS");
    assert!(project.tasks().is_empty());
}

#[test]
fn a_submodule_is_unavailable_until_it_is_initialised_and_its_bump_is_a_change() {
    let (library, project) = (Project::empty(), Project::with_code());
    library.write("lib.rs", HTTP).commit();
    let address = library.root.to_str().unwrap();
    project.commit().git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", address, "src/lib"]);
    project.page("wiki/a.md", "It tries 3 times.^[src/lib/lib.rs:3]").ok(&["lint", "--fix"]);
    assert_unavailable(&project.commit().cloned());

    library.edit("lib.rs", "= 3", "= 4").commit();
    project.git(&["-C", "src/lib", "pull", "-q"]);
    project.git(&["add", "src/lib"]);
    project.ok(&["lint", "--staged"]).says("It tries 3 times");
    project.commit().run(&["stale", "--since", "HEAD~"]).exits(1).says("+const RETRIES: u32 = 4");
    project.git(&["submodule", "deinit", "-f", "src/lib"]);
    project.run(&["stale", "--since", "HEAD~", "--format", "markdown"]).exits(1).says("Not checked: wiki/a.md");
}

#[test]
fn under_husky_the_hook_goes_where_a_reinstall_leaves_it() {
    let project = documented();
    project.write(".husky/_/h", "").write(".husky/pre-commit", "npm test\n").git(&[
        "config",
        "core.hooksPath",
        ".husky/_",
    ]);
    project.ok(&["hook", "install"]);
    let hook = project.read(".husky/pre-commit");
    assert!(hook.contains("lint --staged") && hook.ends_with("npm test\n") && !project.has(".husky/_/pre-commit"));
    project.ok(&["hook", "uninstall"]);
    assert_eq!(project.read(".husky/pre-commit"), "npm test\n");
}

#[test]
fn under_another_manager_it_says_what_to_add() {
    let project = documented();
    project.write("lefthook.yml", "").ok(&["hook", "install"]).says("run: llmwiki lint --staged");
    project.remove("lefthook.yml").write(".pre-commit-config.yaml", "repos: []\n");
    project.ok(&["hook", "install"]).says("entry: llmwiki lint --staged");
}

#[cfg(unix)]
#[test]
fn a_linked_hook_that_goes_by_its_name_still_runs() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = documented();
    project.write("tools/hooks", "#!/bin/sh\necho \"ran as $(basename \"$0\")\"\n");
    std::fs::set_permissions(project.root.join("tools/hooks"), PermissionsExt::from_mode(0o755)).unwrap();
    symlink("../../tools/hooks", project.root.join(".git/hooks/pre-commit")).unwrap();
    project.ok(&["hook", "install"]);
    project.try_git(&["commit", "-q", "--allow-empty", "-m", "change"]).exits(0).says("ran as pre-commit\n");
    project.ok(&["hook", "uninstall"]);
    assert!(project.root.join(".git/hooks/pre-commit").is_symlink() && !project.has(".git/hooks.before-llmwiki"));
}
