//! Paths from the root. A [`RelPath`] can't name anything above the root, so holding one is the check.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::ascii::{has_byte, is_printable, split_last};

pub const COMMIT_PREFIX: &str = "git:";

/// A normalised path from the root with `/` between its parts. The root itself is the empty path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RelPath(Arc<str>);

impl RelPath {
    /// Something to tell the user, if Git could not check this path out on Windows.
    pub fn portability_note(&self) -> Option<String> {
        let is_refused = |name: &str| {
            is_device(name) || name.ends_with(['.', ' ']) || name.contains(['<', '>', ':', '"', '|', '?', '*'])
        };
        self.0
            .split('/')
            .any(is_refused)
            .then(|| format!("Windows can't have a file called {self}, so a clone there would fail; rename it"))
    }

    /// The source that is a commit's message: `git:3f2a9c1`.
    pub fn of_commit(hash: &str) -> Option<Self> {
        is_commit_hash(hash).then(|| Self(format!("{COMMIT_PREFIX}{}", hash.to_ascii_lowercase()).into()))
    }

    /// Its hash, if this names a commit and no file.
    pub fn commit(&self) -> Option<&str> {
        self.0.strip_prefix(COMMIT_PREFIX).filter(|hash| is_commit_hash(hash))
    }

    pub fn is_commit(&self) -> bool {
        self.commit().is_some()
    }

    pub fn root() -> Self {
        Self::default()
    }

    /// Reads a path from the root; `None` if it is absolute or climbs out.
    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix(COMMIT_PREFIX).and_then(Self::of_commit).or_else(|| Self::follow("", text))
    }

    /// Follows `relative` from this folder; `None` if it is absolute or climbs out of the root.
    pub fn resolve(&self, relative: &str) -> Option<Self> {
        Self::follow(&self.0, relative)
    }

    /// The same, from the folder of this file.
    pub fn resolve_beside(&self, relative: &str) -> Option<Self> {
        Self::follow(self.folder(), relative)
    }

    fn follow(folder: &str, relative: &str) -> Option<Self> {
        let names_drive = cfg!(windows) && (relative.contains(':') || relative.split(['/', '\\']).any(is_device));
        if relative.starts_with(['/', '\\']) || names_drive || has_control(relative) {
            return None;
        }
        let is_normal = |part: &[u8]| !matches!(part, b"" | b"." | b"..");
        if folder.is_empty()
            && !has_byte(relative, |byte| byte == b'\\')
            && relative.as_bytes().split(|byte| *byte == b'/').all(is_normal)
        {
            return Some(Self(relative.into()));
        }
        let mut path = String::with_capacity(folder.len() + relative.len() + 1);
        path.push_str(folder);
        for part in relative.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." if path.is_empty() => return None,
                ".." => path.truncate(split_last(&path, b"/").map_or(0, |(above, _)| above.len())),
                name => {
                    if !path.is_empty() {
                        path.push('/');
                    }
                    path.push_str(name);
                }
            }
        }
        Some(Self(path.into()))
    }

    /// Appends names that the program chose or that came from another `RelPath`.
    pub fn join(&self, names: &str) -> Self {
        debug_assert!(!names.split('/').any(|name| name == ".."));
        match (self.is_root(), names.is_empty()) {
            (true, _) => Self(names.into()),
            (_, true) => self.clone(),
            _ => Self([&self.0, "/", names].concat().into()),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The folder's path as text, which saves an allocation where only a key is needed.
    pub fn folder(&self) -> &str {
        split_last(&self.0, b"/").map_or("", |(folder, _)| folder)
    }

    pub fn parent(&self) -> Self {
        Self(self.folder().into())
    }

    /// This path, and then each folder that it lies in, but for the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |path| Some(path.parent())).take_while(|path| !path.is_root())
    }

    pub fn name(&self) -> &str {
        split_last(&self.0, b"/").map_or(&self.0, |(_, name)| name)
    }

    pub fn stem(&self) -> &str {
        self.split_name().0
    }

    pub fn extension(&self) -> &str {
        self.split_name().1
    }

    fn split_name(&self) -> (&str, &str) {
        let name = self.name();
        split_last(name, b".").filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let own = self.extension();
        extensions.iter().any(|other| own.eq_ignore_ascii_case(other))
    }

    /// What follows `folder` in this path: empty for the folder itself, `None` outside it.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        if folder.is_root() {
            return Some(&self.0);
        }
        match self.0.strip_prefix(folder.as_str())? {
            "" => Some(""),
            rest => rest.strip_prefix('/'),
        }
    }

    pub fn is_in(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }

    /// Whether a command's path arguments cover this path. No arguments cover everything.
    pub fn is_selected_by(&self, selection: &[Self]) -> bool {
        selection.is_empty() || selection.iter().any(|chosen| self.is_in(chosen))
    }

    /// The relative path that leads here from the file `from`.
    pub fn relative_to(&self, from: &Self) -> String {
        let start: Vec<&str> = from.folder().split('/').filter(|part| !part.is_empty()).collect();
        let target: Vec<&str> = self.0.split('/').collect();
        let shared = start.iter().zip(&target[..target.len() - 1]).take_while(|(a, b)| a == b).count();
        "../".repeat(start.len() - shared) + &target[shared..].join("/")
    }

    /// The path as one word of a shell command, which no program will take for an option.
    pub fn for_shell(&self) -> String {
        let dashed = if self.0.starts_with('-') { "./" } else { "" };
        super::quote::for_shell(&format!("{dashed}{self}"))
    }
}

/// Whole, or shortened as Git does.
pub fn is_commit_hash(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Windows takes such a name for a device, whatever its extension.
pub fn is_device(name: &str) -> bool {
    match name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase().as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => true,
        [port @ .., digit] => (port == b"com" || port == b"lpt") && digit.is_ascii_digit(),
        [] => false,
    }
}

fn has_control(text: &str) -> bool {
    !is_printable(text) && text.contains(char::is_control)
}

impl fmt::Display for RelPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(if self.is_root() { "." } else { &self.0 })
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Serialize for RelPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for RelPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| de::Error::custom(format!("`{text}` is outside the wiki's root")))
    }
}

#[cfg(test)]
impl From<&str> for RelPath {
    fn from(text: &str) -> Self {
        Self::parse(text).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_above_the_root_has_a_path() {
        for text in ["..", "a/../../b", "/etc/passwd", "\\\\host\\share", "a\\..\\..\\b", "a\0b"] {
            assert_eq!(RelPath::parse(text), None, "{text}");
        }
        assert_eq!(RelPath::from("./a//b/../c\\d").as_str(), "a/c/d");
    }

    #[test]
    fn a_folder_holds_only_whole_names() {
        assert_eq!(RelPath::from("raw/a.md").below(&"raw".into()), Some("a.md"));
        assert_eq!(RelPath::from("raw-old/a.md").below(&"raw".into()), None);
    }

    #[test]
    fn relative_paths_lead_back() {
        for (from, to, expected) in [
            ("wiki/topics/a.md", "wiki/topics/b.md", "b.md"),
            ("wiki/topics/a.md", "src/http.rs", "../../src/http.rs"),
            ("a.md", "raw/b.md", "raw/b.md"),
            ("wiki/a/b.md", "wiki/a", "../a"),
        ] {
            let (from, to) = (RelPath::from(from), RelPath::from(to));
            assert_eq!(to.relative_to(&from), expected);
            assert_eq!(from.parent().resolve(expected), Some(to));
        }
    }
}
