//! What tells an address on a Git host as one of this repository.

use foldhash::HashSet;

#[derive(Default)]
pub struct Remotes {
    /// In lower case, as `/host/owner/name`.
    places: Vec<String>,
    tags: HashSet<String>,
}

impl Remotes {
    /// From what `git remote -v` and `git tag` print.
    pub(super) fn new(remotes: &str, tags: &str) -> Self {
        let place = |line: &str| {
            let address = line.split_whitespace().nth(1)?.trim_end_matches('/').trim_end_matches(".git");
            Some(format!("/{}", address.replace([':', '@'], "/").to_lowercase()))
        };
        Self { places: remotes.lines().filter_map(place).collect(), tags: tags.lines().map(str::to_owned).collect() }
    }

    pub fn has(&self, host: &str, owner: &str, name: &str) -> bool {
        let ending = format!("/{}/{owner}/{name}", host.trim_start_matches("www.")).to_lowercase();
        self.places.iter().any(|place| place.ends_with(&ending))
    }

    pub fn has_tag(&self, name: &str) -> bool {
        self.tags.contains(name)
    }
}
