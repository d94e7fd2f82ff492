//! What is taken out of a conversation before any of it is written.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::{Captures, Regex};

use crate::intake::wrap::is_noise;
use crate::source::secrets::{self, MASK};
use crate::workspace::{CONFIG_FILE, Config, fault};

const USER: &str = "USER";
/// User names that are everyday words too, and so are replaced only in paths.
const WORDS: &[&str] = &[
    "root", "user", "home", "admin", "dev", "test", "node", "ubuntu", "runner", "vscode", "app", "tmp", "work", "will",
    "mark", "max", "bill", "grant", "may",
];

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("built-in patterns are valid")
}

static COLOURS: LazyLock<Regex> = LazyLock::new(|| compile(r"\x1b\[[0-9;?]*[A-Za-z]"));
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| compile(r"([\p{Latin}0-9._%+-]+)@((?:[\p{Latin}0-9-]+\.)+[A-Za-z]{2,})(?-u:\b)(:[A-Za-z~/]|\()?"));
/// Anyone's home folder: a transcript may come from another machine.
static HOME: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"((?:^|[^A-Za-z0-9_.)}\]-])(?:/mnt/[a-z]|/var)?/(?:home|Users)/|(?i:[a-z]:[/\\]+Users)[/\\]+)[\p{L}0-9_][\p{L}0-9_.-]*(?: \p{Lu}\p{L}+([/\\]))?|(/-(?:home|Users)-)[A-Za-z0-9]+",
    )
});

pub struct Redactor<'a> {
    allowed: &'a [String],
    own_patterns: Vec<Regex>,
    own_name: Option<Regex>,
}

impl<'a> Redactor<'a> {
    pub fn new(config: &'a Config, home: Option<&Path>) -> Result<Self> {
        let own_pattern = |pattern: &String| {
            Regex::new(pattern).map_err(|error| {
                fault(format!("`redact` in {CONFIG_FILE} is not valid: {error}"), "correct that regular expression")
            })
        };
        let name = home
            .and_then(Path::file_name)
            .map(|name| name.to_string_lossy())
            .filter(|name| name.len() > 2 && !WORDS.contains(&&**name));
        Ok(Self {
            allowed: &config.allow_secrets,
            own_patterns: config.redact.iter().map(own_pattern).collect::<Result<_>>()?,
            own_name: name.map(|name| compile(&format!(r"\b{{start-half}}{}\b{{end-half}}", regex::escape(&name)))),
        })
    }

    pub fn redact(&self, text: &str) -> String {
        // Whatever will be dropped as no text goes first, or dropping it could put a credential together.
        let text = COLOURS.replace_all(text, "").replace(is_noise, "");
        let mut text = secrets::mask(&text, self.allowed).into_owned();
        for pattern in &self.own_patterns {
            text =
                pattern.replace_all(&text, |found: &Captures| if found[0].is_empty() { "" } else { MASK }).into_owned();
        }
        let text = ADDRESS.replace_all(
            &text,
            |found: &Captures| if is_address(found) { "[EMAIL]".into() } else { found[0].to_owned() },
        );
        let text = HOME.replace_all(&text, format!("${{1}}${{3}}{USER}${{2}}"));
        self.own_name.as_ref().map_or(text.to_string(), |name| name.replace_all(&text, USER).into_owned())
    }
}

/// Not a Git remote, a package's version, a systemd unit, a product of matrices or `icon@2x.png`.
fn is_address(found: &Captures) -> bool {
    let first_label = found[2].split('.').next().unwrap_or_default();
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_version = is_number(first_label.trim_start_matches('v'))
        && found[2][first_label.len() + 1..].starts_with(|c: char| c.is_ascii_digit());
    let is_scale = first_label.strip_suffix('x').is_some_and(|scale| !scale.is_empty() && is_number(scale));
    let is_unit = [".service", ".socket", ".timer", ".target"].iter().any(|ending| found[2].ends_with(ending));
    &found[1] != "git" && !is_unit && found.get(3).is_none() && !is_version && !is_scale
}
