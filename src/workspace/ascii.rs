//! Looking for ASCII signs in text. These run for every path and sentence, where `str`'s own searches, which decode
//! characters or prepare for long texts, take several times as long.

/// It has no early exit, so that the compiler can test many bytes at once.
pub fn has_byte(text: &str, is_wanted: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |found, byte| found | is_wanted(byte))
}

pub fn is_printable(text: &str) -> bool {
    !has_byte(text, |byte| !(b' '..=b'~').contains(&byte))
}

/// What stands before and after the first of these ASCII signs, in a short text.
pub fn split_first<'t, const N: usize>(text: &'t str, signs: &[u8; N]) -> Option<(&'t str, &'t str)> {
    let at = text.as_bytes().windows(N).position(|window| window == signs)?;
    Some((&text[..at], &text[at + N..]))
}

/// The same for the last.
pub fn split_last<'t, const N: usize>(text: &'t str, signs: &[u8; N]) -> Option<(&'t str, &'t str)> {
    let at = text.as_bytes().windows(N).rposition(|window| window == signs)?;
    Some((&text[..at], &text[at + N..]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_is_split_as_str_would_split_it(text in "[a/\\](é語]{0,12}") {
            prop_assert_eq!(split_first(&text, b"]("), text.split_once("]("));
            prop_assert_eq!(split_last(&text, b"/"), text.rsplit_once('/'));
        }
    }
}
