//! The short hashes by which a record names the text of its page.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::source::Fingerprint;

/// A hash of some words of a page: a claim, a part, a title. Within one page, 32 bits are plenty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextKey(pub u32);

impl TextKey {
    pub fn of<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> Self {
        Self((Fingerprint::of_parts(parts).0 >> 32) as u32)
    }

    pub fn of_keys(keys: impl IntoIterator<Item = Self>) -> Self {
        Self::of(keys.into_iter().map(|key| key.to_string()))
    }
}

impl fmt::Display for TextKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:08x}", self.0)
    }
}

impl FromStr for TextKey {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u32::from_str_radix(text, 16).map(Self)
    }
}

/// What a page said at one time. This is the one notion of "was it edited?": no formatter changes it, and any edit of
/// words, code, links or citations does. The default is that of no page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PageVersion {
    /// Of the keys of all its parts.
    pub text: TextKey,
    pub citations: TextKey,
    pub title: TextKey,
    pub description: TextKey,
}

impl PageVersion {
    pub fn has_body_of(&self, other: &Self) -> bool {
        (self.text, self.citations) == (other.text, other.citations)
    }
}

impl From<PageVersion> for String {
    fn from(PageVersion { text, citations, title, description }: PageVersion) -> Self {
        format!("{text}-{citations}-{title}-{description}")
    }
}

impl TryFrom<String> for PageVersion {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let keys: Option<Vec<TextKey>> = written.split('-').map(|key| key.parse().ok()).collect();
        let Some(&[text, citations, title, description]) = keys.as_deref() else { return Err("not a page's version") };
        Ok(Self { text, citations, title, description })
    }
}
