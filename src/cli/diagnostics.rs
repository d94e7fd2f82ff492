//! Findings for people, for GitHub and as SARIF.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::output::{BOLD, DIM, ERROR, NOTE, Text, WARNING, count, say};
use crate::check::Finding;
use crate::check::rules::RULES;
use crate::wiki::markdown::encode_path;
use crate::workspace::Level;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
    Sarif,
}

fn label(level: Level) -> String {
    match level {
        Level::Error => format!("{ERROR}error{ERROR:#}"),
        Level::Warning => format!("{WARNING}warning{WARNING:#}"),
        _ => format!("{NOTE}info{NOTE:#}"),
    }
}

/// One finding after another. `place` says where each is.
pub fn each(text: &mut Text, findings: &[Finding], place: impl Fn(&Finding) -> String) {
    for finding in findings {
        say!(text, "{}[{}] {}: {}", label(finding.severity), finding.rule, place(finding), finding.message);
        if finding.severity != Level::Info {
            say!(text, "  {NOTE}hint:{NOTE:#} {}", finding.hint);
        }
    }
}

/// Grouped by rule with the errors last, nearest the prompt. Unless `all`, each rule shows only its first few.
pub fn grouped(text: &mut Text, findings: &[Finding], all: bool) {
    let mut groups = BTreeMap::<_, Vec<&Finding>>::new();
    for finding in findings {
        groups.entry((std::cmp::Reverse(finding.severity), finding.rule.name)).or_default().push(finding);
    }
    for ((level, rule), group) in groups {
        let most = match level.0 {
            _ if all => usize::MAX,
            Level::Error => 20,
            Level::Warning => 8,
            _ => 3,
        };
        let shown = &group[..group.len().min(most)];
        let share_hint = shown.iter().all(|finding| finding.hint == shown[0].hint);
        say!(text, "{}{BOLD}[{rule}]{BOLD:#} {DIM}{}{DIM:#}", label(level.0), count(group.len(), "finding"));
        for finding in shown {
            say!(text, "  {}:{}: {}", finding.path, finding.line, finding.message);
            // A hint that many findings share is said once, below them.
            let is_common = shown.iter().take(20).filter(|other| other.hint == finding.hint).count() > 1;
            if !share_hint && !is_common {
                say!(text, "    {NOTE}hint:{NOTE:#} {}", finding.hint);
            }
        }
        if shown.len() < group.len() {
            say!(text, "  {DIM}and {} more; --all lists them{DIM:#}", group.len() - shown.len());
        }
        let mut common: Vec<&str> = shown.iter().take(20).map(|finding| finding.hint.as_str()).collect();
        common.sort_unstable();
        for run in common.chunk_by(|a, b| a == b).filter(|run| share_hint || run.len() > 1) {
            say!(text, "  {NOTE}hint:{NOTE:#} {}", run[0]);
        }
        say!(text);
    }
}

pub fn tally(findings: &[Finding]) -> String {
    let of = |level| findings.iter().filter(|finding| finding.severity == level).count();
    format!("{}, {}, {} info", count(of(Level::Error), "error"), count(of(Level::Warning), "warning"), of(Level::Info))
}

/// Workflow commands. `prefix` leads from the top of the repository to the root. GitHub shows only the first few of
/// each level as annotations, so every line also says where it is.
pub fn github(text: &mut Text, findings: &[Finding], prefix: &str) {
    for Finding { rule, severity, path, line, message, hint, .. } in findings {
        annotate(
            text,
            *severity,
            &format!("{prefix}{path}"),
            *line,
            rule.name,
            &format!("{path}:{line}: {message}\n{hint}"),
        );
    }
}

pub fn annotate(text: &mut Text, level: Level, file: &str, line: usize, title: &str, message: &str) {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let command = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        _ => "notice",
    };
    let file = data(file).replace(':', "%3A").replace(',', "%2C");
    say!(text, "::{command} file={file},line={line},title={title}::{}", data(message));
}

pub fn sarif(findings: &[Finding], prefix: &str) -> Value {
    let level = |level| match level {
        Level::Error => "error",
        Level::Warning => "warning",
        _ => "note",
    };
    let rules = RULES.iter().filter(|rule| rule.on_pages.is_some()).map(|rule| {
        json!({
            "id": rule.name,
            "shortDescription": { "text": rule.summary() },
            "fullDescription": { "text": rule.summary() },
            "help": { "text": rule.explanation, "markdown": rule.explanation },
            "defaultConfiguration": { "level": level(rule.level()) },
        })
    });
    let results = findings.iter().map(|finding| {
        let uri = percent_encoding::utf8_percent_encode(&encode_path(&format!("{prefix}{}", finding.path)), percent_encoding::CONTROLS).to_string();
        json!({
            "ruleId": finding.rule,
            "level": level(finding.severity),
            "message": { "text": format!("{} ({})", finding.message, finding.hint) },
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": finding.line } } }],
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "llmwiki", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules) } },
            "results": Vec::from_iter(results),
        }],
    })
}
