//! Prettier and mdformat, run over a wiki.

use crate::harness::*;

const PAGE: &str = "wiki/sources/kiln-firing-notes-of-the-workshop.md";
const DOCUMENT: &str = "raw/kiln-firing-notes-of-the-workshop.md";
const NOTES: &str = "# Kiln\n\nThe kiln fires at 900 degrees, and the glaze cools slowly overnight behind a door that stays shut.\n\
                     Shelves hold 12 mugs or 4 plates.\n窑炉在九百度烧制，釉料在夜间缓慢冷却。\n\n    kiln({heat: 900})\n";
const FIRING: &str = "The kiln fires at 900 degrees";
const BODY: &str = "<!-- description: How the *kiln* is fired, cooled & loaded, at more length than one line of the index has room for. -->
Firing
------
The kiln fires at *900* degrees, and the glaze cools __slowly__ overnight behind a [[kiln door|door]] that stays shut.^[DOC:3] A shelf holds mugs_and_plates.^[DOC:4]

> \"The kiln fires at 900 degrees, and the glaze cools slowly overnight behind a door that stays shut.\"^[DOC:3]

### Loading
A shelf holds:^[DOC:4]

* 12 mugs
* 4 plates

|Ware|*Count*|
|-|-|
|mugs|12^[DOC:4]|

窑炉在九百度烧制，釉料在夜间缓慢冷却，窑炉在九百度烧制，釉料在夜间缓慢冷却，窑炉在九百度烧制，釉料在夜间缓慢冷却。^[DOC:5]

It is set so:^[DOC:7]

```js
kiln({heat: 900})
```
";

#[test]
#[ignore = "needs prettier, and mdformat with its frontmatter, footnote and gfm plugins"]
fn a_formatter_changes_no_state_verdict_or_author_and_both_checks_pass() {
    for formatter in ["prettier --write", "prettier --prose-wrap always --write", "mdformat", "mdformat --wrap 60"] {
        let project = Project::new();
        let format = |command: &str| {
            let mut shell = project.command("sh");
            shell.args(["-c", &format!("{command} wiki")]);
            finish(shell, "").exits(0);
        };
        let check = || format(&format!("{} --check", formatter.replace(" --write", "")));
        project
            .write(DOCUMENT, NOTES)
            .page("wiki/topics/kiln-door.md", &format!("It stays shut.^[{DOCUMENT}:3]"))
            .ok(&["synth", "raw"]);
        project.land(PAGE, &BODY.replace("DOC", DOCUMENT)).ok(&["verify", PAGE]);
        let count =
            project.record(PAGE).split("\"claims\":").nth(1).unwrap().lines().next().unwrap().matches("v1:").count();
        let quotes = |claim: usize| [FIRING, "Shelves hold 12 mugs or 4 plates.", FIRING].get(claim).copied();
        let verdict = |claim: usize| serde_json::json!({"claim": claim + 1, "supported": quotes(claim).is_some(), "quote": quotes(claim)});
        let verdicts = serde_json::json!({"verdicts": Vec::from_iter((0..count).map(verdict))});
        project.complete(&project.task(PAGE), &verdicts.to_string()).exits(0);
        project.append("llmwiki.toml", "[rules]\nunsupported-claim = \"info\"\n").ok(&["lint", "--fix", "--strict"]);
        let states = || each(&project.json(&["claims"])["claims"], "state");
        let (before, record) = (states(), project.record(PAGE));

        format(formatter);
        assert_eq!(states(), before, "{formatter}\n{}", project.read(PAGE));
        project.unchanged_by(&["lint", "--fix", "--strict"]).exits(0);
        project.unchanged_by(&["pin"]);
        assert_eq!(project.record(PAGE), record);

        project.prepend(DOCUMENT, "\n").ok(&["lint", "--fix"]);
        assert_lacks(&project.read(PAGE), "#L3)");
        check();

        // Nothing on the page has become a person's, so a writer may replace it all.
        project.ok(&["synth", "--force", PAGE]);
        project.land(PAGE, &format!("It is hot.^[{DOCUMENT}:4]"));
        assert_has(&project.read("wiki/index.md"), "(topics/kiln-door.md)");
    }
}
