//! From a request to a workflow: by name, by phrase, and only then by asking a model.

use anyhow::Result;
use serde::Deserialize;

use super::outcome::Status;
use super::session::Session;
use super::workflow::{DEFAULT, Workflow, Workflows};
use crate::wiki::Snapshot;
use crate::wiki::reply::json_in;
use crate::workspace::{RelPath, fault};
use crate::writer::Message;

const LIST: &str = "`llmwiki maintain --list` shows the workflows and their phrases";

pub struct Route<'a> {
    pub workflow: &'a Workflow,
    pub page: Option<RelPath>,
    pub words: &'a str,
}

/// `None` if the model says that no workflow fits.
pub fn route<'a>(session: &mut Session, workflows: &'a Workflows, words: &'a str) -> Result<Option<Route<'a>>> {
    let (wiki, words) = (Snapshot::new(session.workspace), words.trim());
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let matched = match workflows.named(if words.is_empty() { DEFAULT } else { words }) {
        Some(workflow) => Some((workflow, None)),
        None => match (by_phrase(&wiki, workflows, words), workflows.named(first)) {
            (Ok(Some(matched)), _) => Some(matched),
            (_, Some(workflow)) => Some((workflow, Some(find_page(&wiki, rest.trim())?))),
            (unmatched, None) => unmatched?,
        },
    };
    let matched = if matched.is_some() { matched } else { by_model(session, &wiki, workflows, words)? };
    match matched {
        Some((workflow, None)) if workflow.needs_page() => Err(fault(
            format!("{} needs a page", workflow.name),
            format!("run `llmwiki maintain {} PAGE`", workflow.name),
        )),
        matched => Ok(matched.map(|(workflow, page)| Route { workflow, page, words })),
    }
}

type Matched<'a> = Option<(&'a Workflow, Option<RelPath>)>;

fn by_phrase<'a>(wiki: &Snapshot, workflows: &'a Workflows, words: &str) -> Result<Matched<'a>> {
    let spaced = format!(" {words}");
    let mut matches: Vec<(&Workflow, Option<&str>)> = Vec::new();
    for workflow in &workflows.usable {
        let groups = workflow.patterns.iter().filter_map(|pattern| pattern.captures(&spaced));
        matches
            .extend(groups.map(|groups| (workflow, groups.iter().skip(1).flatten().next().map(|name| name.as_str()))));
    }
    // The phrase that leaves least to the name says most, and the user's own goes before a built-in one.
    matches.sort_by_key(|(workflow, name)| (name.map(str::len), workflow.file.is_none()));
    let mut unknown_page = None;
    for (workflow, name) in matches {
        match name.map(|name| (name, find_page(wiki, name))) {
            None => return Ok(Some((workflow, None))),
            Some((_, Ok(page))) => return Ok(Some((workflow, Some(page)))),
            // "check whether anything is out of date" names no page, and is for the model.
            Some((name, Err(error))) if !name.contains(' ') || bare(name).len() + 4 < name.len() => {
                unknown_page.get_or_insert(error);
            }
            Some(_) => {}
        }
    }
    unknown_page.map_or(Ok(None), Err)
}

fn find_page(wiki: &Snapshot, name: &str) -> Result<RelPath> {
    let without_noun = strip(name, "", " page");
    let found = [name, without_noun, strip(name, "the ", ""), strip(without_noun, "the ", "")]
        .into_iter()
        .find_map(|name| wiki.find(name).ok());
    Ok(found.map_or_else(|| wiki.find(bare(name)), Ok)?.path.clone())
}

/// A name without "the", "page" and quotation marks around it.
fn bare(name: &str) -> &str {
    strip(strip(name, "the ", " page"), "page ", "").trim_matches(['"', '\'', '`', '“', '”'])
}

fn strip<'a>(text: &'a str, prefix: &str, suffix: &str) -> &'a str {
    let text = text
        .split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map_or(text, |(_, rest)| rest);
    let parts = text.split_at_checked(text.len().saturating_sub(suffix.len()));
    parts.filter(|(_, end)| end.eq_ignore_ascii_case(suffix)).map_or(text, |(rest, _)| rest)
}

#[derive(Deserialize)]
struct Choice {
    workflow: Option<String>,
    page: Option<String>,
}

fn by_model<'a>(session: &mut Session, wiki: &Snapshot, workflows: &'a Workflows, words: &str) -> Result<Matched<'a>> {
    let Some(model) = session.options.backend.model() else {
        return Err(fault(
            format!("no workflow has the phrase \"{words}\""),
            format!("{LIST}; with a model backend, any words will do"),
        ));
    };
    let line = |workflow: &Workflow| {
        format!(
            "- {}: {}{}\n",
            workflow.name,
            workflow.description,
            if workflow.needs_page() { " Needs a page." } else { "" }
        )
    };
    let system = format!(
        "{}\n{}",
        include_str!("../../prompts/maintain/route.md"),
        workflows.usable.iter().map(line).collect::<String>()
    );
    let reply = match model.ask(&[Message::System(system), Message::User(words.to_owned())]) {
        Ok(reply) => reply,
        Err(error) => {
            session.end(Status::Stopped, error.message(), "run the command again, or name a workflow");
            return Ok(None);
        }
    };
    let choice = json_in(&reply).and_then(|json| Choice::deserialize(json).ok());
    let Some((workflow, page)) = choice.and_then(|choice| Some((workflows.named(&choice.workflow?)?, choice.page)))
    else {
        session.end(Status::Unmatched, "no workflow fits that request", LIST);
        return Ok(None);
    };
    Ok(Some((workflow, page.filter(|name| !name.is_empty()).map(|name| find_page(wiki, &name)).transpose()?)))
}
