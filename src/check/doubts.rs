//! Reporting the doubts about claims, for the rules that have nothing else to do.

use foldhash::HashSet;

use super::rule::Reporter;
use super::subject::Subject;
use crate::claims::DoubtKind;
use crate::workspace::Level;

/// Reports those of the rule at hand.
pub(super) fn report_doubts(subject: &Subject, report: &mut Reporter) {
    let (page, rule, mut seen) = (subject.page, report.rule.name, HashSet::default());
    for examined in subject.claims() {
        for doubt in examined.doubts.iter().filter(|doubt| doubt.kind.rule() == rule) {
            let level = match (doubt.kind, subject.landing) {
                (DoubtKind::UncitedIdentifier, None) => continue,
                (DoubtKind::UncitedIdentifier, Some(_)) => Level::Info,
                (_, Some(_)) => doubt.level.max(Level::Warning),
                (_, None) => doubt.level,
            };
            let line = page.line_at(examined.claim.range.start);
            if seen.insert((line, &doubt.fault.message)) {
                report.page(page, line, &doubt.fault.message, &doubt.fault.hint).about(&doubt.about).severity = level;
            }
        }
    }
}
