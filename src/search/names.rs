//! The words of a query that may be the names of definitions.

/// Those that are spelt as only code spells: `Command.main`, `parse_config`, `parseConfig`, `open()`, or anything in
/// backticks. A query of one word may be any name.
pub fn names_in(query: &str) -> Vec<&str> {
    let is_alone = query.split_whitespace().nth(1).is_none();
    let mut names = Vec::new();
    for word in query.split_whitespace() {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
        // A path may stand before the name, and arguments after it.
        let name = bare.rsplit_once(':').filter(|(path, _)| path.contains('.')).map_or(bare, |(_, name)| name);
        let name = name.split('(').next().unwrap_or_default();
        let has_hump = name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase);
        let is_code =
            is_alone || has_hump || name.contains(['.', '_', ':', '#']) || word.contains('`') || word.contains("()");
        if is_code && name.len() > 1 && !name.contains('/') && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// `main` of `Command.main`.
pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':', '#']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_is_spelt_as_code_is_a_name() {
        assert_eq!(
            super::names_in("How does Command.main call `invoke`, run(), a::b and src/a.py:parseArgs over HTTP?"),
            ["Command.main", "invoke", "run", "a::b", "parseArgs"]
        );
    }
}
