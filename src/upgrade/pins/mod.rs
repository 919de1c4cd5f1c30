//! The places that select a release of a framework, and the edits that move them.

mod images;
mod modules;

pub use self::images::{ImagePin, pipelines};
pub use self::modules::ModulePin;
use super::{Framework, Release};
use crate::change::{Draft, Edit};
use crate::error::Result;
use crate::note::{Note, abridged};
use crate::repo::Repo;
use crate::syntax::version::Version;

#[derive(Clone)]
pub struct Pins {
    pub modules: Vec<ModulePin>,
    pub images: Vec<ImagePin>,
    /// What looks like a pin but is not moved.
    pub skipped: Vec<Skipped>,
    /// Images named in prose or scripts, with the version that they name.
    mentions: Vec<(String, Version)>,
}

#[derive(Clone)]
pub struct Skipped {
    pub reason: SkipReason,
    pub file: String,
    pub line: usize,
    /// The reference or address, where one tells more.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    Fork,
    Floating,
    Commit,
    Computed,
    Outside,
    Unread,
}

impl SkipReason {
    const ALL: [Self; 6] = [Self::Fork, Self::Floating, Self::Commit, Self::Computed, Self::Outside, Self::Unread];

    fn id_and_text(self) -> (&'static str, &'static str) {
        match self {
            Self::Fork => ("fork-pin", "a fork may not have the same releases"),
            Self::Floating => ("branch-pin", "a branch, or no version at all, cannot be placed among the releases"),
            Self::Commit => ("commit-pin", "a commit cannot be placed among the releases"),
            Self::Computed => ("computed-pin", "the version is computed, or shared with something else"),
            Self::Unread => (
                "unread-pin",
                "the local module is behind a link, in another repository or outside --path; upgrade it there too",
            ),
            Self::Outside => ("linked-pin", "the file is a link that leads out of the repository"),
        }
    }
}

impl Pins {
    /// Loads into `draft` the Dockerfiles and pipelines that name an image of `framework`.
    pub fn find(draft: &mut Draft, framework: &Framework) -> Result<Self> {
        let mut pins = Self::of_modules(draft.repo(), framework);
        images::find(draft, framework, &mut pins)?;
        Ok(pins)
    }

    /// Only the `module` blocks, which takes no reading.
    pub fn of_modules(repo: &Repo, framework: &Framework) -> Self {
        let mut pins = Self { modules: Vec::new(), images: Vec::new(), skipped: Vec::new(), mentions: Vec::new() };
        modules::find(repo, framework, &mut pins);
        pins
    }

    pub fn is_empty(&self) -> bool {
        self.modules.is_empty() && self.images.is_empty() && self.skipped.is_empty()
    }

    /// Each version that is pinned, oldest first.
    pub fn versions(&self) -> Vec<&Version> {
        let all = self.modules.iter().map(|pin| &pin.version).chain(self.images.iter().map(|pin| &pin.version));
        all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The edits that bring every older pin to `release`, and how many pins that is.
    pub(super) fn move_to(&self, repo: &Repo, release: &Release) -> (Vec<Edit>, usize) {
        let modules = self
            .modules
            .iter()
            .filter(|pin| pin.version < release.version)
            .map(|pin| Vec::from_iter(pin.edit(repo, release)));
        let images = self
            .images
            .iter()
            .filter(|pin| pin.version < release.version && repo.get(pin.file).is_some())
            .map(|pin| pin.edits(release));
        let edits: Vec<Vec<Edit>> = modules.chain(images).filter(|edits| !edits.is_empty()).collect();
        (edits.concat(), edits.len())
    }

    /// What is left alone in a repository that is now at `version`, and why.
    pub(super) fn notes(&self, version: Option<&Version>) -> Vec<Note> {
        let skipped = SkipReason::ALL.into_iter().filter_map(|reason| {
            let skipped = self.skipped.iter().filter(|it| it.reason == reason);
            let places: Vec<String> =
                skipped.map(|it| format!("{}:{} {}", it.file, it.line, it.detail).trim().to_owned()).collect();
            let (id, why) = reason.id_and_text();
            (!places.is_empty()).then(|| Note::new(id, format!("Left alone, since {why}: {}.", places.join(", "))))
        });
        let stale = self.mentions.iter().filter(|(_, named)| Some(named) < version);
        let stale: Vec<String> = stale.map(|(place, named)| format!("{place} ({named})")).collect();
        let text = format!("An older image is named outside a pin, and left as it is: {}.", abridged(&stale));
        skipped.chain((!stale.is_empty()).then(|| Note::new("image-mention", text))).collect()
    }
}
