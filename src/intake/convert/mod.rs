//! Other formats as Markdown. Each conversion runs in a process of its own: on odd files the parsers can panic,
//! overflow the stack or never end, and that must cost only that file.

mod docx;
mod html;
mod notebook;
mod pdf;

pub use html::refresh_target;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::wrap::by_sentence;
use crate::source::yaml;
use crate::workspace::{Cause, Fault, SOURCE_LIMIT, decode, process};

const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Pdf,
    Docx,
    Html,
    Notebook,
}

impl Format {
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "pdf" => Some(Self::Pdf),
            "docx" => Some(Self::Docx),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "ipynb" => Some(Self::Notebook),
            _ => None,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Converted {
    pub title: Option<String>,
    pub text: String,
    /// What was left out.
    pub notes: Vec<String>,
}

impl Converted {
    /// The document to store, with these lines first in its frontmatter.
    pub fn document(&self, lines: &str) -> String {
        let title = self.title.as_ref().map(|title| format!("title: {}\n", yaml::line(title))).unwrap_or_default();
        format!("---\n{lines}{title}---\n\n{}", self.text)
    }
}

/// This program, to be run as `PROGRAM convert FORMAT [URL]`.
pub struct Converter(pub PathBuf);

impl Converter {
    /// `url` is where a web page's relative links start.
    pub fn convert(&self, format: Format, bytes: &[u8], url: Option<&str>) -> Result<Converted, Cause> {
        let mut command = Command::new(&self.0);
        command.args(["convert", "--", &format!("{format:?}").to_lowercase()]).args(url);
        let finished = process::run(&mut command, bytes, TIMEOUT, SOURCE_LIMIT)?;
        match (serde_json::from_slice::<Result<Converted, Fault>>(&finished.output), finished.status) {
            (Ok(outcome), _) => outcome.map_err(|fault| Cause::other(fault.message, fault.hint)),
            _ if finished.output.len() as u64 > SOURCE_LIMIT => Err(Cause::TooLarge { limit: SOURCE_LIMIT }),
            (_, None) => Err(Cause::other("could not be converted in two minutes", "split it, or save it as text")),
            (_, Some(_)) => Err(damaged("the converter crashed on it")),
        }
    }
}

/// The conversion itself, in this process.
pub fn convert_here(format: Format, bytes: Vec<u8>, url: Option<&str>) -> Result<Converted, Fault> {
    let converted = match format {
        Format::Pdf => pdf::convert(&bytes),
        Format::Docx => docx::convert(&bytes),
        Format::Html => html::convert(&bytes, url),
        Format::Notebook => decode(bytes).and_then(|text| notebook::convert(&text)),
    };
    let has_words = |converted: Converted| match converted.text.contains(char::is_alphanumeric) {
        true => Ok(converted),
        false if format == Format::Html => {
            Err(Cause::other("has no text; scripts may draw the page", "save it from a browser, and add that"))
        }
        false => Err(Cause::other("has no text", "leave it out")),
    };
    let Converted { title, text, notes } = converted
        .and_then(has_words)
        .map_err(|cause| Fault { message: cause.to_string(), hint: cause.hint().into() })?;
    let title =
        title.map(|title| title.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|title| !title.is_empty());
    Ok(Converted { title, text: by_sentence(&text), notes })
}

fn damaged(why: impl std::fmt::Display) -> Cause {
    Cause::other(
        format!("is damaged, or is not what its name says: {why}"),
        "get a good copy, or open it and save it again",
    )
}
