//! A framework as data: what pins it, how its modules inherit, and its releases in order.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

use super::convert::Table;
use super::entry::{Action, Notice, Patch, ProviderBound, ServiceFloor, TerraformBound};
use super::texts::Texts;
use crate::config::{Inheritance, Merge};
use crate::embedded;
use crate::error::{Error, Result};
use crate::syntax::source::Source;
use crate::syntax::toml;
use crate::syntax::version::Version;

/// The fewest digits by which a commit is recognised.
const SHORT_HASH: usize = 7;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Framework {
    pub name: String,
    /// A repository before this release is refused, since the notes of its way are not known.
    pub(super) oldest: Option<Version>,
    /// Sources of modules that have versions of their own. `*` is the service's name.
    #[serde(default)]
    services: Vec<String>,
    #[serde(rename = "pin")]
    pins: Vec<Pin>,
    pub(super) inheritance: Option<Inheritance>,
    /// Told on every upgrade that they concern.
    #[serde(default, rename = "note")]
    pub(super) notes: Vec<Notice>,
    /// Oldest first.
    #[serde(skip)]
    releases: Vec<Release>,
    #[serde(skip)]
    pub(super) texts: Texts,
    /// The path and text of each key table. Most commands need few, so each is read on first use.
    #[serde(skip)]
    table_files: Vec<(String, String, OnceLock<Result<Table>>)>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pin {
    Module(String),
    Image(String),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Release {
    /// From the file's name.
    #[serde(skip, default = "unnamed")]
    pub version: Version,
    /// The file, in which a key's name shows that the release speaks of it.
    #[serde(skip)]
    pub(super) text: String,
    /// The path of a built-in release whose patches, gates, notes and stops are not read yet.
    #[serde(skip)]
    outline_of: Option<String>,
    #[serde(skip)]
    whole: OnceLock<Result<Box<Self>>>,
    /// Why an upgrade never ends here.
    pub avoid: Option<String>,
    /// The commit of a release that has no tag.
    #[serde(rename = "ref")]
    commit: Option<String>,
    /// The Terraform version that the release's image holds.
    pub terraform: Option<Version>,
    /// What the image holds in place of `terraform`.
    pub(super) program: Option<String>,
    /// Images that have another name at this release.
    #[serde(default)]
    pub(super) images: BTreeMap<String, String>,
    /// How environments inherit from here on.
    merge: Option<Merge>,
    #[serde(default)]
    objects: Vec<String>,
    #[serde(default, rename = "patch")]
    pub(super) patches: Vec<Patch>,
    #[serde(default, rename = "gate")]
    pub(super) gates: Vec<Notice>,
    #[serde(default, rename = "note")]
    pub(super) notes: Vec<Notice>,
    #[serde(default, rename = "stop")]
    pub(super) stops: Vec<Notice>,
    /// Modules that this release no longer has, whose pins stay where they are.
    #[serde(default, rename = "hold")]
    pub(super) holds: Vec<Notice>,
    #[serde(default, rename = "provider")]
    pub(super) providers: Vec<ProviderBound>,
    #[serde(default, rename = "terraform_version")]
    pub(super) terraform_bounds: Vec<TerraformBound>,
    #[serde(default, rename = "service")]
    pub(super) services: Vec<ServiceFloor>,
}

fn unnamed() -> Version {
    Version::untagged("")
}

impl Release {
    /// The release with all of its entries. Most commands need those of few releases, or none.
    pub(super) fn whole(&self) -> Result<&Self> {
        let Some(path) = &self.outline_of else { return Ok(self) };
        let read = || {
            Ok(Box::new(Self {
                version: self.version.clone(),
                text: self.text.clone(),
                ..toml::parse(path, &self.text)?
            }))
        };
        self.whole.get_or_init(read).as_deref().map_err(Error::clone)
    }

    /// What `?ref=` and an image's tag say at this release.
    pub fn reference(&self) -> &str {
        self.commit.as_deref().unwrap_or(self.version.as_str())
    }

    /// The reference, with a leading `v` only if `old` has one.
    pub(super) fn reference_like(&self, old: &str) -> String {
        self.commit.clone().unwrap_or_else(|| self.version.spelt_like(old))
    }

    pub fn is_tagged(&self) -> bool {
        self.commit.is_none()
    }

    /// What `image` is called at this release.
    pub fn image<'a>(&'a self, image: &'a str) -> &'a str {
        self.images.get(image).map_or(image, String::as_str)
    }
}

impl Framework {
    /// The names of the frameworks that are built in.
    pub fn embedded_names() -> impl Iterator<Item = &'static str> {
        embedded::below("frameworks").filter_map(|(path, _)| path.strip_suffix("/framework.toml"))
    }

    pub fn embedded(name: &str) -> Result<Self> {
        let directory = format!("frameworks/{name}");
        Self::from_files(&directory, embedded::below(&directory).map(|(path, file)| (path, file.text)))
    }

    /// Reads a framework from the paths and texts of the files in `directory`.
    pub fn from_files<'a>(directory: &str, files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let (mut framework, mut releases, mut texts, mut table_files) =
            (None, Vec::new(), Texts::default(), Vec::new());
        for (name, text) in files {
            let path = format!("{directory}/{name}");
            if name == "framework.toml" {
                framework = Some(toml::parse::<Self>(&path, text)?);
            } else if let Some(template) = name.strip_prefix("templates/") {
                texts.add(template, text);
            } else if name.starts_with("keys/") && name.ends_with(".toml") {
                table_files.push((path, text.to_owned(), OnceLock::new()));
            } else if let Some(tag) = name.strip_prefix("releases/").and_then(|name| name.strip_suffix(".toml")) {
                let release = match embedded::outline(&path, text).map(serde_json::from_str) {
                    Some(Ok(outline)) => Release { outline_of: Some(path.clone()), ..outline },
                    _ => toml::parse(&path, text)?,
                };
                let version = if release.is_tagged() { Version::parse(tag) } else { Some(Version::untagged(tag)) };
                let misnamed =
                    || Error::new(format!("{path} is not named for a version")).help("name it like v1.2.3.toml");
                releases.push(Release { version: version.ok_or_else(misnamed)?, text: text.to_owned(), ..release });
            }
        }
        releases.sort_by(|a, b| a.version.cmp(&b.version));
        let missing =
            || Error::new(format!("{directory} has no framework.toml")).help("check the framework's location");
        let framework = Self { releases, texts, table_files, ..framework.ok_or_else(missing)? };
        framework.newest()?;
        Ok(framework)
    }

    pub fn releases(&self) -> &[Release] {
        &self.releases
    }

    /// The keys that the module at `path` takes, if the data tells.
    pub fn table(&self, path: &str) -> Result<Option<&Table>> {
        for (file, text, table) in self.table_files.iter().filter(|(_, text, _)| text.contains(path)) {
            let table = table.get_or_init(|| toml::parse(file, text)).as_ref().map_err(Error::clone)?;
            if table.module == path {
                return Ok(Some(table));
            }
        }
        Ok(None)
    }

    /// Reads the parts that are otherwise read on first use, so that a mistake in them shows at once.
    pub fn validate(&self) -> Result<()> {
        self.table("").and_then(|_| self.texts.compiled()).map(drop)
    }

    /// Whether modules at `version` take the keys that the tables convert to.
    pub fn is_converted_at(&self, version: &Version) -> bool {
        self.up_to(version).flat_map(|release| &release.patches).any(|patch| matches!(patch.action, Action::Convert))
    }

    /// The default target: the newest good release with a tag.
    pub fn newest(&self) -> Result<&Release> {
        self.releases.iter().rfind(|release| release.is_tagged() && release.avoid.is_none()).ok_or_else(|| {
            Error::new(format!("the framework {} has no release to use", self.name))
                .help("add releases/v1.0.0.toml; it may be empty")
        })
    }

    /// The release that a person means by `name`. The `v` and a pre-release suffix may be left out.
    pub fn find(&self, name: &str) -> Option<&Release> {
        let version = self.version_of(name).unwrap_or_else(|| Version::untagged(name));
        let exact = self
            .releases
            .iter()
            .find(|it| it.version == version && (it.is_tagged() || it.version.as_str() == version.as_str()));
        let by_numbers =
            || self.releases.iter().rfind(|it| it.is_tagged() && it.version.numbers() == version.numbers());
        exact.or_else(|| by_numbers().filter(|_| !version.is_prerelease() && version.precision() == 3))
    }

    /// Like [`Self::find`], for a release to end on: one marked `avoid` is refused.
    pub fn target(&self, name: &str) -> Result<&Release> {
        let mut known: Vec<&Version> = self.releases.iter().rev().map(|release| &release.version).collect();
        // By spelling alone, v0.9.2 is as close to a mistyped v0.19.2 as v0.19.2 is.
        if let Some(meant) = Version::parse(name).filter(|meant| known.iter().any(|it| it.numbers() == meant.numbers()))
        {
            known.retain(|it| it.numbers() == meant.numbers());
        }
        let known = known.into_iter().map(Version::as_str);
        let release =
            self.find(name).ok_or_else(|| Error::unknown(&format!("release of {}", self.name), name, known))?;
        let Some(reason) = &release.avoid else { return Ok(release) };
        let better =
            self.releases.iter().find(|it| it.version > release.version && it.avoid.is_none() && it.is_tagged());
        let better = better.map_or_else(|| self.newest(), Ok)?;
        Err(Error::new(format!("{} is a release to avoid: {reason}", release.version))
            .help(format!("use {}", better.version)))
    }

    /// The version that a `?ref=` or tag selects. A branch or an unknown commit has none.
    pub fn version_of(&self, reference: &str) -> Option<Version> {
        let is_commit = |release: &&Release| {
            reference.len() >= SHORT_HASH && release.commit.as_ref().is_some_and(|commit| commit.starts_with(reference))
        };
        let tagged = || Version::parse(reference).filter(|version| version.precision() > 1);
        self.releases.iter().find(is_commit).map(|release| release.version.clone()).or_else(tagged)
    }

    /// The newest known release that is not after `version`.
    pub fn release_at(&self, version: &Version) -> Option<&Release> {
        self.up_to(version).next_back()
    }

    pub(super) fn up_to(&self, version: &Version) -> std::slice::Iter<'_, Release> {
        self.releases[..self.releases.partition_point(|release| release.version <= *version)].iter()
    }

    /// How the modules of `version` inherit.
    pub fn inheritance_at(&self, version: Option<&Version>) -> Option<Inheritance> {
        let inheritance = self.inheritance.clone()?;
        let changed = version.and_then(|version| self.up_to(version).rev().find_map(|it| Some((it.merge?, it))));
        Some(match changed {
            Some((merge, release)) => Inheritance { merge, objects: release.objects.clone(), ..inheritance },
            None => inheritance,
        })
    }

    /// The provider bounds for the module at `path` in `version`: for each provider, those of the
    /// newest release that names it. Each comes with that release.
    pub(super) fn bounds_in_force(&self, version: &Version, path: &str) -> Vec<(&Release, &ProviderBound)> {
        let mut bounds: Vec<(&Release, &ProviderBound)> = Vec::new();
        for release in self.up_to(version).rev() {
            let newer = bounds.len();
            for bound in release.providers.iter().filter(|bound| bound.module.contains(path)) {
                if bounds[..newer].iter().all(|(_, known)| known.name != bound.name) {
                    bounds.push((release, bound));
                }
            }
        }
        bounds
    }

    /// The bounds that a new module at `path` needs in `version`, by name.
    pub fn provider_bounds(&self, version: &Version, path: &str) -> Vec<&ProviderBound> {
        let bounds = self.bounds_in_force(version, path).into_iter().map(|(_, bound)| bound);
        let mut bounds: Vec<_> = bounds.filter(|bound| bound.when.is_none()).collect();
        bounds.sort_by_key(|bound| &bound.name);
        bounds
    }

    /// The addresses of the framework's modules, as they are written in its data.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.pins.iter().filter_map(|pin| if let Pin::Module(address) = pin { Some(&**address) } else { None })
    }

    pub fn images(&self) -> impl Iterator<Item = &str> {
        self.pins.iter().filter_map(|pin| if let Pin::Image(image) = pin { Some(&**image) } else { None })
    }

    /// The name of the service that `source` loads, if it loads one.
    pub fn service<'s>(&self, source: &'s Source) -> Option<&'s str> {
        self.services.iter().find_map(|pattern| source.wildcard(pattern))
    }

    /// Every id that the data can raise as a gate.
    pub(super) fn gate_ids(&self) -> impl Iterator<Item = &str> {
        self.releases.iter().rev().flat_map(Release::whole).flat_map(|release| {
            let notices = release.gates.iter().chain(&release.stops).map(|notice| &*notice.id);
            notices.chain(release.patches.iter().map(|patch| &*patch.id))
        })
    }
}
