use crate::harness::*;

fn found(project: &Project, arguments: &[&str]) -> Vec<String> {
    each(&project.ok(&[&["search", "--json"], arguments].concat()).json()["hits"], "path")
}

#[test]
fn a_page_is_found_once_it_lands_with_its_best_claim_and_state() {
    let (project, task) = Project::staged();
    assert_eq!(found(&project, &["retries"]), [""; 0]);
    project.complete(&task, "## Calls\n\nThree tries.^[raw/retries.md:3]\n\n## Money\n\nA **billing** error is final.^[raw/retries.md:4]").exits(0);
    project.edit("raw/retries.md", "Never", "Always");
    let hit = project.unchanged_by(&["search", "--json", "billed"]).json()["hits"][0].clone();
    assert_eq!([&hit["path"], &hit["state"], &hit["snippet"]], [&task.page, "stale", "A billing error is final."]);
    assert_eq!(hit["highlights"], serde_json::json!([{ "start": 2, "end": 9 }]));
    let passage = project.shown(&format!("{}:{}-{}", task.page, hit["start"], hit["end"]));
    assert_eq!(passage, "A **billing** error is final.[^retries-2]\n");
    project.ok(&["mark", &task.page, "archived"]);
    project.ok(&["search", "billing"]).says("No page matches");
}

#[test]
fn titles_weigh_more_and_each_file_is_listed_once() {
    let project = Project::new();
    project.write(
        "wiki/a.md",
        "---\ntitle: Storage\n---\nIt has a cache.\n\n# More\n\nOther words stand here, a cache too.\n",
    );
    project.write("wiki/b.md", "---\ntitle: Cache\n---\nIt is quick.\n").write("wiki/c.md", "Nothing.\n");
    assert_eq!(found(&project, &["caching"]), ["wiki/b.md", "wiki/a.md"]);
    assert_eq!(found(&project, &["cache", "--limit", "1"]), ["wiki/b.md"]);
}

#[test]
fn identifiers_and_unspaced_scripts_are_searched() {
    let project = Project::with_code();
    project
        .write("src/a.js", "function parseConfig() {}\n")
        .write("src/b.py", utf16("def parse_config():\r\n  pass\r\n"));
    project
        .write("raw/中文.md", "失败的请求会重试三次。\n")
        .write("raw/j.md", "失敗したリクエストは再試行されます。\n");
    for query in ["parse_config", "parseConfig", "config parsing"] {
        let mut paths = found(&project, &["--sources", query]);
        paths.sort();
        assert_eq!(paths, ["src/a.js", "src/b.py"]);
    }
    project.write("raw/k.md", "가마는 서울에서 만들었다.\n").write("raw/l.md", "서버가 느리다.\n");
    assert_eq!(found(&project, &["--sources", "서울"]), ["raw/k.md"]);
    assert_eq!(found(&project, &["--sources", "重试"]), ["raw/中文.md"]);
    assert_eq!(found(&project, &["--sources", "リクエスト"]), ["raw/j.md"]);
}

#[test]
fn no_credential_is_shown() {
    let project = Project::with_code();
    let line = format!("deploy with {}\n", fake_token());
    project.write("src/deploy.sh", &line).write("src/.env", "deploy=hidden\n").write("wiki/a.md", &line);
    for arguments in [&["search", "--sources", "deploy"][..], &["search", "deploy"], &["query", "deploy"]] {
        let output = project.ok(arguments).says("[REDACTED]");
        assert_lacks(&output.stdout, &fake_token());
        assert_lacks(&output.stdout, "hidden");
    }
}

#[test]
fn a_query_packs_pages_with_todays_citations_and_sources() {
    let project = Project::with_code();
    project.page("wiki/topics/delay.md", "The backoff doubles.^[src/http.rs:5-7]").prepend("src/http.rs", "\n").edit(
        "src/http.rs",
        "1 <<",
        "2 <<",
    );
    let output = project.unchanged_by(&["query", "How long is the backoff?"]).exits(0);
    output
        .says("[stale]")
        .says("The backoff doubles.^[src/http.rs:6-8]")
        .says("was written: ^[src/http.rs:6-8]")
        .says("6| fn backoff");
}

#[test]
fn a_saved_answer_is_a_page_that_goes_stale() {
    let (project, page) = (Project::with_code(), "wiki/answers/which-status-is-fatal.md");
    let save = ["query", "--save", "Which status is fatal?"];
    project.page("wiki/topics/errors.md", "One status is fatal.^[src/http.rs:9-11]").ok(&save).says(page);
    assert_eq!(project.tasks().len(), 1);
    assert_has(&project.prompt(page), "- Question: Which status is fatal?");
    assert_has(&project.prompt(page), "One status is fatal.^[src/http.rs:9-11]");
    project.unchanged_by(&save);
    project.land(page, "402.^[src/http.rs:10]").unchanged_by(&save).says("up to date");
    assert_eq!(project.edit("src/http.rs", "402", "403").state(page), "stale");
    project.unchanged_by(&["query", "--save", "Whither zebras?"]).says("no source says anything");
}
