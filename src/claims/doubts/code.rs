//! A cited code block must be the source's own code. It may be laid out anew, shortened and commented.

use super::doubt::{Cited, Doubt, DoubtKind, PageContext};
use crate::evidence::brief;
use crate::source::is_in_identifier;
use crate::wiki::Claim;

/// These are drawn by the writer, not copied.
const DRAWINGS: &[&str] = &["mermaid", "math", "latex", "dot", "graphviz", "plantuml", "d2"];
const COMMENTS: &[&str] = &["#", "//", "/*", "--", "<!--"];

pub fn check(context: &PageContext, claim: &Claim, cited: &[Cited]) -> Option<Doubt> {
    let fence = context.page.body()[claim.range.clone()].lines().next()?;
    let language = fence.trim().trim_start_matches(['`', '~']).trim();
    if cited.is_empty() || DRAWINGS.contains(&language) {
        return None;
    }
    let near: String = cited.iter().map(|cited| spaced(cited.text.slice(cited.span.lines))).collect();
    let whole = std::cell::LazyCell::new(|| cited.iter().map(|cited| spaced(cited.text.as_str())).collect::<String>());
    let has = |code: &str| {
        let pieces = code.split('…').flat_map(|piece| piece.split("..."));
        pieces.map(spaced).all(|piece| near.contains(&piece) || whole.contains(&piece))
    };
    let lines = claim.text.lines().map(|line| without_prompt(line, language));
    let is_all_comment = lines.clone().all(|line| without_comment(line).is_empty());
    let missing: Vec<&str> =
        lines.filter(|line| !has(line) && (is_all_comment || !has(without_comment(line)))).collect();
    let more =
        if missing.len() > 1 { format!(", nor are {} more of its lines", missing.len() - 1) } else { String::new() };
    let message = format!("the code `{}` is not in {}{more}", brief(missing.first()?, 80), cited[0].span.path);
    let hint = "copy the source's own lines, with `…` for a gap; an example of your own takes no citation";
    Some(Doubt::new(DoubtKind::Code, missing[0], message, hint))
}

/// Words and signs with one blank on each side, so that layout doesn't count and `3` is not found in `30`. Commas and
/// the kind of quotation mark go with the layout.
fn spaced(code: &str) -> String {
    let mut spaced = String::from(" ");
    for c in code.chars() {
        if is_in_identifier(c) {
            spaced.push(c);
            continue;
        }
        if !spaced.ends_with(' ') {
            spaced.push(' ');
        }
        if !c.is_whitespace() && !",;\\`".contains(c) {
            spaced.extend([if c == '\'' { '"' } else { c }, ' ']);
        }
    }
    if spaced.ends_with(' ') { spaced } else { spaced + " " }
}

fn without_prompt<'a>(line: &'a str, language: &str) -> &'a str {
    let signs: &[&str] = if language == "diff" { &["+", "-"] } else { &["$ ", ">>> "] };
    signs.iter().find_map(|sign| line.trim().strip_prefix(sign)).unwrap_or(line).trim()
}

fn without_comment(line: &str) -> &str {
    let starts = COMMENTS.iter().flat_map(|sign| line.match_indices(sign)).filter(|(at, sign)| {
        (*at == 0 || line[..*at].ends_with(' ')) && line[at + sign.len()..].starts_with([' ', '/', '*'])
    });
    line[..starts.map(|(at, _)| at).min().unwrap_or(line.len())].trim_end()
}
