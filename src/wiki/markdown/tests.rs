use proptest::prelude::*;

use super::*;
use crate::source::Lines;
use crate::source::markdown::{Dialect, parse};

fn targets(body: &str) -> Vec<&str> {
    scan(body).links.iter().map(|link| &body[link.target_range.clone()]).collect()
}

fn cited(body: &str) -> Vec<String> {
    let places = scan(body).marks.into_iter().flat_map(|mark| match mark.kind {
        MarkKind::Marker(places) => places,
        MarkKind::Footnote(_) => Vec::new(),
    });
    places
        .map(|place| {
            format!("{}@{}", place.path, place.lines.given().map(|lines| lines.to_string()).unwrap_or_default())
        })
        .collect()
}

fn quoted(body: &str) -> Vec<&str> {
    scan(body).quotes.iter().map(|quote| &body[quote.range.clone()]).collect()
}

#[test]
fn every_form_of_link() {
    assert_eq!(targets("[[a|x]] [[b | x]] [[c#H]] ![[d.png|100]] [[Node.js]]"), ["a", "b", "c#H", "d.png", "Node.js"]);
    assert_eq!(targets("| h | h |\n|---|---|\n| [[a\\|x]] | [[b|x]] |\n"), ["a", "b"]);
    assert_eq!(targets("[x](a%20b.md \"t\") [x](<c d.md>) [x](e f (g).md#h) [*x*][r]\n\n[r]: i.md\n").len(), 4);
    assert_eq!(targets("[x](e f (g).md#h) [![i](j.png)](k.md)"), ["e f (g).md#h", "k.md", "j.png"]);
}

#[test]
fn what_only_looks_like_a_link() {
    for body in [
        "`[[a]]`\n\n    [[b]]\n\n```\n[x](c.md)\n```",
        "$[[a]]$ <!-- [[b]] --> %% [[c]]\n\n[x](d.md) %%",
        "<!--\n[[a]]\n\n[x](b.md)\n-->",
        "if [[ -f x ]] then [[1, 2], [3, 4]] \\[[a]] [[{{date}}]] a[0](some words)",
    ] {
        assert_eq!(targets(body), [""; 0], "{body}");
    }
}

#[test]
fn prices_are_not_maths() {
    let maths = |body: &'static str| Vec::from_iter(scan(body).maths.into_iter().map(|range| &body[range]));
    assert_eq!(
        maths("So $x^2$, the $n$th and $2 + y$.\n\n$$\n[a](b)\n$$"),
        ["$x^2$", "$n$", "$2 + y$", "$$\n[a](b)\n$$"]
    );
    for body in [
        "It costs $5/$25.",
        "From $8B in [[t]] ($14B).",
        "$5 in [it](a.md), or 6$.",
        "5$/month or 50$/year",
        "Lunch ($$) at [[a]], dinner ($$$)",
        "| $5 | x | 6$ |\n|-|-|-|",
        "Set $HOME and/$PATH",
        "\\$a\\$ `$b$`",
    ] {
        assert_eq!(maths(body), [""; 0], "{body}");
    }
}

#[test]
fn every_form_of_marker() {
    assert_eq!(
        cited("A.^[a/__init__.py:1-2] B.^[app/[id]/p.tsx#L3-L4](see)"),
        ["a/__init__.py@1-2", "app/[id]/p.tsx@3-4"]
    );
    assert_eq!(cited("^[a.md:1, 5-6; b.md] ^[Makefile:3]"), ["a.md@1", "a.md@5-6", "b.md@", "Makefile@3"]);
    assert_eq!(cited("^[raw/Smith, John (2).md:7] costs $5^[a.md:1] or US$6"), ["raw/Smith, John (2).md@7", "a.md@1"]);
    assert_eq!(cited("^[An aside.] ^[See John 3:16] `^[a.md:1]` \\^[a.md:1] ^[https://a.b/c.html]"), [""; 0]);
}

#[test]
fn any_path_survives_as_a_marker() {
    let with_colon = (!cfg!(windows)).then_some("raw/a:1");
    for path in
        ["raw/a].md", "raw/a.md, b.md", "raw/`x`.md", "raw/a^b.md", "raw/笔记 1.md"].into_iter().chain(with_colon)
    {
        let [read] = &cited(&marker(&path.into(), Some(Lines::new(2, 3))))[..] else { panic!("{path}") };
        assert_eq!(percent_encoding::percent_decode_str(read).decode_utf8_lossy(), format!("{path}@2-3"));
    }
}

#[test]
fn blockquotes_are_quotes() {
    assert_eq!(quoted("> As it says, \"never retry\".^[a.md:1]"), ["never retry"]);
    assert_eq!(quoted("> One\n> two.^[a.md:1]\n> Three.^[a.md:5]\n> — The author"), ["One\n> two.", "Three."]);
    assert_eq!(quoted("> \"He said \"no\" to it.\"^[a.md:1]"), ["He said \"no\" to it."]);
    assert_eq!(quoted("> \"A 5\" disk is big.\"^[a.md:1]"), ["A 5\" disk is big."]);
    assert_eq!(quoted("> Use the 'fast' mode.^[a.md:1]"), ["Use the 'fast' mode."]);
    assert_eq!(quoted("> [!NOTE]\n> Not a quote."), [""; 0]);
}

#[test]
fn inline_quotes_need_five_words_and_a_citation() {
    assert_eq!(
        quoted("It says “one two three four five” and \"just four words here\".^[a.md:1]"),
        ["one two three four five"]
    );
    assert_eq!(quoted("It says \"one two three four five^[a.md:1]\"."), ["one two three four five"]);
    assert_eq!(quoted("It says \"one two three four five\"."), [""; 0]);
    assert_eq!(quoted("It's `\"a b c d e\"` and the users' [x](y.md \"a b c d e\").^[a.md:1]"), [""; 0]);
    assert_eq!(quoted("文档说“请求失败后最多重试三次”。^[a.md:1]"), ["请求失败后最多重试三次"]);
}

#[test]
fn syntax_inside_a_cited_quote_is_text() {
    let found = scan("> \"See [[a]], [b](b.md), ^[c.md:1] and [^d] here.\"^[e.md:1]");
    assert_eq!((found.links.len(), found.marks.len(), found.quoted_syntax.len()), (0, 1, 4));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_body_scans(parts in prop::collection::vec(prop::sample::select(vec![
        "[[", "]]", "[", "]", "(", ")", "](", "^[", "[^", "]:", "a.md", ":1", "|", "\\", "`", "```", "\n", "\n\n", "\r\n",
        "> ", "- ", "# ", "\"", "“", "”", "'", "é", "字", " ", "a b c d e", "<!--", "-->", "%%", "$", "!", "<", ">", "—",
        "|---|", "\t", "*",
    ]), 0..40)) {
        let body = parts.concat();
        let found = scan(&body);
        let links = found.links.iter().flat_map(|link| [&link.range, &link.target_range].into_iter().chain(&link.label));
        for range in links.chain(found.quotes.iter().map(|quote| &quote.range)) {
            prop_assert!(body.get(range.clone()).is_some());
        }
        let page = crate::wiki::Page::of_body(&"a.md".into(), body);
        page.version();
        page.claims();
    }

    #[test]
    fn escaped_text_is_only_text(text in "[a-c \\[\\]()^*_`<>!&;#$%|\\\\.:]{0,30}") {
        let body = format!("x {} x", escape(&text));
        let shown: String = parse(&body, Dialect::Page)
            .filter_map(|event| if let pulldown_cmark::Event::Text(text) = event { Some(text.into_string()) } else { None })
            .collect();
        prop_assert_eq!(shown, format!("x {} x", text.trim()));
        prop_assert!(scan(&body).links.is_empty() && scan(&body).marks.is_empty());
    }
}

#[test]
fn any_quotation_marks_make_a_quote() {
    let pairs =
        ["» «", "” ”", "„ “", "‹ ›", "『 』", "“ \"", "\" ”", "« ”", "＂ ＂", "&quot; &quot;", "\\\" \\\"", "<q> </q>"];
    for (open, close) in pairs.map(|pair| pair.split_once(' ').unwrap()) {
        let body = format!("It says {open}one two three four five{close}, we hear.^[a.md:1]");
        assert_eq!(quoted(&body.clone()), ["one two three four five"], "{body}");
    }
    assert_eq!(quoted("Il dit « a b c d e », puis.^[a.md:1]"), [" a b c d e "]);
    assert_eq!(quoted("It says “a b c d e.^[a.md:1] More."), ["a b c d e."]);
    assert_eq!(quoted("It says 'the users' calls b c d'.^[a.md:1]"), ["the users' calls b c d"]);
    assert_eq!(quoted("See [\"a b c d e\"](x.md).^[a.md:1]"), ["a b c d e"]);
    assert_eq!(quoted("It says:^[a.md:1]\n\n- \"a b c d e\"\n\nAnd \"f g h i j\"."), ["a b c d e"]);
    assert_eq!(quoted("It says:^[a.md:1]\n\n|x|\n|-|\n|\"a b c d e\"|\n"), ["a b c d e"]);
    assert_eq!(quoted("A 5\" disk and the \" sign are one two three.^[a.md:1]"), [""; 0]);
}

#[test]
fn all_of_a_blockquote_is_quoted_but_its_attribution() {
    for (body, quotes) in [
        ("> Always use the \"safe\" flag.^[a.md:1]", &["Always use the \"safe\" flag."][..]),
        ("> \"One\" and errors are retried.^[a.md:1]", &["\"One\" and errors are retried."]),
        ("> One\n> — and errors are retried.^[a.md:1]", &["One\n> — and errors are retried."]),
        ("> One. — The retry policy, p. 3^[a.md:1]", &["One."]),
        ("> **User:** \"One\"\n> **Agent:** \"Two\" (line 3)^[a.md:1]", &["One", "Two"]),
        ("> [!quote] A title\n> One.^[a.md:1]", &["One."]),
        ("> [!cite] One.^[a.md:1]", &["One."]),
        ("<blockquote>One.^[a.md:1]</blockquote>", &["One."]),
        ("<blockquote class=\"x\">\n\nOne.\n\nTwo.\n\n</blockquote>^[a.md:1]", &["One.\n\nTwo.\n\n</blockquote>"]),
    ] {
        assert_eq!(quoted(body), quotes, "{body}");
    }
}

#[test]
fn no_sentence_ends_within_quotation_marks_or_a_short_form() {
    for body in [
        "He wrote \"Stop. No retry. Ever.\" and left.",
        "Das gilt z. B. für Kunden bzw. Partner am 3. Oktober.",
        "См. рис. 3, т. е. Москва и г. Казань.",
        "See Roe v. Wade in vol. II for all excl. Windows.",
    ] {
        let found = scan(body);
        assert_eq!(sentences(body, &found, &found.blocks[0]).len(), 1, "{body}");
    }
}
