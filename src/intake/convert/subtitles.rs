//! SubRip and WebVTT captions as whole sentences, each below the time at which it starts.

use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use super::{Converted, damaged, markdown};
use crate::source::{Place, seconds};
use crate::wiki::markdown::is_abbreviation;
use crate::wiki::names::is_unspaced;
use crate::workspace::Cause;

/// In seconds. Automatic captions have no full stops, so a silence or a long stretch ends a sentence too.
const LONGEST_PAUSE: u64 = 4;
const LONGEST_SENTENCE: u64 = 30;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static TIMING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(\d+(?::\d+)+)(?:[.,]\d*)?\s*-->\s*(\d+(?::\d+)+)"));
static VOICE: LazyLock<Regex> = LazyLock::new(|| pattern(r"<v(?:\.[^\s>]*)?\s+([^>]+)>"));
static STYLING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)</?(?:(?:[bcisu]|ruby|rt)(?:\.[^>]*)?|(?:v|font|lang|span)(?:[.\s][^>]*)?)>|<[\d:.]+>|\{\\[^}]*\}")
});

struct Cue {
    start: u64,
    end: u64,
    /// Each with its speaker, if one is named.
    lines: Vec<(Option<String>, String)>,
}

fn cues(text: &str) -> Vec<Cue> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (lines, mut cues, mut is_open) = (Vec::from_iter(text.lines()), Vec::<Cue>::new(), false);
    for (at, line) in lines.iter().enumerate() {
        let times = TIMING.captures(line).and_then(|found| seconds(&found[1]).zip(seconds(&found[2])));
        let follows_blank = at > 0 && lines[at - 1].trim().is_empty();
        let is_name = lines.get(at + 1).is_some_and(|next| TIMING.is_match(next))
            && (follows_blank || line.trim().parse::<u32>().is_ok());
        if let Some((start, end)) = times {
            cues.push(Cue { start, end, lines: Vec::new() });
            is_open = true;
        } else if is_name || (follows_blank && ["NOTE", "STYLE", "REGION"].iter().any(|word| line.starts_with(word))) {
            is_open = false;
        } else if let Some(cue) = cues.last_mut()
            && is_open
        {
            let voice =
                VOICE.captures(line).map(|found| html_escape::decode_html_entities(found[1].trim()).into_owned());
            let plain = html_escape::decode_html_entities(&STYLING.replace_all(line, "")).replace("\\N", " ");
            let words = Vec::from_iter(plain.split_whitespace()).join(" ");
            cue.lines.extend((!words.is_empty()).then_some((voice, words)));
        }
    }
    cues
}

pub fn convert(text: &str) -> Result<Converted, Cause> {
    let cues = cues(text);
    if cues.is_empty() {
        return Err(damaged("it has no timed captions"));
    }
    let is_rolling = text.contains("><c>");
    let (mut sentences, mut speaker, mut is_open) = (Vec::<(u64, String)>::new(), None, false);
    for (at, cue) in cues.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &cues[before]);
        // Live captions roll: each cue repeats the last line of the one before.
        let is_repeated =
            before.is_some_and(|it| it.lines.last() == cue.lines.first() && (is_rolling || cue.lines.len() > 1));
        is_open &= before.is_some_and(|before| cue.start <= before.end + LONGEST_PAUSE);
        for (voice, words) in cue.lines.iter().skip(is_repeated.into()) {
            let is_new_speaker = voice.is_some() && std::mem::replace(&mut speaker, voice.as_ref()) != voice.as_ref();
            is_open &= !is_new_speaker && !words.starts_with(['-', '>', '[']);
            for piece in words.split_sentence_bounds().map(str::trim) {
                match sentences.last_mut() {
                    Some((start, said))
                        if is_open && cue.start < *start + LONGEST_SENTENCE && !is_ended(said, piece) =>
                    {
                        said.extend([if said.ends_with(is_unspaced) { "" } else { " " }, piece]);
                    }
                    _ => sentences.push((cue.start, speaker.map_or(piece.into(), |name| format!("{name}: {piece}")))),
                }
                is_open = true;
            }
        }
    }
    let written =
        sentences.iter().map(|(start, said)| format!("{}\n{}\n", Place::Time(*start).marker(), markdown::prose(said)));
    Ok(Converted { text: written.collect(), ..Converted::default() })
}

fn is_ended(said: &str, next: &str) -> bool {
    let said = said.trim_end_matches(['"', '”', '\'', ')']);
    match said.strip_suffix('.') {
        Some(before) => !(is_abbreviation(before, next) || (before.ends_with('.') && next.starts_with(['.', '…']))),
        None => said.ends_with(['!', '?', ']', '。', '！', '？', '؟', '♪']),
    }
}
