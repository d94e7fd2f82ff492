use crate::lint::{Check, PageUnderCheck, Reporter, Rule};
use crate::source::secrets;
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "secret",
    level: Level::Error,
    check: Check::Text(check),
    explanation: r"A page holds a credential: a provider's key or token, a private key, or a password.

Once committed it is in every clone. Remove it and revoke it. The finding gives an id and never the value. If it is
only an example, list that id or the value under `allow_secrets` in `llmwiki.toml`.",
};

fn check(subject: &PageUnderCheck, report: &mut Reporter) {
    let page = subject.page;
    for secret in secrets::find_unless_allowed(page.text(), &subject.wiki.workspace.config.allow_secrets) {
        let id = secret.id(page.text());
        let hint =
            format!("remove and revoke it; if it is only an example, add \"{id}\" to `allow_secrets` in llmwiki.toml");
        report.page(page, page.line_in_file(secret.range.start), format!("a credential: {} ({id})", secret.kind), hint);
    }
}
