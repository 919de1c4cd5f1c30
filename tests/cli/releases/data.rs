//! What the release files hold, read apart from the engine.

use std::sync::LazyLock;

use toml_edit::DocumentMut;

pub struct Release {
    pub tag: String,
    pub document: DocumentMut,
}

/// Every release with a tag, oldest first.
pub static RELEASES: LazyLock<Vec<Release>> = LazyLock::new(|| {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/frameworks/kubestack/releases")).unwrap();
    let mut releases: Vec<Release> = files
        .map(|file| file.unwrap().path())
        .map(|path| Release {
            tag: path.file_stem().unwrap().to_str().unwrap().to_owned(),
            document: std::fs::read_to_string(&path).unwrap().parse().unwrap(),
        })
        .filter(|release| !release.document.contains_key("ref"))
        .collect();
    releases.sort_by_key(|release| semver::Version::parse(&release.tag[1..]).unwrap());
    releases
});

impl Release {
    pub fn is_good(&self) -> bool {
        !self.document.contains_key("avoid")
    }

    /// The ids of the entries of one kind, such as `gate`.
    pub fn ids(&self, kind: &str) -> impl Iterator<Item = &str> {
        let entries = self.document.get(kind).and_then(|it| it.as_array_of_tables()).into_iter().flatten();
        entries.map(|entry| entry["id"].as_str().unwrap())
    }
}

/// `0.9.4` is `v0.9.4-beta.0`, and `0.9.3-beta.1` is `v0.9.3-beta.1`.
pub fn tag(short: &str) -> String {
    if short.contains('-') { format!("v{short}") } else { format!("v{short}-beta.0") }
}

pub fn position(tag: &str) -> usize {
    RELEASES.iter().position(|release| release.tag == tag).unwrap_or_else(|| panic!("no release {tag}"))
}

/// `--accept` for every gate and stop in the data. A patch that turns into a gate is not among them.
pub fn accept_all() -> String {
    let ids = RELEASES.iter().flat_map(|release| release.ids("gate").chain(release.ids("stop")));
    let dormant = RELEASES.iter().map(|release| format!(" --accept dormant-keys-{}", release.tag));
    ids.map(|id| format!(" --accept {id}")).chain(dormant).collect()
}
