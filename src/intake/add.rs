//! `add`: files, folders and web addresses become documents. Nothing is replaced unless the user asks for a refresh.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::store::{Addition, Additions, Documents, Incoming, Replacing, Store, origin_line};
use super::{Converter, Format, Unusable, fetch};
use crate::source::{is_temporary, secrets};
use crate::wiki::names;
use crate::workspace::{Cause, RelPath, Role, SOURCE_LIMIT, Workspace, decode, net, read_limited};

pub struct Adder<'a> {
    pub workspace: &'a Workspace,
    pub converter: &'a Converter,
    /// Where relative paths start, and the folder that an origin calls `~`.
    pub start: &'a Path,
    pub home: Option<PathBuf>,
    pub replacing: Replacing,
    pub timeout: Duration,
}

impl Adder<'_> {
    /// With no targets, fetches every saved address again.
    pub fn add(&self, targets: &[String]) -> Result<Additions> {
        let mut done = Additions::default();
        // Other writers wait for the lock, so nothing is downloaded under it.
        let downloads = self.downloads(targets, &mut done);
        let lock = self.workspace.lock()?;
        let mut store = Store::open(&lock, self.replacing);
        for target in targets.iter().filter(|target| !target.contains("://")) {
            for (file, name) in self.files(target, &mut done) {
                match self.read(&file, &name) {
                    Ok(incoming) => store.put(incoming, &mut done),
                    Err(cause) => done.failed.push(Unusable::new(file.display(), &cause)),
                }
            }
        }
        downloads.into_iter().for_each(|incoming| store.put(incoming, &mut done));
        Ok(done)
    }

    fn downloads(&self, targets: &[String], done: &mut Additions) -> Vec<Incoming> {
        let known = std::cell::LazyCell::new(|| Documents::read(self.workspace));
        let addresses: Vec<String> = match targets {
            [] => known.origins().into_iter().filter(|origin| net::is_web_address(origin)).collect(),
            _ => targets.iter().filter(|target| target.contains("://")).cloned().collect(),
        };
        let mut downloads = Vec::new();
        for address in addresses {
            let url = url::Url::parse(&address).map_or(address, String::from);
            let url = url.split('#').next().unwrap_or_default();
            let origin =
                secrets::mask(&net::without_credentials(url), &self.workspace.config.allow_secrets).into_owned();
            if let Some(path) = known.first_from(&origin).filter(|_| self.replacing == Replacing::Nothing) {
                done.unchanged.push(Addition { origin, path: path.clone() });
                continue;
            }
            match self.download(url, &origin) {
                Ok(incoming) => downloads.push(incoming),
                Err(cause) => done.failed.push(Unusable::new(&origin, &cause)),
            }
        }
        downloads
    }

    /// The files that a path names, each with the place that it would have among the documents.
    fn files(&self, typed: &str, done: &mut Additions) -> Vec<(PathBuf, RelPath)> {
        let (workspace, documents) = (self.workspace, &self.workspace.config.documents);
        let top = match self.start.join(typed).canonicalize() {
            Ok(top) => top,
            Err(error) => {
                done.failed.push(Unusable::new(typed, &error.into()));
                return Vec::new();
            }
        };
        let own = [documents, &workspace.config.wiki].map(|folder| workspace.root().join(folder.as_str()));
        if top.starts_with(&own[0]) {
            done.notes.push(format!("{typed} is already among the documents"));
            return Vec::new();
        }
        let (mut files, mut passed_over) = (Vec::new(), 0);
        let mut walk = ignore::WalkBuilder::new(&top);
        walk.parents(false)
            .git_global(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| own.iter().all(|own| entry.path() != own));
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry) if entry.path().is_dir() && !entry.path_is_symlink() => continue,
                Ok(entry) => entry,
                Err(error) => {
                    done.failed.push(Unusable::new(typed, &Cause::Io(error.to_string())));
                    continue;
                }
            };
            let inside = top.parent().and_then(|parent| entry.path().strip_prefix(parent).ok()).and_then(Path::to_str);
            // A folder that the user names is wanted, even if its name hides it.
            let inside = inside.map(|inside| if entry.depth() > 0 { inside.trim_start_matches('.') } else { inside });
            let in_root =
                entry.path().strip_prefix(workspace.root()).ok().and_then(Path::to_str).and_then(RelPath::parse);
            let is_ours = in_root.is_some_and(|path| matches!(workspace.role(&path), Role::Own | Role::Page));
            match inside.and_then(|inside| documents.resolve(inside)).filter(|name| name.is_in(documents)) {
                Some(_) if is_ours && entry.depth() > 0 => {}
                Some(name) if is_temporary(&name) && entry.depth() > 0 => passed_over += 1,
                Some(name) if workspace.role(&name) == Role::Document => files.push((entry.into_path(), name)),
                Some(_) if entry.depth() > 0 => passed_over += 1,
                Some(_) => done.failed.push(Unusable::new(
                    typed,
                    &Cause::other("is media, hidden, a key file or listed in .llmwikiignore", "add a document"),
                )),
                None => done.failed.push(Unusable::new(entry.path().display(), &Cause::OddName)),
            }
        }
        done.notes.extend(
            (passed_over > 0)
                .then(|| format!("{typed}: passed over {passed_over} media, key, temporary or ignored files")),
        );
        files
    }

    /// A path that says nothing of this machine, where that is possible.
    fn origin_of(&self, file: &Path) -> String {
        let in_home = || Some(Path::new("~").join(file.strip_prefix(self.home.as_ref()?).ok()?));
        let shown = file.strip_prefix(self.workspace.root()).ok().map(Path::to_owned).or_else(in_home);
        shown.as_deref().unwrap_or(file).to_string_lossy().replace('\\', "/")
    }

    fn read(&self, file: &Path, name: &RelPath) -> Result<Incoming, Cause> {
        let (origin, bytes) = (self.origin_of(file), read_limited(file, SOURCE_LIMIT)?);
        if let Some(format) = Format::of_extension(name.extension()) {
            let converted = self.converter.convert(format, &bytes, None)?;
            let document = converted.document(&origin_line(&origin));
            return Ok(Incoming::new(
                origin,
                name.parent().join(&format!("{}.md", name.stem())),
                document,
                converted.notes,
            ));
        }
        let text = filled(decode(bytes.clone())?)?;
        Ok(Incoming { content: bytes, is_copy: true, ..Incoming::new(origin, name.clone(), text, Vec::new()) })
    }

    fn download(&self, url: &str, origin: &str) -> Result<Incoming, Cause> {
        let last =
            origin.split('?').next().and_then(|path| path.trim_end_matches('/').rsplit('/').next()).unwrap_or_default();
        let name = RelPath::parse(&percent_encoding::percent_decode_str(last).decode_utf8_lossy()).unwrap_or_default();
        let download = fetch::fetch(url, name.extension(), self.timeout)?;
        let place = |stem: &str, extension: &str| {
            let stem: String = stem.chars().take(60).collect();
            self.workspace.config.documents.join(&format!("{}.{extension}", names::file_slug(&stem)))
        };
        let Some(format) = download.format else {
            let kept = place(name.stem(), &names::file_slug(name.extension()));
            let is_usable =
                name.extension().starts_with(char::is_alphabetic) && self.workspace.role(&kept) == Role::Document;
            let incoming = Incoming::new(
                origin.into(),
                if is_usable { kept } else { place(name.name(), "txt") },
                filled(decode(download.bytes)?)?,
                Vec::new(),
            );
            return Ok(Incoming { is_copy: true, ..incoming });
        };
        let converted = self.converter.convert(format, &download.bytes, Some(&download.url))?;
        let stem = converted.title.as_deref().filter(|_| format == Format::Html).unwrap_or(name.stem());
        Ok(Incoming::new(
            origin.into(),
            place(stem, "md"),
            converted.document(&origin_line(origin)),
            converted.notes.clone(),
        ))
    }
}

fn filled(text: String) -> Result<String, Cause> {
    if text.trim().is_empty() { Err(Cause::other("is empty", "leave it out")) } else { Ok(text) }
}
