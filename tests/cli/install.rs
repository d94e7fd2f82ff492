use std::process::Command;

use crate::harness::*;

#[test]
#[ignore = "needs zsh and fish"]
fn completions_are_valid_in_each_shell() {
    let project = Project::empty();
    for shell in ["bash", "zsh", "fish"] {
        let script = project.ok(&["completions", shell]).says("maintain").says("confirm-timeout").stdout;
        let mut check = project.command(shell);
        check.arg("-n");
        finish(check, &script).exits(0);
    }
}

#[test]
fn the_package_holds_every_file_that_is_built_in() {
    let mut list = Command::new(env!("CARGO"));
    list.current_dir(CHECKOUT).args(["package", "--list", "--allow-dirty", "--offline"]);
    let packaged = finish(list, "").exits(0).stdout.replace('\\', "/");
    for folder in ["src", "prompts", ".claude/commands"] {
        let entries = walkdir::WalkDir::new(format!("{CHECKOUT}/{folder}")).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            assert_has(&packaged, &file.path().strip_prefix(CHECKOUT).unwrap().to_string_lossy().replace('\\', "/"));
        }
    }
}
