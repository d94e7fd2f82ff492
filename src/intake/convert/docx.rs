//! A Word file's headings, paragraphs, lists, tables and footnotes, with tracked changes taken as accepted.

use std::io::{Cursor, Read};

use foldhash::HashMap;
use roxmltree::{Document, Node};

use super::{Converted, damaged};
use crate::workspace::{Cause, SOURCE_LIMIT, decode};

/// What stands in the file and not on the page. A `Fallback` repeats its `Choice` for older programs.
const UNSEEN: &[&str] = &["del", "moveFrom", "Fallback", "pPr", "rPr"];

type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

pub fn convert(bytes: &[u8]) -> Result<Converted, Cause> {
    if bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        return Err(Cause::other("is encrypted, or is in Word's old .doc format", "save it as .docx with no password"));
    }
    let mut archive = Archive::new(Cursor::new(bytes)).map_err(damaged)?;
    let names = [
        "word/document.xml",
        "word/styles.xml",
        "word/numbering.xml",
        "word/_rels/document.xml.rels",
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
    let mut writer = Writer {
        styles: by_id(styles, "style", "styleId"),
        lists: by_id(numbering, "num", "numId"),
        list_shapes: by_id(numbering, "abstractNum", "abstractNumId"),
        links: by_id(links, "Relationship", "Id"),
        counters: HashMap::default(),
        text: String::new(),
        open: Block::Paragraph,
    };
    writer.blocks(child(document.root_element(), "body").ok_or_else(|| damaged("it has no word/document.xml"))?);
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
    Ok(Converted { title, text: writer.text, notes: Vec::new() })
}

/// A part that isn't there reads as an empty element.
fn part(archive: &mut Archive, name: &str) -> Result<String, Cause> {
    let (Ok(entry), mut bytes) = (archive.by_name(name), Vec::new()) else { return Ok("<none/>".into()) };
    entry.take(SOURCE_LIMIT + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 > SOURCE_LIMIT { Err(Cause::TooLarge { limit: SOURCE_LIMIT }) } else { decode(bytes) }
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn child<'a, 'x>(node: Node<'a, 'x>, wanted: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|child| name(*child) == wanted)
}

fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == wanted).map(|attribute| attribute.value())
}

/// The `val` at the end of a path of children.
fn value<'a>(node: Node<'a, '_>, path: &[&str]) -> Option<&'a str> {
    attribute(path.iter().try_fold(node, |node, step| child(node, step))?, "val")
}

fn by_id<'a, 'x>(part: &'a Document<'x>, element: &str, id: &str) -> HashMap<&'a str, Node<'a, 'x>> {
    part.descendants()
        .filter(|node| name(*node) == element)
        .filter_map(|node| Some((attribute(node, id)?, node)))
        .collect()
}

/// The descendants with this name, looking through wrappers such as content controls.
fn parts_called<'a, 'x>(node: Node<'a, 'x>, wanted: &[&str]) -> Vec<Node<'a, 'x>> {
    let seen = node.children().filter(|child| !UNSEEN.contains(&name(*child)));
    seen.flat_map(|child| if wanted.contains(&name(child)) { vec![child] } else { parts_called(child, wanted) })
        .collect()
}

fn note_label(note: Node) -> String {
    format!("[^{}{}]", if name(note).starts_with("end") { "e" } else { "" }, attribute(note, "id").unwrap_or_default())
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Paragraph,
    Item,
    Code,
}

struct Writer<'a, 'x> {
    styles: HashMap<&'a str, Node<'a, 'x>>,
    lists: HashMap<&'a str, Node<'a, 'x>>,
    list_shapes: HashMap<&'a str, Node<'a, 'x>>,
    links: HashMap<&'a str, Node<'a, 'x>>,
    /// For each list, how many items each level has had.
    counters: HashMap<&'a str, [usize; 9]>,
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
        let words = self.words(paragraph);
        if words.trim().is_empty() {
            return;
        }
        // A style's id is in the author's language, but a built-in style's name is always English.
        let style = |id: Option<&str>| self.styles.get(id?).copied();
        let styles =
            std::iter::successors(style(value(paragraph, &["pPr", "pStyle"])), |own| style(value(*own, &["basedOn"])));
        let chain: Vec<Node> = std::iter::once(paragraph).chain(styles.take(10)).collect();
        let property = |path: &[&str]| chain.iter().find_map(|node| value(*node, path));
        let style_name = property(&["name"]).unwrap_or_default().to_lowercase();
        let number = |text: Option<&str>| text?.parse::<usize>().ok();
        let outline = number(property(&["pPr", "outlineLvl"])).filter(|level| *level < 9).map(|level| level + 1);
        let heading = number(style_name.strip_prefix("heading ")).or(outline).or((style_name == "title").then_some(1));
        let depth = number(property(&["pPr", "numPr", "ilvl"])).unwrap_or(0).min(8);
        match (heading, property(&["pPr", "numPr", "numId"]).and_then(|list| self.marker(list, depth))) {
            (Some(level), _) => self.push(
                Block::Paragraph,
                &format!("{} {}", "#".repeat(level.clamp(1, 6)), words.trim().replace('\n', " ")),
            ),
            (_, Some(marker)) => self.push(Block::Item, &format!("{}{marker} {}", "    ".repeat(depth), words.trim())),
            _ if ["source code", "preformatted text", "html preformatted", "code"].contains(&style_name.as_str()) => {
                self.push(Block::Code, &words)
            }
            _ if words.trim().starts_with(['#', '`', '~']) => {
                self.push(Block::Paragraph, &format!("\\{}", words.trim()))
            }
            _ => self.push(Block::Paragraph, words.trim()),
        }
    }

    fn marker(&mut self, list: &'a str, depth: usize) -> Option<String> {
        let shape = self.list_shapes.get(value(*self.lists.get(list)?, &["abstractNumId"])?)?;
        let level = shape.children().find(|level| attribute(*level, "ilvl") == Some(&depth.to_string()))?;
        let counters = self.counters.entry(list).or_default();
        counters[depth] += 1;
        counters[depth + 1..].fill(0);
        let start: usize = value(level, &["start"]).and_then(|start| start.parse().ok()).unwrap_or(1);
        match value(level, &["numFmt"]) {
            Some("none") => None,
            Some("bullet") => Some("-".into()),
            _ => Some(format!("{}.", start.saturating_add(counters[depth] - 1))),
        }
    }

    fn table(&mut self, table: Node<'a, 'x>) {
        let cells = |row: Node<'a, 'x>| -> Vec<String> {
            let spanning = |cell: Node<'a, 'x>| {
                let span = value(cell, &["tcPr", "gridSpan"])
                    .and_then(|span| span.parse().ok())
                    .unwrap_or(1usize)
                    .clamp(1, 64);
                std::iter::once(self.cell(cell, "<br>").replace('|', "\\|"))
                    .chain(std::iter::repeat_n(String::new(), span - 1))
            };
            parts_called(row, &["tc"]).into_iter().flat_map(spanning).collect()
        };
        let mut rows: Vec<Vec<String>> = parts_called(table, &["tr"]).into_iter().map(cells).collect();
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
        let paragraphs =
            parts_called(node, &["p"]).into_iter().map(|paragraph| self.words(paragraph).trim().replace('\n', between));
        paragraphs.filter(|words| !words.is_empty()).collect::<Vec<_>>().join(between)
    }

    /// Formatting that changes what a number or a word means is spelt out.
    fn run(&self, run: Node) -> String {
        let is_on = |property| {
            child(run, "rPr")
                .and_then(|all| child(all, property))
                .is_some_and(|on| !matches!(attribute(on, "val"), Some("0" | "false")))
        };
        match self.words(run) {
            _ if is_on("vanish") => String::new(),
            words if !words.contains(char::is_alphanumeric) || words.starts_with("[^") => words,
            words if is_on("strike") || is_on("dstrike") => format!("~~{}~~ ", words.trim()),
            words if value(run, &["rPr", "vertAlign"]) == Some("superscript") => format!("^{words}"),
            words => words,
        }
    }

    fn words(&self, node: Node) -> String {
        let word = |part: Node| match name(part) {
            unseen if UNSEEN.contains(&unseen) => String::new(),
            "t" => part.text().unwrap_or_default().to_owned(),
            "tab" => "\t".into(),
            "br" | "cr" => "\n".into(),
            "noBreakHyphen" => "-".into(),
            "r" => self.run(part),
            // In an equation.
            "num" => format!("({})/", self.words(part)),
            "den" => format!("({})", self.words(part)),
            "sup" => format!("^({})", self.words(part)),
            "sub" => format!("_({})", self.words(part)),
            "rad" => format!("√({})", self.words(part)),
            "footnoteReference" | "endnoteReference" => note_label(part),
            // In a text box.
            "p" => format!("\n{}\n", self.words(part)),
            "hyperlink" => match attribute(part, "id").and_then(|id| attribute(*self.links.get(id)?, "Target")) {
                Some(target) if target.starts_with("http") && self.words(part) != target => {
                    format!("[{}]({target})", self.words(part))
                }
                _ => self.words(part),
            },
            _ => self.words(part),
        };
        node.children().map(word).collect()
    }
}
