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
            "# Open\n\nSaid. <!-- zebra -->\n\n%%\n## Zebra heading\n%%\n\n## Links\n\n\
             See [[zebra-diary]] and [my notes](mine/zebra-diary.md). ![[zebra.png]] ![zebra](left-out/zebra-2.png) ![](left-out/drawing.svg)\n\n\
             - [Zebra A](zebra-a.md) is about the zebra.\n",
        );
    project.page("wiki/said.md", "Said.^[raw/transcripts/zebra-talk.md:3]");
    project.run(&["synth", "--backend", "extract"]).says(r#"share = ["raw/transcripts", "raw/zebra-plan.md"]"#);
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
        ["A failed call is retried", "my notes", "8 pages were left out"]
            .iter()
            .for_each(|words| assert_has(&published, words));
        project.ok(&["site"]).says("Left out 8 pages").says("wiki/mine/zebra-diary.md: Git ignores it");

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
        project.remove("wiki/overview.md").remove("wiki/open.md").remove("wiki/said.md").ok(&["synth"]);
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
fn mv_and_merge_keep_what_is_made_from_private_files_out_of_git() {
    let project = with_a_private_page();
    project.write("wiki/c.md", "C.\n");
    project.unchanged_by(&["mv", PRIVATE_PAGE, "wiki/"]).exits(2).says("share");
    project.unchanged_by(&["merge", PRIVATE_PAGE, "c"]).exits(2);
    project.ok(&["mv", PRIVATE_PAGE, "wiki/private/plan.md"]);
}

const PRIVATE_PAGE: &str = "wiki/private/sources/transcripts/zebra.md";

fn with_a_private_page() -> Project {
    let project = Project::new();
    project.write("raw/transcripts/zebra.md", "# Zebra\n\nThe zebra ships in the spring, says nobody else.\n").commit();
    project.ok(&["synth"]).says(r#"share = ["raw/transcripts"]"#);
    project.land(PRIVATE_PAGE, "It ships in the spring, with [[Stripes]].^[raw/transcripts/zebra.md:3]");
    project
}

#[test]
fn a_wiki_of_private_sources_works_whole_and_is_shared_by_one_setting() {
    let project = with_a_private_page();
    project.write("raw/transcripts/more.md", "# More\n\nThe stripes are painted on by hand.\n").ok(&["synth"]);
    project.land(
        "wiki/private/sources/transcripts/more.md",
        "[[Stripes]] are painted, see [[zebra]].^[raw/transcripts/more.md:3]",
    );
    assert_eq!(project.stages(&[]), ["topic wiki/private/topics/stripes.md"]);
    project.land("wiki/private/topics/stripes.md", "They are painted on.^[raw/transcripts/more.md:3]");
    project.ok(&["search", "painted"]).says("wiki/private/topics/stripes.md");
    assert_has(&project.read("wiki/private/index.md"), "[Stripes](topics/stripes.md)");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.assert_clean();

    project.prepend("llmwiki.toml", "share = [\"raw/transcripts\"]\n").ok(&["synth"]);
    assert_has(&project.read("wiki/index.md"), "[Stripes](topics/stripes.md)");
    let published = site(&project, &[]);
    assert_has(&published, "It ships in the spring");
    assert_lacks(&published, "says nobody else");
}

#[test]
fn a_page_stays_off_the_site_when_its_source_is_removed_or_the_build_is_in_a_clone() {
    let project = Project::new();
    project.write("raw/a.md", "---\npublish: false\n---\nThe zebra is not for the site at all.\n");
    project
        .write("raw/b.md", "The zebra was for the site at first.\n")
        .write("raw/c.md", "The zebra lies on one machine only.\n");
    project.ok(&["synth", "--backend", "extract"]);
    project.git(&["init", "-q"]);
    project.write(".git/info/exclude", "raw/c.md\n").prepend("raw/b.md", "---\npublish: false\n---\n").commit();
    project.remove("raw/a.md").remove("raw/b.md").commit();
    assert_unmarked(&site(&project, &[]), "removed");
    assert_unmarked(&site(&project.cloned(), &[]), "cloned");
}

#[test]
fn the_site_has_the_states_that_status_has() {
    let project = Project::with_code();
    project.write("wiki/hidden.md", "---\npublish: false\n---\nText.\n");
    project
        .page("wiki/a.md", "Three.^[src/http.rs:3]\n\n## Contradictions\n\n- [[hidden]] says 3 too.^[src/http.rs:3]");
    project
        .page("wiki/b.md", "<!-- a note -->\n\nAs [[hidden]] has it, 77 times.^[src/http.rs:3] Three.^[src/http.rs:3]");
    project.ok(&["site", "--no-evidence"]);
    let (health, claims) = (project.read("site/health.html"), &project.json(&["status"])["claims"]);
    assert_eq!((project.state("wiki/a.md").as_str(), &claims["unsupported"]), ("contradicted", &1.into()));
    ["1 contradicted", "1 unsupported", &format!("{} cited", claims["cited"])]
        .iter()
        .for_each(|it| assert_has(&health, it));
    assert_has(&project.read("site/wiki/b.html"), "has it, 77 times.</p><ul>");
}

#[test]
fn the_name_of_a_private_document_that_supersedes_another_is_not_published() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES).page("wiki/a.md", "Three times.^[raw/retries.md:3]");
    project
        .write("raw/transcripts/zebra.md", "# Zebra\n\nFour.\n")
        .write("raw/zebra-2.md", "---\npublish: false\n---\nFive.\n");
    project.commit().unchanged_by(&["supersede", "raw/retries.md", "raw/transcripts/zebra.md"]).exits(2);
    assert_unmarked(&site(&project, &[]), "uncited");
}

#[test]
fn a_credential_in_a_document_is_refused_by_add_and_by_the_hook() {
    let project = Project::new();
    let text = format!("# Keys\n\nThe token is {}.\n", fake_token());
    std::fs::write(project.outside("keys.md"), &text).unwrap();
    project.commit().unchanged_by(&["add", "../keys.md"]).exits(1).says("keys.md").says("credential");
    project.write("raw/keys.md", text).git(&["add", "-A"]);
    project.run(&["lint", "--staged"]).exits(1).says("raw/keys.md:3");
}

#[test]
fn a_credential_is_found_in_a_conversion_an_original_and_any_encoding() {
    let (project, token) = (Project::new(), fake_token());
    std::fs::write(project.outside("a.html"), format!("<p>It is {token} today.</p>")).unwrap();
    project.commit().unchanged_by(&["add", "../a.html"]).exits(1).says("credential");
    project.write("raw/latin.txt", [b"caf\xe9 ", token.as_bytes()].concat());
    project.write("raw/b.html", format!("<p>{}</p>", token.replace('_', "&#95;"))).git(&["add", "-A"]);
    project.run(&["lint", "--staged"]).exits(1).says("raw/latin.txt").says("raw/b.html");
}

#[test]
fn the_hook_refuses_the_moved_conversion_of_a_private_original_and_passes_over_private_pages() {
    let project = Project::new();
    project.append(".gitignore", "*.html\n").commit().write("raw/a.html", format!("<p>{RETRIES}</p>"));
    project.ok(&["synth", "--backend", "extract"]);
    project.rename("raw/a.html", "raw/b/a.html").rename("raw/a.html.md", "raw/b/a.html.md").git(&["add", "-A"]);
    let output = project.run(&["lint", "--staged"]).exits(1).says("it holds the text of raw/b/a.html");
    assert_lacks(&output.stdout, "wiki/private");
}

#[test]
fn a_source_that_becomes_private_leaves_pending_prompts_and_uncommitted_pages() {
    let project = Project::with_documents(5);
    project.commit().write("raw/zebra.md", "# Zebra\n\nThe zebra is bought in the spring of next year.\n");
    project.ok(&["synth"]);
    for task in project.tasks() {
        project.land(&task.page, &format!("So.^[raw/{}:3]", task.page.rsplit('/').next().unwrap()));
    }
    project.ok(&["synth"]);
    assert_has(&project.prompt("wiki/overview.md"), "zebra");
    project.write(".git/info/exclude", "zebra.md\n").ok(&["synth"]);
    assert_unmarked(&project.prompt("wiki/overview.md"), "the outline's prompt");
    project.write("wiki/mine.md", "See [this](zebra.md).\n").run(&["lint", "--fix"]);
    assert_lacks(&project.read("wiki/mine.md"), "raw/");
}
