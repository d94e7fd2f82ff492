use proptest::prelude::*;

use super::*;
use crate::evidence::citations::stored::Form;
use crate::evidence::pins::pin::{Pin, PinKind};
use crate::wiki::{Anchor, StoredCitation};
use crate::workspace::Clock;

/// Pins `lines` of `old`, and checks the pin against `new`.
fn drift(old: &str, lines: Lines, new: &str) -> (CitationState, Option<Lines>) {
    drift_in("raw/a.md", PinKind::Lines, old, lines, new)
}

pub fn drift_in(path: &str, kind: PinKind, old: &str, lines: Lines, new: &str) -> (CitationState, Option<Lines>) {
    let path = RelPath::from(path);
    let pin = Pin::new(&LineIndex::new(&path, &Text::new(old.into())), lines);
    let pin = pin.clone().following(&Pin { kind, context: pin.context.filter(|_| kind == PinKind::Parsed), ..pin });
    assert_eq!(Pin::parse(&pin.to_string()).as_ref(), Some(&pin));
    let stored = StoredCitation { pin: Some(pin.to_string()), ..StoredCitation::new(Anchor::Listed, None, None) };
    let citation = Citation { form: Form::Stored(&stored), path: Some(path.clone()), lines: Some(lines) };
    let mut checked = CheckedCitation::new(citation);
    let workspace = Workspace::at(env!("CARGO_MANIFEST_DIR").as_ref(), Clock::System).unwrap();
    checked.check_in(&workspace, &File::new(&path, &Ok(Text::new(new.into()))));
    (checked.state, checked.now.map(|now| now.lines))
}

/// The same, for files written as one character a line.
fn sketch(old: &str, (start, end): (usize, usize), new: &str) -> String {
    let file = |letters: &str| letters.chars().map(|letter| format!("line {letter}\n")).collect::<String>();
    let (state, now) = drift(&file(old), Lines::new(start, end), &file(new));
    format!("{state} {}", now.map_or("?".into(), |now| now.to_string()))
}

#[test]
fn only_relative_indentation_counts() {
    let (old, lines) = ("if a:\n  b\nc\n", Lines::new(1, 3));
    assert_eq!(drift(old, lines, "if a: \r\n  b\r\nc").0, CitationState::Intact);
    assert_eq!(drift(old, lines, "\tif a:\n\t  b\n\tc\n").0, CitationState::Moved);
    assert_eq!(drift(old, lines, "if a:\n  b\n  c\n").0, CitationState::Changed);
}

#[test]
fn a_twin_does_not_stand_in_for_an_edited_passage() {
    assert_eq!(sketch("abXcdeXfg", (3, 3), "abYcdeXfg"), "changed 3");
    assert_eq!(sketch("abXcdeXfg", (3, 3), "abcdeXfg"), "changed ?");
    assert_eq!(sketch("abXcdeXfg", (3, 3), "abXcdeYfg"), "intact 3");
    assert_eq!(sketch("abXcdeXfg", (7, 7), "1234abXcdeXfg"), "moved 11");
}

#[test]
fn a_new_copy_does_not_stand_in_for_an_edited_passage() {
    assert_eq!(sketch("abcXdefghijklmn", (4, 4), "abcYdefghijXklmn"), "changed 4");
    assert_eq!(sketch("abcXdefghijklmn", (4, 4), "abcdefghijXklmn"), "moved 11");
}

#[test]
fn an_edited_passage_is_found_where_it_now_stands() {
    assert_eq!(sketch("abcXYZdef", (4, 6), "123abcX4YZdef"), "changed 7-10");
    assert_eq!(sketch("abcXYZdef", (4, 6), "123abc45def"), "changed 7-8");
    assert_eq!(sketch("XYZdef", (1, 3), "123X4Zdef"), "changed 4-6");
    assert_eq!(sketch("abX", (3, 3), "12abY"), "changed 5");
    assert_eq!(sketch("X", (1, 1), "Y"), "changed 1");
}

#[test]
fn nothing_that_slid_into_place_is_taken_for_it() {
    assert_eq!(sketch("abcXYZdef", (4, 6), "abcdef"), "changed ?");
    assert_eq!(sketch("abcXYZdef", (4, 6), "abc123456"), "changed ?");
    assert_eq!(sketch("abcXYZdef", (4, 6), "123456789"), "changed ?");
    assert_eq!(sketch("abcXYZdef", (4, 6), "abef"), "changed ?");
}

#[test]
fn text_that_is_commented_out_has_changed() {
    let cases = [
        ("a.js", "a();\nretry(3, 40);\nb();\n", "/*", "*/"),
        ("a.py", "a()\nretry(3, 40)\nb()\n", "\"\"\"", "\"\"\""),
        ("a.c", "int a;\nint retries = 3;\nint b;\n", "#if 0", "#endif"),
        ("a.md", "\nIt is tried three times.\n\nEnd.\n", "<!--", "-->"),
    ];
    for (name, old, opening, closing) in cases {
        let cited = old.lines().nth(1).unwrap();
        let new = old.replace(cited, &format!("{opening}\n{cited}\n{closing}"));
        assert_eq!(drift_in(name, PinKind::Parsed, old, Lines::new(2, 2), &new).0, CitationState::Changed, "{name}");
    }
}

#[test]
fn bodies_that_swap_their_names_have_changed_and_whole_definitions_have_moved() {
    let state = |name, old: String, (start, end), new: String| {
        drift_in(name, PinKind::Parsed, &old, Lines::new(start, end), &new).0
    };
    let code = |a, b| format!("def read():\n    {a}\n\ndef write():\n    {b}\n\ndef close():\n    pass\n");
    let (open, deny) = ("return open_for_everyone()", "raise Forbidden(403)");
    assert_eq!(state("a.py", code(open, deny), (2, 2), code(deny, open)), CitationState::Changed);
    let prose = |a, b| format!("# Linux\n\n{a}\n\n# Windows\n\n{b}\n\n# End\n");
    let (yes, no) = ("It is fully supported.", "Nobody has run it there.");
    assert_eq!(state("a.md", prose(yes, no), (3, 3), prose(no, yes)), CitationState::Changed);
    let [a, b, c] = ["def a():\n    return first()\n", "def b():\n    pass\n", "def c():\n    raise Last\n"];
    assert_eq!(state("a.py", [a, b, c].concat(), (1, 2), [c, b, a].concat()), CitationState::Moved);
}

#[derive(Clone, Debug)]
enum Edit {
    Insert(prop::sample::Index),
    Delete(prop::sample::Index),
    Rewrite(prop::sample::Index),
}

fn edit() -> impl Strategy<Value = Edit> {
    let at = any::<prop::sample::Index>;
    prop_oneof![at().prop_map(Edit::Insert), at().prop_map(Edit::Delete), at().prop_map(Edit::Rewrite)]
}

fn apply(lines: &mut Vec<String>, edits: &[Edit]) {
    for (number, edit) in edits.iter().enumerate() {
        let length = lines.len();
        match edit {
            Edit::Insert(at) => lines.insert(at.index(length + 1), format!("inserted {number}")),
            Edit::Delete(at) if length > 0 => drop(lines.remove(at.index(length))),
            Edit::Rewrite(at) if length > 0 => lines[at.index(length)] += " rewritten",
            _ => {}
        }
    }
}

/// Lines drawn from a few, as braces and blanks repeat in real code.
fn filler(most: usize) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(prop_oneof!["[ ]{0,2}[a-c}]?", "[a-z]{12}"], 0..most)
}

fn joined(parts: &[&[String]]) -> String {
    parts.concat().iter().map(|line| format!("{line}\n")).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn edits_outside_a_span_never_make_it_stale(
        mut above in filler(20), inner in filler(5), mut below in filler(20),
        edits in prop::array::uniform2(prop::collection::vec(edit(), 0..8)),
    ) {
        let span = [vec!["the cited line".to_owned()], inner].concat();
        let (old, was) = (joined(&[&above, &span, &below]), Lines::new(above.len() + 1, above.len() + span.len()));
        apply(&mut above, &edits[0]);
        apply(&mut below, &edits[1]);
        let (state, now) = drift(&old, was, &joined(&[&above, &span, &below]));
        prop_assert!(state.holds());
        prop_assert_eq!(now, Some(Lines::new(above.len() + 1, above.len() + span.len())));
    }

    #[test]
    fn edits_inside_a_span_always_do(
        above in filler(20), inner in filler(5), below in filler(20), edit in edit(), has_twin: bool,
    ) {
        let (first, last) = (["the first line".to_owned()], ["the last line".to_owned()]);
        let mut edited = inner.clone();
        apply(&mut edited, &[edit]);
        prop_assume!(edited != inner);
        let twin = if has_twin { [&first[..], &inner, &last].concat() } else { Vec::new() };
        let [old, new] = [&inner, &edited].map(|inner| joined(&[&above, &first, inner, &last, &below, &twin]));
        let was = Lines::new(above.len() + 1, above.len() + inner.len() + 2);
        prop_assert_eq!(drift(&old, was, &new).0, CitationState::Changed);
    }
}
