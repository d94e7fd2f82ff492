//! Frontmatter values that may name a document. Tools disagree on the key, so every key is looked at.

use crate::source::yaml::Value;

const LONGEST: usize = 500;

#[derive(Clone, Debug)]
pub struct NamedFile {
    /// As written.
    pub value: String,
    /// Its key speaks of sources, so even a bare word is a document's name.
    pub is_source: bool,
    /// Its key is `sources` or `source_file`.
    pub is_listed: bool,
}

impl NamedFile {
    /// Adds the texts at any depth of a key's value.
    pub fn collect(key: &str, value: Value, found: &mut Vec<Self>) {
        match value {
            Value::Sequence(items) => items.into_iter().for_each(|item| Self::collect(key, item, found)),
            Value::Mapping(fields) => fields.into_values().for_each(|field| Self::collect(key, field, found)),
            Value::String(value) => {
                let is_source = ["source", "raw"].iter().any(|word| key.to_lowercase().contains(word));
                let is_like_a_file = is_source || value.contains(['.', '/']) || value.starts_with("[[");
                let is_address = value.contains("://") && !value.starts_with("repo://");
                if is_like_a_file && !is_address && value.len() <= LONGEST && !value.trim().is_empty() {
                    found.push(Self { value, is_source, is_listed: matches!(key, "sources" | "source_file") });
                }
            }
            _ => {}
        }
    }

    /// Without the brackets, label and anchor of a link.
    pub fn bare(&self) -> &str {
        let value = self.value.trim();
        if let Some(inner) = value.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]")) {
            return inner.split(['|', '#']).next().unwrap_or(inner).trim();
        }
        let address =
            value.strip_suffix(')').and_then(|rest| rest.split_once("](")).map_or(value, |(_, address)| address);
        // `C#.md` is a name, and `a.md#intro` has an anchor.
        address
            .rsplit_once('#')
            .filter(|(file, anchor)| file.contains('.') && !anchor.contains('.'))
            .map_or(address, |(file, _)| file)
    }
}
