//! Reading what a model says.

use serde_json::Value;

/// The first JSON object in a reply, which may have a fence or words around it.
pub fn json_in(reply: &str) -> Option<Value> {
    let mut starts = reply.match_indices('{').take(20);
    starts.find_map(|(at, _)| serde_json::Deserializer::from_str(&reply[at..]).into_iter().next()?.ok())
}
