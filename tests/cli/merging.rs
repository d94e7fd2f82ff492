//! Branches that each ran the documented round, and are then merged.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::harness::*;

const PAGE: &str = "wiki/limits.md";
const CODE: &str = "src/limits.py";
const NAMES: [&str; 6] = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"];

/// Each function returns a number, and the page has a sentence on each, three to a line.
fn team() -> Project {
    let project = Project::with_code();
    let function = |(name, at)| format!("# On {name}.\n\n\ndef {name}():\n    # Of {name}.\n    return {at}0\n\n\n");
    project.write(CODE, String::from_iter(NAMES.iter().zip(11..).map(function)));
    let sentence = |(name, at): (&&str, usize)| {
        format!("The {name} limit is {at}0.^[{CODE}:{name}]{}", if at == 13 { "\n\n" } else { " " })
    };
    project.page(PAGE, String::from_iter(NAMES.iter().zip(11..).map(sentence)).trim_end()).ok(&["lint", "--fix"]);
    project.commit();
    project
}

/// Lands a refresh if the page is stale, with these words replaced.
fn round(project: &Project, rewordings: &[(String, String)]) {
    if !project.stages(&[PAGE]).is_empty() {
        let body = rewordings.iter().fold(project.shown(PAGE), |body, (old, new)| body.replace(old, new));
        project.land(PAGE, &body);
    }
    project.ok(&["lint", "--fix", "--keep-lines"]);
}

fn set_limit(project: &Project, old: usize, new: usize) -> (String, String) {
    project.edit(CODE, &format!("return {old}"), &format!("return {new}"));
    (format!("is {old}."), format!("is {new}."))
}

/// Runs each side on a branch of its own, and merges them.
fn merge(project: &Project, theirs: impl FnOnce(), ours: impl FnOnce()) -> Output {
    project.git(&["checkout", "-qb", "theirs"]);
    theirs();
    project.commit().git(&["checkout", "-q", "main"]);
    ours();
    project.commit().try_git(&["merge", "--no-edit", "--no-verify", "theirs"])
}

/// By each claim's text.
fn states(project: &Project) -> BTreeMap<String, String> {
    let claims = &project.json(&["claims", PAGE])["claims"];
    each(claims, "text").into_iter().zip(each(claims, "state")).collect()
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Edit {
    /// Lines are added above a function.
    Shift,
    /// A function changes, and its claim still holds.
    Comment,
    /// Its number changes, and so does its claim.
    Value,
    /// Its number changes after the round, so its claim is left stale.
    Late,
}

fn work(project: &Project, edits: &[(usize, Edit)]) {
    let mut rewordings = Vec::new();
    for &(at, edit) in edits {
        let (name, limit) = (NAMES[at], (11 + at) * 10);
        if edit == Edit::Shift {
            project.edit(CODE, &format!("# On {name}."), &format!("import {name}\n\n# On {name}."));
        } else if edit == Edit::Comment {
            project.edit(CODE, &format!("# Of {name}."), &format!("# Of {name},\n    # at most."));
        } else if edit == Edit::Value {
            rewordings.push(set_limit(project, limit, limit + 1));
        }
    }
    round(project, &rewordings);
    for (at, _) in edits.iter().filter(|(_, edit)| *edit == Edit::Late) {
        set_limit(project, (11 + at) * 10, (11 + at) * 10 + 2);
    }
}

#[test]
fn random_pairs_of_branches_merge_and_no_stale_claim_turns_fresh() {
    let start = team();
    (0..32u64).into_par_iter().for_each(|seed| {
        let draw =
            |what: usize, below: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&[what as u8], seed) as usize % below;
        let mut order = Vec::from_iter(0..NAMES.len());
        order.sort_by_key(|at| draw(*at, 1_000));
        let kinds = [Edit::Shift, Edit::Comment, Edit::Late, Edit::Shift, Edit::Comment, Edit::Value, Edit::Value];
        let edits =
            Vec::from_iter(order.iter().take(2 + draw(10, 4)).map(|at| (*at, kinds[draw(20 + at, kinds.len())])));
        let (theirs, ours) = edits.split_at(edits.len() / 2);
        let (project, has_driver) = (Project::copy_of(&start.root), draw(11, 2) == 0);
        let changes_prose = edits.iter().any(|(_, edit)| *edit == Edit::Value);
        if changes_prose && has_driver {
            project.ok(&["hook", "install"]);
        }
        let merged = merge(&project, || work(&project, theirs), || work(&project, ours));
        if changes_prose && !has_driver {
            project.ok(&["lint", "--fix", "--keep-lines"]);
        } else {
            assert_eq!(merged.code, 0, "seed {seed}, {edits:?}\n{}", project.read(PAGE));
        }
        let expected = NAMES.iter().enumerate().map(|(at, name)| {
            let has = |edit| edits.contains(&(at, edit));
            let limit = (11 + at) * 10 + usize::from(has(Edit::Value));
            (format!("The {name} limit is {limit}."), if has(Edit::Late) { "stale" } else { "cited" }.to_owned())
        });
        assert_eq!(states(&project), expected.collect(), "seed {seed}, {edits:?}");
    });
}

#[test]
fn a_branch_that_only_moves_code_changes_no_file_of_the_wiki() {
    let project = team();
    work(&project, &[(0, Edit::Shift)]);
    assert_eq!(project.git(&["status", "--short"]), format!(" M {CODE}\n"));
    assert_eq!(project.ok(&["lint", "--fix", "--json"]).json()["fixed"], serde_json::json!([PAGE]));
}

#[test]
fn only_a_sentence_that_both_changed_is_left_in_conflict_and_keeping_both_settles() {
    for has_driver in [true, false] {
        let project = team();
        if has_driver {
            project.ok(&["hook", "install"]);
        }
        let side = |limit: usize, words: &str| {
            let other = set_limit(&project, limit, limit + 1);
            round(&project, &[other, ("bravo limit".into(), format!("bravo {words}"))]);
        };
        merge(&project, || side(110, "cap"), || side(130, "quota")).exits(1);
        project.run(&["lint", "--fix"]).exits(1).says("merge-conflict");
        let page = project.read(PAGE);
        let conflict = &page[page.find("<<<<<<<").unwrap()..page.rfind(">>>>>>>").unwrap()];
        assert_eq!(
            conflict,
            "<<<<<<< ours\nThe bravo quota is 120.[^limits-2]\n=======\nThe bravo cap is 120.[^limits-2]\n"
        );
        let kept = page.split_inclusive('\n').filter(|line| !line.starts_with(['<', '=', '>']));
        project.write(PAGE, String::from_iter(kept)).ok(&["lint", "--fix", "--strict"]);
        assert!(
            ["The alpha limit is 111.", "The charlie limit is 131."].iter().all(|it| states(&project)[*it] == "cited")
        );
    }
}

#[test]
fn keeping_both_sides_of_gits_own_conflict_settles() {
    let project = team();
    let side = |at| {
        work(&project, &[(at, Edit::Shift)]);
        project.ok(&["lint", "--fix"]);
    };
    merge(&project, || drop(project.prepend(CODE, "import os\n").ok(&["lint", "--fix"])), || side(3)).exits(1);
    let page = project.read(PAGE);
    project
        .write(PAGE, String::from_iter(page.split_inclusive('\n').filter(|line| !line.starts_with(['<', '=', '>']))));
    project.ok(&["lint", "--fix", "--strict"]);
    project.unchanged_by(&["lint", "--fix"]);
    assert_eq!(project.read(PAGE).matches("limits-4").count(), 3);
}

#[test]
fn citations_that_two_branches_added_under_one_id_both_survive() {
    let project = team();
    project.ok(&["hook", "install"]);
    let add = |after: &str, sentence: &str| {
        project.edit(PAGE, after, &format!("{after} {sentence}")).ok(&["pin"]);
    };
    merge(
        &project,
        || add("110.[^limits-1]", &format!("It opens the file.^[{CODE}:1]")),
        || add("160.[^limits-6]", &format!("It comes last.^[{CODE}:41]")),
    )
    .exits(0);
    assert_has(&project.shown(PAGE), &format!("It opens the file.^[{CODE}:1]"));
    assert_has(&project.shown(PAGE), &format!("It comes last.^[{CODE}:41]"));
    project.assert_clean();
}

#[test]
fn a_note_written_against_the_old_code_does_not_come_to_rest_on_the_other_branchs_new_pin() {
    let additions = [
        ("The alpha limit", "It is never more. The alpha limit"),
        ("- It is a count.\n", "- It is a count.\n- It is never more.\n"),
    ];
    for ((old, new), has_driver) in additions.into_iter().flat_map(|addition| [(addition, true), (addition, false)]) {
        let project = team();
        let list = "\n\nOn alpha:[^limits-1]\n\n- It is a count.\n\n[^limits-1]:";
        project.edit(PAGE, "\n\n[^limits-1]:", list).commit();
        if has_driver {
            project.ok(&["hook", "install"]);
        }
        let theirs = || {
            project
                .edit(PAGE, old, new)
                .edit(PAGE, "type: topic", "type: topic # Ask first.\n# Twice.")
                .edit(PAGE, "160.", "160 too.");
            project.edit(PAGE, "foxtrot limit", "foxtrot cap").edit(PAGE, "charlie limit", "charlie cap");
        };
        merge(&project, theirs, || work(&project, &[(0, Edit::Value)]));
        project.ok(&["lint", "--fix", "--keep-lines"]);
        assert_eq!(states(&project)["It is never more."], "uncited", "{}", project.read(PAGE));
        ["# Ask first.", "# Twice."].iter().for_each(|comment| assert_has(&project.read(PAGE), comment));
        project.unchanged_by(&["lint", "--fix", "--keep-lines"]);
    }
}
