//! Whether a page was edited: by comparing its [`PageVersion`] with an earlier one.

use crate::wiki::page::Page;
use crate::wiki::record::facts::Author;
use crate::wiki::record::keys::{PageVersion, TextKey};

impl Page {
    pub fn version(&self) -> PageVersion {
        // What is parsed of a copy goes with it, so that a run doesn't hold every page parsed.
        *self.version.get_or_init(|| if self.is_scanned() { self.find_version() } else { self.clone().find_version() })
    }

    fn find_version(&self) -> PageVersion {
        let text = if self.is_placeholder() && !self.is_bare_placeholder() {
            // Another tool's stand-in has no parts, and someone may have added to it.
            TextKey::of(self.body().split_whitespace())
        } else {
            // The first key keeps an empty body from having the version of no page.
            TextKey::of_keys([TextKey(1)].into_iter().chain(self.parts().iter().map(|part| part.key())))
        };
        let marks = self.scan().marks.iter().map(|mark| self.body()[mark.range.clone()].to_owned());
        let mut places =
            Vec::from_iter(self.citations().iter().filter_map(|it| Some(format!("{} {}", it.label()?, it.span()?))));
        places.sort_unstable();
        let [title, description] = [&self.meta.title, &self.meta.description]
            .map(|text| TextKey::of(text.iter().flat_map(|it| it.split_whitespace())));
        PageVersion { text, citations: TextKey::of(marks.chain(places)), title, description }
    }

    /// Whether two bodies have the same words, code and links, however they are laid out and cited.
    pub fn has_text_of(&self, other: &Self) -> bool {
        self.version().text == other.version().text
    }

    /// Whether the page is still what the `extract` backend wrote.
    pub fn is_unedited_extract(&self) -> bool {
        self.record.extract.is_some_and(|extract| extract == self.version())
    }

    /// Whether the body is an extract, though it may have been edited or marked as active since.
    pub fn began_as_extract(&self) -> bool {
        self.record.written.get().is_some_and(|written| written.by == Author::Extract)
    }
}
