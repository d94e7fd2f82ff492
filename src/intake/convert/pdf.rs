//! A PDF's text, page by page, with its printed lines joined into paragraphs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use foldhash::HashSet;
use pdf_extract::{Document, PlainTextOutput};
use unicode_normalization::UnicodeNormalization;

use super::{Converted, damaged};
use crate::source::Lines;
use crate::wiki::names::is_unspaced;
use crate::workspace::Cause;

pub fn convert(bytes: &[u8]) -> Result<Converted, Cause> {
    let encrypted = || Cause::other("is encrypted", "save a copy with no password, and add that");
    let names_cipher = || memchr::memmem::find(bytes, b"/Encrypt").is_some();
    let mut document =
        Document::load_mem(bytes).map_err(|error| if names_cipher() { encrypted() } else { damaged(error) })?;
    // One that only forbids printing or editing opens with the empty password.
    if document.is_encrypted() {
        document.decrypt("").map_err(|_| encrypted())?;
    }
    let read = |number: u32| {
        let mut text = String::new();
        let extract =
            AssertUnwindSafe(|| pdf_extract::output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number));
        let is_read = matches!(catch_unwind(extract), Ok(Ok(())));
        (number as usize, is_read.then(|| without_ligatures(&text)))
    };
    let pages: Vec<(usize, Option<String>)> = document.get_pages().into_keys().map(read).collect();
    let has_words = |text: &Option<String>| text.as_ref().is_some_and(|text| text.contains(char::is_alphanumeric));
    if pages.iter().all(|(_, text)| !has_words(text)) {
        return Err(match pages.iter().any(|(_, text)| text.is_some()) {
            true => Cause::other(
                "has no text layer; it is probably scanned",
                "run OCR on it, for example with ocrmypdf, and add the result",
            ),
            false if names_cipher() => encrypted(),
            false => damaged("no page of it can be read"),
        });
    }

    let words =
        pages.iter().flat_map(|(_, text)| text).flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let vocabulary: HashSet<String> = words.map(str::to_lowercase).collect();
    let mut converted = Converted { title: title(&document), ..Converted::default() };
    for (number, text) in &pages {
        let body =
            text.as_ref().map_or("<!-- this page could not be read -->\n".into(), |text| reflowed(text, &vocabulary));
        converted.text += &format!("<!-- page {number} -->\n\n{body}\n");
    }
    for (is_read, what) in [(false, "could not be read"), (true, "with no text, blank or scanned")] {
        let missing = pages.iter().filter(|(_, text)| text.is_some() == is_read && !has_words(text));
        let runs = Lines::merged(missing.map(|(number, _)| Lines::new(*number, *number)).collect());
        let runs: Vec<String> = runs.iter().map(Lines::to_string).collect();
        converted.notes.extend(
            (!runs.is_empty())
                .then(|| format!("pages {}{what}: {}", if is_read { "" } else { "that " }, runs.join(", "))),
        );
    }
    Ok(converted)
}

fn title(document: &Document) -> Option<String> {
    let info = document.trailer.get_deref(b"Info", document).ok()?.as_dict().ok()?;
    let title = pdf_extract::decode_text_string(info.get_deref(b"Title", document).ok()?).ok()?;
    // Printer drivers put the file's name there.
    Some(title).filter(|title| !title.starts_with("Microsoft Word - ") && !title.eq_ignore_ascii_case("untitled"))
}

fn without_ligatures(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    text.chars()
        .for_each(|c| if ('\u{fb00}'..='\u{fb06}').contains(&c) { plain.extend(c.nfkc()) } else { plain.push(c) });
    plain
}

/// A line that nearly fills the page's measure runs on into the next. Shorter ones are headings, lists, tables or code.
fn reflowed(page: &str, vocabulary: &HashSet<String>) -> String {
    let width = |line: &str| line.chars().count();
    let mut widths: Vec<usize> = page.lines().map(|line| width(line.trim())).filter(|width| *width > 0).collect();
    widths.sort_unstable();
    let measure = widths.get(widths.len() * 9 / 10).copied().unwrap_or(0).max(30);
    let (mut text, mut runs_on, mut after_blank) = (String::new(), false, false);
    for line in page.lines().map(str::trim) {
        if line.is_empty() {
            after_blank = true;
            continue;
        }
        // Wide line spacing looks like a new paragraph, except in the middle of a sentence.
        let continues = runs_on
            && (!after_blank || line.starts_with(char::is_lowercase))
            && !line.starts_with(['•', '◦', '▪', '–']);
        match continues {
            true if text.ends_with('-') && line.starts_with(char::is_alphabetic) => {
                if is_broken_word(&text, line, vocabulary) {
                    text.pop();
                }
            }
            true if text.ends_with(is_unspaced) || line.starts_with(is_unspaced) => {}
            true => text.push(' '),
            false if text.is_empty() => {}
            false => text += if after_blank { "\n\n" } else { "\n" },
        }
        // A shell prompt or a row of tildes is no Markdown.
        text += if !continues && (line.starts_with(['#', '>']) || line.starts_with("```") || line.starts_with("~~~")) {
            "\\"
        } else {
            ""
        };
        text += line;
        (runs_on, after_blank) = (width(line) * 4 >= measure * 3, false);
    }
    text + "\n"
}

/// Whether the hyphen that ends `before` was only the typesetter's. The document's own spelling decides.
fn is_broken_word(before: &str, after: &str, vocabulary: &HashSet<String>) -> bool {
    let is_edge = |c: char| !c.is_alphabetic();
    let head = before[..before.len() - 1].rsplit(is_edge).next().unwrap_or_default().to_lowercase();
    let tail = after.split(is_edge).next().unwrap_or_default();
    let has = |word: String| vocabulary.contains(&word);
    let is_compound = has(format!("{head}-{tail}")) || (head.len() > 3 && has(head.clone()));
    !head.is_empty() && tail.starts_with(char::is_lowercase) && (has(format!("{head}{tail}")) || !is_compound)
}
