//! Parsing a Mermaid diagram.

use mermaid_rs_renderer::{DiagramKind, Graph, ParseError, parse_mermaid, parse_mermaid_strict};

/// The error says what is wrong.
pub fn parse(source: &str) -> Result<Graph, String> {
    // The parser would take an apostrophe for a quote, and drop the nodes around it.
    let plain = |line: &str| {
        if line.contains("%%{") || line.contains("': ") { line.to_owned() } else { line.replace('\'', "’") }
    };
    let source = &*String::from_iter(source.split_inclusive('\n').map(plain));
    let read = || match parse_mermaid_strict(source) {
        // Mermaid itself makes up a participant that wasn't declared.
        Err(ParseError::UnknownParticipant { .. }) => parse_mermaid(source).map_err(|error| error.to_string()),
        parsed => parsed.map_err(|error| error.to_string()),
    };
    let graph = std::panic::catch_unwind(read).map_err(|_| "it can't be read")??.graph;
    let fault = |(number, line): (usize, &str)| Some(format!("its line {number} {}", flowchart_fault(line)?));
    // A label in quotes or backticks may go on over several lines.
    let lines = (1..).zip(source.lines()).take_while(|(_, line)| !line.contains("\"`") && !line.contains("@{"));
    if graph.kind == DiagramKind::Flowchart && source.matches('"').count().is_multiple_of(2) {
        lines.take_while(|(_, line)| line.matches('"').count().is_multiple_of(2)).find_map(fault).map_or(Ok(graph), Err)
    } else if graph.kind == DiagramKind::Flowchart {
        Err("a quote is not closed".into())
    } else {
        Ok(graph)
    }
}

/// What the parser would draw somehow, and GitHub and Obsidian refuse.
fn flowchart_fault(line: &str) -> Option<&'static str> {
    let bare: String = line.split("%%").next()?.split('"').step_by(2).collect::<Vec<_>>().join("x");
    let (bare, count) = (bare.trim().trim_end_matches(';'), |signs: &str| bare.matches(|c| signs.contains(c)).count());
    // `A>text]` is a shape of its own.
    let flags = bare.match_indices('>').filter(|(at, _)| bare[..*at].ends_with(char::is_alphanumeric)).count();
    if ["accDescr", "accTitle", "title"].iter().any(|word| bare.starts_with(word)) || bare == "}" {
        None
    } else if !(count("[({")..=count("[({") + flags).contains(&count("])}")) {
        Some("has a bracket that is not closed")
    } else if bare
        .split('[')
        .skip(1)
        .filter_map(|it| it.split(']').next())
        .any(|it| !it.starts_with('(') && it.contains('('))
    {
        Some("has a parenthesis in a label with no quotes")
    } else if bare.contains(" -> ") && !bare.contains(['[', '(', '{', '|']) && !bare.contains("--") {
        Some("has `->` for `-->`")
    } else if ["-->", "==>", ".->"].iter().any(|arrow| bare.ends_with(arrow)) {
        Some("has an arrow that leads nowhere")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn broken_diagrams_are_told_from_odd_ones() {
        for sound in [
            "graph TD\nA[\"a (b\"] --> B>flag]",
            "sequenceDiagram\nparticipant A\nA->>B: hi",
            "graph LR\nA[\"one\ntwo\"] --> B",
        ] {
            assert_eq!(super::parse(sound).err(), None, "{sound}");
        }
        assert_eq!(super::parse("graph TD\nA[User's] --> B[(Store)]").unwrap().nodes.len(), 2);
        for broken in [
            "",
            "grph TD\nA",
            "graph TD\nA[open --> B",
            "graph TD\nA -->",
            "graph TD\nA[call f(x)] --> B",
            "graph TD\nA -> B",
            "graph TD\nA[\"b]",
            "graph TD\nsubgraph x\nA",
        ] {
            assert!(super::parse(broken).is_err(), "{broken}");
        }
    }
}
