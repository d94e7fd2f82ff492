//! The few forms that llmwiki itself writes, read without the YAML parser, which would take half of every run.
//! Anything else is left to that parser, and a property test holds the two to the same result.

use super::{Fields, Node, SIZE_LIMIT, Value, is_plain};

const DEEPEST: usize = 6;
const MOST_KEYS: usize = 64;
/// YAML takes no longer key on one line.
const LONGEST_KEY: usize = 200;

pub fn parse(text: &str) -> Option<Fields<'_>> {
    if text.len() > SIZE_LIMIT {
        return None;
    }
    let (mut fields, mut lines) = (Fields::with_capacity(8), text.lines().peekable());
    while let Some(line) = lines.next() {
        let (key, rest) = line.split_once(':')?;
        let value = match rest.strip_prefix(' ') {
            Some(value) => whole(value)?,
            None if rest.is_empty() && lines.peek()?.starts_with("  - ") => {
                let items = std::iter::from_fn(|| lines.next_if(|line| line.starts_with("  - ")));
                Node::List(items.map(|item| whole(&item["  - ".len()..])).collect::<Option<_>>()?)
            }
            None => return None,
        };
        insert(&mut fields, key, value)?;
    }
    Some(fields).filter(|fields| !fields.is_empty())
}

fn insert<'a>(fields: &mut Fields<'a>, key: &'a str, value: Node<'a>) -> Option<()> {
    let is_new = fields.len() < MOST_KEYS && fields.iter().all(|(other, _)| other != key);
    (is_new && key.len() <= LONGEST_KEY && is_plain(key, true)).then(|| fields.push((key.into(), value)))
}

/// A value that fills the rest of its line.
fn whole(mut text: &str) -> Option<Node<'_>> {
    if text.starts_with(['"', '[', '{']) { flow(&mut text, 0).filter(|_| text.is_empty()) } else { plain(text, false) }
}

fn plain(text: &str, in_flow: bool) -> Option<Node<'_>> {
    if is_plain(text, in_flow) { Some(Node::Text(text.into())) } else { Some(Value::Bool(text.parse().ok()?).into()) }
}

/// Takes one value off the front of `text`.
fn flow<'a>(text: &mut &'a str, depth: usize) -> Option<Node<'a>> {
    if let Some(rest) = text.strip_prefix('"') {
        let (quoted, rest) = rest.split_at(memchr::memchr(b'"', rest.as_bytes())?);
        let is_printable = quoted.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte) & (byte != b'\\'));
        *text = &rest[1..];
        let is_literal =
            |c: char| c != '\\' && (c.is_alphanumeric() || (' '..='~').contains(&c) || "…–—‘’“”".contains(c));
        return (is_printable || quoted.chars().all(is_literal)).then(|| Node::Text(quoted.into()));
    }
    let closer = match text.bytes().next()? {
        b'[' if depth < DEEPEST => ']',
        b'{' if depth < DEEPEST => '}',
        _ => {
            let word;
            (word, *text) = text.split_at(text.find([',', ']', '}'])?);
            return plain(word, true);
        }
    };
    let (mut items, mut fields) = (Vec::new(), Fields::new());
    *text = &text[1..];
    loop {
        if closer == '}' {
            let key;
            (key, *text) = text.split_once(':')?;
            *text = text.strip_prefix(' ')?;
            insert(&mut fields, key, flow(text, depth + 1)?)?;
        } else {
            items.push(flow(text, depth + 1)?);
        }
        match text.strip_prefix(", ") {
            Some(rest) => *text = rest,
            None => break,
        }
    }
    *text = text.strip_prefix(closer)?;
    Some(if closer == '}' { Node::Map(fields) } else { Node::List(items) })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const STORED: &str = "type: topic\r\ntitle: \"Café: 1\"\ntags: [a, b c]\ntask: {forced: true, evidence: [{path: \"a/b\"}]}\n\
        sources:\n  - {id: a-1, resource: \"repo://a#L1\"}\n  - plain, too\nlast: Done (really).\n";

    #[test]
    fn what_we_store_takes_the_quick_way() {
        assert_eq!(parse(STORED).map(Node::Map), Some(serde_yaml::from_str::<Value>(STORED).unwrap().into()));
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 20_000, ..crate::seeded() })]
        #[test]
        fn it_never_disagrees_with_the_parser(at in 0..STORED.len(), cut in 0..12usize, put in "([ -~\r\n\té\u{85}\u{2028}]|null|True|1e3|, |: |  - ){0,2}") {
            let text = [&STORED[..STORED.floor_char_boundary(at)], &put, &STORED[STORED.floor_char_boundary(at + cut % 7 * (cut / 6))..]].concat();
            if let Some(fields) = parse(&text) {
                prop_assert_eq!(Some(Value::from(Node::Map(fields))), serde_yaml::from_str(&text).ok());
            }
        }
    }
}
