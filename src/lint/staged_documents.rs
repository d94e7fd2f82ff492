//! What a commit must not bring into the documents folder: a credential, or the text of a private original.

use std::cell::LazyCell;

use anyhow::Result;

use crate::check::rules::{private_source, secret};
use crate::check::{Finding, levels};
use crate::intake::{Converter, ConverterSettings, Format};
use crate::source::secrets;
use crate::workspace::{Commit, Fault, Level, RelPath, SOURCE_LIMIT, Workspace, conversion_of, decode};

pub fn check_documents(commit: &Commit, head: &Workspace, converter: &Converter) -> Result<Vec<Finding>> {
    let (after, levels, mut findings) = (&commit.after, levels(&commit.after.config)?, Vec::new());
    let documents = commit.changed.iter().filter(|path| path.is_in(&after.config.documents));
    for path in documents.filter(|path| after.exists(path) && !after.is_beside_commit(path)) {
        if let Some(original) = after.original_of(path).filter(|it| !head.exists(path) && after.is_private(it))
            && !after.is_shared(path)
        {
            let message = format!("it holds the text of {original}, which Git ignores");
            let hint = "take it out with `git rm --cached`, or list the original under `share` in llmwiki.toml";
            findings.push(Finding { severity: Level::Error, ..private_source::RULE.finding(path, 1, message, hint) });
        }
        let severity = levels.of(secret::RULE.name, path).unwrap_or(secret::RULE.level());
        if severity == Level::Off {
            continue;
        }
        // A conversion that is committed too speaks for its original.
        let converter = if commit.changed.contains(&conversion_of(path)) { None } else { Some(converter) };
        let (text, old) = (words_of(after, path, converter), LazyCell::new(|| words_of(head, path, converter)));
        let found = secrets::find_unless_allowed(&text, &after.config.allow_secrets).into_iter();
        for found in found.filter(|found| !old.contains(&text[found.range.clone()])) {
            let line = text[..found.range.start].matches('\n').count() + 1;
            let Fault { message, hint } = secret::fault_of(&found, &text);
            findings.push(Finding { severity, ..secret::RULE.finding(path, line, message, hint) });
        }
    }
    Ok(findings)
}

/// A file's own text, and after it what it converts to. A credential is ASCII, so any encoding shows it.
fn words_of(workspace: &Workspace, path: &RelPath, converter: Option<&Converter>) -> String {
    let bytes = workspace.read(path, SOURCE_LIMIT).unwrap_or_default();
    let format =
        Format::of_extension(path.extension()).filter(|format| *format != Format::Picture && !bytes.is_empty());
    let converted =
        converter.zip(format).and_then(|(it, format)| it.convert(format, &bytes, &ConverterSettings::default()).ok());
    let own = decode(bytes.clone()).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    format!("{own}\n{}", converted.unwrap_or_default().text)
}
