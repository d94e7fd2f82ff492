//! What a document is called.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::{Lines, Text, fold, secrets, yaml};
use crate::source::markdown::{Dialect, parse};
use crate::workspace::{RelPath, Workspace};

/// File names that say nothing without their folder.
const GENERIC: &[&str] = &["readme", "changelog", "changes", "history", "index", "contributing", "notes", "news"];
const OPENING_LINES: usize = 40;
const LONGEST: usize = 120;

pub fn is_transcript(workspace: &Workspace, path: &RelPath) -> bool {
    path.is_in(&workspace.config.documents.join("transcripts"))
}

/// The document's own title, else its file name. `inside` is its path below the documents folder.
pub fn title_of(inside: &RelPath, text: &Text) -> String {
    let is_prose = inside.has_extension(&["md", "markdown", "mdx", "txt", "rst", ""]);
    let own = is_prose.then(|| declared(text.slice(Lines::new(1, text.line_count().min(OPENING_LINES))))).flatten();
    let usable =
        |title: &String| !title.is_empty() && title.chars().count() <= LONGEST && secrets::find(title).is_empty();
    let says_less =
        |title: &String| GENERIC.contains(&fold(title).as_str()) && !GENERIC.contains(&fold(inside.stem()).as_str());
    let without_comments = |title: String| title.split("%%").step_by(2).collect::<String>().trim().to_owned();
    let title = own
        .map(without_comments)
        .filter(usable)
        .filter(|title| !says_less(title))
        .unwrap_or_else(|| inside.stem().to_owned());
    let folder = inside.parent();
    let names_folder = fold(&title).contains(&fold(folder.name()));
    if GENERIC.contains(&fold(inside.stem()).as_str()) && !names_folder {
        format!("{}: {title}", folder.name())
    } else {
        title
    }
}

/// The frontmatter's `title`, or the opening heading.
fn declared(opening: &str) -> Option<String> {
    let mut heading: Option<String> = None;
    let mut in_frontmatter = false;
    for event in parse(opening, Dialect::Source) {
        match (event, &mut heading) {
            (Event::Start(Tag::MetadataBlock(_)), _) => in_frontmatter = true,
            (Event::End(TagEnd::MetadataBlock(_)), _) => in_frontmatter = false,
            (Event::Text(text), _) if in_frontmatter => {
                let own_line = text.lines().find(|line| line.starts_with("title:"));
                // A document is not ours to mend, so a title with a bare colon in it is taken as it stands.
                let fields = yaml::parse(&text).ok().or_else(|| yaml::parse(own_line?).ok());
                let title = fields.map_or(own_line.map(|line| line["title:".len()..].to_owned()), |fields| {
                    yaml::text(fields["title"].clone())
                });
                if let Some(title) = title {
                    return Some(title.trim().replace(char::is_control, " "));
                }
            }
            (Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }), None) => heading = Some(String::new()),
            (Event::Start(Tag::Heading { .. }), None) => return None,
            // Badges follow the title.
            (Event::End(TagEnd::Heading(_)) | Event::Start(Tag::Image { .. }), Some(_)) => break,
            (Event::Text(words) | Event::Code(words), Some(title)) => title.push_str(&words),
            (Event::SoftBreak, Some(title)) => title.push(' '),
            _ => {}
        }
    }
    let title = heading?;
    let words = title.split("[![").next().unwrap_or_default().split_whitespace();
    Some(words.collect::<Vec<_>>().join(" ").replace(char::is_control, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles() {
        for (path, text, expected) in [
            ("a.md", "# The `retry` *policy*\n", "The retry policy"),
            ("a.md", "---\r\ntitle: \"From: YAML\"\r\n---\r\n# Other\r\n", "From: YAML"),
            ("a.txt", "Setext\n======\n", "Setext"),
            ("a.md", "# serde [![build](x.svg)](y)\n", "serde"),
            ("meeting notes.md", "## Agenda\n# Later\n", "meeting notes"),
            ("run.py", "# a comment\n", "run"),
            ("serde/CHANGELOG.md", "# Changelog\n", "serde: Changelog"),
            ("serde-changes.md", "# Changelog\n", "serde-changes"),
            ("serde/README.md", "# Serde\n", "Serde"),
        ] {
            assert_eq!(title_of(&path.into(), &Text::new(text.into())), expected);
        }
    }
}
