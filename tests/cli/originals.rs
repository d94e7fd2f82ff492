//! From a citation to the original, and from one conversion of it to the next.

use crate::add::{pdf, printed};
use crate::harness::*;
use crate::office::MAIL;

const PAGE: &str = "wiki/sources/paper.md";

fn paper(heat: &str) -> Vec<u8> {
    let second =
        ["Each firing is held steady by the work of the Kiln-", &format!("Master at {heat} degrees for six hours.")];
    pdf(&[&printed(&["The KilnMaster is a controller."]), &printed(&second)], "")
}

/// With the paper outside the root, as `../paper.pdf`.
fn beside_a_paper() -> Project {
    let project = Project::new();
    std::fs::write(project.outside("paper.pdf"), paper("900")).unwrap();
    project
}

#[test]
fn a_citation_gives_its_page_and_links_to_a_kept_original() {
    let (project, page) = (beside_a_paper(), "wiki/sources/paper-pdf.md");
    project.ok(&["add", "--keep", "../paper.pdf"]).says("raw/paper.pdf.md").says("kept as raw/paper.pdf");
    project.unchanged_by(&["add", "../paper.pdf"]).says("Already had 1 document");
    project.ok(&["synth"]);
    project.land(page, "A firing is held at 900 degrees.^[raw/paper.pdf.md:11]").assert_clean();
    assert_has(&project.read(page), " · [p. 2](../../raw/paper.pdf#page=2)\n");
    project.ok(&["show", "raw/paper.pdf.md:11"]).says("(p. 2 of raw/paper.pdf#page=2)");
    assert_eq!(project.json(&["claims", page])["claims"][0]["in_originals"][0]["place"], "p. 2");
    project.ok(&["mv", page, "wiki/paper.md"]);
    assert_has(&project.read("wiki/paper.md"), " · [p. 2](../raw/paper.pdf#page=2)\n");
    project.assert_clean();

    project.ok(&["site"]);
    assert!(!project.has("site/files/raw/paper.pdf"));
    project.ok(&["site", "--originals"]).says("Published 1 file whole\n  raw/paper.pdf");
    assert_has(
        &project.read("site/wiki/paper.html").replace("&#x2f;", "/"),
        "files/raw/paper.pdf#page=2\">Open the original at p. 2</a>",
    );
    assert!(project.has("site/files/raw/paper.pdf"));
    project.append(".gitignore", "*.pdf\n").ok(&["site", "--originals"]);
    assert!(!project.has("site/files/raw/paper.pdf"));

    project.write("raw/paper.pdf", paper("950")).ok(&["status"]).says("changed: raw/paper.pdf, since raw/paper.pdf.md");
}

#[test]
fn an_original_elsewhere_is_watched_and_can_be_kept_later() {
    let project = beside_a_paper();
    project.ok(&["add", "../paper.pdf"]);
    project.ok(&["synth"]);
    project.land(PAGE, "A firing is held at 900 degrees.^[raw/paper.md:11]");
    assert_has(&project.read(PAGE), "#L11) · p. 2\n");
    project.ok(&["add", "--keep", "../paper.pdf"]).says("raw/paper.md is now raw/paper.pdf.md");
    assert_has(&project.read(PAGE), " · [p. 2](../../raw/paper.pdf#page=2)\n");
    assert_eq!(project.state(PAGE), "active");
    assert!(!project.stages(&[]).iter().any(|page| page.starts_with("wiki/sources/")));

    std::fs::write(project.outside("paper.pdf"), paper("950")).unwrap();
    assert_eq!(each(&project.json(&["status"])["changed_originals"], "conversion"), ["raw/paper.pdf.md"]);
    project.ok(&["add", "--refresh", "../paper.pdf"]).says("Updated 1 document");
    assert_eq!(project.state(PAGE), "stale");
}

#[test]
fn an_older_conversion_stays_until_it_is_asked_for_and_then_citations_follow_their_words() {
    let old = "---\nx-llmwiki-origin: paper.pdf\n---\n\n<!-- page 1 -->\n\nThe KilnMaster is a controller.\n\n<!-- page 2 -->\n\n\
        Each firing is held steady\nby the work of the Kiln-Master\nat 900 degrees for six hours.\n";
    let project = Project::new();
    project.write("paper.pdf", paper("900")).write("raw/paper.md", old).ok(&["synth"]);
    project.land(PAGE, "A firing is held at 900 degrees.^[raw/paper.md:12-13]");
    let (changed, quoting) = (project.commit().cloned(), project.cloned());
    quoting.page("wiki/quote.md", "> by the work of the Kiln-Master^[raw/paper.md:12]").ok(&["pin"]);
    quoting.ok(&["add", "--reconvert"]);
    assert_eq!(quoting.state("wiki/quote.md"), "stale");
    for arguments in [&["add", "paper.pdf"][..], &["add", "--refresh", "paper.pdf"]] {
        project.ok(arguments).says("Already had 1 document");
        assert_eq!(project.read("raw/paper.md"), old);
    }
    project.ok(&["add", "--reconvert"]).says("The citations of 1 page followed their words");
    assert_has(&project.read("raw/paper.md"), "by the work of the KilnMaster at 900");
    assert_has(&project.read(PAGE), "raw/paper.md#L11)");
    assert_eq!(project.state(PAGE), "active");
    project.unchanged_by(&["add", "--reconvert", "raw/paper.md"]);

    changed.write("paper.pdf", paper("950")).run(&["add", "--reconvert"]).exits(1).says("may have changed");
    assert_eq!(changed.read("raw/paper.md"), old);
    changed.ok(&["add", "--reconvert", "paper.pdf"]);
    assert_eq!(changed.state(PAGE), "stale");
}

#[test]
fn a_corrected_conversion_is_replaced_only_by_force() {
    let project = Project::new();
    project.write("raw/paper.pdf", paper("900")).ok(&["synth"]);
    project
        .edit("raw/paper.pdf.md", "controller", "regulator")
        .run(&["add", "--reconvert"])
        .exits(1)
        .says("edited by hand");
    project.ok(&["add", "--reconvert", "--force"]);
    assert_has(&project.read("raw/paper.pdf.md"), "controller");
    assert!(project.files().iter().any(|(path, text)| path.contains("history") && text.contains("regulator")));
}

#[test]
fn an_email_that_a_page_cites_as_it_is_stays_a_document() {
    let project = Project::new();
    project.write("raw/old.eml", MAIL).page("wiki/heat.md", "It is about heat.^[raw/old.eml:2]").ok(&["pin"]);
    project.write("raw/new.eml", MAIL.replace("Heat", "Cold")).ok(&["synth"]);
    assert!(project.has("raw/new.eml.md") && !project.has("raw/old.eml.md"));
    assert_eq!(project.tasks().iter().filter(|task| task.page.contains("sources/new")).count(), 1);
}
