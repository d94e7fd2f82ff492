use crate::harness::*;

fn bare() -> Project {
    let project = Project::empty();
    project.write("raw/retries.md", RETRIES);
    project
}

#[test]
fn each_error_is_found_on_its_line() {
    for (page, expected) in [
        ("---\ntype: x\ntitle: a: b\n---\n[[nowhere]]\n", &["3 bad-frontmatter", "5 broken-link"][..]),
        ("---\na: &x [1]\nb: *x\n---\n", &["2 bad-frontmatter"]),
        ("Text.\n\nA.^[raw/retries.md:1-999] B.^[raw/none.md:1] C.[^undefined]\n", &["3 bad-citation"; 3]),
        (
            "> Always retry a billing error.^[raw/retries.md:4]\n\n> Uncited words.\n",
            &["1 unsupported-quote", "1 unpinned-citation"],
        ),
        (&format!("One.\n\n    {}\n", fake_token()), &["3 secret"]),
        ("One.\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", &["2 merge-conflict"]),
        ("---\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> other\n---\n", &["2 merge-conflict"]),
        ("```\n<<<<<<< HEAD\n>>>>>>> other\n```\nAn aside.^[not a citation] A note.[^1]\n\n[^1]: Mine.\n", &[]),
        ("\0", &["1 unreadable-page"]),
    ] {
        let expected: Vec<String> = expected.iter().map(|finding| format!("wiki/a.md:{finding}")).collect();
        assert_eq!(bare().write("wiki/a.md", page).findings(), expected, "{page}");
    }
}

#[test]
fn the_wiki_as_a_whole_is_checked() {
    let (project, task) = Project::staged();
    let long = "word ".repeat(30);
    project
        .write("wiki/a.md", "# Same\n[[b]]")
        .write("wiki/b.md", "# same!\n")
        .write("wiki/c.md", &long)
        .write("wiki/d.md", &long);
    project.write(".llmwiki-pending-prompts/00000000-0000-4000-8000-000000000000.md", "");
    let expected = [
        ".llmwiki-pending-prompts/00000000-0000-4000-8000-000000000000.md:1 stray-prompt",
        "wiki/b.md:1 duplicate-page",
        "wiki/d.md:1 duplicate-page",
        "wiki/index.md:1 index-outdated",
        &format!("{}:6 pending-page", task.page),
    ];
    assert_eq!(project.findings(), expected);
    assert_eq!(project.unchanged_by(&["lint", "--json"]).exits(0).rules("info"), ["orphan-page"; 3]);
    project.run(&["lint", "--strict"]).exits(1);
}

#[test]
fn uncited_claims_count_only_on_our_own_pages() {
    let (project, task) = Project::staged();
    let claim = "This sentence has more than eight words and no citation.\n";
    project
        .write("wiki/theirs.md", claim)
        .land(&task.page, &format!("Cited.^[raw/retries.md:3]\n\n{claim}"))
        .ok(&["lint", "--fix"]);
    assert_eq!(project.findings(), [format!("{}:8 uncited-claim", task.page)]);
}

#[test]
fn levels_are_set_by_rule_by_glob_and_by_comment() {
    let project = bare();
    let settings = "[rules]\nbroken-link = \"warning\"\n\n[[overrides]]\npaths = [\"wiki/drafts/**\"]\nrules = { broken-link = \"off\" }\n";
    project
        .write("llmwiki.toml", settings)
        .write("wiki/drafts/deep/a.md", "[[no]]")
        .write("wiki/b.md", "[[no]]\n<!-- llmwiki-disable broken-link -->");
    project
        .write("wiki/c.md", "<!-- llmwiki-disable-next-line secret, broken-link -->\n[[no]]\n[[no]]\n")
        .ok(&["lint"]);
    assert_eq!(project.findings(), ["wiki/c.md:3 broken-link"]);
}

#[test]
fn paths_narrow_a_run() {
    let project = bare();
    project.write("wiki/good.md", "Fine.^[raw/retries.md:3]").write("wiki/bad.md", "[[no]]");
    project.ok(&["lint", "wiki/good.md"]);
    project.ok(&["lint", "raw/retries.md"]).says("wiki/good.md:1");
    project.run(&["lint", "wiki/typo.md"]).exits(2).says("there is no file wiki/typo.md");
    Project::new().ok(&["lint"]).says("nothing was checked");
}

#[test]
fn thousands_of_findings_do_not_flood_the_terminal() {
    let project = bare();
    project.write("wiki/a.md", (0..3000).map(|number| format!("[[missing-{number}]]\n")).collect::<String>());
    assert!(project.run(&["lint"]).exits(1).says("and 2980 more").stdout.lines().count() < 40);
    assert!(project.run(&["lint", "--all"]).stdout.lines().count() > 3000);
}

#[test]
fn github_and_sarif_name_files_from_the_top_of_the_repository() {
    let project = Project::empty();
    project.write("docs/wiki/a, b.md", "\n[[100%]]").commit();
    let annotation = "::error file=docs/wiki/a%2C b.md,line=2,title=broken-link::wiki/a, b.md:2: the link to \"100%25\" leads nowhere%0A";
    project.run(&["-C", "docs", "lint", "--format", "github"]).exits(1).says(annotation);
    let sarif = project.run(&["-C", "docs", "lint", "--format", "sarif"]).exits(1).json();
    let result = &sarif["runs"][0]["results"][1];
    assert_eq!(result["ruleId"], "broken-link");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "docs/wiki/a,%20b.md");
}

#[test]
fn fix_settles_in_one_run() {
    let project = Project::new();
    project
        .write("wiki/a.md", "---\ntitle: Retries: a \"guide\"\n---\nText.\n")
        .write("wiki/b.md", "[[Retries: a guide]]\n");
    project.ok(&["lint", "--fix", "--strict"]);
    assert_eq!(project.read("wiki/a.md"), "---\ntitle: \"Retries: a \\\"guide\\\"\"\n---\nText.\n");
    assert_eq!(project.read("wiki/b.md"), "[[a|Retries: a guide]]\n");
    project.unchanged_by(&["lint", "--fix"]);
}

#[test]
fn branches_that_touch_different_pages_merge_cleanly() {
    let project = Project::new();
    let write = |name: &str, text: &str| {
        project.write(&format!("raw/{name}.md"), text).ok(&["synth"]);
        let body = format!("<!-- description: {text} -->\n{text}^[raw/{name}.md:1]");
        project.land(&format!("wiki/sources/{name}.md"), &body).commit();
    };
    write("a", "First a.");
    write("b", "First b.");
    project.git(&["checkout", "-qb", "side"]);
    write("a", "Second a.");
    write("c", "First c.");
    project.git(&["checkout", "-q", "main"]);
    write("b", "Second b.");
    write("d", "First d.");
    project.git(&["merge", "-q", "side", "-m", "merge"]);
    assert_eq!(project.findings(), ["wiki/index.md:1 index-outdated"]);
    project.ok(&["lint", "--fix", "--strict"]);
    assert_eq!(project.read("wiki/index.md").matches("* [").count(), 4);
    assert_eq!(project.read("wiki/log.md").matches("## ").count(), 1);
    project.unchanged_by(&["synth"]);
}
