//! Sentences are kept whole. One that a column, a page, a figure or a footnote breaks is put together where it starts,
//! and what stood in its way follows it.

use unicode_segmentation::UnicodeSegmentation;

use super::block::{Block, Kind, Layout, ends_sentence};
use super::blocks::starts_small;
use super::lines::Face;

/// Figures may fill the pages between the two halves of a sentence.
const MOST_PAGES_APART: usize = 3;

/// Whether a block reads as the running text that `broken` is part of, and not as a figure's label or a footnote.
fn is_same_text(broken: &Block, block: &Block, layout: &Layout) -> bool {
    let is_full = block.first.width() > 0.7 * broken.last.width().min(layout.measure);
    let is_tail = block.lines == 1
        && ends_sentence(&block.text)
        && (starts_small(&block.text) || block.first.face == Face::Plain);
    let has_words = block.first.text.split(' ').filter(|word| word.starts_with(char::is_lowercase)).count() >= 2
        || !block.first.text.contains(|c: char| c.is_ascii_alphabetic());
    matches!(block.kind, Kind::Prose | Kind::Item)
        && block.first.has_size(broken.last.size)
        && ((is_full && (has_words || block.lines > 2)) || is_tail)
}

/// Where the paragraph at `at` goes on, if it breaks off. It has `passed` some of the blocks behind it already.
fn continuation(blocks: &[Block], at: usize, passed: usize, layout: &Layout) -> Option<usize> {
    let broken = &blocks[at];
    if !matches!(broken.kind, Kind::Prose | Kind::Item) || broken.last.width() < 0.4 * layout.measure {
        return None;
    }
    let is_just_below = |block: &Block| {
        block.page == broken.last_page
            && block.first.drop_from(&broken.last).is_some_and(|drop| drop < 2.2 * layout.pitch)
    };
    // Smaller text, such as a list of references, passes nothing but the end of its column.
    let reach = if broken.last.size > 0.95 * layout.size { usize::MAX } else { 1 };
    let later = blocks.iter().enumerate().skip(at + passed + 1).take(reach);
    for (place, block) in later.take_while(|(_, block)| block.page <= broken.last_page + MOST_PAGES_APART) {
        if is_same_text(broken, block, layout) {
            let is_full = !broken.stops_short(&block.first, layout);
            let is_indented = block.lines > 1 && block.first.left - block.left > 0.6 * block.first.size;
            let goes_on = if starts_small(&block.text) {
                is_full && (!ends_sentence(&broken.text) || !is_just_below(block))
            } else {
                is_full && !ends_sentence(&broken.text) && !is_indented && !is_just_below(block)
            };
            let is_new_item = block.kind == Kind::Item && (broken.kind == Kind::Item || !block.text.starts_with('['));
            return (goes_on && !is_new_item).then_some(place);
        }
        // A formula, a list or code that follows at once is part of the sentence.
        let is_displayed =
            is_just_below(block) && block.kind != Kind::Aside && block.first.size > 0.92 * broken.last.size;
        // A title may be drawn after the text that it stands above.
        let is_above = block.page == broken.last_page && broken.last.drop_from(&block.last).is_some();
        if (place == at + passed + 1 && is_displayed) || (matches!(block.kind, Kind::Heading(_)) && !is_above) {
            return None;
        }
    }
    None
}

/// How much of a text belongs to its first sentence.
fn first_sentence(text: &str) -> usize {
    let mut starts = text.split_sentence_bound_indices().map(|(at, _)| at).skip(1);
    starts.find(|at| ends_sentence(text[..*at].trim_end())).unwrap_or(text.len())
}

pub fn mend(blocks: &mut Vec<Block>, layout: &Layout) {
    let (mut at, mut passed) = (0, 0);
    while at < blocks.len() {
        let Some(next) = continuation(blocks, at, std::mem::take(&mut passed), layout) else {
            at += 1;
            continue;
        };
        // The rest stays on its own page, so that a citation of it gives the right one.
        let taken = if blocks[next].page == blocks[at].page {
            blocks[next].text.len()
        } else {
            first_sentence(&blocks[next].text)
        };
        let moved: String = blocks[next].text.drain(..taken).collect();
        layout.spelling.append(&mut blocks[at].text, moved.trim_end());
        if !blocks[next].text.is_empty() {
            blocks[next].kind = Kind::Prose;
            at += 1;
            continue;
        }
        let emptied = blocks.remove(next);
        let block = &mut blocks[at];
        (block.left, block.right, block.lines) = (emptied.left, emptied.right, block.lines + emptied.lines);
        (block.first.left, block.last, block.last_page) = (emptied.first.left, emptied.last, emptied.last_page);
        passed = next - at - 1;
    }
}
