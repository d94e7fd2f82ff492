//! Turns a writer's links into stored ones, and notes the pages that they ask for.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::check::LinkFault;
use crate::wiki::markdown::{Link, LinkForm, encode_path, escape};
use crate::wiki::{Page, Resolved, Snapshot, Target, names};
use crate::workspace::{Fault, LinkStyle, RelPath};

pub struct Linker<'a> {
    wiki: &'a Snapshot<'a>,
    draft: &'a Page,
    /// Links of the old body, which go back as they were.
    stored: HashMap<String, VecDeque<String>>,
    pub wanted: Vec<String>,
    wanted_paths: HashSet<RelPath>,
}

impl<'a> Linker<'a> {
    pub fn new(wiki: &'a Snapshot<'a>, draft: &'a Page, stored: HashMap<String, VecDeque<String>>) -> Self {
        Self { wiki, draft, stored, wanted: Vec::new(), wanted_paths: HashSet::default() }
    }

    /// What to store in the link's place, if not the link as written; and what was wrong with it.
    pub fn store(&mut self, link: &Link, in_table: bool) -> (Option<String>, Option<LinkFault>) {
        let body = self.draft.body();
        let written = &body[link.range.clone()];
        if let Some(stored) = self.stored.get_mut(written).and_then(VecDeque::pop_front) {
            return (Some(stored).filter(|stored| stored != written), None);
        }
        let mut resolved = self.wiki.resolve(&self.draft.path, link);
        let name = link.name();
        let names_page = link.form == LinkForm::Wiki || name.to_lowercase().ends_with(".md");
        if resolved.target == Target::Dead && link.form == LinkForm::Inline && names_page {
            // A writer can't know where pages are kept, so a guessed path is read as a name.
            let guessed = self
                .wiki
                .answering_from(&self.draft.path, name.rsplit('/').next().unwrap_or_default().trim_end_matches(".md"));
            resolved.target = guessed.into_iter().next().map_or(Target::Dead, Target::Page);
        }
        if let Some(successor) = resolved.page().and_then(|path| self.wiki.successor(self.wiki.page(path)?))
            && successor != self.draft.path
        {
            resolved.target = Target::Page(successor);
        }
        let label = match (&link.label, link.form) {
            (Some(label), _) => body[label.clone()].trim().to_owned(),
            (None, _) => escape(link.target.trim_start_matches('#')),
        };
        let is_plain = link.form != LinkForm::Definition && !link.embed;
        match &resolved.target {
            Target::Page(path) if is_plain => {
                let (anchor, fault) = self.anchor(path, &resolved, link);
                // Without its anchor, the link is no longer to a heading.
                let label =
                    if fault.is_some() && link.label.is_none() && !name.is_empty() { escape(&name) } else { label };
                let name = self.wiki.link_name(path);
                (Some(self.spell(path, &name, anchor, &label, in_table)), fault)
            }
            Target::File(path) if link.form != LinkForm::Definition && !(link.embed && link.form == LinkForm::Wiki) => {
                let anchor = resolved.anchor.map(|anchor| format!("#{}", encode_path(&anchor))).unwrap_or_default();
                let bang = if link.embed { "!" } else { "" };
                (Some(format!("{bang}[{label}]({}{anchor})", encode_path(&path.relative_to(&self.draft.path)))), None)
            }
            Target::Dead if is_plain && names_page && !names::slug(&name).is_empty() => {
                let name = if link.form == LinkForm::Wiki { &name } else { name.rsplit('/').next().unwrap_or(&name) };
                (Some(self.want(name.trim_end_matches(".md"), &label, in_table)), None)
            }
            Target::Dead => {
                let fault = Fault {
                    message: format!("{} leads nowhere", link.target),
                    hint: "link to a page or a file that exists".into(),
                };
                (is_plain.then_some(label), Some(LinkFault::DeadLink(fault)))
            }
            _ => (None, None),
        }
    }

    /// The anchor as Obsidian and as GitHub spell it. One that the page lacks is left off.
    fn anchor(
        &self,
        path: &RelPath,
        resolved: &Resolved,
        link: &Link,
    ) -> (Option<(String, String)>, Option<LinkFault>) {
        let Some(anchor) = &resolved.anchor else { return (None, None) };
        let id = if path == &self.draft.path {
            self.draft.anchors().find(anchor)
        } else {
            self.wiki.page(path).and_then(|page| page.anchors().find(anchor))
        };
        let fault = || Fault {
            message: format!("{} names no heading of {path}", link.target),
            hint: "it now links to the page".into(),
        };
        id.map_or_else(|| (None, Some(LinkFault::DeadAnchor(fault()))), |id| (Some((anchor.clone(), id)), None))
    }

    fn want(&mut self, name: &str, label: &str, in_table: bool) -> String {
        let config = &self.wiki.workspace.config;
        let top = config.top_of(&self.draft.path);
        let path = names::topic_path(&top, name);
        if self.wanted_paths.insert(path.clone()) {
            self.wanted.push(name.to_owned());
        }
        let inside = path.below(&top.join("topics")).unwrap_or_default();
        self.spell(&path, inside.trim_end_matches(".md"), None, label, in_table)
    }

    fn spell(
        &self,
        path: &RelPath,
        name: &str,
        anchor: Option<(String, String)>,
        label: &str,
        in_table: bool,
    ) -> String {
        if self.wiki.workspace.config.links == LinkStyle::Wiki && !label.contains(['[', ']', '\n']) {
            let target = anchor.map_or(name.to_owned(), |(heading, _)| format!("{name}#{heading}"));
            let pipe = if in_table { "\\|" } else { "|" };
            return if target == label { format!("[[{target}]]") } else { format!("[[{target}{pipe}{label}]]") };
        }
        let file = if path == &self.draft.path && anchor.is_some() {
            String::new()
        } else {
            encode_path(&path.relative_to(&self.draft.path))
        };
        format!("[{label}]({file}{})", anchor.map(|(_, id)| format!("#{}", encode_path(&id))).unwrap_or_default())
    }
}
