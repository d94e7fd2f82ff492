//! A pin as text. `docs/format.md` gives the layout, which stored wikis depend on.

use super::context::Context;
use super::enclosing_function::EnclosingFunction;
use super::layers::LayerHashes;
use super::line_index::{LineHash, Passage, Surroundings};
use super::pin::{Copies, Duplicates, Pin, PinKind, UNCOUNTED};
use super::token_fingerprint::TokenFingerprint;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use std::fmt;

/// Of the part that all kinds begin with.
const LINES_SIZE: usize = 48;

impl Pin {
    pub fn parse(text: &str) -> Option<Self> {
        let kind = [PinKind::Lines, PinKind::Parsed].into_iter().find(|kind| text.starts_with(kind.prefix()))?;
        let mut buffer = [0; 2 * LINES_SIZE + 16];
        let size = URL_SAFE_NO_PAD.decode_slice(text.strip_prefix(kind.prefix())?, &mut buffer).ok()?;
        let (mut rest, mut taken) = (buffer.iter(), 0);
        let mut take = |width: usize| {
            taken += width;
            rest.by_ref().take(width).fold(0u64, |number, byte| number << 8 | u64::from(*byte))
        };
        let mut pin = Self {
            passage: Passage {
                text: take(8),
                length: take(4) as u32,
                anchor: take(4) as u32,
                anchor_offset: take(2) as u16,
            },
            indent: take(1) as u8,
            edges: std::array::from_fn(|_| take(2) as LineHash),
            surroundings: Surroundings {
                context: std::array::from_fn(|_| std::array::from_fn(|_| take(2) as LineHash)),
                landmarks: std::array::from_fn(|_| take(2) as LineHash),
            },
            duplicates: Duplicates { count: take(2) as u16, ordinal: take(2) as u16, likeness: take(1) as u8 },
            copies: Some(Copies { files: take(1) as u8, likeness: take(1) as u8, paths: take(2) as u16 })
                .filter(|copies| copies.files != UNCOUNTED),
            kind,
            fingerprint: None,
            enclosure: None,
            names: None,
            context: None,
        };
        let flags = if kind == PinKind::Parsed { take(1) } else { 0 };
        let [has_wording, has_enclosure, has_names, starts, ends, is_sole, has_context, is_whole] =
            std::array::from_fn(|bit| flags >> bit & 1 == 1);
        pin.fingerprint = has_wording.then(|| TokenFingerprint {
            hash: take(8),
            count: take(3) as u32,
            sum: take(2) as u16,
            breaks: [starts, ends],
            flanks: std::array::from_fn(|_| take(2) as u16),
            context: std::array::from_fn(|_| take(2) as u16),
            duplicates: take(1) as u8,
            ordinal: take(1) as u8,
            duplicate_likeness: take(1) as u8,
            layers: LayerHashes { without_comments: take(2) as u16, types: take(2) as u16, code: take(2) as u16 },
        });
        pin.enclosure = has_enclosure.then(|| EnclosingFunction {
            name: take(2) as u16,
            tokens: take(4) as u32,
            window: take(4) as u32,
            margins: std::array::from_fn(|_| take(2) as u16),
            is_sole,
        });
        pin.names = has_names.then(|| take(2) as u16);
        pin.context = has_context.then(|| Context { scope: take(4) as u32, file: take(4) as u32, is_whole });
        (taken == size && pin.fingerprint.is_none_or(|fingerprint| fingerprint.count > 0)).then_some(pin)
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { passage, surroundings, duplicates, .. } = self;
        let copies = self.copies.unwrap_or(Copies { files: UNCOUNTED, ..Copies::default() });
        let mut bytes = Vec::with_capacity(2 * LINES_SIZE);
        bytes.extend(passage.text.to_be_bytes());
        bytes.extend([passage.length, passage.anchor].into_iter().flat_map(u32::to_be_bytes));
        bytes.extend(passage.anchor_offset.to_be_bytes());
        bytes.push(self.indent);
        let traces = self.edges.iter().chain(surroundings.context.as_flattened()).chain(&surroundings.landmarks);
        bytes.extend(traces.chain([&duplicates.count, &duplicates.ordinal]).flat_map(|number| number.to_be_bytes()));
        bytes.extend([duplicates.likeness, copies.files, copies.likeness]);
        bytes.extend(copies.paths.to_be_bytes());
        if self.kind == PinKind::Parsed {
            let [starts, ends] = self.fingerprint.map_or([false; 2], |fingerprint| fingerprint.breaks);
            let is_sole = self.enclosure.is_some_and(|enclosure| enclosure.is_sole);
            let parts = [self.fingerprint.is_some(), self.enclosure.is_some(), self.names.is_some()];
            let context = [self.context.is_some(), self.context.is_some_and(|context| context.is_whole)];
            let flags = [&parts[..], &[starts, ends, is_sole], &context].concat();
            bytes.push(flags.iter().rev().fold(0, |flags, flag| flags << 1 | u8::from(*flag)));
        }
        if let Some(fingerprint @ TokenFingerprint { layers, .. }) = &self.fingerprint {
            bytes.extend(fingerprint.hash.to_be_bytes());
            bytes.extend(&fingerprint.count.to_be_bytes()[1..]);
            bytes.extend(
                [fingerprint.sum]
                    .into_iter()
                    .chain(fingerprint.flanks)
                    .chain(fingerprint.context)
                    .flat_map(u16::to_be_bytes),
            );
            bytes.extend([fingerprint.duplicates, fingerprint.ordinal, fingerprint.duplicate_likeness]);
            bytes.extend([layers.without_comments, layers.types, layers.code].into_iter().flat_map(u16::to_be_bytes));
        }
        if let Some(enclosure) = &self.enclosure {
            bytes.extend(enclosure.name.to_be_bytes());
            bytes.extend([enclosure.tokens, enclosure.window].into_iter().flat_map(u32::to_be_bytes));
            bytes.extend(enclosure.margins.into_iter().flat_map(u16::to_be_bytes));
        }
        bytes.extend(self.names.into_iter().flat_map(u16::to_be_bytes));
        bytes.extend(self.context.iter().flat_map(|context| [context.scope, context.file]).flat_map(u32::to_be_bytes));
        write!(out, "{}{}", self.kind.prefix(), URL_SAFE_NO_PAD.encode(bytes))
    }
}
