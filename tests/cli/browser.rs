//! The site in real browsers. What a reader does there is in `tests/browser/site.js`.

use base64::Engine;

use crate::harness::*;
use crate::site::hostile;

const DOT: &str = "R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=";
const NOTES: &str = "---\ntitle: Notes\ntags: [clay-red]\nsee: \"[[long]]\"\nother: unlisted\n---\n# Another heading\n\n\
    ![[parts#Shown]]\n\n> [!warning] Mind the *heat*\n> It burns.\n\n> [!tip]-\n> Folded.\n\n\
    It is ==bright== #clay/red clay.^[An aside.] See ![[a.pdf#page=2]].\n\n- [/] Wedge it\n- [x] Dig it\n\n\
    ![[dot.gif|30]] <img src=\"dot.gif\" width=\"40\">\n\n| Heat |\n|--:|\n| 900<br>950 |\n";
const PARTS: &str =
    "## Shown\n\nOnly this section.\n\n![[#^one]]\n\n![[notes]]\n\n## Rest\n\nNot this.\n\nOnly this block. ^one\n";
const DRAWN: &str = "```mermaid\ngraph LR\nA[Bisque] --> B[Glaze]\nclick A \"javascript:hacked=1\"\n```\n\n\
    $$\\frac{a}{b}$$\n\n```mermaid\ngraph LR\nA[open --> B\n```\n";
const CLAIMS: &str = "# Claims\n\nThe kiln is old. It fires at 900 degrees.^[raw/kiln.md:1]\n\nIt is new.^[raw/new.md:1-2]\n\n\
    There are 77 limits.^[src/limits.rs:1-40]\n";

fn site() -> Project {
    let (project, _) = hostile();
    let filler = "Clay is dug and dried and ground.\n\n".repeat(40);
    let long = format!(
        "# Long\n\n## Start\n\nA retry uses `send_with_backoff`, and the pottery wheel. 颜色很亮，价格很高。\n\n{filler}## End\n\nIt has idempotency.\n"
    );
    let limits = String::from_iter((1..=40).map(|number| format!("const LIMIT_{number}: u32 = {number};\n")));
    project
        .append("llmwiki.toml", "\n[site]\nproperties = [\"see\"]\n")
        .write("raw/kiln.md", format!("{}It fires at 900 degrees.\n", "The kiln is old and wide. ".repeat(60)))
        .write("src/limits.rs", limits)
        .git(&["add", "raw", "src/limits.rs"]);
    project.git(&["commit", "--quiet", "--message", "Sources"]);
    project.git(&["remote", "add", "origin", "git@example.com:team/kiln.git"]);
    project
        .write("raw/new.md", "It is new.\nIt was never committed.\n")
        .write("raw/glazes.md", "# Glazes\n\nThey shine.\n")
        .write("wiki/dot.gif", base64::engine::general_purpose::STANDARD.decode(DOT).unwrap())
        .write("wiki/a.pdf", "%PDF-");
    for (name, text) in
        [("notes", NOTES), ("parts", PARTS), ("drawn", DRAWN), ("guides/claims", CLAIMS), ("guides/long", &long)]
    {
        project.write(&format!("wiki/{name}.md"), text);
    }
    for name in ["2026-01-01", "2026-01-02"] {
        project.write(&format!("wiki/days/{name}.md"), "# Daily\n\n[[hub]]\n");
    }
    for number in 0..110 {
        project.write(&format!("wiki/many/{number}.md"), format!("# 窑炉的温度与时间记录{number}\n\n[[hub]]\n"));
    }
    project.write("wiki/hub.md", "# Hub\n").write("wiki/wow!{a,b}.md", "Odd.\n").ok(&["pin"]);
    project.ok(&["synth", "raw/glazes.md"]);
    project.edit("raw/kiln.md", "900", "950").edit("raw/new.md", "never", "not").ok(&["site", "--history"]);
    project
}

fn read_in(browser: &str, program: &str) {
    let project = site();
    let mut node = project.command("sh");
    let script = format!("{CHECKOUT}/tests/browser/site.js");
    node.args(["-c", r#"exec node "$0" "$1" "$(command -v "$2")" "$PWD/site""#, &script, browser, program]);
    finish(node, "").exits(0);
}

#[test]
#[ignore = "needs the browser, Node and `npm install` in tests/browser"]
fn a_reader_does_every_job_in_chromium() {
    read_in("chrome", "chromium");
}

#[test]
#[ignore = "needs the browser, Node and `npm install` in tests/browser"]
fn a_reader_does_every_job_in_firefox() {
    read_in("firefox", "firefox-esr");
}
