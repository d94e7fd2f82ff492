use super::*;

fn merged(base: &str, ours: &str, theirs: &str) -> String {
    merge_page(&RelPath::from("wiki/a.md"), Some(base), ours, theirs).unwrap().text
}

#[test]
fn different_sentences_of_one_line_merge() {
    assert_eq!(
        merged("A is one. B is two.\n", "A is six. B is two.\n", "A is one. B is ten.\n"),
        "A is six. B is ten.\n"
    );
    assert_eq!(merged("A is one.\n", "A is one. B is new.\n", "A is six.\n"), "A is six. B is new.\n");
    assert_eq!(
        merged("A is one. B is two.\n\nC.\n", "A is one.\n\nC.\n", "A is six. B is two.\n\nC.\n"),
        "A is six.\n\nC.\n"
    );
    assert_eq!(
        merged("A is one. B is two.\n", "A is\none. B is\ntwo.\n", "A is one. B is ten.\n"),
        "A is\none. B is ten.\n"
    );
    assert_eq!(merged("- a\n", "- a\n- b\n", "- a\n- c\n"), "- a\n- b\n- c\n");
    assert_eq!(merged("Aa.\r\nBb.\r\n", "Aa is.\r\nBb.\r\n", "Aa.\nBb is.\n"), "Aa is.\r\nBb is.\r\n");
}

#[test]
fn only_the_sentence_that_both_changed_is_in_conflict() {
    assert_eq!(
        merged("One is. Two is. Six is.\n", "One was. Two was. Six is.\n", "One is. Two will be. Six will be.\n"),
        "One was.\n<<<<<<< ours\nTwo was.\n=======\nTwo will be.\n>>>>>>> theirs\nSix will be.\n"
    );
    assert_eq!(merged("Aa. Bb.\n", "Aa.\n", "Aa. Cc.\n"), "Aa.\n<<<<<<< ours\n=======\nCc.\n>>>>>>> theirs\n");
}

#[test]
fn an_indented_line_of_code_is_a_change() {
    let block = |code: &str| format!("```py\n{code}\n```\n");
    assert_eq!(merged(&block("a\nb"), &block("a\n  b"), &block("c\nb")), block("c\n  b"));
}

#[test]
fn keys_merge_one_by_one_and_lists_item_by_item() {
    let page = |keys: &str| format!("---\n{keys}\n---\nText.\n");
    assert_eq!(
        merged(
            &page("title: A\ntags: [a, b]"),
            &page("title: A\ntags: [a, c]\nown: 1 # kept"),
            &page("title: B\ntags: [a, b, d]")
        ),
        page("title: B\ntags: [a, c, d]\nown: 1 # kept")
    );
    assert_eq!(
        merged(&page("title: A\nx: 1"), &page("title: B\nx: 1"), &page("title: C\nx: 2")),
        page("<<<<<<< ours\ntitle: B\n=======\ntitle: C\n>>>>>>> theirs\nx: 2")
    );
}

#[test]
fn with_no_ancestor_no_difference_in_prose_is_guessed_at() {
    let merged = merge_page(&RelPath::from("wiki/a.md"), None, "Aa. Bb.\n", "Aa.\n").unwrap();
    assert!(merged.has_conflicts);
}

#[test]
fn markers_give_back_both_sides() {
    let sides = markers::sides("a\n<<<<<<< HEAD\nb\n||||||| 1\nc\n=======\nd\n>>>>>>> x\ne\n").unwrap();
    assert_eq!([sides.base.unwrap(), sides.ours, sides.theirs], ["a\nc\ne\n", "a\nb\ne\n", "a\nd\ne\n"]);
    assert!(markers::sides("<<<<<<< HEAD\nb\n=======\n").is_none());
}
