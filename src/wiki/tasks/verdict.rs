//! What a judge said of a claim, as a page stores it.

use serde::{Deserialize, Serialize};

use crate::source::Fingerprint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// A hash of the claim's words and its evidence, so the verdict lapses when either changes.
    pub claim: Fingerprint,
    pub supported: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The model, where llmwiki called it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The names that were already missing from the sources. One that goes missing later ends the verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub despite: Vec<Fingerprint>,
}
