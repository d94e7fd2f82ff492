use crate::harness::*;

const PAGE: &str = "wiki/notes/links.md";

fn vault() -> Project {
    let project = Project::empty();
    project.write("wiki/a.md", "# A\n\n## Rate limits!\n\n## Rate limits!\n\nText. ^block-1\n\n<a id=\"spot\"></a>\n");
    project.write("wiki/dir/My Page.md", "---\ntitle: The Long Title\naliases: [Nickname]\n---\n");
    for path in [
        "wiki/Node.js.md",
        "wiki/C# basics.md",
        "wiki/cafe\u{301}.md",
        "wiki/cat-food.md",
        "wiki/x/same.md",
        "wiki/y/same.md",
    ] {
        project.write(path, "");
    }
    project.write("assets/x.png", "").write("LICENSE", "");
    project
}

/// Each line of the page names, after `//`, the rule that it should break.
#[track_caller]
fn assert_marked(page: &str) {
    let marked = page
        .lines()
        .enumerate()
        .filter_map(|(at, line)| Some(format!("{PAGE}:{} {}", at + 1, line.split_once(" // ")?.1)));
    assert_eq!(vault().write(PAGE, page).findings(), marked.collect::<Vec<_>>());
}

#[test]
fn every_form_resolves() {
    assert_marked(
        "---\nrelated: [\"[[a]]\", \"[[My Page|x]]\"]\nup: [[a]]\n---\n\
         [[a|label]] [[a | label]] [[A]] [[a.md]] [[dir/my page]] [[wiki/dir/My Page]] [[../a]] [[x/same]]\n\
         [[a#Rate limits!]] [[a#rate limits]] [[a#A#Rate limits]] [[a#^block-1]] [[#Own]] [x](#own)\n\
         ![[x.png|100]] [[Node.js]] [[C# basics]] [[Café]] [[LICENSE]]\n\
         [x](../a.md#rate-limits) [x](../a.md#rate-limits-1) [x](../a.md#spot) [x](../dir/) [x](../café.md)\n\
         [x](../dir/My%20Page.md) [x](../dir/My Page.md) [x](<../dir/My Page.md>) [x](dir/My%20Page.md)\n\
         [x](/a.md) [x](wiki/a.md) ![x](../../assets/x.png) [x](https://example.com/a.md) [x](mailto:a@example.com) [x][ref]\n\n\
         [ref]: ../a.md\n\n## Own\n\n| one | two |\n|---|---|\n| [[a\\|x]] | [[a|x]] |\n",
    );
}

#[test]
fn each_fault_gives_one_finding() {
    assert_marked(
        "---\nup: \"[[nowhere]]\" # // broken-link\n---\n\
         [[cat]] // broken-link\n\
         [[nowhere#Heading]] // broken-link\n\
         [x](../A.md) // broken-link\n\
         [x](../../../outside.md) // broken-link\n\
         ![[y.png]] // broken-link\n\
         [[a#Limits]] // broken-anchor\n\
         [[a#^other]] // broken-anchor\n\
         [x](../a.md#rate-limits-2) // broken-anchor\n\
         [[The long title]] // loose-link\n\
         [[nickname]] // loose-link\n\
         [[Cat Food]] // loose-link\n\
         [[same]] // ambiguous-link\n\
         `[[no]]` $[[no]]$ <!-- [[no]] --> %% [[no]] %%\n\n```\n[[no]]\n```\n",
    );
}

#[test]
fn a_slip_of_the_pen_gets_a_suggestion() {
    vault().write(PAGE, "[[cat-fodo]]").run(&["lint"]).exits(1).says("did you mean wiki/cat-food.md");
}

#[test]
fn fix_tightens_loose_links_and_keeps_their_words() {
    let project = vault();
    project
        .write(
            PAGE,
            "---\nup: \"[[Nickname]]\"\n---\n[[Cat Food]], [[nickname|it]]\n\n| h |\n|---|\n| [[Cat Food]] |\n",
        )
        .ok(&["lint", "--fix"]);
    let fixed = "---\nup: \"[[My Page|Nickname]]\"\n---\n[[cat-food|Cat Food]], [[My Page|it]]\n\n| h |\n|---|\n| [[cat-food\\|Cat Food]] |\n";
    assert_eq!(project.read(PAGE), fixed);
    project.unchanged_by(&["lint", "--fix", "--strict"]).exits(0);
}
