use super::merge_conflict::conflict_line;
use crate::check::rule::{Check, Reporter, Rule};
use crate::check::subject::Subject;
use crate::source::yaml;
use crate::wiki::{Edits, Page};
use crate::workspace::Level;

pub static RULE: Rule = Rule {
    name: "bad-frontmatter",
    on_pages: Some(Level::Error),
    on_drafts: None,
    check: Check::Page(check),
    explanation: r#"The frontmatter is not valid YAML, or is past a limit; or it holds citations, and a blank line above hides it.

Other programs will show it as text or skip the page. llmwiki still reads the keys that parse, and checks the body.
Having no frontmatter is fine. The limits are 256 KB, 64 levels of brackets and no aliases. `--fix` puts quotes round
a title or description that holds a colon.

    title: Retries: a guide     broken
    title: "Retries: a guide"   corrected"#,
};

fn check(subject: &Subject, report: &mut Reporter) {
    let page = subject.page;
    if let Some(invalid) = page.bad_frontmatter.as_ref()
        && conflict_line(subject.page).is_none()
    {
        let hint = match quote_colons(page) {
            Some(_) => "`llmwiki lint --fix` puts quotes round the value",
            None if invalid.refused => "write the values out, and move long ones into the body",
            None => "write one `key: value` a line, with quotes round values that hold `:`, `#`, `[[` or `{{`",
        };
        report.page(page, invalid.line + 1, format!("the frontmatter can't be read: {}", invalid.message), hint);
    } else if let Some(error) = page.unreadable_evidence().filter(|_| page.unreadable_record().is_none())
        && page.bad_frontmatter.is_none()
    {
        report.page(page, 1, format!("it {}", error.cause), error.hint());
    }
}

/// The page with its title and description quoted, if that is all its frontmatter needs.
pub fn quote_colons(page: &Page) -> Option<Page> {
    page.bad_frontmatter.as_ref()?;
    let (mut edits, mut at) = (Edits::default(), 0);
    for line in page.yaml().split_inclusive('\n') {
        let value = ["title:", "description:"].iter().find_map(|key| line.strip_prefix(key)).map(str::trim_start);
        // With a quote, a bracket or a comment about, nothing says where the author meant the words to start and end.
        let is_bare =
            |value: &str| !value.starts_with(['"', '\'', '[', '{', '|', '>', '&', '*', '!']) && !value.contains(" #");
        if let Some(value) = value.filter(|value| value.contains(':') && is_bare(value) && yaml::parse(line).is_err()) {
            let start = at + line.len() - value.len();
            edits.replace(start..start + value.trim_end().len(), yaml::line(&value.trim_end()));
        }
        at += line.len();
    }
    let mut fixed = page.clone();
    fixed.edit(|frontmatter| frontmatter.apply(edits));
    fixed.bad_frontmatter.is_none().then_some(fixed)
}
