//! What becomes of one file or download: it is copied, converted, kept beside its conversion, or was there already.

use anyhow::Result;

use super::originals::{ConvertOptions, convert_originals, move_beside};
use super::receipt::{self, Receipt, hash_of_original};
use super::sameness::Original;
use super::store::{Addition, Additions, NewDocument, ReplacePolicy, Store, origin_line, refuse_credentials};
use super::{Converter, ConverterSettings, Format, InputError};
use crate::source::{self, Fingerprint, Reconversion, Text, origin_of};
use crate::wiki::names;
use crate::workspace::{Cause, Fault, Lock, RelPath, conversion_of, is_original};

pub struct InputFile {
    pub origin: String,
    /// Where a copy of it would go.
    pub place: RelPath,
    pub bytes: Vec<u8>,
    /// After any redirects.
    pub url: Option<String>,
    /// By the user. An origin that only a document names is read for no new words, since anyone may have written it.
    pub is_named: bool,
}

/// The cause lies in the file that arrived, or else in storing it.
enum Refusal {
    File(Cause),
    Store(anyhow::Error),
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self::Store(error)
    }
}

pub struct Importer<'a> {
    lock: &'a Lock,
    converter: &'a Converter,
    store: Store<'a>,
    replacing: ReplacePolicy,
    keep: bool,
    convert_options: &'a ConvertOptions,
    /// The originals that are among the documents, to be converted there.
    kept: Vec<RelPath>,
    pub done: Additions,
}

impl<'a> Importer<'a> {
    pub fn new(
        lock: &'a Lock,
        converter: &'a Converter,
        replacing: ReplacePolicy,
        keep: bool,
        convert_options: &'a ConvertOptions,
        done: Additions,
    ) -> Self {
        Self { lock, converter, store: Store::open(lock), replacing, keep, convert_options, kept: Vec::new(), done }
    }

    /// One that fails is reported as `name`, and stops no other.
    pub fn receive(&mut self, arrival: InputFile, name: impl ToString) {
        let origin = arrival.origin.clone();
        match self.take(arrival) {
            Ok(()) => {}
            Err(Refusal::File(cause)) => self.done.failed.push(InputError::new(name, &cause)),
            Err(Refusal::Store(error)) => {
                let Fault { message, hint } = Fault::from(&error);
                self.done.failed.push(InputError { path: origin, message, hint });
            }
        }
    }

    fn take(&mut self, InputFile { origin, place, bytes, url, is_named }: InputFile) -> Result<(), Refusal> {
        let Some(format) = Format::of_extension(place.extension()) else {
            let mut copy = NewDocument::copy(origin, place, bytes).map_err(Refusal::File)?;
            copy.notes.extend(
                copy.content
                    .starts_with(b"{\\rtf")
                    .then(|| "it is RTF, markup and all; as .docx it would be converted".into()),
            );
            return Ok(self.store.put(&copy, self.replacing, &mut self.done).map(drop)?);
        };
        let (original, earlier) = (Original { format, bytes, url }, self.store.earlier(&origin, &place));
        let was_kept = earlier.as_ref().is_some_and(is_original);
        let earlier = if was_kept { None } else { earlier };
        let is_same = earlier.as_ref().and_then(|it| original.matches_conversion(it, self.lock, self.converter));
        let (hash, is_refresh) = (hash_of_original(&original.bytes), self.replacing != ReplacePolicy::Nothing);
        if is_same != Some(true)
            && (!is_named || (self.convert_options.reconvert && is_same == Some(false) && !is_refresh))
        {
            let (how, flag) = if is_same.is_some() { ("has", "--refresh") } else { ("may have", "--reconvert") };
            let hint = format!("name it in `llmwiki add {flag}`, which converts it as it is now");
            return Err(Refusal::File(Cause::other(format!("{how} changed since it was converted"), hint)));
        }
        let is_asked_for =
            self.convert_options.reconvert || self.convert_options.force || (is_refresh && original.url.is_some());
        if is_same.is_none()
            && !is_asked_for
            && let Some(earlier) = &earlier
        {
            self.done.notes.push(format!(
                "{earlier} is kept: origin unknown, as no hash of its original was recorded; `add --reconvert` replaces it"
            ));
            self.done.unchanged.push(Addition::new(&origin, earlier));
            return Ok(());
        }
        if was_kept || (self.keep && is_original(&place)) {
            // The original is what Git would track, and only its conversion shows what it holds.
            if !self.lock.is_private(&place) && is_same != Some(true) {
                let converted = self.converter.convert(format, &original.bytes, &ConverterSettings::default()).ok();
                let words = converted.unwrap_or_default().text + &String::from_utf8_lossy(&original.bytes);
                refuse_credentials(self.lock, &origin, &Text::new(words))?;
            }
            let moving =
                if is_same == Some(true) || is_refresh || self.convert_options.reconvert { earlier } else { None };
            // With any other hash, the conversion that moves is made again.
            let moving = moving.map(|was| (was, if is_same == Some(true) { hash } else { Fingerprint(0) }));
            return self.keep(NewDocument::copy(origin, place, original.bytes).map_err(Refusal::File)?, moving);
        }
        let old = earlier.as_ref().and_then(|earlier| source::read(self.lock, earlier).ok());
        let receipt = earlier.as_ref().and_then(|earlier| Receipt::load(self.lock, earlier));
        let is_edited = receipt.zip(old.as_ref()).is_some_and(|(receipt, old)| !receipt.covers(old));
        let is_due = self.convert_options.reconvert || (is_edited && self.convert_options.force);
        if let Some(earlier) = earlier.as_ref()
            && is_same == Some(true)
            && !is_due
        {
            let note = format!("{earlier} was edited by hand, and its origin has not changed, so it is kept");
            self.done.notes.extend(is_edited.then_some(note));
            self.done.unchanged.push(Addition::new(&origin, earlier));
            return Ok(receipt::record_original(self.lock, earlier, hash)?);
        }
        let settings = ConverterSettings { ocr: self.convert_options.ocr_for(old.as_ref()), url: original.url.clone() };
        let converted = self.converter.convert(format, &original.bytes, &settings).map_err(Refusal::File)?;
        let title = if format == Format::Html && original.url.is_some() { converted.title.as_deref() } else { None };
        let stem =
            title.map_or(place.stem().into(), |title| names::file_slug(&String::from_iter(title.chars().take(60))));
        let (path, document) = (place.parent().join(&format!("{stem}.md")), converted.document(&origin_line(&origin)));
        let replacing = match (self.convert_options.reconvert, self.convert_options.force) {
            (false, _) => self.replacing,
            (true, false) => ReplacePolicy::Unedited,
            (true, true) => ReplacePolicy::Anything,
        };
        let now = self.store.put(
            &NewDocument::new(origin.clone(), path, document, converted.notes),
            replacing,
            &mut self.done,
        )?;
        // The same words may have come from another place before.
        let new = source::read(self.lock, &now).ok().filter(|new| origin_of(new) == Some(origin));
        let is_rewritten = new.as_ref().map(Text::fingerprint) != old.as_ref().map(Text::fingerprint);
        // A web page's bytes may differ at every fetch, which would be a change to commit each time.
        if new.is_some() && (is_rewritten || original.url.is_none()) {
            receipt::record_original(self.lock, &now, hash)?;
        }
        let old =
            if self.convert_options.reconvert && earlier.as_ref() == Some(&now) && is_rewritten { old } else { None };
        let is_same_original = is_same == Some(true);
        self.done.reconversions.extend(old.map(|old| Reconversion { was: now.clone(), old, now, is_same_original }));
        Ok(())
    }

    /// `moving` is its earlier conversion, with the hash of what that was made of.
    fn keep(&mut self, mut copy: NewDocument, moving: Option<(RelPath, Fingerprint)>) -> Result<(), Refusal> {
        if self.store.earlier(&copy.origin, &copy.path).is_some_and(|earlier| !is_original(&earlier)) {
            self.store.forget(&copy.origin);
        }
        if let Some((was, _)) = &moving {
            copy.path = was.parent().join(copy.path.name());
        }
        let path = self.store.put(&copy, self.replacing, &mut self.done)?;
        if receipt::origin(self.lock, &path).is_some_and(|origin| origin == copy.origin) {
            receipt::record_original(self.lock, &path, hash_of_original(&copy.content))?;
        }
        if let Some((was, hash)) = moving
            && !self.lock.exists(&conversion_of(&path))
        {
            let moved = move_beside(self.lock, &was, &path, hash)?;
            self.done.notes.push(format!("{was} is now {}, beside its original", moved.now));
            self.done.reconversions.push(Reconversion { is_same_original: hash != Fingerprint(0), ..moved });
        }
        self.kept.push(path);
        Ok(())
    }

    /// Converts the originals that were kept, and those at `paths`. Each is then reported by its conversion.
    pub fn finish(self, paths: Vec<RelPath>) -> Additions {
        let (paths, mut done) = ([paths, self.kept].concat(), self.done);
        if paths.is_empty() {
            return done;
        }
        let made = convert_originals(self.lock, self.converter, &paths, self.convert_options);
        let lists = [&mut done.added, &mut done.updated, &mut done.unchanged];
        for kept in
            lists.into_iter().flatten().filter(|it| is_original(&it.path) && self.lock.exists(&conversion_of(&it.path)))
        {
            kept.original = Some(kept.path.clone());
            kept.path = conversion_of(&kept.path);
        }
        for conversion in &made.converted {
            let original = conversion.parent().join(conversion.stem());
            done.unchanged.retain(|it| it.path != *conversion);
            if done.added.iter().chain(&done.updated).all(|it| it.path != *conversion) {
                done.updated.push(Addition::new(original.as_str(), conversion));
            }
        }
        done.failed.extend(made.unusable.iter().map(|error| InputError::new(&error.path, &error.cause)));
        done.notes.extend(made.notes);
        done.reconversions.extend(made.reconversions);
        done
    }
}
