//! What pages say when they link to a topic. That decides which topics are staged, and what they are shown.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::evidence::Freshness;
use crate::source::{Sources, Span};
use crate::wiki::markdown::{Block, BlockKind, one_line, readable, sentences};
use crate::wiki::near_names::near_key;
use crate::wiki::{LinkState, Page, Snapshot, names, outbound};
use crate::workspace::RelPath;

/// One page's first link to another page, or to the place where a wanted one would go.
#[derive(Clone)]
pub struct Mention {
    /// The index of the linking page.
    pub from: usize,
    offset: usize,
    pub label: String,
    /// The name that it asked for, if the page doesn't exist.
    pub wanted: Option<String>,
}

#[derive(Default)]
pub struct Mentions {
    by_target: HashMap<RelPath, Vec<Mention>>,
    /// In the order of the pages that first ask for them.
    wanted: Vec<RelPath>,
    by_near_name: HashMap<String, Vec<RelPath>>,
}

impl Mentions {
    /// Reads the overview, the pages of documents, and any other page that wants something.
    pub fn new(wiki: &Snapshot, pages: &[Freshness]) -> Self {
        let config = &wiki.workspace.config;
        let private = wiki.workspace.private_pages(wiki.paths());
        let of_page = |(from, freshness): (usize, &Freshness)| {
            let page = freshness.page;
            let speaks = names::is_overview(config, &page.path)
                || freshness.document.is_some()
                || !page.record.wanted.is_empty();
            let is_read = speaks
                && (!private.contains(&page.path) || wiki.is_made_private(page))
                && !page.is_placeholder()
                && !page.meta.is_archived();
            let links = if is_read { outbound(wiki, page) } else { Vec::new() };
            let mentions = links.into_iter().filter(|link| !link.in_frontmatter).filter_map(|link| {
                let wanted = if let LinkState::Wanted(name) = link.state { Some(name.to_owned()) } else { None };
                let target =
                    wanted.as_ref().map(|name| wiki.wanted_place(page, &link.link, name)).or(link.page().cloned())?;
                let label = page.body()[link.link.label.clone().unwrap_or(link.link.target_range.clone())].to_owned();
                (target != page.path)
                    .then_some((target, Mention { from, offset: link.link.range.start, label, wanted }))
            });
            mentions.collect::<Vec<_>>()
        };
        let mut all = Self::default();
        for (target, mention) in pages.par_iter().enumerate().flat_map_iter(of_page).collect::<Vec<_>>() {
            let known = all.by_target.entry(target.clone()).or_default();
            if let Some(name) = mention.wanted.as_ref()
                && known.is_empty()
            {
                all.wanted.push(target.clone());
                all.by_near_name.entry(near_key(name)).or_default().push(target);
            }
            let page = pages[mention.from].page;
            match known.last_mut().filter(|last| last.from == mention.from) {
                // The overview's entry for a page says more than a passing link above it.
                Some(last) if last.entry(page).is_none() && mention.entry(page).is_some() => *last = mention,
                Some(_) => {}
                None => known.push(mention),
            }
        }
        all
    }

    pub fn of(&self, page: &RelPath) -> &[Mention] {
        self.by_target.get(page).map_or(&[], Vec::as_slice)
    }

    /// Those that ask for another page than this one, by a name that is near to its own.
    pub fn near(&self, page: &RelPath, name: &str) -> impl Iterator<Item = &Mention> {
        let twins = self.by_near_name.get(&near_key(name)).into_iter().flatten();
        Vec::from_iter(twins.filter(|twin| *twin != page)).into_iter().flat_map(|twin| self.of(twin))
    }

    pub fn wanted(&self) -> impl Iterator<Item = &RelPath> {
        self.wanted.iter()
    }

    /// In the order of the pages that link, and of the links within them.
    pub fn targets(&self) -> Vec<(&RelPath, &[Mention])> {
        let mut targets: Vec<_> = self.by_target.iter().map(|(path, mentions)| (path, mentions.as_slice())).collect();
        targets.sort_by_key(|(_, mentions)| (mentions[0].from, mentions[0].offset));
        targets
    }
}

impl Mention {
    /// The list item, row or paragraph that this link opens. A heading takes the block below it.
    fn entry<'p>(&self, page: &'p Page) -> Option<&'p Block> {
        let scan = page.scan();
        let block = scan.block_at(self.offset)?;
        let is_first = !scan.links.iter().any(|link| (block.range.start..self.offset).contains(&link.range.start));
        let leads = names::word_count(&page.body()[block.range.start..self.offset]) == 0;
        match block.kind {
            BlockKind::Heading => scan.blocks.iter().find(|next| next.range.start >= block.range.end),
            BlockKind::Paragraph => leads.then_some(block),
            _ => is_first.then_some(block),
        }
    }

    /// What the linking page says of the topic, on one line.
    pub fn sentence(&self, page: &Page) -> String {
        let (body, scan) = (page.body(), page.scan());
        let in_sentence = || {
            let mut sentences = sentences(body, scan, scan.block_at(self.offset)?).into_iter();
            sentences.find(|sentence| sentence.contains(&self.offset))
        };
        let range = self.entry(page).map(|block| block.range.clone()).or_else(in_sentence);
        one_line(&readable(range.map_or("", |range| &body[range])))
    }

    /// The evidence that is cited beside the link.
    pub fn cited(&self, freshness: &Freshness) -> Vec<Span> {
        let scan = freshness.page.scan();
        let marks = scan.block_at(self.offset).map_or(&[][..], |block| &scan.marks[scan.marks_in(&block.range)]);
        let is_beside = |id: &str| marks.iter().any(|mark| mark.label() == Some(id));
        let beside = freshness.citations.iter().filter(|checked| checked.citation.id().is_some_and(is_beside));
        beside.filter_map(|checked| checked.now.clone()).collect()
    }

    /// What the link's entry has in backticks.
    pub fn code<'p>(&self, page: &'p Page) -> impl Iterator<Item = &'p str> + use<'p> {
        let entry = self.entry(page);
        let within =
            page.scan().inline_code.iter().filter(move |code| entry.is_some_and(|it| it.range.contains(&code.start)));
        within.map(|code| page.body()[code.clone()].trim_matches('`'))
    }

    /// The sources and folders that the link's entry names or cites.
    pub fn paths(&self, freshness: &Freshness, sources: &Sources) -> Vec<RelPath> {
        let (page, workspace) = (freshness.page, sources.workspace);
        let Some(block) = self.entry(page) else { return Vec::new() };
        let entry = &page.body()[block.range.clone()];
        let bare = entry.split(|c: char| c.is_whitespace() || ",;:()[]`|".contains(c));
        let words = bare.map(|word| word.trim_end_matches('.')).filter(|word| word.contains(['/', '.']));
        let named = self.code(page).chain(words).filter_map(|word| {
            let word = word.split('*').next()?;
            let folder = RelPath::parse(word).filter(|path| !path.is_root() && workspace.is_folder(path));
            folder.or_else(|| sources.named(word).filter(|path| sources.get(path).is_ok()))
        });
        let mut seen = foldhash::HashSet::default();
        let cited = self.cited(freshness).into_iter().map(|span| span.path);
        named.chain(cited).filter(|path| seen.insert(path.clone())).collect()
    }
}
