//! Documents in other formats. `a.pdf` is converted to `a.pdf.md` beside it, which is what pages cite.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::receipt::Receipt;
use super::{Converter, Format};
use crate::source::{Fingerprint, ORIGINAL_KEY, Text, yaml};
use crate::wiki::history;
use crate::workspace::{Cause, FileError, Lock, RelPath, SOURCE_LIMIT, Workspace};

#[derive(Default)]
pub struct Conversions {
    pub converted: Vec<RelPath>,
    pub unusable: Vec<FileError>,
    pub notes: Vec<String>,
}

pub fn conversion_of(original: &RelPath) -> RelPath {
    original.parent().join(&format!("{}.md", original.name()))
}

/// Git may change the line endings of a web page or a notebook, which is no change.
fn hash(bytes: &[u8]) -> Fingerprint {
    let lines = bytes.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    Fingerprint(lines.fold(0, |hash, line| xxhash_rust::xxh3::xxh3_64_with_seed(line, hash)))
}

/// `None` if the file is not a conversion of ours.
fn recorded_hash(workspace: &Workspace, conversion: &RelPath) -> Option<Fingerprint> {
    let text = workspace.read_optional(conversion).ok()??;
    Fingerprint::parse(text.lines().nth(1)?.strip_prefix(ORIGINAL_KEY)?.trim().trim_matches('"'))
}

/// The original's bytes, if it is new or has changed. A conversion that the user wrote is left alone.
fn if_due(workspace: &Workspace, original: &RelPath) -> Result<Option<Vec<u8>>, FileError> {
    let conversion = conversion_of(original);
    let recorded = recorded_hash(workspace, &conversion);
    if recorded.is_none() && workspace.exists(&conversion) {
        return Ok(None);
    }
    Ok(Some(workspace.read(original, SOURCE_LIMIT)?).filter(|bytes| Some(hash(bytes)) != recorded))
}

pub fn unconverted(workspace: &Workspace) -> Vec<RelPath> {
    workspace
        .originals()
        .into_par_iter()
        .filter(|original| matches!(if_due(workspace, original), Ok(Some(_))))
        .collect()
}

/// Converts the originals at `paths`, or all, that are new or have changed.
pub fn convert_originals(lock: &Lock, converter: &Converter, paths: &[RelPath]) -> Conversions {
    let originals = lock.originals();
    let left_behind = if originals.is_empty() { HashMap::default() } else { left_behind(lock) };
    let chosen = originals
        .par_iter()
        .filter(|original| original.is_selected_by(paths) || paths.contains(&conversion_of(original)));
    let outcomes = chosen.map(|original| (original, convert(lock, converter, original, &left_behind)));
    let mut done = Conversions::default();
    for (original, outcome) in outcomes.collect::<Vec<_>>() {
        match outcome {
            Ok(Some(notes)) => {
                done.notes.extend(notes.iter().map(|note| format!("{original}: {note}")));
                done.converted.push(conversion_of(original));
            }
            Ok(None) => {}
            Err(error) => done.unusable.push(FileError::from_failure(original, &error)),
        }
    }
    done
}

/// The converter's notes, or `None` if there was nothing to do.
fn convert(
    lock: &Lock,
    converter: &Converter,
    original: &RelPath,
    left_behind: &HashMap<Fingerprint, RelPath>,
) -> Result<Option<Vec<String>>> {
    let Some((bytes, format)) = if_due(lock, original)?.zip(Format::of_extension(original.extension())) else {
        return Ok(None);
    };
    let (conversion, hash) = (conversion_of(original), hash(&bytes));
    // A renamed original takes its conversion along, and so keeps its page. Of two copies, only one can.
    if let Some(old) = left_behind.get(&hash).filter(|old| lock.exists(old) && !lock.exists(&conversion))
        && Receipt::follow_rename(lock, old, &conversion).and_then(|()| lock.rename(old, &conversion)).is_ok()
    {
        return Ok(Some(Vec::new()));
    }
    let old = lock.read_optional(&conversion)?.map(Text::new);
    match (&old, Receipt::load(lock, &conversion)) {
        (Some(old), Some(receipt)) if !receipt.covers(old) => {
            let what = format!("was edited by hand, so it is not converted again though {original} has changed");
            let hint =
                format!("move it away to convert afresh, or delete its `{}` line to keep it", ORIGINAL_KEY.trim());
            return Err(Cause::other(what, hint).at(&conversion).into());
        }
        // With no receipt, nothing says whether it was edited.
        (Some(old), None) => drop(history::keep_file(lock, &conversion, old.as_str().as_bytes())?),
        _ => {}
    }
    let converted = converter.convert(format, &bytes, None).map_err(|cause| cause.at(original))?;
    let new = converted.document(&format!("{ORIGINAL_KEY}{}\n", yaml::line(&hash)));
    Receipt::write(lock, &conversion, old.as_ref(), &Text::new(new.clone()))?;
    lock.write(&conversion, new)?;
    Ok(Some(converted.notes))
}

/// Conversions whose original is not here, by its hash. They stay: a clone may lack an original that Git ignores.
fn left_behind(workspace: &Workspace) -> HashMap<Fingerprint, RelPath> {
    let lacks_original = |file: &&RelPath| {
        let original = file.parent().join(file.stem());
        Format::of_extension(original.extension()).is_some() && !workspace.exists(&original)
    };
    workspace
        .documents()
        .files
        .iter()
        .filter(lacks_original)
        .filter_map(|file| Some((recorded_hash(workspace, file)?, file.clone())))
        .collect()
}
