use std::path::PathBuf;

use anyhow::Result;

use super::output::{count, report_skipped, say};
use super::{Context, Exit};
use crate::site::{self, Options, PublishLevel};

/// Write the wiki as a static site, with the evidence behind each claim
///
/// It works from a file or any static host, and makes no network request. Credentials are masked, and proposals and
/// prompts never appear.
#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write; only files that `site` wrote there are replaced [default: site, at the root]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The site's name [default: the title of index.md, or else the root folder's name]
    #[arg(long)]
    title: Option<String>,
    /// Leave out every line of every source
    #[arg(long, conflicts_with = "include_ignored")]
    no_evidence: bool,
    /// Also publish pages, images and cited lines that Git ignores, such as those of transcripts
    #[arg(long)]
    include_ignored: bool,
    /// Show what changed as a diff, with the words that were removed from a source
    #[arg(long, conflicts_with = "no_evidence")]
    history: bool,
    /// Also publish, whole, each PDF whose conversion is cited
    #[arg(long, conflicts_with = "no_evidence")]
    originals: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let publish_level = match (arguments.no_evidence, arguments.include_ignored) {
        (true, _) => PublishLevel::Nothing,
        (_, true) => PublishLevel::Everything,
        _ => PublishLevel::Tracked,
    };
    let out = arguments.out.map(|out| context.start.join(out));
    let workspace = context.workspace()?;
    let Arguments { history, originals, .. } = arguments;
    let options = Options { out: out.as_deref(), title: arguments.title.as_deref(), publish_level, history, originals };
    let built = site::build(&workspace, &options)?;
    if !cfg!(feature = "renderers") {
        let lack =
            crate::workspace::features::lack_of("renderers", "diagrams, maths and code are shown as plain source");
        super::output::complain("note", super::output::WARNING, &lack.message, &lack.hint);
    }
    report_skipped(&built.skipped);
    context.emit(&built, |text| {
        if !built.left_out.is_empty() {
            say!(text, "Left out {}", count(built.left_out.len(), "page"));
            text.list(&built.left_out, |left| format!("{}: {}", left.page, left.why()));
            if built.left_out.iter().any(|left| left.source.is_some()) {
                say!(text, "To publish such pages, list their sources under `share` in llmwiki.toml.");
            }
        }
        if !built.files.is_empty() {
            say!(text, "Published {} whole", count(built.files.len(), "file"));
            built.files.iter().for_each(|file| say!(text, "  {file}"));
        }
        if built.pages == 0 && built.left_out.is_empty() {
            let wiki = &workspace.config.wiki;
            say!(
                text,
                "There are no pages in {wiki}/, so the site is empty. `wiki` in llmwiki.toml names their folder."
            );
        } else {
            say!(text, "Wrote {}. Open {}", count(built.pages, "page"), built.out.join("index.html").display());
        }
    });
    Ok(Exit::unless(!built.skipped.is_empty()))
}
