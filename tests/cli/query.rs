use crate::harness::*;

fn ask(project: &Project, arguments: &[&str]) -> String {
    project.unchanged_by(&[&["query"], arguments].concat()).exits(0).stdout
}

fn function(name: &str, line: &str, filler: usize) -> String {
    let steps = |from: usize| String::from_iter((from..from + filler).map(|at| format!("    step_{at}(state)\n")));
    format!("def {name}(state):\n{}    {line}\n{}\n\n", steps(0), steps(filler))
}

#[test]
fn claims_and_code_share_one_ranking_and_nothing_beside_the_point_is_printed() {
    let project = Project::new();
    let code = "import glaze\nfrom kiln import (\n    fire,\n)\n\n\ndef cool(kiln):\n    # A glaze cracks if the kiln cools fast.\n    wait(hours=12)\n\n\n\
                def glaze_kiln_cracks(): ...\n\n\ndef sweep(floor):\n    floor.dust = 0\n";
    project.write("src/kiln.py", code).ok(&["init", "--code", "src"]);
    let body = "The floor is swept daily.^[src/kiln.py:15-16] Slow cooling keeps the glaze from cracking.^[src/kiln.py:8] \
                It takes 12 hours.^[src/kiln.py:9]\n\n```mermaid\ngraph LR\nglaze --> cracks\n```\n\n- [[other]]: why glaze cracks";
    project.write("wiki/other.md", "Nothing.\n").page("wiki/topics/care.md", body);
    let output = ask(&project, &["why does the glaze crack"]);
    assert_has(&output, "- Slow cooling keeps the glaze from cracking.^[src/kiln.py:8]\n");
    assert_has(&output, "src/kiln.py:7-9  cool\n7| def cool(kiln):\n");
    for beside_the_point in ["swept", "graph", "other", "import", "glaze_kiln_cracks", "dust"] {
        assert_lacks(&output, beside_the_point);
    }
    // A sentence that refers back comes with the one before.
    assert_has(&ask(&project, &["hours"]), "cracking.^[src/kiln.py:8]\n- It takes 12 hours.");
    assert!(ask(&project, &["what does `sweep` do to the glaze"]).starts_with("src/kiln.py:15-16  sweep\n"));
    let hit = &project.json(&["search", "glaze"])["hits"][0];
    assert_eq!(
        [&hit["snippet"], &hit["citations"][0]["path"]],
        ["Slow cooling keeps the glaze from cracking.", "src/kiln.py"]
    );
    project
        .ok(&["search", "graph"])
        .says("No page matches. For the documents and code: llmwiki search --sources -- graph");
}

#[test]
fn passages_are_cut_to_the_budget_and_further_places_are_listed() {
    let project = Project::with_code();
    for at in 0..12 {
        project.write(&format!("src/job{at}.py"), function(&format!("job_{at}"), "refund(state.invoice)", 40));
    }
    let output = ask(&project, &["when is an invoice refunded"]);
    assert!((3_000..=4_200).contains(&output.len()), "{output}");
    assert_has(&output, "src/job0.py:1-82  job_0\n1| def job_0(state):\n…\n");
    assert_has(&output, "42|     refund(state.invoice)\n");
    let listed = output.split_once("More, for `llmwiki show`:\n").unwrap().1;
    project.ok(&["show", listed.split(' ').next().unwrap()]).says("refund(state.invoice)");
    assert!(ask(&project, &["--budget", "1000", "invoice refund"]).len() <= 1_100);
    assert_has(&ask(&project, &["--budget", "0", "invoice refund"]), "refund(state.invoice)");
    assert_lacks(&ask(&project, &["--budget", "60000", "invoice refund"]), "…");
}

#[test]
fn a_question_about_tests_finds_them_first() {
    let project = Project::with_code();
    project.write("src/pay.py", "def refund(invoice):\n    pay(invoice)\n");
    project.write("src/tests/test_pay.py", "def test_refund(invoice):\n    refund(invoice)\n");
    assert!(ask(&project, &["how is an invoice refunded"]).starts_with("src/pay.py"));
    assert!(ask(&project, &["which test covers refunding an invoice"]).starts_with("src/tests/test_pay.py"));
}

#[test]
fn generated_code_is_found_by_name_and_otherwise_last() {
    let project = Project::with_code();
    let tariff = |name: &str| format!("class {name}:\n    tariff = 'night tariff'\n");
    project.write("src/api.py", format!("# Generated: DO NOT EDIT\n{}", tariff("ApiTariff")));
    project.write("src/vendor/lib.py", tariff("LibTariff")).write("src/shop/target/own.py", tariff("Own"));
    project.write("src/web/package.json", "{}").write("src/web/dist/out.py", tariff("OutTariff"));
    project.write("src/big.py", "filler = 1\n".repeat(100_000) + &tariff("BigTariff")).commit();
    for (name, file) in
        [("ApiTariff", "api.py"), ("LibTariff", "vendor/"), ("OutTariff", "web/"), ("BigTariff", "big.py")]
    {
        assert!(ask(&project, &[name]).starts_with(&format!("src/{file}")), "{name}");
    }
    assert!(ask(&project, &["night tariff"]).starts_with("src/shop/target/own.py"));
    assert_eq!(each(&project.json(&["search", "--code", "night tariff"])["hits"], "path")[0], "src/shop/target/own.py");
    let generated = serde_json::json!(["src/api.py", "src/big.py", "src/vendor/lib.py", "src/web/dist/out.py"]);
    assert_eq!(project.json(&["status"])["coverage"]["generated"], generated);
    project.ok(&["synth", "--topic", "Night tariff"]);
    assert_lacks(&project.prompt("wiki/topics/night-tariff.md"), "LibTariff");
}

#[test]
fn a_field_is_found_where_it_is_declared_and_an_unknown_name_is_said_to_be() {
    let project = Project::with_code();
    project.write(
        "src/a.go",
        "package a\n\ntype Command struct {\n\tName string\n\t// Be quiet.\n\tSilenceUsage bool\n}\n",
    );
    project.write("src/b.go", "package a\n\nfunc silenceUsages(c Command) {\n\tc.SilenceUsage = !c.SilenceUsage\n}\n");
    project.write("src/J.java", "class J {\n  static final int JAVA_MAX = 3;\n}\n");
    project.write("src/K.java", "class K {\n  int javaMax() { return J.JAVA_MAX; }\n}\n");
    for (name, place) in
        [("SilenceUsage", "src/a.go:5-6"), ("Command.Name", "src/a.go:4"), ("JAVA_MAX", "src/J.java:2")]
    {
        assert!(ask(&project, &[name]).starts_with(place), "{name}");
    }
    assert!(ask(&project, &["SilenceUsgae"]).starts_with("No page or source has: SilenceUsgae."));
}
