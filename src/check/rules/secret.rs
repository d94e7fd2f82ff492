use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::source::secrets::Secret;
use crate::source::{Text, secrets};
use crate::workspace::{Fault, Level};

pub static RULE: Rule = Rule {
    name: "secret",
    on_pages: Some(Level::Error),
    on_drafts: Some(Level::Error),
    check: Check::Page(check),
    explanation: r"A page holds a credential: a provider's key or token, a private key, or a password.

The hook also looks at the documents that a commit adds or changes. Once committed it is in every clone.
Remove it and revoke it. The finding gives an id and never the value. If it is
only an example, list that id or the value under `allow_secrets` in `llmwiki.toml`.",
};

fn check(subject: &Subject, report: &mut Reporter) {
    let text = subject.landing.map_or(subject.page.text(), |landing| landing.handed_in);
    let lines = std::cell::LazyCell::new(|| Text::new(text.to_owned()));
    for secret in secrets::find_unless_allowed(text, &subject.wiki.workspace.config.allow_secrets) {
        let Fault { message, hint } = fault_of(&secret, text);
        let hint = if subject.landing.is_some() { "describe it without its value, or write [REDACTED]" } else { &hint };
        report.page(subject.page, lines.line_at(secret.range.start), message, hint).about(secret.id(text));
    }
}

pub fn fault_of(secret: &Secret, text: &str) -> Fault {
    let id = secret.id(text);
    Fault {
        message: format!("a credential: {} ({id})", secret.kind),
        hint: format!(
            "remove and revoke it; if it is only an example, add \"{id}\" to `allow_secrets` in llmwiki.toml"
        ),
    }
}
