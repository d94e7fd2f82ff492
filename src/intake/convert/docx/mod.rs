//! A Word file's headings, paragraphs, lists, tables and footnotes, with tracked changes taken as accepted.

mod inline;
mod numbering;
mod symbols;
mod xml;

use std::io::{Cursor, Read};

use foldhash::HashMap;
use roxmltree::{Document, Node, NodeId};

use self::inline::{Inline, note_label};
use self::numbering::Label;
use self::xml::{attribute, by_id, child, name, parts_called, value, with_styles};
use super::{Converted, damaged};
use crate::workspace::{Cause, SOURCE_LIMIT, decode};

const WIDEST_SPAN: usize = 64;

type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

pub fn convert(bytes: &[u8]) -> Result<Converted, Cause> {
    if bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        return Err(Cause::other("is encrypted, or is in Word's old .doc format", "save it as .docx with no password"));
    }
    let mut archive = Archive::new(Cursor::new(bytes)).map_err(damaged)?;
    let main = main_part(&mut archive)?;
    let names = [
        main.as_str(),
        "word/styles.xml",
        "word/numbering.xml",
        &format!("word/_rels/{}.rels", main.rsplit('/').next().unwrap_or_default()),
        "word/footnotes.xml",
        "word/endnotes.xml",
        "docProps/core.xml",
    ];
    let parts: Vec<String> = names.iter().map(|name| part(&mut archive, name)).collect::<Result<_, _>>()?;
    let parts: Vec<Document> =
        parts.iter().map(|xml| Document::parse(xml).map_err(damaged)).collect::<Result<_, _>>()?;
    let [document, styles, numbering, links, footnotes, endnotes, core] = &parts[..] else {
        unreachable!("one for each name")
    };
    let body = child(document.root_element(), "body").ok_or_else(|| damaged(format!("it has no {main}")))?;
    let styles = by_id(styles, "style", "styleId");
    let mut writer = Writer {
        labels: numbering::labels(body, &styles, numbering),
        styles,
        inline: Inline(by_id(links, "Relationship", "Id")),
        text: String::new(),
        open: Block::Paragraph,
    };
    writer.blocks(body);
    for note in [footnotes, endnotes]
        .into_iter()
        .flat_map(|notes| notes.root_element().children())
        .filter(|note| attribute(*note, "type").is_none())
    {
        let words = writer.cell(note, " ");
        if !words.is_empty() {
            writer.push(Block::Paragraph, &format!("{}: {words}", note_label(note)));
        }
    }
    let title = child(core.root_element(), "title").and_then(|title| title.text()).map(str::to_owned);
    let lost = writer.text.matches(char::REPLACEMENT_CHARACTER).count();
    let notes = Vec::from_iter((lost > 0).then(|| format!("symbols that are not known, and stand as �: {lost}")));
    Ok(Converted { title, text: writer.text, notes })
}

/// Word Online calls it `document2.xml`.
fn main_part(archive: &mut Archive) -> Result<String, Cause> {
    let relationships = part(archive, "_rels/.rels")?;
    let relationships = Document::parse(&relationships).map_err(damaged)?;
    let main = relationships
        .descendants()
        .find(|it| attribute(*it, "Type").is_some_and(|kind| kind.ends_with("/officeDocument")));
    Ok(main
        .and_then(|main| attribute(main, "Target"))
        .unwrap_or("word/document.xml")
        .trim_start_matches('/')
        .to_owned())
}

/// A part that isn't there reads as an empty element.
fn part(archive: &mut Archive, name: &str) -> Result<String, Cause> {
    let (Ok(entry), mut bytes) = (archive.by_name(name), Vec::new()) else { return Ok("<none/>".into()) };
    entry.take(SOURCE_LIMIT + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 > SOURCE_LIMIT { Err(Cause::TooLarge { limit: SOURCE_LIMIT }) } else { decode(bytes) }
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Paragraph,
    Item,
    Code,
}

struct Writer<'a, 'x> {
    styles: HashMap<&'a str, Node<'a, 'x>>,
    labels: HashMap<NodeId, Label>,
    inline: Inline<'a, 'x>,
    text: String,
    open: Block,
}

impl<'a, 'x> Writer<'a, 'x> {
    fn push(&mut self, block: Block, lines: &str) {
        match (std::mem::replace(&mut self.open, block), block) {
            (Block::Item, Block::Item) => {}
            (Block::Code, Block::Code) => self.text.truncate(self.text.len() - "````\n".len()),
            (_, Block::Code) => self.text += "\n````\n",
            _ => self.text.push('\n'),
        }
        self.text.extend([lines, if block == Block::Code { "\n````\n" } else { "\n" }]);
    }

    fn blocks(&mut self, parent: Node<'a, 'x>) {
        for block in parts_called(parent, &["p", "tbl"]) {
            if name(block) == "p" { self.paragraph(block) } else { self.table(block) }
        }
    }

    fn paragraph(&mut self, paragraph: Node<'a, 'x>) {
        let words = self.inline.words(paragraph);
        if words.trim().is_empty() {
            return;
        }
        // A style's id is in the author's language, but a built-in style's name is always English.
        let chain = with_styles(paragraph, &self.styles);
        let property = |path: &[&str]| chain.iter().find_map(|node| value(*node, path));
        let style_name = property(&["name"]).unwrap_or_default().to_lowercase();
        let number = |text: Option<&str>| text?.parse::<usize>().ok();
        let outline = number(property(&["pPr", "outlineLvl"])).filter(|level| *level < 9).map(|level| level + 1);
        let heading = number(style_name.strip_prefix("heading ")).or(outline).or((style_name == "title").then_some(1));
        match (heading, self.labels.get(&paragraph.id())) {
            (Some(level), _) => {
                let heading = self.numbered(paragraph, &words).replace('\n', " ");
                self.push(Block::Paragraph, &format!("{} {heading}", "#".repeat(level.clamp(1, 6))))
            }
            (_, Some(Label { depth, text })) => {
                // Markdown counts only in plain numbers, so any other label follows a bullet.
                let is_plain = text
                    .as_ref()
                    .and_then(|text| text.strip_suffix(['.', ')']))
                    .is_some_and(|it| it.parse::<u32>().is_ok());
                let bullet = if is_plain { "" } else { "- " };
                self.push(
                    Block::Item,
                    &format!("{}{bullet}{}", "    ".repeat(*depth), self.numbered(paragraph, &words)),
                )
            }
            _ if ["source code", "preformatted text", "html preformatted", "code"].contains(&style_name.as_str()) => {
                self.push(Block::Code, &words)
            }
            _ if words.trim().starts_with(['#', '`', '~']) => {
                self.push(Block::Paragraph, &format!("\\{}", words.trim()))
            }
            _ => self.push(Block::Paragraph, words.trim()),
        }
    }

    fn numbered(&self, paragraph: Node, words: &str) -> String {
        match self.labels.get(&paragraph.id()).and_then(|label| label.text.as_ref()) {
            Some(label) => format!("{label} {}", words.trim()),
            None => words.trim().to_owned(),
        }
    }

    fn table(&mut self, table: Node<'a, 'x>) {
        let columns = |node, path: &[&str]| {
            value(node, path).and_then(|count| count.parse().ok()).unwrap_or(0usize).min(WIDEST_SPAN)
        };
        let cells = |row: Node<'a, 'x>| -> Vec<String> {
            let mut cells = vec![String::new(); columns(row, &["trPr", "gridBefore"])];
            for cell in parts_called(row, &["tc"]) {
                cells.push(self.cell(cell, "<br>").replace('|', "\\|"));
                cells.resize(cells.len() + columns(cell, &["tcPr", "gridSpan"]).saturating_sub(1), String::new());
            }
            cells
        };
        let is_kept = |row: &Node| child(*row, "trPr").and_then(|own| child(own, "del")).is_none();
        let mut rows: Vec<Vec<String>> = parts_called(table, &["tr"]).into_iter().filter(is_kept).map(cells).collect();
        let Some(width) = rows.iter().map(Vec::len).max() else { return };
        rows.insert(1, vec!["---".into(); width]);
        rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        self.push(
            Block::Paragraph,
            &rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n"),
        );
    }

    /// All the paragraphs below a node, on one line.
    fn cell(&self, node: Node, between: &str) -> String {
        let paragraphs = parts_called(node, &["p"])
            .into_iter()
            .map(|paragraph| self.numbered(paragraph, &self.inline.words(paragraph)).trim().replace('\n', between));
        paragraphs.filter(|words| !words.is_empty()).collect::<Vec<_>>().join(between)
    }
}
