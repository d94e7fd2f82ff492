use anyhow::Result;
use serde_json::json;

use super::output::say;
use super::{Context, Exit};
use crate::evidence::WriterView;
use crate::source::{Lines, Sources, numbered, secrets};
use crate::wiki::{Page, Snapshot};
use crate::workspace::{RelPath, Role, fault};

/// Print a source's lines with their numbers, or a page's body in the writer's syntax
///
/// A page's citations are given with today's line numbers. Credentials are masked.
#[derive(clap::Args)]
pub struct Arguments {
    /// A source, with or without lines, or a page's path or name
    #[arg(value_name = "PATH[:A-B]")]
    target: String,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let workspace = context.workspace()?;
    let wiki = Snapshot::new(&workspace);
    let typed = arguments.target.as_str();
    let is_file = workspace.argument(typed).is_ok_and(|path| workspace.exists(&path));
    let split =
        typed.rsplit_once([':', '#']).and_then(|(name, lines)| Some((name, Some(lines.parse::<Lines>().ok()?))));
    let (name, lines) = split.filter(|_| !is_file).unwrap_or((typed, None));
    let path = workspace.argument(name)?;
    let is_page = !workspace.exists(&path) || workspace.role(&path) == Role::Page;
    match is_page.then(|| wiki.find(name)) {
        Some(Ok(page)) => show_page(context, &wiki, page, lines),
        Some(Err(error)) if !workspace.role(&path).is_source() && wiki.sources.with_name(path.name()).is_empty() => {
            return Err(error);
        }
        _ => show_source(context, &wiki.sources, &wiki.sources.named(path.as_str()).unwrap_or(path), lines)?,
    }
    Ok(Exit::Fine)
}

fn show_page(context: &Context, wiki: &Snapshot, page: &Page, lines: Option<Lines>) {
    let body = match lines {
        // Search gives a page's passages by the lines of its file.
        Some(lines) => page
            .text()
            .lines()
            .skip(lines.start.saturating_sub(1))
            .take(lines.count())
            .flat_map(|line| [line, "\n"])
            .collect(),
        None => WriterView::of(wiki, page).text,
    };
    let body = secrets::mask(&body, &wiki.workspace.config.allow_secrets);
    context.emit(&json!({ "page": page.path, "title": page.title(), "body": body }), |text| match body.trim_end() {
        "" if page.is_placeholder() => say!(text, "{} is not written yet.", page.path),
        body => say!(text, "{body}"),
    });
}

fn show_source(context: &Context, sources: &Sources, path: &RelPath, asked: Option<Lines>) -> Result<()> {
    let source = sources.get(path)?;
    if sources.workspace.is_private_code(path) {
        return Err(fault(format!("{path} is not a source: Git ignores it"), "`git check-ignore -v` names the rule"));
    }
    let masked = source.masked(&sources.workspace.config.allow_secrets);
    let source = masked.as_ref().unwrap_or(&source);
    let lines = asked.map_or(source.all(), |lines| lines.widened(0, source.line_count()));
    if let Some(asked) = asked.filter(|_| !source.has(lines)) {
        return Err(fault(format!("{path} has no lines {asked}"), format!("ask for lines within {}", source.all())));
    }
    let json = json!({ "path": path, "start": lines.start, "end": lines.end, "lines": source.line_count(), "text": source.excerpt(lines) });
    context.emit(&json, |text| say!(text, "{}", numbered(source, lines).trim_end_matches('\n')));
    Ok(())
}
