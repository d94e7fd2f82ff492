//! The cache of vectors: one file of records, to which each run appends. A record is its length, a checksum and its
//! bytes, so whatever was cut short or damaged is known, and is merely made again.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::similarity::Vector;
use crate::source::{Fingerprint, Lines};

/// A record's first byte. A key follows, and then a vector's numbers, or each passage's lines and its vector's key.
const VECTOR: u8 = 0;
const FILE: u8 = 1;

pub struct Store {
    file: PathBuf,
    /// It seeds the checksums, so another model's records count as damaged.
    model: Fingerprint,
    vectors: HashMap<Fingerprint, Vector>,
    files: HashMap<Fingerprint, Vec<(Lines, Fingerprint)>>,
    used: HashSet<Fingerprint>,
    /// Of other repositories, such as another clone of this one.
    borrowed: HashMap<Fingerprint, Vector>,
    unsaved: Vec<u8>,
    /// Nothing can be read beyond the damage, so appending would be in vain.
    is_damaged: bool,
}

fn number(bytes: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*bytes)
}

impl Store {
    pub fn open(file: PathBuf, model: Fingerprint) -> Self {
        let bytes = fs::read(&file).unwrap_or_default();
        let (vectors, files, used, borrowed, unsaved) = Default::default();
        let mut store = Self { file, model, vectors, files, used, borrowed, unsaved, is_damaged: false };
        let mut rest = bytes.as_slice();
        while let Some(after) = store.read_record(rest) {
            rest = after;
        }
        Self { is_damaged: !rest.is_empty(), ..store }
    }

    /// Returns what follows it.
    fn read_record<'b>(&mut self, bytes: &'b [u8]) -> Option<&'b [u8]> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let (record, rest) = rest.split_at_checked(number(length).try_into().ok()?)?;
        let (kind, record) =
            record.split_first().filter(|_| xxh3_64_with_seed(record, self.model.0) == number(checksum))?;
        let (key, body) = record.split_first_chunk()?;
        if *kind == VECTOR {
            self.vectors.insert(Fingerprint(number(key)), Vector(body.iter().map(|byte| *byte as i8).collect()));
        } else {
            let passage = |[start, end, key]: &[[u8; 8]; 3]| {
                (Lines::new(number(start) as usize, number(end) as usize), Fingerprint(number(key)))
            };
            self.files.insert(Fingerprint(number(key)), body.as_chunks().0.as_chunks().0.iter().map(passage).collect());
        }
        Some(rest)
    }

    fn record(&self, kind: u8, key: Fingerprint) -> Vec<u8> {
        let mut record = Vec::from_iter([kind].into_iter().chain(key.0.to_le_bytes()));
        if kind == VECTOR {
            record.extend(self.vectors[&key].0.iter().map(|number| *number as u8));
        } else {
            let numbers =
                self.files[&key].iter().flat_map(|(lines, key)| [lines.start as u64, lines.end as u64, key.0]);
            record.extend(numbers.flat_map(u64::to_le_bytes));
        }
        let head = [record.len() as u64, xxh3_64_with_seed(&record, self.model.0)];
        head.into_iter().flat_map(u64::to_le_bytes).chain(record).collect()
    }

    /// Makes the vectors of another cache available to the files that are added to this one.
    pub fn borrow_from(&mut self, file: PathBuf) {
        self.borrowed.extend(Self::open(file, self.model).vectors);
    }

    pub fn has_vector(&self, key: Fingerprint) -> bool {
        self.vectors.contains_key(&key)
    }

    /// `None` unless it has the vectors of all of them.
    pub fn passages(&self, file: Fingerprint) -> Option<&Vec<(Lines, Fingerprint)>> {
        self.files.get(&file).filter(|passages| passages.iter().all(|(_, key)| self.has_vector(*key)))
    }

    /// A file's vectors, which now count as used.
    pub fn use_vectors_of(&mut self, file: Fingerprint) -> Vec<(Lines, Vector)> {
        let passages = self.passages(file).cloned().unwrap_or_default();
        self.used.extend(passages.iter().map(|(_, key)| *key).chain([file]));
        passages.into_iter().map(|(lines, key)| (lines, self.vectors[&key].clone())).collect()
    }

    pub fn add_vector(&mut self, key: Fingerprint, vector: Vector) {
        self.vectors.insert(key, vector);
        self.unsaved.extend(self.record(VECTOR, key));
    }

    pub fn add_file(&mut self, key: Fingerprint, passages: Vec<(Lines, Fingerprint)>) {
        for (_, passage) in &passages {
            if let Some(vector) = self.borrowed.remove(passage).filter(|_| !self.has_vector(*passage)) {
                self.add_vector(*passage, vector);
            }
        }
        self.files.insert(key, passages);
        self.unsaved.extend(self.record(FILE, key));
    }

    pub fn save(&mut self) -> Result<()> {
        let unsaved = std::mem::take(&mut self.unsaved);
        if unsaved.is_empty() {
            return Ok(());
        }
        if std::mem::take(&mut self.is_damaged) {
            return self.rewrite(|_| true);
        }
        let append = || fs::OpenOptions::new().create(true).append(true).open(&self.file)?.write_all(&unsaved);
        self.explain(append())
    }

    /// Drops what is unused, once that is most of it. Until then it serves other branches and worktrees.
    pub fn compact(&self) -> Result<()> {
        if self.vectors.len() + self.files.len() <= 2 * self.used.len() {
            return Ok(());
        }
        self.rewrite(|key| self.used.contains(key))
    }

    fn rewrite(&self, is_kept: impl Fn(&Fingerprint) -> bool) -> Result<()> {
        let all = self.vectors.keys().map(|key| (VECTOR, key)).chain(self.files.keys().map(|key| (FILE, key)));
        let bytes = Vec::from_iter(all.filter(|(_, key)| is_kept(key)).flat_map(|(kind, key)| self.record(kind, *key)));
        let replace = || {
            let mut new = tempfile::NamedTempFile::new_in(self.file.parent().unwrap_or(&self.file))?;
            new.write_all(&bytes)?;
            new.persist(&self.file).map(drop).map_err(|failure| failure.error)
        };
        self.explain(replace())
    }

    fn explain(&self, outcome: io::Result<()>) -> Result<()> {
        outcome.with_context(|| format!("can't write {}", self.file.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_loses_only_what_follows_it_and_another_model_has_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let (file, [model, a, b, key]) = (folder.path().join("vectors"), [1, 2, 3, 4].map(Fingerprint));
        let mut store = Store::open(file.clone(), model);
        [a, b].into_iter().for_each(|key| store.add_vector(key, Vector::new(&[1.0, -0.5])));
        store.add_file(key, vec![(Lines::new(3, 9), b)]);
        store.save().unwrap();
        let (lines, vector) = &Store::open(file.clone(), model).use_vectors_of(key)[0];
        assert_eq!((*lines, &*vector.0), (Lines::new(3, 9), &[127, -64][..]));
        assert!(!Store::open(file.clone(), a).has_vector(a));

        let mut bytes = fs::read(&file).unwrap();
        bytes[50] ^= 1;
        fs::write(&file, bytes).unwrap();
        let mut store = Store::open(file.clone(), model);
        assert!(store.has_vector(a) && !store.has_vector(b) && store.passages(key).is_none());
        store.add_vector(b, Vector::new(&[1.0]));
        store.save().unwrap();
        assert!(Store::open(file, model).has_vector(b));
    }
}
