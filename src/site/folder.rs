//! The output folder. It is replaced only if it holds our marker, which is the first thing written and is never deleted.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::workspace::{SITE_MARKER, Workspace, fault};

/// What people add in order to publish the folder.
const KEPT: &[&str] = &[SITE_MARKER, ".git", "CNAME"];

pub struct Folder(PathBuf);

impl Folder {
    pub fn prepare(workspace: &Workspace, out: Option<&Path>) -> Result<Self> {
        let (root, config) = (workspace.root(), &workspace.config);
        let named = out.map_or(root.join("site"), |out| out.components().collect());
        let refuse = |why: &str| Err(fault(format!("{} {why}", named.display()), "name another folder with --out"));
        let top = resolved(&named).map_err(|error| failed(&named, &error))?;
        let [wiki, documents] = [&config.wiki, &config.documents].map(|folder| root.join(folder.as_str()));
        if named.is_symlink() {
            return refuse("is a symbolic link");
        }
        if wiki.starts_with(&top)
            || documents.starts_with(&top)
            || top.starts_with(&documents)
            || (top.starts_with(&wiki) && !config.wiki.is_root())
        {
            return refuse("overlaps the wiki or its documents");
        }
        let old: Vec<fs::DirEntry> = match fs::read_dir(&top) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            entries => entries.and_then(Iterator::collect).map_err(|error| failed(&top, &error))?,
        };
        let is_ours = top.join(SITE_MARKER).symlink_metadata().is_ok_and(|marker| marker.is_file());
        if !old.is_empty() && !is_ours {
            return refuse("holds files that `llmwiki site` didn't make, so it is left alone");
        }
        let folder = Self(top);
        if !is_ours {
            folder.write(SITE_MARKER, "`llmwiki site` replaces everything in this folder.\n")?;
        }
        for entry in old.iter().filter(|entry| !KEPT.iter().any(|kept| entry.file_name() == *kept)) {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) }
                .map_err(|error| failed(&entry.path(), &error))?;
        }
        // GitHub Pages would otherwise drop names that start with an underscore.
        folder.write(".nojekyll", "")?;
        if out.is_none() {
            folder.write(".gitignore", "*\n")?;
        }
        Ok(folder)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let file = self.0.join(name);
        let write = || fs::write(&file, &content);
        let written = write().or_else(|error| match file.parent().filter(|_| error.kind() == ErrorKind::NotFound) {
            Some(folder) => fs::create_dir_all(folder).and_then(|()| write()),
            None => Err(error),
        });
        written.map_err(|error| failed(&file, &error))
    }

    /// From the root, if it lies there.
    pub fn shown(&self, workspace: &Workspace) -> PathBuf {
        self.0.strip_prefix(workspace.root()).unwrap_or(&self.0).to_owned()
    }
}

/// The real path of a folder that need not exist yet.
fn resolved(folder: &Path) -> io::Result<PathBuf> {
    match (folder.canonicalize(), folder.parent().zip(folder.file_name())) {
        (Err(error), Some((parent, name))) if error.kind() == ErrorKind::NotFound => Ok(resolved(parent)?.join(name)),
        (real, _) => real,
    }
}

fn failed(path: &Path, error: &io::Error) -> anyhow::Error {
    fault(
        format!("can't write {}: {error}", path.display()),
        "check free space and permissions, or name another folder with --out",
    )
}
