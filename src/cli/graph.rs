use anyhow::Result;

use super::output::{BOLD, DIM, Text, count, print_json, report_skipped, say};
use super::{Context, Exit};
use crate::evidence::assess;
use crate::site::graph::{Graph, Node};
use crate::wiki::Snapshot;

/// Show the links between pages, or one page's inbound and outbound links
#[derive(clap::Args)]
pub struct Arguments {
    /// Only this page and its neighbours
    page: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For Graphviz
    Dot,
    Mermaid,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let workspace = context.workspace()?;
    let wiki = Snapshot::new(&workspace);
    let page = arguments.page.map(|page| wiki.find(&page)).transpose()?;
    let graph = Graph::new(&wiki, &assess(&wiki, &wiki.pages()));
    let centre = page.and_then(|page| graph.nodes.iter().position(|node| node.page == page.path));
    report_skipped(&wiki.unreadable());
    let mut text = Text::default();
    match (if context.json { Format::Json } else { arguments.format }, centre) {
        (Format::Json, _) => print_json(&graph.view(centre).json()),
        (Format::Dot, _) => say!(text, "{}", graph.view(centre).dot()),
        (Format::Mermaid, _) => say!(text, "{}", graph.view(centre).mermaid()),
        (Format::Text, Some(centre)) => describe_page(&mut text, &graph, &graph.nodes[centre]),
        (Format::Text, None) => {
            say!(text, "{DIM}   in   out{DIM:#}");
            graph
                .nodes
                .iter()
                .for_each(|node| say!(text, "{:>5} {:>5}  {}", node.inbound.len(), node.outbound.len(), node.page));
            say!(text, "{} and {}.", count(graph.nodes.len(), "page"), count(graph.edges().count(), "link"));
        }
    }
    text.print();
    Ok(Exit::Fine)
}

fn describe_page(text: &mut Text, graph: &Graph, node: &Node) {
    say!(text, "{BOLD}{}{BOLD:#}  {} [{}]", node.page, node.title, node.state);
    for (heading, others) in [("Inbound", &node.inbound), ("Outbound", &node.outbound)] {
        say!(text, "{heading}: {}", count(others.len(), "page"));
        others
            .iter()
            .map(|at| &graph.nodes[*at])
            .for_each(|other| say!(text, "  {}  {DIM}{} [{}]{DIM:#}", other.page, other.title, other.state));
    }
    node.wanted.iter().for_each(|name| say!(text, "Wanted: {name}"));
}
