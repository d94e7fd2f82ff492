//! Names of code and files that the sources don't have, or no longer have.

use std::sync::LazyLock;

use regex::Regex;

use super::doubt::{Doubt, DoubtKind, PageContext};
use crate::source::{find_word, is_in_identifier, is_prose, secrets};
use crate::wiki::Claim;
use crate::workspace::RelPath;
use crate::workspace::ascii::has_byte;

/// Any writer may use these, whatever a source spells out.
const UNIVERSAL: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "nil",
    "undefined",
    "self",
    "this",
    "int",
    "str",
    "bool",
    "float",
    "string",
    "void",
    "async",
    "await",
    "stdin",
    "stdout",
    "stderr",
];
/// `a.py` is a file, where `a.b` is a member of something.
const EXTENSIONS: &[&str] = &[
    "c", "cc", "cfg", "cpp", "cs", "go", "h", "hpp", "ini", "java", "js", "jsx", "kt", "md", "php", "py", "rb", "rs",
    "rst", "sh", "swift", "toml", "ts", "tsx", "txt", "yaml", "yml",
];
/// What is plainly code even without backticks: a path, `a::b`, `a.b()`, `Type.member` or `snake_case`.
static IN_PROSE: LazyLock<Regex> = LazyLock::new(|| {
    let forms =
        r"[\w.-]+(?:/[\w.-]+)+\.[a-z]{1,4}\b|\w+(?:::\w+)+|\w+(?:\.\w+)*\(\)|[A-Z]\w+\.[a-z_]\w{3,}|[A-Za-z]\w*_\w+";
    Regex::new(&format!(r"(?-u)(?:^|[\s(])({forms})")).expect("the pattern is valid")
});

pub fn check(context: &PageContext, claim: &Claim, is_cited: bool) -> Vec<Doubt> {
    let (scan, mut names) = (context.page.scan(), Vec::new());
    names.extend(context.within(claim, &scan.inline_code).map(|code| code.trim_matches(['`', ' '])));
    let set_apart: Vec<&str> = names.iter().copied().chain(context.within(claim, &scan.maths)).collect();
    if has_byte(claim.text.trim_end_matches('.'), |byte| matches!(byte, b'_' | b'/' | b':' | b'(' | b'.')) {
        let plain = IN_PROSE.captures_iter(&claim.text).filter_map(|found| Some(found.get(1)?.as_str()));
        let is_own =
            |name: &&str| !set_apart.iter().any(|code| code.contains(name)) && !context.names_a_page(claim, name);
        names.extend(plain.filter(is_own));
    }
    names.sort_unstable();
    names.dedup();
    names.into_iter().filter_map(|name| doubt_about(context, name, is_cited)).collect()
}

fn doubt_about(context: &PageContext, code: &str, is_cited: bool) -> Option<Doubt> {
    if code.contains("://") || context.has_word(code) || !secrets::find(code).is_empty() {
        return None;
    }
    if let Some(path) = as_path(context, code) {
        return missing_path(context, code, path);
    }
    if let Some(flag) = flags_in(code).find(|flag| !has_flag(context, flag)) {
        let hint = "check its spelling; if it was renamed or removed, say what holds now";
        return Some(Doubt::new(DoubtKind::Identifier, code, format!("`{flag}` is in no source"), hint));
    }
    let mut elsewhere = None;
    for word in
        words_to_check(code).filter(|word| !context.has_word(word) && !flags_in(code).any(|flag| flag.contains(word)))
    {
        let place = context.elsewhere(word);
        // A changelog goes on naming what the code has dropped.
        let cites_code = || context.paths.iter().any(|path| !is_prose(path));
        let (message, hint) = match place {
            Some(place) if !is_prose(&place.path) || !cites_code() => {
                elsewhere.get_or_insert(place);
                continue;
            }
            Some(place) => {
                (format!("`{word}` is in no code"), format!("only {place} has it: cite that, or correct it"))
            }
            None if names_a_file(context, word) => continue,
            None => (format!("`{word}` is in no source"), spelling_hint(context, word)),
        };
        return Some(Doubt::new(DoubtKind::Identifier, code, message, hint));
    }
    let place = elsewhere.filter(|_| is_cited)?;
    let hint = format!("it stands at {place}; cite that if the claim rests on it");
    Some(Doubt::new(DoubtKind::UncitedIdentifier, code, format!("`{code}` is in no cited file"), hint))
}

/// Of one name, each part. Of a command or an expression, only what is plainly a name, since the rest may be made up
/// for the example.
fn words_to_check(code: &str) -> impl Iterator<Item = &str> {
    let (name, mut end) = (code.split(['(', '=', '[', '<', '{', '"', '\'']).next().unwrap_or_default().trim(), 0);
    let name_length = if name.contains(' ') { 0 } else { name.len() };
    code.split_inclusive(|c| !is_in_identifier(c)).filter_map(move |piece| {
        let (start, word) = (end, piece.trim_end_matches(|c| !is_in_identifier(c)));
        end += piece.len();
        let is_camel =
            word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let is_name = start < name_length
            || is_camel
            || word.contains('_')
            || piece.ends_with('(')
            || code[..start].ends_with("--");
        // `<name>`, `{name}` and `prefix_*` stand for other words.
        let is_pattern = code[..start].ends_with(['<', '{', '*', '\\', '%'])
            || piece.ends_with(['*', '<', '{']) && word.ends_with('_');
        let is_universal = UNIVERSAL.iter().any(|known| known.eq_ignore_ascii_case(word));
        let is_word = word.len() > 2 && !word.starts_with(|c: char| c.is_ascii_digit());
        (is_name && is_word && !is_pattern && !is_universal).then_some(word)
    })
}

/// The flags of several words, each of which may well stand somewhere by itself.
fn flags_in(code: &str) -> impl Iterator<Item = &str> {
    let is_flag =
        |part: &&str| part.strip_prefix("--").is_some_and(|name| name.trim_start_matches("no-").contains('-'));
    code.split(|c: char| !is_in_identifier(c) && !"-*<{".contains(c))
        .filter(is_flag)
        .filter(|flag| !flag.contains(['*', '<', '{']))
}

/// As it is written, or as the name that a program derives it from.
fn has_flag(context: &PageContext, flag: &str) -> bool {
    let (sources, name) = (&context.wiki.sources, flag.trim_start_matches("--no-").trim_start_matches('-'));
    let capitalised =
        |word: &str| String::from_iter(word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)));
    let (first, pascal) =
        (name.split('-').next().unwrap_or_default(), String::from_iter(name.split('-').map(capitalised)));
    let camel = format!("{first}{}", pascal.get(first.len()..).unwrap_or_default());
    let derived = [name.replace('-', "_"), name.replace('-', "_").to_uppercase(), camel, pascal];
    let is_written_in = |path: &RelPath| sources.get(path).is_ok_and(|text| find_word(text.as_str(), name).is_some());
    // A changelog goes on naming what the code has dropped.
    let cites_code = context.paths.iter().any(|path| !is_prose(path));
    let mut others = sources.paths().iter().filter(|path| !cites_code || !is_prose(path));
    context.has_word(name)
        || derived.iter().any(|word| context.has_word(word) || sources.with_word(word).is_some())
        || others.any(|path| is_written_in(path) && !context.wiki.workspace.is_private(path))
}

/// A module is named by its file, which needn't hold that word.
fn names_a_file(context: &PageContext, word: &str) -> bool {
    context.wiki.sources.paths().iter().any(|path| find_word(path.as_str(), word).is_some())
}

fn spelling_hint(context: &PageContext, word: &str) -> String {
    let words = context.files().iter().flat_map(|(_, text)| text.as_str().split(|c| !is_in_identifier(c)));
    let alike: foldhash::HashSet<&str> = words.filter(|other| other.len().abs_diff(word.len()) <= 4).collect();
    let nearest =
        alike.into_iter().map(|other| (strsim::osa_distance(&other.to_lowercase(), &word.to_lowercase()), other)).min();
    match nearest.filter(|(distance, _)| *distance <= word.len() / 3) {
        Some((_, near)) => format!("did you mean `{near}`"),
        None => "check its spelling; if it was renamed or removed, say what holds now".into(),
    }
}

/// The path that some code is, without any lines or name after it. A route or a media type is none.
fn as_path<'a>(context: &PageContext, code: &'a str) -> Option<&'a str> {
    let path = code.split([':', '#']).next()?.trim_start_matches("./");
    let is_plain =
        !path.starts_with(['/', '~', '.', '-']) && path.chars().all(|c| is_in_identifier(c) || "./-".contains(c));
    let has_extension = path.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension));
    let is_in_folder = || {
        let top = path.split_once('/').and_then(|(top, _)| RelPath::parse(top));
        top.is_some_and(|top| context.wiki.workspace.is_folder(&top))
    };
    (is_plain && (has_extension || is_in_folder())).then_some(path)
}

fn missing_path(context: &PageContext, code: &str, written: &str) -> Option<Doubt> {
    let (workspace, sources) = (context.wiki.workspace, &context.wiki.sources);
    let path = RelPath::parse(written.trim_end_matches('/'))?;
    // What Git ignores, such as a build's output, is there in one clone and not in another.
    if workspace.exists(&path)
        || workspace.is_git_ignored(&path)
        || workspace.is_not_checked_out(&path)
        || context.has_word(written)
    {
        return None;
    }
    let namesakes = sources.with_name(path.name());
    let ends_so = |other: &RelPath| other.as_str().ends_with(&format!("/{path}"));
    let is_file = namesakes.iter().chain(context.wiki.with_stem(path.stem())).any(ends_so);
    if is_file || sources.paths().iter().any(|other| other.as_str().contains(&format!("/{path}/"))) {
        return None;
    }
    let hint = match namesakes.first() {
        Some(other) => format!("did you mean `{other}`"),
        None => "check its spelling; if it was moved or removed, say what holds now".into(),
    };
    Some(Doubt::new(DoubtKind::Identifier, code, format!("there is no `{written}`, and no cited file names it"), hint))
}
