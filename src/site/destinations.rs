//! Where a link leads on the site, and the files that are published for it.

use std::sync::PoisonError;

use base64::Engine;

use super::html::Destination;
use super::{PublishLevel, Site};
use crate::wiki::markdown::encode_path;
use crate::wiki::{LinkState, Outbound, Page, Target};
use crate::workspace::{RelPath, Role, conversion_of};

pub const IMAGES: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "avif"];
const LARGEST_DRAWING: u64 = 256 << 10;

impl Site<'_> {
    /// `is_away` if `from` is shown within another page.
    pub(super) fn destination(&self, from: &Page, link: &Outbound, root: &str, is_away: bool) -> Destination {
        let (workspace, anchor) = (self.wiki.workspace, link.resolved.anchor.as_deref());
        let fragment = |id: &str| format!("#{}", encode_path(id));
        match (&link.resolved.target, link.state) {
            (_, LinkState::Wanted(_)) => Destination::Nowhere("wanted", "This page is wanted, and not written yet"),
            (Target::Page(path), _) if self.find(path).is_some() => {
                let target = self.wiki.page(path).unwrap_or(from);
                Destination::Page(
                    match anchor.and_then(|anchor| target.anchors().find(anchor)).as_deref().map(fragment) {
                        anchor if *path == from.path && !is_away => anchor.unwrap_or("#".into()),
                        anchor => format!("{root}{}{}", encode_path(&self.file_of(path)), anchor.unwrap_or_default()),
                    },
                )
            }
            (Target::File(path), _)
                if workspace.is_reserved(path) || (path.is_in(&workspace.config.wiki) && workspace.is_folder(path)) =>
            {
                Destination::Page(format!("{root}pages.html"))
            }
            (Target::File(path), _)
                if link.link.embed
                    && let Some(address) = self.image(path, root) =>
            {
                Destination::Image(address)
            }
            (Target::File(path), _) if let Some(address) = self.pdf(path, &conversion_of(path)) => Destination::Page(
                format!("{root}{address}{}", anchor.map(|anchor| format!("#{anchor}")).unwrap_or_default()),
            ),
            (Target::Dead, _) => Destination::Nowhere("dead", "This link leads nowhere"),
            _ => Destination::Nowhere("unpublished", "This file is not part of the site"),
        }
    }

    fn may_publish(&self, file: &RelPath) -> bool {
        !self.selection.is_private_file(file) && !file.as_str().split('/').any(|part| part.starts_with('.'))
    }

    pub(super) fn image(&self, file: &RelPath, root: &str) -> Option<String> {
        if !self.may_publish(file) {
            return None;
        }
        // Opened by itself, a drawing could run script. As an address of data it can only be an image.
        if file.has_extension(&["svg"]) {
            let drawing = self.mask(&self.wiki.workspace.read_text(file, LARGEST_DRAWING).ok()?);
            return Some(format!(
                "data:image/svg+xml;base64,{}",
                base64::engine::general_purpose::STANDARD.encode(drawing)
            ));
        }
        file.has_extension(IMAGES).then(|| format!("{root}{}", self.attach(file)))
    }

    /// From the top of the site. Nothing in a PDF can be masked, so one whose conversion holds a credential stays out.
    pub(super) fn pdf(&self, file: &RelPath, conversion: &RelPath) -> Option<String> {
        let text = file.has_extension(&["pdf"]).then(|| self.wiki.sources.get(conversion).ok())?;
        let is_source = text.is_some() || self.wiki.workspace.role(file) == Role::Document;
        let is_withheld = is_source
            && (self.selection.publish_level == PublishLevel::Nothing || self.selection.withholds(conversion));
        let is_attached = || self.attachments.lock().is_ok_and(|all| all.contains(file));
        let is_clean = || text.is_none_or(|text| self.mask(text.as_str()) == text.as_str());
        (self.may_publish(file) && !is_withheld && (is_attached() || is_clean())).then(|| self.attach(file))
    }

    /// Has a file published, and gives its address from the top of the site.
    fn attach(&self, file: &RelPath) -> String {
        self.attachments.lock().unwrap_or_else(PoisonError::into_inner).insert(file.clone());
        format!("files/{}", encode_path(file.as_str()))
    }
}
