use anyhow::Result;
use serde_json::json;

use super::output::{DIM, say};
use super::{Context, Exit, Text};
use crate::claims::{doubted_claims, split_part};
use crate::evidence::{WriterView, assess};
use crate::source::{Definition, Lines, Sources, Span, numbered, secrets};
use crate::wiki::{Page, Snapshot};
use crate::workspace::{Fault, RelPath, Role, fault};

/// Print a source's lines with their numbers, or a page's body in the writer's syntax
///
/// A page's citations are given with today's line numbers. Credentials are masked.
#[derive(clap::Args)]
pub struct Arguments {
    /// A source, whole or as PATH:A-B or PATH:Symbol; a commit's message, as git:HASH; or a page's path or name
    #[arg(value_name = "PATH[:A-B]")]
    target: String,
    /// List the source's definitions or headings, with their lines
    #[arg(long)]
    outline: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Exit> {
    let workspace = context.workspace()?;
    let wiki = Snapshot::new(&workspace);
    let (name, part) = split_part(&wiki, &arguments.target);
    let lines = part.and_then(|part| part.parse::<Lines>().ok());
    let path = workspace.argument(name)?;
    let is_page = !workspace.exists(&path) || workspace.role(&path) == Role::Page;
    match is_page.then(|| wiki.find(name)) {
        Some(Ok(page)) if arguments.outline || (part.is_some() && lines.is_none()) => {
            return Err(fault(
                format!("{} is a page, and only sources have outlines", page.path),
                "name the page alone",
            ));
        }
        Some(Ok(page)) => show_page(context, &wiki, page, lines),
        Some(Err(error)) if !workspace.role(&path).is_source() && wiki.sources.with_name(path.name()).is_empty() => {
            return Err(error);
        }
        _ => {
            let (sources, path) = (&wiki.sources, wiki.sources.named(path.as_str()).unwrap_or(path));
            sources.get(&path)?;
            if workspace.is_private_code(&path) {
                return Err(fault(
                    format!("{path} is not a source: Git ignores it"),
                    "`git check-ignore -v` names the rule",
                ));
            }
            let named = part.filter(|_| lines.is_none()).map(|name| sources.definition(&path, name)).transpose();
            let lines = lines.or(named.map_err(|Fault { message, hint }| fault(message, hint))?.map(|it| it.lines));
            if arguments.outline {
                show_outline(context, sources, &path, lines)
            } else {
                show_source(context, sources, &path, lines)?
            }
        }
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
    let doubted = doubted_claims(wiki, &assess(wiki, &[page])[0], lines.unwrap_or(Lines::new(1, usize::MAX)));
    let json = json!({ "page": page.path, "title": page.title(), "body": body, "doubted": doubted });
    context.emit(&json, |text| match body.trim_end() {
        "" if page.is_placeholder() => say!(text, "{} is not written yet.", page.path),
        body => say!(text, "{body}"),
    });
    // Apart from the body, which a writer may hand back as it is.
    let mut marks = Text::default();
    doubted.iter().filter(|_| !context.json).for_each(|claim| say!(marks, "{}", super::claims::marked(claim)));
    marks.print_to_stderr();
}

fn show_source(context: &Context, sources: &Sources, path: &RelPath, asked: Option<Lines>) -> Result<()> {
    let source = sources.get(path)?;
    let masked = source.masked(&sources.workspace.config.allow_secrets);
    let source = masked.as_ref().unwrap_or(&source);
    let lines = asked.map_or(source.all(), |lines| lines.widened(0, source.line_count()));
    if let Some(asked) = asked
        && !source.has(lines)
    {
        return Err(fault(format!("{path} has no lines {asked}"), format!("ask for lines within {}", source.all())));
    }
    let mut json = json!({ "path": path, "start": lines.start, "end": lines.end, "lines": source.line_count(), "text": source.excerpt(lines) });
    let place = sources.in_original(&Span::new(path, lines));
    place.iter().for_each(|place| json["in_original"] = json!(place));
    context.emit(&json, |text| {
        say!(text, "{}", numbered(source, lines).trim_end_matches('\n'));
        place.iter().filter(|_| asked.is_some()).for_each(|place| say!(text, "{DIM}({place}){DIM:#}"));
    });
    Ok(())
}

fn show_outline(context: &Context, sources: &Sources, path: &RelPath, within: Option<Lines>) {
    let syntax = sources.syntax(path);
    let all = syntax
        .iter()
        .flat_map(|syntax| &syntax.outline.0)
        .filter(|it| within.is_none_or(|lines| lines.overlaps(it.lines)));
    let masked = |name: &str| secrets::mask(name, &sources.workspace.config.allow_secrets).into_owned();
    let outline = Vec::from_iter(all.map(|it| Definition { name: masked(&it.name), ..it.clone() }));
    context.emit(&json!({ "path": path, "outline": outline }), |text| {
        outline.iter().for_each(|it| say!(text, "{DIM}{:>11}{DIM:#}  {}", it.lines.to_string(), it.name));
        match &syntax {
            None => say!(text, "{path} has no outline: it is over 1 MB, or in no language that llmwiki parses."),
            Some(_) if outline.is_empty() => say!(text, "{path} has no definitions or headings."),
            Some(_) => {}
        }
    });
}
