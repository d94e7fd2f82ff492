//! Getting verdicts out of a model: a batch of claims at a time, and again for those that the gate refuses.

use std::collections::BTreeMap;

use super::model::{Message, Model, ModelError};
use crate::check::Finding;
use crate::gate::{RawVerdict, VerdictBatch};
use crate::prompt::{CLAIMS_HEADING, CaseWriter};

const SYSTEM: &str =
    "You judge whether cited lines support the claims of a wiki. Reply with one JSON object and nothing else.";
/// A model judges less carefully the more it is given at once.
const LARGEST_BATCH: usize = 30_000;
const MOST_IN_BATCH: usize = 20;

#[derive(Default)]
pub struct Rulings {
    pub by_number: BTreeMap<usize, RawVerdict>,
    /// What was wrong with the last answers on the other claims.
    pub findings: Vec<Finding>,
    pub error: Option<ModelError>,
}

/// Asks about each claim at most `tries` times.
pub fn rulings(model: &Model, brief: &str, batch: &VerdictBatch, tries: usize) -> Rulings {
    let room = model.prompt_bytes().saturating_sub(brief.len()).min(LARGEST_BATCH);
    let mut writer = CaseWriter::new(batch.wiki, usize::MAX);
    let shown: BTreeMap<usize, String> =
        batch.cases.iter().map(|(number, case)| (*number, writer.write(*number, case))).collect();
    let (mut rulings, mut most) = (Rulings::default(), MOST_IN_BATCH);
    let mut open: Vec<usize> = shown.keys().copied().collect();
    for _ in 0..tries {
        let earlier = complaints(&std::mem::take(&mut rulings.findings));
        for numbers in batches(&open, &shown, room, most) {
            let claims: String = numbers.iter().map(|number| shown[number].as_str()).collect();
            let prompt = [brief, CLAIMS_HEADING, &claims, &earlier].concat();
            match model.ask(&[Message::System(SYSTEM.into()), Message::User(prompt)]) {
                Ok(answer) => {
                    let cases = numbers.iter().map(|number| (*number, batch.cases[number])).collect();
                    let (given, findings) = VerdictBatch { cases, ..*batch }.read(&answer);
                    rulings.by_number.extend(given);
                    rulings.findings.extend(findings);
                }
                Err(error @ (ModelError::Run(_) | ModelError::Abandoned)) => {
                    return Rulings { error: Some(error), ..rulings };
                }
                // A request or a reply that was too long may fit in smaller pieces.
                Err(error) => (rulings.error, most) = (Some(error), numbers.len().div_ceil(4)),
            }
        }
        open.retain(|number| !rulings.by_number.contains_key(number));
    }
    rulings
}

fn batches(numbers: &[usize], shown: &BTreeMap<usize, String>, room: usize, most: usize) -> Vec<Vec<usize>> {
    let (mut batches, mut size) = (Vec::<Vec<usize>>::new(), 0);
    for number in numbers {
        size += shown[number].len();
        match batches.last_mut().filter(|numbers| size <= room && numbers.len() < most) {
            Some(numbers) => numbers.push(*number),
            None => {
                size = shown[number].len();
                batches.push(vec![*number]);
            }
        }
    }
    batches
}

fn complaints(findings: &[Finding]) -> String {
    let listed: String =
        findings.iter().take(MOST_IN_BATCH).map(|it| format!("- {}. To mend it: {}.\n", it.message, it.hint)).collect();
    if listed.is_empty() { listed } else { format!("## Why an earlier answer was refused\n\n{listed}") }
}
