//! Generated inputs. They are the same on every run.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

const SOURCE_LINES: usize = 45;

#[derive(Default)]
pub struct Dice(u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 += 1;
        xxh3_64(&self.0.to_le_bytes()) as usize % limit
    }

    /// About 88 bytes. As in a language, a word's frequency falls with its rank.
    pub fn sentence(&mut self) -> String {
        let words: Vec<String> =
            (0..12).map(|_| word(30_000f64.powf(self.below(10_000) as f64 / 10_000.0) as usize)).collect();
        words[0][..1].to_uppercase() + &words.join(" ")[1..] + "."
    }
}

pub fn word(rank: usize) -> String {
    let hash = xxh3_64(&rank.to_le_bytes()).to_le_bytes();
    let letter = |at: usize| {
        if at.is_multiple_of(2) { b"tnsrhldcmfpgwb"[hash[at] as usize % 14] } else { b"eaoiu"[hash[at] as usize % 5] }
    };
    (0..4 + hash[7] as usize % 5).map(|at| char::from(letter(at))).collect()
}

pub fn write(file: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}

/// Half of them are in `a/`, and half in `b/`.
pub fn source(number: usize) -> String {
    format!("{}/{}/s{number}.md", ["a", "b"][number % 2], number / 200)
}

/// Sources of 4 KB.
pub fn sources(folder: &Path, count: usize) {
    let mut dice = Dice::default();
    for number in 0..count {
        let lines: String = (0..SOURCE_LINES).map(|_| dice.sentence() + "\n").collect();
        write(&folder.join(source(number)), format!("# Source {number}\n\n{lines}"));
    }
}

/// Pages of 2 KB, like those that have landed and been touched by their owners: keys of their own, six typed citations
/// of sources in `code/`, a quote, and eight links in both styles.
pub fn pages(root: &Path, count: usize) {
    let mut dice = Dice(1 << 40);
    for number in 0..count {
        let mut page = format!(
            "---\ntype: topic\ntitle: Page {number}\ndescription: {}\ntags: [{}]\ncreated: 2026-03-{:02}\nweight: {}\n---\n",
            dice.sentence(),
            word(number % 50),
            1 + number % 28,
            number % 9
        );
        for section in 0..6 {
            let (cited, first) =
                (if section < 2 { dice.below(count) } else { number }, 3 + dice.below(SOURCE_LINES - 5));
            let claim = if section == 3 {
                let text = fs::read_to_string(root.join("code").join(source(cited))).unwrap();
                format!("> \"{}\"", text.lines().nth(first).unwrap())
            } else {
                [(); 3].map(|()| dice.sentence()).join(" ")
            };
            page += &format!("\n## Section {section}\n\n{claim}^[code/{}:{first}-{}]\n", source(cited), first + 4);
        }
        page.extend((0..2).map(|_| format!("\n- [[p{}]]", dice.below(count))));
        for target in [(); 6].map(|()| dice.below(count)) {
            page += &format!("\n- [Page {target}](../{}/p{target}.md)", target / 100);
        }
        write(&root.join(format!("wiki/topics/{}/p{number}.md", number / 100)), page + "\n");
    }
}

/// A page of about this size, with headings, links to them, typed citations and quotes.
pub fn long_page(bytes: usize, cited: &str, lines: &[&str]) -> String {
    let (mut page, mut dice, mut number) = (String::from("# Long\n"), Dice::default(), 0);
    while page.len() < bytes - 1_000 {
        let line = 3 + number % SOURCE_LINES;
        let quote = format!("> \"{}\"^[{cited}:{line}]", lines[line - 1]);
        page += &format!(
            "\n## Part {number}\n\n{}^[{cited}:{line}] See [[#Part {}]].\n\n{quote}\n",
            dice.sentence(),
            number / 2
        );
        number += 1;
    }
    page
}

/// A Claude Code transcript. Each turn has a tool result of `bulk` bytes, and one in the middle is 100 times that.
pub fn transcript(file: &Path, bytes: usize, bulk: usize) {
    let (mut out, mut dice) = (BufWriter::new(fs::File::create(file).unwrap()), Dice::default());
    let (mut written, mut number, mut has_giant) = (0, 0, false);
    while written < bytes {
        let is_giant = !has_giant && written > bytes / 2;
        has_giant |= is_giant;
        let said = [(); 8].map(|()| dice.sentence()).join(" ");
        let reply = json!([{ "type": "text", "text": said }, { "type": "tool_use", "name": "Bash", "input": { "command": dice.sentence() } }]);
        let result =
            json!([{ "type": "tool_result", "content": "x".repeat(if is_giant { 100 * bulk } else { bulk }) }]);
        for (role, content) in [("user", json!(dice.sentence())), ("assistant", reply), ("user", result)] {
            number += 1;
            let record = json!({ "type": role, "uuid": format!("u{number}"), "timestamp": "2020-01-01T00:00:00Z", "message": { "role": role, "content": content } });
            let line = format!("{record}\n");
            out.write_all(line.as_bytes()).unwrap();
            written += line.len();
        }
    }
}
