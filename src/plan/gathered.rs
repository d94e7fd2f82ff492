//! Building the list of sources that a task rests on.

use crate::source::{Fingerprint, Lines, Sources, Span};
use crate::wiki::Evidence;
use crate::workspace::RelPath;

/// Files in the order that they were first added, which is the order of their importance.
pub struct Gathered<'a> {
    sources: &'a Sources<'a>,
    files: Vec<Evidence>,
}

impl<'a> Gathered<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        Self { sources, files: Vec::new() }
    }

    /// Records a file's hash without showing any of it. A file that can't be read is passed over.
    pub fn name(&mut self, path: &RelPath) -> Option<&mut Evidence> {
        if !self.files.iter().any(|file| file.path == *path) {
            let hash = self.sources.get(path).ok()?.fingerprint();
            self.files.push(Evidence { path: path.clone(), hash, lines: Vec::new(), new: false });
        }
        self.files.iter_mut().find(|file| file.path == *path)
    }

    /// Shows a span with `margin` lines on each side.
    pub fn show(&mut self, span: &Span, margin: usize) {
        let Ok(text) = self.sources.get(&span.path) else { return };
        if self.sources.workspace.is_private_code(&span.path) {
            return;
        }
        let lines = span.lines.widened(margin, text.line_count());
        if let Some(file) = self.name(&span.path).filter(|_| text.has(lines)) {
            file.lines.push(lines);
        }
    }

    pub fn show_whole(&mut self, path: &RelPath) {
        self.show(&Span::new(path, Lines::new(1, usize::MAX)), 0);
    }

    pub fn shows_nothing(&self) -> bool {
        self.files.iter().all(|file| file.lines.is_empty())
    }

    pub fn size_of(&self, path: &RelPath) -> usize {
        self.sources.workspace.size(path) as usize
    }

    /// Marks a file as new to the page. Landing the task records that, so it is offered only once.
    pub fn offer(&mut self, path: &RelPath) {
        self.name(path).into_iter().for_each(|file| file.new = true);
    }

    pub fn offer_all(&mut self, is_new: impl Fn(Fingerprint) -> bool) {
        self.files.iter_mut().for_each(|file| file.new |= is_new(file.hash));
    }

    pub fn finish(mut self) -> Vec<Evidence> {
        for file in &mut self.files {
            // Passages are cut at blank lines; showing those too makes neighbours one excerpt.
            let padded = file.lines.iter().map(|lines| Lines::new(lines.start, lines.end + 2)).collect();
            file.lines =
                Lines::merged(padded).into_iter().map(|lines| Lines::new(lines.start, lines.end - 2)).collect();
        }
        self.files
    }
}
