//! The hash of a run of tokens, which stored pins hold.

use crate::source::{Token, TokenKind};
use xxhash_rust::xxh3::Xxh3;

/// The nesting before the first token belongs to what stands above, and is left out.
pub fn hash_tokens<'t>(tokens: impl IntoIterator<Item = &'t Token>) -> u64 {
    let (mut hasher, mut has_code) = (Xxh3::new(), false);
    for (at, token) in tokens.into_iter().enumerate() {
        let is_comment = token.kind == TokenKind::Comment;
        let is_within = if is_comment { at > 0 } else { has_code };
        hasher.update(&token.hash.to_be_bytes());
        hasher.update(&if is_within { token.nesting } else { 0 }.to_be_bytes());
        has_code |= !is_comment;
    }
    hasher.digest()
}
