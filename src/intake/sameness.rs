//! Whether an original is still the one that `add` converted. While it is, its conversion stays as it is, however the
//! converters have improved.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::originals::{hash_in, unconverted};
use super::receipt::{self, hash_of_original};
use super::{Converter, ConverterSettings, Format};
use crate::source::{self, Text, origin_of};
use crate::wiki::Page;
use crate::workspace::{RelPath, SOURCE_LIMIT, Workspace, conversion_of, net, read_limited};

/// A file or a download, before it is converted.
pub struct Original {
    pub format: Format,
    pub bytes: Vec<u8>,
    pub url: Option<String>,
}

impl Original {
    /// Whether this is what the conversion was made of. `None` if no hash was recorded, and it converts to other words.
    pub fn matches_conversion(
        &self,
        conversion: &RelPath,
        workspace: &Workspace,
        converter: &Converter,
    ) -> Option<bool> {
        if let Some(recorded) = receipt::original(workspace, conversion) {
            return Some(recorded == hash_of_original(&self.bytes));
        }
        let new = converter
            .convert(self.format, &self.bytes, &ConverterSettings { url: self.url.clone(), ocr: None })
            .ok()?;
        (unwrapped(Page::load(workspace, conversion).ok()?.body()) == unwrapped(&new.text)).then_some(true)
    }
}

/// A conversion without what depends on its line ends: white space, and hyphens after letters.
fn unwrapped(text: &str) -> String {
    let mut kept = String::new();
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        kept.extend((c != '-' || !kept.ends_with(char::is_alphabetic)).then_some(c));
    }
    kept
}

/// The file that an origin names, unless it is an address.
pub fn file_at(origin: &str, workspace: &Workspace, home: Option<&Path>) -> Option<PathBuf> {
    match origin.strip_prefix("~/") {
        _ if net::is_web_address(origin) => None,
        Some(inside) => Some(home?.join(inside)),
        None => Some(workspace.root().join(origin)),
    }
}

/// The original of a conversion, if that is in the repository and is no longer what was converted.
pub fn changed_original(workspace: &Workspace, conversion: &RelPath, text: &Text) -> Option<RelPath> {
    let beside = || workspace.original_of(conversion).zip(hash_in(text.as_str()));
    let elsewhere = || Some((RelPath::parse(&origin_of(text)?)?, receipt::original(workspace, conversion)?));
    let (original, recorded) = beside().or_else(elsewhere)?;
    (hash_of_original(&workspace.read(&original, SOURCE_LIMIT).ok()?) != recorded).then_some(original)
}

#[derive(Serialize)]
pub struct ChangedOriginal {
    pub original: String,
    pub conversion: RelPath,
    /// `synth` converts it again. Any other needs `add --refresh`.
    #[serde(skip)]
    pub is_among_documents: bool,
}

/// The originals on this machine that are no longer what was converted or kept.
pub fn changed_originals(workspace: &Workspace, home: Option<&Path>) -> Vec<ChangedOriginal> {
    let beside = unconverted(workspace).into_iter().map(|original| (conversion_of(&original), original.to_string()));
    let beside = beside.filter(|(conversion, _)| workspace.exists(conversion));
    let elsewhere = |(document, record): (RelPath, RelPath)| {
        record.has_extension(&["original"]).then_some(())?;
        let kept_from = if workspace.exists(&document) { receipt::origin(workspace, &document) } else { None };
        let conversion = if kept_from.is_some() { conversion_of(&document) } else { document.clone() };
        let origin = kept_from.or_else(|| origin_of(&source::read(workspace, &document).ok()?))?;
        let bytes = read_limited(&file_at(&origin, workspace, home)?, SOURCE_LIMIT).ok()?;
        (receipt::original(workspace, &document)? != hash_of_original(&bytes)).then_some((conversion, origin))
    };
    let all = beside
        .map(|it| (it, true))
        .chain(receipt::all(workspace).into_iter().filter_map(elsewhere).map(|it| (it, false)));
    all.map(|((conversion, original), is_among_documents)| ChangedOriginal { original, conversion, is_among_documents })
        .collect()
}
