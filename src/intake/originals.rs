//! Documents in other formats. `a.pdf` is converted to `a.pdf.md` beside it, which is what pages cite.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;

use super::convert::OCR_LANGUAGE_KEY;
use super::receipt::{self, Receipt, hash_of_original};
use super::{Converter, ConverterSettings, Format};
use crate::source::{self, Fingerprint, ORIGINAL_KEY, Reconversion, Text, yaml};
use crate::wiki::{Page, Snapshot, history};
use crate::workspace::{
    Cause, FileError, Lock, RelPath, SOURCE_LIMIT, Workspace, conversion_of, is_original, is_text_original,
};

#[derive(Default)]
pub struct Conversions {
    pub converted: Vec<RelPath>,
    /// Those that were made again of the same original.
    pub reconversions: Vec<Reconversion>,
    pub unusable: Vec<FileError>,
    pub notes: Vec<String>,
}

/// What the user asks of a conversion, beyond keeping it up to date.
#[derive(Clone, Default)]
pub struct ConvertOptions {
    /// Even if its original is unchanged.
    pub reconvert: bool,
    /// Even if it was edited by hand.
    pub force: bool,
    /// The language to read pictures in.
    pub ocr: Option<String>,
}

impl ConvertOptions {
    /// What was read by OCR once is read so again.
    pub fn ocr_for(&self, old: Option<&Text>) -> Option<String> {
        let recorded = |old: &Text| {
            let line = old.lines(old.all()).take(5).find(|line| line.starts_with(OCR_LANGUAGE_KEY))?;
            yaml::text(yaml::parse(&line[OCR_LANGUAGE_KEY.len()..]).ok()?)
        };
        self.ocr.clone().or_else(|| recorded(old?))
    }
}

fn original_line(hash: Fingerprint) -> String {
    format!("{ORIGINAL_KEY}{}\n", yaml::line(&hash))
}

/// `None` if the file is not a conversion of ours.
fn recorded_hash(workspace: &Workspace, conversion: &RelPath) -> Option<Fingerprint> {
    hash_in(&workspace.read_optional(conversion).ok()??)
}

pub(super) fn hash_in(conversion: &str) -> Option<Fingerprint> {
    Fingerprint::parse(conversion.lines().nth(1)?.strip_prefix(ORIGINAL_KEY)?.trim().trim_matches('"'))
}

/// The original's bytes, if it is new or has changed. A conversion that the user wrote is left alone.
fn if_due(workspace: &Workspace, original: &RelPath, reconvert: bool) -> Result<Option<Vec<u8>>, FileError> {
    let conversion = conversion_of(original);
    let recorded = recorded_hash(workspace, &conversion);
    if recorded.is_none() && workspace.exists(&conversion) {
        return Ok(None);
    }
    Ok(Some(workspace.read(original, SOURCE_LIMIT)?)
        .filter(|bytes| reconvert || Some(hash_of_original(bytes)) != recorded))
}

/// Without the e-mails and captions that a page rests on as they are.
fn convertible(workspace: &Workspace) -> Vec<RelPath> {
    let (mut originals, wiki) = (workspace.originals(), std::cell::LazyCell::new(|| Snapshot::new(workspace)));
    let rests_on = |page: &Page, original: &RelPath| {
        page.cited_files().any(|path| path == *original)
            || page.meta.named_files.iter().any(|named| named.bare().ends_with(original.name()))
    };
    originals.retain(|original| {
        workspace.is_read_through_conversion(original) || !wiki.pages().iter().any(|page| rests_on(page, original))
    });
    originals
}

pub fn unconverted(workspace: &Workspace) -> Vec<RelPath> {
    let is_due = |original: &RelPath| matches!(if_due(workspace, original, false), Ok(Some(_)));
    convertible(workspace).into_par_iter().filter(is_due).collect()
}

/// Converts the originals at `paths`, or all, that are new or have changed.
pub fn convert_originals(
    lock: &Lock,
    converter: &Converter,
    paths: &[RelPath],
    convert_options: &ConvertOptions,
) -> Conversions {
    let originals = if convert_options.reconvert { lock.originals() } else { convertible(lock) };
    if let Err(error) = exclude_private_conversions(lock, &originals) {
        let unusable = originals.iter().filter(|original| lock.is_private(original));
        let unusable = unusable.map(|original| FileError::from_failure(original, &error)).collect();
        return Conversions { unusable, ..Conversions::default() };
    }
    let left_behind = if originals.is_empty() { HashMap::default() } else { left_behind(lock) };
    let chosen = originals
        .par_iter()
        .filter(|original| original.is_selected_by(paths) || paths.contains(&conversion_of(original)));
    let outcomes = chosen.map(|original| (original, convert(lock, converter, original, convert_options, &left_behind)));
    let mut done = Conversions::default();
    for (original, outcome) in outcomes.collect::<Vec<_>>() {
        match outcome {
            Ok(Some((notes, reconversion))) => {
                done.notes.extend(notes.iter().map(|note| format!("{original}: {note}")));
                done.converted.push(conversion_of(original));
                done.reconversions.extend(reconversion);
            }
            Ok(None) => {}
            Err(error) => done.unusable.push(FileError::from_failure(original, &error)),
        }
    }
    done
}

/// A conversion holds all of its original's text, so Git ignores it for as long as it ignores that.
fn exclude_private_conversions(lock: &Lock, originals: &[RelPath]) -> Result<()> {
    let conversions = Vec::from_iter(originals.iter().map(conversion_of));
    let ignored = lock.private_among(originals.iter().chain(&conversions));
    let (mut private, mut no_longer) = (Vec::new(), Vec::new());
    for (original, conversion) in originals.iter().zip(&conversions) {
        match (ignored.contains(original), ignored.contains(conversion)) {
            (true, false) if !lock.is_tracked(conversion) => private.push(conversion.clone()),
            (false, true) => no_longer.push(conversion.clone()),
            _ => {}
        }
    }
    lock.exclude(&private, &no_longer)
}

/// The converter's notes, or `None` if there was nothing to do.
fn convert(
    lock: &Lock,
    converter: &Converter,
    original: &RelPath,
    convert_options: &ConvertOptions,
    left_behind: &HashMap<Fingerprint, RelPath>,
) -> Result<Option<(Vec<String>, Option<Reconversion>)>> {
    let due = if_due(lock, original, convert_options.reconvert)?;
    let Some((bytes, format)) = due.zip(Format::of_extension(original.extension())) else { return Ok(None) };
    let (conversion, hash) = (conversion_of(original), hash_of_original(&bytes));
    // A renamed original takes its conversion along, and so keeps its page. Of two copies, only one can.
    if let Some(old) = left_behind.get(&hash).filter(|old| lock.exists(old) && !lock.exists(&conversion))
        && Receipt::follow_rename(lock, old, &conversion).and_then(|()| lock.rename(old, &conversion)).is_ok()
    {
        return Ok(Some((Vec::new(), None)));
    }
    let old = lock.read_optional(&conversion)?.map(Text::new);
    let is_same_original = recorded_hash(lock, &conversion) == Some(hash);
    let is_unedited = old.as_ref().zip(Receipt::load(lock, &conversion)).map(|(old, receipt)| receipt.covers(old));
    if is_unedited == Some(false) && !convert_options.force {
        let though = if is_same_original { String::new() } else { format!(" though {original} has changed") };
        let hint = format!(
            "`add --reconvert --force` replaces it, and keeps it in .llmwiki/history; or delete its `{}` line to keep it",
            ORIGINAL_KEY.trim()
        );
        return Err(Cause::other(format!("was edited by hand, so it is not converted again{though}"), hint)
            .at(&conversion)
            .into());
    }
    let settings = ConverterSettings { ocr: convert_options.ocr_for(old.as_ref()), ..ConverterSettings::default() };
    let converted = converter.convert(format, &bytes, &settings).map_err(|cause| cause.at(original))?;
    let new = Text::new(converted.document(&original_line(hash)));
    if old.as_ref().is_some_and(|old| is_same_original && old.fingerprint() == new.fingerprint()) {
        return Ok(None);
    }
    // With no receipt, nothing says whether it was edited.
    if let Some(old) = old.as_ref()
        && is_unedited != Some(true)
    {
        history::keep_file(lock, &conversion, old.as_str().as_bytes())?;
    }
    Receipt::write(lock, &conversion, old.as_ref(), &new)?;
    lock.write(&conversion, new.as_str())?;
    let before = match old {
        Some(old) => is_same_original.then(|| (conversion.clone(), old)),
        None if convert_options.reconvert && is_text_original(original) => {
            source::read(lock, original).ok().map(|text| (original.clone(), text))
        }
        None => None,
    };
    let reconversion = before.map(|(was, old)| Reconversion { was, old, now: conversion, is_same_original: true });
    Ok(Some((converted.notes, reconversion)))
}

/// Puts what `add` converted earlier, of a file with this hash, beside that original.
pub fn move_beside(lock: &Lock, was: &RelPath, original: &RelPath, hash: Fingerprint) -> Result<Reconversion> {
    let (old, now) = (source::read(lock, was)?, conversion_of(original));
    let mut lines = Vec::from_iter(old.as_str().split_inclusive('\n').map(str::to_owned));
    lines[1] = original_line(hash);
    let new = Text::new(lines.concat());
    let is_unedited = Receipt::load(lock, was).is_some_and(|receipt| receipt.covers(&old));
    Receipt::follow_rename(lock, was, &now)?;
    if is_unedited {
        Receipt::write(lock, &now, None, &new)?;
    }
    lock.write(&now, new.as_str())?;
    lock.remove(was)?;
    receipt::forget_original(lock, was)?;
    Ok(Reconversion { was: was.clone(), old, now, is_same_original: true })
}

/// Conversions whose original is not here, by its hash. They stay: a clone may lack an original that Git ignores.
fn left_behind(workspace: &Workspace) -> HashMap<Fingerprint, RelPath> {
    let lacks_original = |file: &&RelPath| {
        let original = file.parent().join(file.stem());
        is_original(&original) && !workspace.exists(&original)
    };
    workspace
        .documents()
        .files
        .iter()
        .filter(lacks_original)
        .filter_map(|file| Some((recorded_hash(workspace, file)?, file.clone())))
        .collect()
}
