//! An upgrade written as one text per file, which shows the file both before and after.
//!
//! `«old→new»` marks an edit, and `PIN` is short for `«OLD→NEW»`. `OLD`, `MID` and `NEW` are
//! releases; `FW`, `IMG` and `CAT` are the framework's source, its image and the catalog.
//! A file that is empty before is created, and `-> target` is a symbolic link.

use std::fs;

use super::samples::{NEW, OLD};
use super::{Project, Run, Tree};

/// The release before [`NEW`].
pub const MID: &str = "v0.19.1-beta.0";

pub struct Example {
    pub project: Project,
    edited: Tree,
}

/// `text` before and after its edits.
pub fn sides(text: &str) -> [String; 2] {
    let words = [
        ("PIN", "«OLD→NEW»"),
        ("OLD", OLD),
        ("MID", MID),
        ("NEW", NEW),
        ("FW", "github.com/kbst/terraform-kubestack"),
        ("IMG", "kubestack/framework"),
        ("CAT", "kbst.xyz/catalog"),
    ];
    let text = words.iter().fold(text.to_owned(), |text, (word, meaning)| text.replace(word, meaning));
    [0, 1].map(|side| {
        let parts = text.split(['«', '»']).enumerate();
        parts.map(|(index, part)| if index % 2 == 0 { part } else { part.split('→').nth(side).unwrap() }).collect()
    })
}

/// A project that holds `files` as they are before their edits.
pub fn project(files: &[(&str, &str)]) -> Project {
    Example::of(files).project
}

impl Example {
    pub fn of(files: &[(&str, &str)]) -> Self {
        files.iter().fold(Self { project: Project::new(), edited: Tree::new() }, |it, (path, text)| it.and(path, text))
    }

    pub fn and(mut self, path: &str, text: &str) -> Self {
        let [before, after] = sides(text);
        if let Some(target) = before.strip_prefix("-> ") {
            let link = self.project.path(path);
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(target, link).unwrap();
        } else if !before.is_empty() {
            self.project.write(path, &before);
        }
        if before != after {
            self.edited.insert(path.to_owned(), after.into_bytes());
        }
        self
    }

    /// Commits the files, so that `.gitignore` counts.
    pub fn in_git(self) -> Self {
        self.project.commit();
        self
    }

    #[track_caller]
    pub fn upgrades(&self) -> Run {
        self.gives("upgrade", 0)
    }

    /// Asserts that `line` exits with `code` and makes just the marked edits, and what holds for
    /// every upgrade: a dry run writes nothing and prints those edits as a patch, a second run
    /// changes nothing, and `undo` gives back every byte. Returns the first real run.
    #[track_caller]
    pub fn gives(&self, line: &str, code: i32) -> Run {
        let project = &self.project;
        let before = project.tree();
        let after: Tree = before.clone().into_iter().chain(self.edited.clone()).collect();

        let diff = project.run(&format!("{line} --dry-run")).exits(code).stdout;
        project.assert_tree(&before);
        assert_eq!(diff.is_empty(), before == after, "{diff}");
        if !diff.is_empty() && !diff.contains("(secret)") {
            fs::write(project.outside("patch"), diff).unwrap();
            project.tool("git apply ../patch");
            project.assert_tree(&after);
            project.tool("git apply --reverse ../patch");
        }

        let first = project.run(line).exits(code);
        project.assert_tree(&after);
        project.run(line).exits(code);
        project.assert_tree(&after);
        if before != after {
            project.run("undo").ok();
            project.assert_tree(&before);
        }
        first
    }
}
