//! The manifests of a catalog service: from its archive, or from its tag in a checkout.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use git2::Repository;

use super::recorded::Recorded;
use super::tree;
use crate::download::Location;
use crate::download::archive::{self, Unpacker};
use crate::error::{Error, Result};
use crate::repo::{self, Repo};
use crate::syntax::{Dialect, Document};

const DEFAULT_ARCHIVES: &str = "https://storage.googleapis.com/catalog.kubestack.com/";

/// One version of a service.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub name: String,
    pub version: String,
}

/// Unpacks each bundle once.
pub struct Bundles<'a> {
    repo: &'a Repo,
    catalog: &'a str,
    scratch: &'a Path,
    unpacked: HashMap<Bundle, PathBuf>,
    /// The SHA-256 of each archive that was read, by its name.
    pub checksums: BTreeMap<String, String>,
}

impl<'a> Bundles<'a> {
    pub fn new(repo: &'a Repo, catalog: Option<&'a str>, scratch: &'a Path) -> Self {
        let catalog = catalog.filter(|catalog| !catalog.is_empty()).unwrap_or(DEFAULT_ARCHIVES);
        Self { repo, catalog, scratch, unpacked: HashMap::new(), checksums: BTreeMap::new() }
    }

    /// The directory of `variant`, or of the bundle's default.
    pub fn variant(&mut self, bundle: &Bundle, variant: Option<&str>) -> Result<PathBuf> {
        if !self.unpacked.contains_key(bundle) {
            let directory = self.scratch.join(format!("bundle-{}", self.unpacked.len()));
            self.unpack(bundle, &directory)?;
            self.unpacked.insert(bundle.clone(), directory);
        }
        let (directory, what) = (&self.unpacked[bundle], format!("{} {}", bundle.name, bundle.version));
        let variant = variant.map(str::to_owned).or_else(|| default_variant(directory)).ok_or_else(|| {
            Error::new(format!("{what} names no default variant")).help("check that --catalog holds Terraform modules")
        })?;
        if let Some(path) = repo::paths::resolve("", &variant).map(|it| directory.join(it)).filter(|it| it.is_dir()) {
            return Ok(path);
        }
        let entries = fs::read_dir(directory).into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
        let mut known: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        known.retain(|name| !name.starts_with('_'));
        known.sort();
        Err(Error::unknown(&format!("variant of {what}"), &variant, known.iter().map(String::as_str)))
    }

    fn unpack(&mut self, Bundle { name, version }: &Bundle, directory: &Path) -> Result<()> {
        let (tag, file) = (format!("{name}-v{version}"), format!("module-{name}-v{version}.zip"));
        let location = match Location::parse(self.catalog)? {
            Location::File(path) => match Repository::open(&path) {
                Ok(checkout) if !path.join(&file).exists() => {
                    let tree = checkout.revparse_single(&format!("refs/tags/{tag}")).and_then(|it| it.peel_to_tree());
                    let tree = tree.map_err(|_| {
                        Error::new(format!("{} has no tag {tag}", path.display())).help("run `git fetch --tags` there")
                    })?;
                    let mut unpacker = Unpacker::new(directory, format!("{tag} of {}", path.display()));
                    return tree::copy_resolved(&checkout, &tree, &format!("src/{name}"), &mut unpacker);
                }
                _ => Location::File(path.join(&file)),
            },
            Location::Http(mut url) => {
                url.set_path(&format!("{}/{file}", url.path().trim_end_matches('/')));
                Location::Http(url)
            }
        };
        let expected = Recorded::read(self.repo)?.archives.get(&file).map(|checksum| checksum.to_lowercase());
        let checksum = archive::fetch(&location, expected.as_deref(), directory)?;
        self.checksums.insert(file, checksum);
        Ok(())
    }
}

fn default_variant(directory: &Path) -> Option<String> {
    let file = Document::parse(Dialect::Hcl, repo::read_text(directory, "default_variant.tf").ok()?).ok()?;
    file.body.blocks_of("locals").find_map(|locals| locals.body.string("default_variant")).map(str::to_owned)
}
