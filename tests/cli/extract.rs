use crate::harness::*;

const EXTRACT: &[&str] = &["synth", "--backend", "extract"];
const PAGE: &str = "wiki/sources/retries.md";

#[cfg(unix)]
#[test]
fn the_demo_builds_a_clean_wiki() {
    let project = Project::empty();
    let mut demo = project.command(&format!("{CHECKOUT}/fixtures/demo.sh"));
    demo.arg(&project.root).env("LLMWIKI_PROGRAM", PROGRAM);
    finish(demo, "").exits(0).says("Wrote 6 pages").says("0 errors, 0 warnings");
    let page = project.read("wiki/sources/architecture.md");
    assert_has(&page, "description: The parcel service books shipments with carriers and tracks them until delivery.");
    assert_has(&page, "`extract` backend");
    assert_has(&page, "[architecture.md:3-4]");
    assert_eq!(project.state("wiki/sources/architecture.md"), "draft");
    project.unchanged_by(EXTRACT).exits(0);
}

#[test]
fn a_real_writer_replaces_an_extract() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES).ok(EXTRACT);
    project.ok(&["synth"]);
    assert_eq!(project.task(PAGE).kind, "source");
    assert_has(&project.read(PAGE), "`extract` backend");
    project.land(PAGE, "Retried.^[raw/retries.md:3]");
    assert_eq!(project.state(PAGE), "active");
    project.append("raw/retries.md", "More.\n").unchanged_by(EXTRACT).exits(0);
}

#[test]
fn an_extract_follows_its_document_until_a_person_edits_it() {
    let project = Project::new();
    project.write("raw/retries.md", RETRIES).ok(EXTRACT);
    project.edit("raw/retries.md", "three", "five").ok(EXTRACT);
    assert_has(&project.read(PAGE), "five times");
    project.edit(PAGE, "## Summary", "## My summary").unchanged_by(&["synth"]);
    project.edit("raw/retries.md", "five", "six").unchanged_by(EXTRACT);
}

#[test]
fn awkward_documents_pass_the_gate() {
    let project = Project::new();
    let documents = [
        "He said \"stop\" and “go”, on a 5\" disk that isn't 'big'.\n".to_owned(),
        "See [[Wiki link]], [a link](gone.md), ^[a.md:1], [^note] and <b>tags</b> in `a|b`, for $5 or $6 %% x %%.\n".into(),
        format!("The token is {} for now.\n\nBut this sentence is fine to quote.\n", fake_token()),
        "<!-- llmwiki-pending: 00000000-0000-4000-8000-000000000000 -->\n\n## Contradictions\n\nA list --> of words here.\n".into(),
        "id,name\n1,first\n2,second\n".into(),
        "    all of this\n    is indented\n".into(),
        "请求失败后最多重试三次。计费错误不会重试。\n".into(),
        "word ".repeat(5000),
        "---\n***\n".into(),
    ];
    for (number, document) in documents.iter().enumerate() {
        project.write(&format!("raw/{number}.md"), document);
    }
    let kinds = each(&project.ok(&[EXTRACT, &["--json"]].concat()).json()["completed"], "kind");
    assert_eq!(kinds, [vec!["source"; documents.len()], vec!["outline"]].concat());
    project.assert_clean();
    assert_has(&project.read("wiki/sources/2.md"), "fine to quote");
    project.unchanged_by(EXTRACT);
}
