use std::collections::BTreeMap;

use anyhow::Result;

use super::output::{BOLD, DIM, GOOD, WARNING, count, report_skipped, say};
use super::{Context, Exit, selection};
use crate::claims::{ClaimState, list_claims};
use crate::wiki::Snapshot;
use crate::workspace::{RelPath, fault};

/// List the claims of pages, each with its state and the lines that it rests on
///
/// A claim is a sentence, a list item, a table row, a quote or a code block. A citation covers the text back to the
/// previous citation in its paragraph.
#[derive(clap::Args)]
pub struct Arguments {
    /// Pages or folders; or sources, for the claims that rest on them [default: every page]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let workspace = context.workspace()?;
    let (wiki, paths) = (Snapshot::new(&workspace), selection(&workspace, &arguments.targets, true)?);
    let list = list_claims(&wiki, &paths);
    let is_cited =
        |path: &RelPath| wiki.pages().iter().flat_map(|page| page.cited_files()).any(|file| file.is_in(path));
    if let Some(unknown) = paths.iter().find(|path| !workspace.exists(path) && !is_cited(path)) {
        return Err(fault(format!("there is no page or file {unknown}, and nothing cites it"), "check the path"));
    }
    report_skipped(&list.unreadable);
    context.emit(&list, |text| {
        for claims in list.claims.chunk_by(|a, b| a.page == b.page) {
            say!(text, "{BOLD}{}{BOLD:#}", claims[0].page);
            for claim in claims {
                let style = match claim.state {
                    ClaimState::Stale => WARNING,
                    ClaimState::Cited => GOOD,
                    ClaimState::Uncited => DIM,
                };
                let indent = " ".repeat(16);
                say!(
                    text,
                    "{:>5}  {style}{:<7}{style:#}  {}",
                    claim.line,
                    claim.state,
                    claim.text.replace('\n', &format!("\n{indent}"))
                );
                if !claim.citations.is_empty() {
                    let places: Vec<String> = claim.citations.iter().map(ToString::to_string).collect();
                    say!(text, "{indent}{DIM}{}{DIM:#}", places.join(", "));
                }
            }
            say!(text);
        }
        let mut counts = BTreeMap::<ClaimState, usize>::new();
        list.claims.iter().for_each(|claim| *counts.entry(claim.state).or_default() += 1);
        let counts: Vec<String> = counts.iter().map(|(state, number)| format!("{number} {state}")).collect();
        match list.claims.len() {
            0 => say!(text, "No claim stands or rests there. Archived and unwritten pages have none."),
            all => say!(text, "{}: {}.", count(all, "claim"), counts.join(", ")),
        }
    });
    Ok(Exit::unless(!list.unreadable.is_empty()))
}
