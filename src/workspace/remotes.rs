//! This repository's addresses on Git hosts.

use foldhash::HashSet;

#[derive(Default)]
pub struct Remotes {
    /// In lower case, as `/host/owner/name`.
    places: Vec<String>,
    tags: HashSet<String>,
    /// Of `origin`, or else of the first remote. `None` if that is on no server.
    pub website: Option<Website>,
}

#[derive(Clone)]
pub struct Website {
    pub host: String,
    /// The address of the repository's page.
    pub repository: String,
}

impl Website {
    pub fn address_of_commit(&self, hash: &str) -> String {
        let view = match &self.host {
            host if host.contains("gitlab") => "-/commit",
            host if host.contains("bitbucket") => "commits",
            _ => "commit",
        };
        format!("{}/{view}/{hash}", self.repository)
    }
}

impl Remotes {
    /// From what `git remote -v` and `git tag` print.
    pub(super) fn new(remotes: &str, tags: &str) -> Self {
        let place = |line: &str| {
            let address = line.split_whitespace().nth(1)?.trim_end_matches('/').trim_end_matches(".git");
            Some(format!("/{}", address.replace([':', '@'], "/").to_lowercase()))
        };
        let main = remotes.lines().find(|line| line.starts_with("origin\t")).or(remotes.lines().next());
        Self {
            places: remotes.lines().filter_map(place).collect(),
            tags: tags.lines().map(str::to_owned).collect(),
            website: main.and_then(|line| web_address(line.split_whitespace().nth(1)?)),
        }
    }

    pub fn has(&self, host: &str, owner: &str, name: &str) -> bool {
        let ending = format!("/{}/{owner}/{name}", host.trim_start_matches("www.")).to_lowercase();
        self.places.iter().any(|place| place.ends_with(&ending))
    }

    pub fn has_tag(&self, name: &str) -> bool {
        self.tags.contains(name)
    }
}

/// No user name or password is kept.
fn web_address(remote: &str) -> Option<Website> {
    let as_url = if remote.contains("://") {
        remote.to_owned()
    } else {
        format!("ssh://{}", remote.split_once(':').map(|(host, path)| format!("{host}/{path}"))?)
    };
    let url = url::Url::parse(&as_url).ok()?;
    // One letter is a drive.
    let name = url.host_str().filter(|name| name.len() > 1 && url.scheme() != "file")?;
    let top =
        if url.scheme().starts_with("http") { url.origin().ascii_serialization() } else { format!("https://{name}") };
    Some(Website {
        host: name.into(),
        repository: format!("{top}/{}", url.path().trim_matches('/').trim_end_matches(".git")),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_way_to_name_a_remote_gives_its_page() {
        let page = |remote| super::web_address(remote).map(|site| site.repository);
        for remote in
            ["git@example.com:a/b.git", "ssh://git@example.com:22/a/b", "https://me:word@example.com/a/b.git/"]
        {
            assert_eq!(page(remote).as_deref(), Some("https://example.com/a/b"));
        }
        assert_eq!(["../b", "C:/b", "file:///b"].map(page), [None, None, None]);
    }
}
