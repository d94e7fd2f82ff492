//! Documents in other formats. `a.pdf` is converted to `a.pdf.md` beside it, which is what pages cite.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Converter, Format};
use crate::source::{Fingerprint, ORIGINAL_KEY};
use crate::wiki::yaml;
use crate::workspace::{FileError, Lock, RelPath, SOURCE_LIMIT, Workspace};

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
pub fn convert_originals(lock: &Lock, converter: &Converter, paths: &[RelPath]) -> Result<Conversions> {
    let originals = lock.originals();
    let left_behind = if originals.is_empty() { HashMap::default() } else { left_behind(lock) };
    let convert = |original: &RelPath| -> Result<Conversions> {
        let (conversion, mut done) = (conversion_of(original), Conversions::default());
        let converted = if_due(lock, original).and_then(|bytes| {
            let convert =
                |(bytes, format): (Vec<u8>, Format)| Ok((hash(&bytes), converter.convert(format, &bytes, None)?));
            bytes
                .zip(Format::of_extension(original.extension()))
                .map(convert)
                .transpose()
                .map_err(|cause: crate::workspace::Cause| cause.at(original))
        });
        match converted {
            Ok(Some((hash, converted))) => {
                // A renamed original takes its conversion along, and so keeps its page.
                if let Some(old) = left_behind.get(&hash).filter(|old| lock.exists(old) && !lock.exists(&conversion)) {
                    lock.rename(old, &conversion)
                        .or_else(|error| if lock.exists(old) { Err(error) } else { Ok(()) })?;
                }
                lock.write(&conversion, converted.document(&format!("{ORIGINAL_KEY}{}\n", yaml::line(&hash))))?;
                done.notes.extend(converted.notes.iter().map(|note| format!("{original}: {note}")));
                done.converted.push(conversion);
            }
            Ok(None) => {}
            Err(error) => done.unusable.push(error),
        }
        Ok(done)
    };
    let chosen = originals
        .par_iter()
        .filter(|original| original.is_selected_by(paths) || paths.contains(&conversion_of(original)));
    chosen.map(convert).try_reduce(Conversions::default, |mut all, one| {
        all.converted.extend(one.converted);
        all.unusable.extend(one.unusable);
        all.notes.extend(one.notes);
        Ok(all)
    })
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
