//! Links to cited lines on the repository's host.

use foldhash::HashSet;

use crate::source::{Span, is_prose};
use crate::wiki::markdown::encode_path;
use crate::workspace::{RelPath, Website, Workspace};

pub struct Host {
    pub website: Website,
    /// The commit, and the root's folder within it.
    tree: String,
    /// Those that are as they were committed. In any other, the host's lines would be different ones.
    files: HashSet<RelPath>,
}

impl Host {
    /// `None` if there is no remote on a server.
    pub fn of(workspace: &Workspace) -> Option<Self> {
        let git = workspace.git().ok()?;
        let website = workspace.remotes().website.clone()?;
        let mut files = HashSet::from_iter(
            git.fields(&["ls-files", "-z", "--full-name"]).ok()?.iter().filter_map(|it| git.path(it)),
        );
        for changed in git.changed_since("HEAD").ok()? {
            files.remove(&changed);
        }
        Some(Self { website, tree: format!("{}/{}", git.commit("HEAD").ok()?, encode_path(git.prefix())), files })
    }

    pub fn address_of(&self, Span { path, lines }: &Span) -> Option<String> {
        if let Some(hash) = path.commit() {
            return Some(self.website.address_of_commit(hash));
        }
        let (first, last, plain) = (lines.start, lines.end, if is_prose(path) { "?plain=1" } else { "" });
        let (view, place) = match &self.website.host {
            name if name.contains("gitlab") => ("-/blob", format!("{plain}#L{first}-{last}")),
            name if name.contains("bitbucket") => ("src", format!("#lines-{first}:{last}")),
            name if ["codeberg", "gitea", "forgejo"].iter().any(|it| name.contains(it)) => {
                ("src/commit", format!("#{}", lines.fragment()))
            }
            _ => ("blob", format!("{plain}#{}", lines.fragment())),
        };
        self.files
            .contains(path)
            .then(|| format!("{}/{view}/{}{}{place}", self.website.repository, self.tree, encode_path(path.as_str())))
    }
}
