//! Nothing private is published, searched or put into a prompt, wherever the rule that says so stands.

use crate::harness::*;

/// Every private thing holds this, in its name and in its text.
const MARKER: &str = "zebra";
const RULES: &str = "*zebra*\n!*.md\n**/mine/\n**/raw/*zebra*\n";

#[derive(Clone, Copy, Debug)]
enum Layout {
    TopLevel,
    Subfolder,
    Worktree,
    GlobalIgnoreFile,
}

/// An empty root in a repository, with [`RULES`] in force by the way of this layout.
fn rooted(layout: Layout) -> Project {
    let mut project = Project::empty();
    project.write("start.txt", "Start.\n").commit();
    match layout {
        Layout::TopLevel => {
            project.write(".gitignore", RULES);
        }
        Layout::Subfolder => {
            project.write(".gitignore", RULES).write("docs/kb/start.txt", "Start.\n");
            project.root.push("docs/kb");
        }
        Layout::Worktree => {
            project.write(".git/info/exclude", RULES).git(&["worktree", "add", "-q", "../linked"]);
            project.root = project.outside("linked");
        }
        Layout::GlobalIgnoreFile => {
            project.write("../home/.config/git/ignore", RULES);
        }
    }
    project
}

fn planted(layout: Layout) -> Project {
    let project = rooted(layout);
    project
        .write("src/http.rs", HTTP)
        .write("src/zebra.rs", "//! The zebra module keeps its own counsel.\nfn zebra() {}\n");
    project.ok(&["init", "--code", "src"]);
    project.append(".gitignore", "/wiki/index.md\n").write(".llmwikiignore", "wiki/left-out/\n");
    project
        .write("raw/public.md", RETRIES)
        .write("raw/zebra-plan.md", "# Zebra plan\n\nThe zebra budget is doubled for the coming year.\n")
        .write("raw/transcripts/zebra-talk.md", "# Zebra talk\n\nWe agreed that the zebra ships in the spring.\n")
        .write("wiki/mine/zebra-diary.md", "# Zebra diary\n\nDear zebra, on retries. [[public]]\n")
        .write("wiki/zebra-a.md", "---\npublish: false\ntitle: Zebra A\ntags: [zebra]\n---\nZebra.\n")
        .write("wiki/zebra-b.md", "---\ntitle: a: zebra\nDraft: \"true\" # for now\n---\nZebra.\n")
        .write("wiki/zebra-c.md", "+++\ndraft = true\n+++\nZebra.\n")
        .write("wiki/zebra.png", "zebra")
        .write("wiki/left-out/zebra-2.png", "zebra")
        .write("wiki/left-out/drawing.svg", "<svg>zebra</svg>")
        .write("wiki/untitled.md", "%%\n# Zebra title\n%%\n\n## One %% zebra %%\n\n## Two\n\nText.\n\n%% never closed\n\n## Zebra\n")
        .write(
            "wiki/open.md",
            "# Open\n\nSaid.^[raw/transcripts/zebra-talk.md:3] <!-- zebra -->\n\n%%\n## Zebra heading\n%%\n\n## Links\n\n\
             See [[zebra-diary]] and [my notes](mine/zebra-diary.md). ![[zebra.png]] ![zebra](left-out/zebra-2.png) ![](left-out/drawing.svg)\n\n\
             - [Zebra A](zebra-a.md) is about the zebra.\n",
        );
    project.run(&["pin", "wiki/open.md"]).exits(0);
    project.run(&["synth", "--backend", "extract"]).says("Private text went into 2 pages that Git would track");
    project.write("raw/zebra-unwritten.md", "# Zebra to come\n\nText.\n").run(&["synth", "raw/zebra-unwritten.md"]);
    project.edit("raw/transcripts/zebra-talk.md", "spring", "autumn");
    project
}

fn site(project: &Project, flags: &[&str]) -> String {
    project.ok(&[&["site"], flags].concat());
    let files = project.files().into_iter().filter(|(name, _)| name.starts_with("site/"));
    files.map(|(name, text)| format!("{name}\n{text}\n")).collect()
}

#[track_caller]
fn assert_unmarked(text: &str, what: impl std::fmt::Debug) {
    let leaks: Vec<&str> = text.lines().filter(|line| line.to_lowercase().contains(MARKER)).collect();
    assert!(leaks.is_empty(), "{what:?}: {leaks:#?}");
}

#[test]
fn nothing_private_is_in_the_site_in_any_layout() {
    for layout in [Layout::TopLevel, Layout::Subfolder, Layout::Worktree, Layout::GlobalIgnoreFile] {
        let project = planted(layout);
        let published = site(&project, &[]);
        assert_unmarked(&published, layout);
        assert_lacks(&published, "data:image/svg");
        ["A failed call is retried", "my notes", "7 pages were left out"]
            .iter()
            .for_each(|words| assert_has(&published, words));
        project.ok(&["site"]).says("Left out 7 pages").says("wiki/mine/zebra-diary.md: Git ignores it");

        project.page("wiki/quoting.md", "> \"The zebra budget is doubled for the coming year.\"^[raw/zebra-plan.md:3]");
        assert_unmarked(&site(&project, &["--no-evidence"]), layout);
        let everything = site(&project, &["--include-ignored"]);
        assert!(everything.contains("Dear zebra") && !everything.contains("site/wiki/zebra-a.html"));
    }
}

#[test]
fn private_pages_and_code_are_not_searched_or_prompted_in_any_layout() {
    for layout in [Layout::TopLevel, Layout::Subfolder, Layout::Worktree, Layout::GlobalIgnoreFile] {
        let project = planted(layout);
        project.remove("wiki/overview.md").remove("wiki/open.md").ok(&["synth"]);
        let prompts: String = project.tasks().iter().map(|task| project.read(&task.prompt)).collect();
        let found = [&["search", "dear"][..], &["search", "--sources", "counsel"], &["query", "dear counsel"]]
            .map(|search| project.ok(search).stdout);
        for text in [prompts, found.concat(), project.read("wiki/index.md")] {
            assert_lacks(&text, "diary");
            assert_lacks(&text, "zebra.rs");
        }
        project.ok(&["search", "--include-ignored", "dear"]).says("zebra-diary");
        project.run(&["show", "src/zebra.rs"]).exits(2);
    }
}

#[test]
fn only_rules_that_every_clone_has_decide_staleness() {
    for (layout, is_shared) in [
        (Layout::TopLevel, true),
        (Layout::Subfolder, true),
        (Layout::Worktree, false),
        (Layout::GlobalIgnoreFile, false),
    ] {
        let project = rooted(layout);
        project.write("raw/zebra.md", RETRIES).ok(&["init"]);
        project.page("wiki/a.md", "Three.^[raw/zebra.md:3]").remove("raw/zebra.md");
        project.run(&["stale"]).exits(if is_shared { 0 } else { 1 });
    }
}

#[test]
fn what_git_tracks_is_not_private_and_a_wiki_ignored_whole_is_published() {
    let project = rooted(Layout::TopLevel);
    project.write("wiki/mine/a.md", "Tracked.\n").write("wiki/mine/b.md", "Untracked.\n").git(&[
        "add",
        "-f",
        "wiki/mine/a.md",
    ]);
    assert_eq!(each(&project.json(&["site"])["left_out"], "page"), ["wiki/mine/b.md"]);

    let project = rooted(Layout::TopLevel);
    project.append(".gitignore", "/wiki/\n").write("wiki/a.md", "A.\n").write("wiki/mine/b.md", "B.\n");
    assert_eq!(each(&project.json(&["site"])["left_out"], "page"), ["wiki/mine/b.md"]);

    let project = rooted(Layout::TopLevel);
    project.append(".gitignore", "/wiki/*\n!/wiki/a.md\n").write("wiki/a.md", "A.\n").write("wiki/b.md", "B.\n");
    assert_eq!(each(&project.json(&["site"])["left_out"], "page"), ["wiki/b.md"]);
}

#[test]
fn a_rebuild_replaces_only_what_site_wrote_and_only_on_success() {
    let project = Project::new();
    project
        .write("wiki/a.md", "A.\n")
        .write("out/CNAME", "example.com")
        .write("out/.git/HEAD", "ref")
        .ok(&["site", "--out", "out"]);
    let own = ["out/CNAME", "out/.git/HEAD", "out/robots.txt", "out/assets/logo.png", "out/wiki/extra.html"];
    for file in own {
        project.write(file, "Mine.");
    }
    project.rename("wiki/a.md", "wiki/b.md").ok(&["site", "--out", "out"]);
    assert!(own.iter().all(|file| project.read(file) == "Mine.") && !project.has("out/wiki/a.html"));

    project
        .write("wiki/extra.md", "Extra.\n")
        .unchanged_by(&["site", "--out", "out"])
        .exits(2)
        .says("extra.html is in the way");
    if cfg!(unix) {
        let before = project.remove("wiki/extra.md").append("wiki/b.md", "More.\n").files();
        project.run_after("trap '' XFSZ; ulimit -f 8", &["site", "--out", "out"]).exits(2);
        assert_eq!(project.files(), before);
    }
}

#[test]
fn a_site_whose_marker_lists_nothing_loses_its_old_pages_and_keeps_the_users_files() {
    let project = Project::new();
    project
        .write("site/.llmwiki-site", "`llmwiki site` replaces everything in this folder.\n")
        .write("wiki/a.md", "A.\n");
    project.write("site/wiki/gone.html", "").write("site/index.html", "").write("site/robots.txt", "").ok(&["site"]);
    assert_eq!(
        ["wiki/gone.html", "wiki/a.html", "robots.txt"].map(|file| project.has(&format!("site/{file}"))),
        [false, true, true]
    );
}

#[test]
fn no_comment_and_no_name_of_an_unpublished_page_gets_out() {
    let project = Project::new();
    project
        .write("raw/a.md", "# Plan %% zebra %%\n\n%% The zebra comes first in this document. %%\n\nThe plan has three steps in all.\n%%\nzebra one\n%%\n")
        .write("raw/b.md", "---\npublish: false\n---\nThe zebra is not for the site at all.\n")
        .write("raw/zebra-c.md", "The zebra is left out some time later.\n")
        .write("wiki/hidden.md", "---\npublish: false\ntitle: Zebra notes\n---\nText.\n")
        .ok(&["synth", "--backend", "extract"]);
    project
        .page("wiki/cites.md", "Three steps.^[raw/a.md:3-8] Later.^[raw/zebra-c.md:1] Not so.^[raw/b.md:4]")
        .page("wiki/changed.md", "Three steps.^[raw/a.md:5-7]")
        .write("wiki/a.md", "%% press the ` key %% a `b` %% zebra %% `c`\n\n%%\nTo do\n\n    indented %%\n\nShown. %% zebra %%\n")
        .write(
            "wiki/b.md",
            "---\ntitle: B %% zebra %%\ndescription: \"See [[hidden|Zebra notes]] %% zebra %%\"\n---\n\
             See [**Zebra notes**](hidden.md), [Zebra notes][], [[hidden|The Zebra Notes]] and <a href=\"hidden.md\">Zebra notes</a>.\n\n\
             [Zebra notes]: hidden.md\n",
        )
        .commit();
    project.write(".llmwikiignore", "raw/zebra-c.md\n").edit("raw/a.md", "zebra one", "zebra two");
    let published = site(&project, &[]);
    assert_unmarked(&published, "the site");
    ["Shown.", "The plan has three steps"].iter().for_each(|words| assert_has(&published, words));
}

#[test]
fn mv_and_merge_say_when_private_text_becomes_public() {
    let project = rooted(Layout::TopLevel);
    project
        .write("wiki/mine/a.md", "A.\n")
        .write("wiki/b.md", "---\npublish: false\n---\nB.\n")
        .write("wiki/c.md", "C.\n");
    let exposes = |command: &[&str]| project.json(&[command, &["--dry-run"]].concat())["exposes"] == true;
    assert!(exposes(&["mv", "a", "wiki/"]) && exposes(&["merge", "a", "c"]) && exposes(&["merge", "b", "c"]));
    assert!(!exposes(&["mv", "a", "d"]) && !exposes(&["mv", "b", "d"]) && !exposes(&["merge", "c", "b"]));
    project.ok(&["merge", "b", "c"]).says("wiki/b.md is private or unpublished, and wiki/c.md is not");
}
