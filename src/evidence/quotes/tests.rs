use proptest::prelude::*;

use super::*;

fn found_in(file: &str, source: &str, quote: &str) -> Option<String> {
    let text = Text::new(source.into());
    Quotation::new(quote).find(&QuoteIndex::new(&file.into(), &text, text.all()), 1).map(|lines| lines.to_string())
}

fn found(source: &str, quote: &str) -> Option<String> {
    found_in("a.md", source, quote)
}

#[test]
fn form_is_forgiven() {
    for (source, quote, lines) in [
        ("x\nNever retry a\nbilling error.", "never retry\n> a billing error", "2-3"),
        ("It’s “fine” — really", "It's \"fine\" - really", "1"),
        ("an **un**safe, _bold_ `call`", "an unsafe bold call", "1"),
        ("/// Retries are\n/// capped at 5.\n# and\n% so", "Retries are capped at 5. And so", "1-4"),
        ("See [the docs](https://x.y/the) the <b>end</b>[^1] now", "See the docs the end now", "1"),
        ("See [docs](a.md) now", "See \\[docs](a.md) now", "1"),
        ("Steps:\n1. mix\n2. bake", "Steps: mix, bake", "1-3"),
        ("one two\nthree\nfour five", "one two … five", "1-3"),
        ("one two three four", "one [...] four", "1"),
        ("key=abc123 is set", "key=[REDACTED] is set", "1"),
        ("请求失败后\n最多重试三次。", "失败后最多重试", "1-2"),
        ("cafe\u{301} &amp; ﬁsh", "Café & fish", "1"),
        ("bold &mdash; it&rsquo;s &#8220;so&#x201d;", "bold — it’s “so”", "1"),
        ("print(\"It failed.\\nTry again\")", "Try again", "1"),
        ("The worker waits", "[t]he worker waits [sic]", "1"),
        ("It costs 10<sup>6</sup> or 5ms", "It costs 10⁶ or 5 ms", "1"),
        ("Leaders¹ are elected [3, 7] by vote.² So", "Leaders are elected by vote. So", "1"),
        ("the repli-\ncated log", "the replicated log", "1-2"),
        ("a well-\nknown log", "a well-known log", "1-2"),
        ("Use :class:`~flask.Flask` here", "Use `flask.Flask` here", "1"),
        ("| name | 5 |", "name: 5", "1"),
        (
            "a leader\n\n7\n\n<!-- page 8 -->\n\nRaft\n\nnever writes\n<!-- page 9 -->\nRaft",
            "a leader never writes",
            "1-9",
        ),
        ("One is so. Two is not. Three is so.", "One is so. … Three is so.", "1"),
        ("One is so, they say. Two is so.", "One is so … Two is so.", "1"),
    ] {
        assert_eq!(found(source, quote).as_deref(), Some(lines), "{quote}");
    }
    let code = "def f(x):\n    if not x:\n        stop()\n    return x - 1";
    assert_eq!(found_in("a.py", code, "def f(x): … return x - 1").as_deref(), Some("1-4"));
}

#[test]
fn a_changed_word_number_or_sign_is_not() {
    for (source, quote) in [
        ("retry three times", "retry four times"),
        ("do not retry it", "do retry it"),
        ("you can't retry", "you can"),
        ("unsafe code", "safe code"),
        ("wait 1.5 seconds", "wait 15 seconds"),
        ("wait 1.5 seconds", "5 seconds"),
        ("wait .5 seconds", "wait 5 seconds"),
        ("wait 300 seconds", "wait 30"),
        ("at -5 degrees", "at 5 degrees"),
        ("-5 degrees today", "5 degrees today"),
        ("when x < 5 holds", "when x > 5 holds"),
        ("if a != b then", "if a == b then"),
        ("if a == b then", "if a = b then"),
        ("if a || b then", "if a && b then"),
        ("costs $5 each", "costs €5 each"),
        ("one two three", "three … one"),
        ("see [docs](a.md) now", "see [docs](b.md) now"),
        ("is 10^6 tokens", "is 10/6 tokens"),
        ("is 10⁶ tokens", "is 106 tokens"),
        ("the cost is 10⁶", "the cost is 10"),
        ("it rose by 5%", "it rose by 5"),
        ("an area of 5 m² each", "an area of 5 m each"),
        ("is a * b now", "is a / b now"),
        ("is (a + b) * c", "is a + b * c"),
        ("about ~5 each", "about 5 each"),
        ("it draws 5 mW each", "it draws 5 MW each"),
        ("billed per Mb sent", "billed per MB sent"),
        ("may vote [18 and over only] here", "may vote here"),
        ("may vote here", "may [not] vote here"),
        ("if a<b and not c>d then", "if a d then"),
        ("a Vec<T> of", "a Vec of"),
        ("written in C# today", "written in C today"),
        ("takes 1½ hours", "takes 11/2 hours"),
        ("a leader\n<!-- page 8 -->\nnever\nwrites", "a leader writes"),
    ] {
        assert_eq!(found(source, quote), None, "{quote}");
    }
    assert_eq!(found_in("a.py", "x = items[0] + 1", "x = items + 1"), None);
}

#[test]
fn an_ellipsis_drops_no_negation_and_joins_no_sentences() {
    for (source, quote) in [
        ("A leader never overwrites entries.", "A leader … overwrites entries"),
        ("A leader doesn't overwrite entries.", "A leader ... overwrite entries"),
        ("You must not retry a call.", "… retry a call"),
        ("You must not retry a call.", "You must …"),
        ("Stop on billing errors. Timeouts are retried.", "billing errors … are retried"),
        ("The queue is in memory. Redis is for tests.", "The queue is in … Redis"),
        ("- errors stop it\n- timeouts are retried", "errors … are retried"),
        ("It is so. Do not retry a call.", "It is so. … retry a call."),
        ("请求不会重试", "请求…会重试"),
    ] {
        assert_eq!(found(source, quote), None, "{quote}");
    }
}

/// Within a group, each stands for something else.
const MEANINGS: &[&[&str]] = &[
    &["leader", "follower", "never", "always", "café", "can't", "can"],
    &["5", "15", "1.5", ".5", "-5", "5%", "$5", "10²", "102", "10^3", "1,500"],
    &["3 mW", "3 MW", "3 Mb", "3 MB", "3 m²", "3 m"],
    &["a < b", "a > b", "a <= b", "a == b", "a != b", "a + b", "a * b", "a / b", "a && b", "a || b", "a ≠ b"],
    &["vote [adults only]", "vote [all]", "vote"],
];

fn phrases() -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((0..MEANINGS.len(), 0..100usize), 1..10)
}

fn phrase((group, choice): (usize, usize)) -> &'static str {
    MEANINGS[group][choice % MEANINGS[group].len()]
}

fn sentence(phrases: impl Iterator<Item = String>, joint: &str) -> String {
    format!("Here {} ends.", phrases.collect::<Vec<_>>().join(joint))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn one_altered_token_is_always_refused(mut chosen in phrases(), at in 0..100usize, step in 0..100usize) {
        let text = |chosen: &[(usize, usize)]| sentence(chosen.iter().map(|it| phrase(*it).to_owned()), " with ");
        let (source, at) = (text(&chosen), at % chosen.len());
        prop_assert!(found(&source, &source).is_some());
        chosen[at].1 += 1 + step % (MEANINGS[chosen[at].0].len() - 1);
        prop_assert_eq!(found(&source, &text(&chosen)), None);
    }

    #[test]
    fn a_restyled_quote_is_never_refused(chosen in phrases(), styles in prop::collection::vec(0..8usize, 10)) {
        let source = sentence(chosen.iter().map(|it| phrase(*it).to_owned()), "\nwith ");
        let restyled = chosen.iter().zip(&styles).map(|(it, style)| match (phrase(*it), style) {
            (text, 0) if !text.contains('*') => format!("**{text}**"),
            (text, 1) => format!("`{text}`"),
            (text, 2) => format!("“{text}”,"),
            (text, 3) => html_escape::encode_text(text).replace('\'', "&rsquo;"),
            (text, 4) => crate::wiki::markdown::escape(text),
            (text, 5) => text.replace(' ', "\u{a0}").replace('\'', "’").replace('-', "−"),
            (text, 6) if it.0 == 0 => text.to_uppercase(),
            (text, _) => format!("<em>{text}</em>"),
        });
        let quote = sentence(restyled, " with\n> ");
        prop_assert!(found(&source, &quote).is_some(), "{}", quote);
    }
}
