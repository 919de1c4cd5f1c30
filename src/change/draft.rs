//! A repository as it will be: operations edit it in memory and read their own edits back.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Change, Plan};
use crate::error::{Error, Result, line_number};
use crate::parallel;
use crate::repo::{self, File, FileId, Repo, paths};
use crate::syntax::{Dialect, Splice, layout, splice};

/// A splice in one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub file: FileId,
    pub splice: Splice,
}

impl Edit {
    pub fn new(file: &File, splice: Splice) -> Self {
        Self { file: file.id, splice }
    }

    pub fn all(file: &File, splices: Vec<Splice>) -> impl Iterator<Item = Self> + use<> {
        let file = file.id;
        splices.into_iter().map(move |splice| Self { file, splice })
    }
}

/// Cloning one is cheap, and keeps a state to go back to.
#[derive(Clone)]
pub struct Draft {
    repo: Repo,
    /// For each touched path, the file as it is on disk.
    originals: BTreeMap<String, Option<Arc<File>>>,
    /// Files that are written as they are, without being parsed.
    verbatim: BTreeMap<String, Arc<Change>>,
    directories: Vec<String>,
    links: BTreeMap<String, String>,
}

impl Draft {
    pub fn new(repo: Repo) -> Self {
        Self {
            repo,
            originals: BTreeMap::new(),
            verbatim: BTreeMap::new(),
            directories: Vec::new(),
            links: BTreeMap::new(),
        }
    }

    pub fn open(root: &Path) -> Result<Self> {
        Repo::open(root).map(Self::new)
    }

    /// The repository with every edit so far.
    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// Whether anything, even a broken link, is at `path` once the draft is written.
    pub fn exists(&self, path: &str) -> bool {
        match self.verbatim.get(path) {
            Some(change) => change.after.is_some(),
            None if self.originals.contains_key(path) => self.repo.file(path).is_some(),
            None => self.repo.root().join(path).symlink_metadata().is_ok(),
        }
    }

    /// The text file at `path`, read from disk on first use, so that it can be edited.
    pub fn load(&mut self, path: &str) -> Result<Option<Arc<File>>> {
        if let Some(file) = self.repo.file(path) {
            return Ok(Some(file.clone()));
        }
        if self.verbatim.contains_key(path) || !self.exists(path) {
            return Ok(None);
        }
        match self.repo.real_path(path) {
            Some(target) if target != path => self.load(&target),
            _ => self.repo.add(path, repo::read_text(self.repo.root(), path)?).map(Some),
        }
    }

    /// Applies `edits`, aligns what they moved, and parses the result. A failure changes nothing.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>) -> Result<()> {
        let mut by_file: BTreeMap<FileId, Vec<Splice>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(edit.file).or_default().push(edit.splice);
        }
        if by_file.is_empty() {
            return Ok(());
        }
        let files = by_file.into_iter().filter_map(|(id, splices)| Some((self.repo.get(id)?.clone(), splices)));
        let files: Vec<_> = files.collect();
        let edited = parallel::try_map(&files, |(file, splices)| spliced(file, splices))?;
        for (file, _) in files {
            self.originals.entry(file.path.clone()).or_insert(Some(file));
        }
        self.repo.replace(edited.into_iter().map(|file| (file.id, Some(file))));
        Ok(())
    }

    /// Adds a text file. It is an error if the path is taken, or if Terraform could not parse it.
    pub fn create(&mut self, path: &str, text: String) -> Result<()> {
        check_path(path)?;
        if self.exists(path) {
            return Err(Error::new(format!("{path} already exists")).help("move it away, or choose another name"));
        }
        self.repo.add(path, text)?;
        self.originals.entry(path.to_owned()).or_insert(None);
        Ok(())
    }

    /// Gives the text file at `path` this whole text, creating it if need be.
    pub fn write(&mut self, path: &str, text: String) -> Result<()> {
        let Some(file) = self.load(path)? else { return self.create(path, text) };
        self.repo.replace([(file.id, Some(file.with_text(text)?))]);
        self.originals.entry(file.path.clone()).or_insert(Some(file));
        Ok(())
    }

    /// Adds `blocks` at the end of the Terraform file at `path`, creating it if need be.
    pub fn append(&mut self, path: &str, blocks: &str) -> Result<()> {
        self.append_all([(path, blocks)])
    }

    /// Like [`Self::append`], for many different files at once.
    pub fn append_all<'a>(&mut self, additions: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<()> {
        let mut edits = Vec::new();
        for (path, blocks) in additions {
            let blocks = layout::align(blocks.trim());
            match self.load(path)? {
                Some(file) => edits.extend(Edit::all(&file, file.append(&file.body, &[blocks]))),
                None => self
                    .create(path, layout::with_newline(&(blocks + "\n"), self.repo.newline_in(paths::parent(path))))?,
            }
        }
        self.edit(edits)
    }

    /// The paths of the files that `edits` are in.
    pub fn paths_of<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> Vec<String> {
        edits.into_iter().filter_map(|edit| self.repo.get(edit.file)).map(|file| file.path.clone()).collect()
    }

    /// Sets the bytes at `path`, or with `None` deletes it, without parsing anything. For binary
    /// files, scripts and text that is not valid Terraform; [`Self::repo`] does not see them.
    pub fn write_verbatim(&mut self, path: &str, after: Option<Vec<u8>>, executable: bool) -> Result<()> {
        check_path(path)?;
        let root = self.repo.root();
        let before = root.join(path).exists().then(|| repo::read_bytes(root, path)).transpose()?;
        let change = Change { path: path.to_owned(), before, after, executable, private: false };
        self.verbatim.insert(path.to_owned(), Arc::new(change));
        Ok(())
    }

    pub fn delete(&mut self, ids: impl IntoIterator<Item = FileId>) {
        let files: Vec<Arc<File>> = ids.into_iter().filter_map(|id| self.repo.get(id).cloned()).collect();
        self.repo.replace(files.iter().map(|file| (file.id, None)));
        for file in files {
            self.originals.entry(file.path.clone()).or_insert(Some(file));
        }
    }

    /// Adds a directory that may stay empty.
    pub fn create_directory(&mut self, path: &str) -> Result<()> {
        check_path(path)?;
        self.directories.push(path.to_owned());
        Ok(())
    }

    /// Adds a symbolic link. Only a new repository can be written with one.
    pub fn create_link(&mut self, path: &str, target: &str) -> Result<()> {
        check_path(path)?;
        self.directories.extend(path.rsplit_once('/').map(|(parent, _)| parent.to_owned()));
        self.links.insert(path.to_owned(), target.to_owned());
        Ok(())
    }

    /// Keeps the texts of the files at `paths` out of diffs and excerpts, and new ones from other users.
    pub fn conceal(&mut self, paths: impl IntoIterator<Item = String>) {
        self.repo.conceal(paths);
    }

    /// Lets a search of [`Repo::other_paths`] see which files have been added and deleted so far.
    pub fn relist(&mut self) {
        let touched = self.originals.keys().chain(self.verbatim.keys());
        let deleted: Vec<&str> = touched.map(String::as_str).filter(|path| !self.exists(path)).collect();
        self.repo.relist(&deleted);
    }

    /// Everything that differs from the disk.
    pub fn plan(&self) -> Plan {
        let bytes = |file: &File| file.text.as_bytes().to_vec();
        let parsed = self.originals.iter().filter(|(path, _)| !self.verbatim.contains_key(*path));
        let parsed = parsed.map(|(path, original)| {
            let by_id = original.as_ref().and_then(|original| self.repo.get(original.id));
            let current = by_id.or_else(|| self.repo.file(path));
            Change {
                path: path.clone(),
                before: original.as_deref().map(bytes),
                after: current.map(|it| bytes(it)),
                ..Change::default()
            }
        });
        let verbatim = self.verbatim.values().map(|change| Change::clone(change));
        let mut changes: Vec<Change> = parsed.chain(verbatim).filter(|change| change.before != change.after).collect();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes.iter_mut().for_each(|change| change.private = self.repo.is_concealed(&change.path));
        Plan { changes, directories: self.directories.clone(), links: self.links.clone() }
    }
}

fn spliced(file: &File, splices: &[Splice]) -> Result<File> {
    let text = splice::apply(&file.text, splices).map_err(|overlap| {
        Error::bug(format!("two edits overlap at {}:{}", file.path, line_number(&file.text, overlap.0)))
    })?;
    // One word for another of its length, as most pins move, leaves every column where it was.
    let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    let keeps_columns =
        |it: &Splice| it.text.len() == it.span.len() && is_word(&it.text) && is_word(file.source(&it.span));
    let text = if file.dialect == Dialect::Hcl && !splices.iter().all(keeps_columns) {
        layout::realign(&file.text, text)
    } else {
        text
    };
    file.with_text(text).map_err(|error| Error::bug(format!("an edit would break the file: {error}")))
}

fn check_path(path: &str) -> Result<()> {
    if paths::is_writable(path) {
        return Ok(());
    }
    Err(Error::new(format!("{path:?} is not a path that may be written"))
        .help("use a relative path without `..`, outside .git"))
}
