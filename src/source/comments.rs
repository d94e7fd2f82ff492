//! What code says about itself, in any language: its opening comment, its doc comments and its definitions.

use super::{Lines, Text};

const LEADERS: &[&str] = &["//!", "///", "//", "/**", "/*!", "/*", "--", ";;", "#", "*"];
const LEGAL: &[&str] = &["copyright", "spdx-", "licensed under", "license-identifier", "all rights reserved", "-*-"];
const DEFINERS: &[&str] = &["fn", "struct", "enum", "trait", "def", "class", "func", "function", "interface", "type"];
const MODIFIERS: &[&str] = &["pub", "pub(crate)", "export", "default", "async", "public", "abstract", "final"];

/// A comment's text without its leaders, with one line for each of `lines`.
pub struct Comment {
    pub lines: Lines,
    pub text: String,
    /// It stands above all code but imports, and so speaks of the whole file.
    pub is_opening: bool,
}

/// The opening comment and the doc comments, in order. Licence notices are left out.
pub fn doc_comments(text: &Text) -> Vec<Comment> {
    // Where the language has a mark for the file's own comment, no other is that.
    let has_mark = text.as_str().starts_with("//!") || text.as_str().contains("\n//!");
    let (mut comments, mut number, mut is_opening) = (Vec::new(), 1, !has_mark);
    while number <= text.line_count() {
        let line = text.line(number).trim_start();
        let Some(words) = docstring(text, number).or_else(|| comment(text, number)) else {
            is_opening &= line.is_empty() || line.starts_with("#!") || line.contains("use strict");
            number += 1;
            continue;
        };
        let lines = Lines::new(number, number + words.len() - 1);
        let next = if lines.end < text.line_count() { text.line(lines.end + 1) } else { "" };
        let is_doc = ["///", "/**", "\"\"\""].iter().any(|mark| line.starts_with(mark)) || defined_name(next).is_some();
        let of_file =
            line.starts_with("//!") || (is_opening && !line.starts_with("///") && defined_name(next).is_none());
        let words = words.join("\n");
        if (of_file || is_doc) && !LEGAL.iter().any(|notice| words.to_lowercase().contains(notice)) {
            comments.push(Comment { lines, text: words, is_opening: of_file });
        }
        number = lines.end + 1;
    }
    comments
}

fn comment(text: &Text, start: usize) -> Option<Vec<&str>> {
    let first = text.line(start).trim_start();
    let in_block = first.starts_with("/*");
    let leader = LEADERS.iter().find(|leader| first.starts_with(**leader)).filter(|leader| **leader != "*")?;
    let mut words = Vec::new();
    for line in text.lines(Lines::new(start, text.line_count())).map(str::trim_start) {
        let bare = line.trim_end_matches("*/");
        let rest = if in_block {
            LEADERS.iter().find_map(|leader| bare.strip_prefix(leader)).unwrap_or(bare)
        } else {
            match line.strip_prefix(leader).filter(|rest| rest.is_empty() || rest.starts_with(' ')) {
                Some(rest) => rest,
                None => break,
            }
        };
        words.push(rest.strip_prefix(' ').unwrap_or(rest));
        if in_block && line.contains("*/") {
            break;
        }
    }
    (!words.is_empty()).then_some(words)
}

fn docstring(text: &Text, start: usize) -> Option<Vec<&str>> {
    const QUOTES: &str = "\"\"\"";
    let first = text.line(start).trim_start().trim_start_matches('r').strip_prefix(QUOTES)?;
    let mut words = Vec::new();
    for line in std::iter::once(first).chain(text.lines(Lines::new(start + 1, text.line_count()))) {
        words.push(line.split(QUOTES).next().unwrap_or_default().trim_start());
        if line.contains(QUOTES) {
            return Some(words);
        }
    }
    None
}

/// The name that an unindented line defines.
fn defined_name(line: &str) -> Option<&str> {
    let mut words = line.split(' ').skip_while(|word| MODIFIERS.contains(word));
    words.next().filter(|word| DEFINERS.contains(word))?;
    words.next()?.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|name| !name.is_empty())
}

/// A few words on what a file of code holds: the start of its opening comment, or else the names that it defines.
pub fn gist(text: &Text) -> String {
    let opening = doc_comments(text).into_iter().find(|comment| comment.is_opening && !comment.text.trim().is_empty());
    match opening {
        Some(comment) => {
            let is_words = |paragraph: &&str| !paragraph.trim_start().starts_with(['<', '[', '#']);
            let paragraph = comment.text.trim().split("\n\n").find(is_words).unwrap_or_default().replace('\n', " ");
            paragraph.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
        }
        None => text.lines(text.all()).filter_map(defined_name).take(6).collect::<Vec<_>>().join(", "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_is_the_opening_sentence_or_the_definitions() {
        for (code, expected) in [
            ("// Copyright someone\n\n//! Keeps sockets\n//! open. More.\nuse a;\n", "Keeps sockets open."),
            ("#!/usr/bin/env python\n\"\"\"Routes requests.\n\nMore.\n\"\"\"\nimport a\n", "Routes requests."),
            ("/*\n * Inflates a stream.\n */\n#include <a.h>\n", "Inflates a stream."),
            ("// Package wal keeps the log.\npackage wal\n", "Package wal keeps the log."),
            ("/// One socket.\npub struct Socket;\n// Aside.\nfn open() {}\n", "Socket, open"),
            ("#[derive(Debug)]\n#include <a.h>\n", ""),
        ] {
            assert_eq!(gist(&Text::new(code.into())), expected);
        }
    }
}
