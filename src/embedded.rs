//! The frameworks, starters and templates that are compiled into the binary.

/// One embedded file. Its path starts with `frameworks/`, `starters/` or `templates/`.
pub struct File {
    pub path: &'static str,
    pub text: &'static str,
    /// For a framework's TOML, the same data as JSON.
    json: Option<&'static str>,
    /// For a release, that JSON without what only an upgrade across it reads.
    outline: Option<&'static str>,
}

impl File {
    /// Scripts are told by their first line, since a package does not keep modes on every system.
    pub fn is_executable(&self) -> bool {
        self.text.starts_with("#!")
    }
}

static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

fn file(path: &str) -> Option<&'static File> {
    FILES.binary_search_by_key(&path, |file| file.path).ok().map(|index| &FILES[index])
}

/// The text of the file at `path`.
pub fn text(path: &str) -> Option<&'static str> {
    file(path).map(|file| file.text)
}

/// The data of `text` as JSON, if it is the embedded file at `path`.
pub fn json(path: &str, text: &str) -> Option<&'static str> {
    file(path).filter(|file| file.text == text)?.json
}

/// Like [`json`], for the outline of a release.
pub fn outline(path: &str, text: &str) -> Option<&'static str> {
    file(path).filter(|file| file.text == text)?.outline
}

/// Every file below `directory`, with its path from there, in order.
pub fn below(directory: &str) -> impl Iterator<Item = (&'static str, &'static File)> {
    FILES.iter().filter_map(move |file| {
        let rest = file.path.strip_prefix(directory)?.strip_prefix('/')?;
        Some((rest, file))
    })
}
