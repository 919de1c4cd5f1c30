//! Shows a plan as a unified diff that `git apply` accepts, with secrets masked.

use std::fmt::Write as _;
use std::path::MAIN_SEPARATOR;

use similar::TextDiff;

use super::{Action, Change, Plan};
use crate::parallel;
use crate::repo::git::Checkout;
use crate::repo::{Repo, paths};

impl Plan {
    /// The diff, and the paths that it leaves out since all that changes there is secret.
    ///
    /// `repo` says what is secret. Paths start at the top of its work tree, as git reads them.
    pub fn diff(&self, repo: &Repo) -> (String, Vec<&str>) {
        let prefix = Checkout::around(repo.root())
            .map(|it| it.prefix.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
            .unwrap_or_default();
        let diffs = parallel::map(&self.changes, |change| change.diff(repo, &paths::join(&prefix, &change.path)));
        let hidden = self
            .changes
            .iter()
            .zip(&diffs)
            .filter(|(_, diff)| diff.is_none())
            .map(|(change, _)| &*change.path)
            .collect();
        let links = self.links.iter().map(|(path, target)| link_diff(&paths::join(&prefix, path), target));
        (diffs.into_iter().flatten().chain(links).collect(), hidden)
    }
}

impl Change {
    fn diff(&self, repo: &Repo, path: &str) -> Option<String> {
        let (old, new) = (quoted(&format!("a/{path}")), quoted(&format!("b/{path}")));
        let mode = if self.executable { "100755" } else { "100644" };
        let mut diff = format!("diff --git {old} {new}\n");
        let (old, new) = match self.action() {
            Action::Create => {
                let _ = writeln!(diff, "new file mode {mode}");
                ("/dev/null", &*new)
            }
            Action::Delete => {
                let _ = writeln!(diff, "deleted file mode {mode}");
                (&*old, "/dev/null")
            }
            Action::Modify => (&*old, &*new),
        };
        let shown = |bytes: &Option<Vec<u8>>| match bytes {
            Some(bytes) => str::from_utf8(bytes).map(|text| repo.masked(&self.path, text)),
            None => Ok(String::new()),
        };
        match (shown(&self.before), shown(&self.after)) {
            (Ok(before), Ok(after)) => {
                let hunks = hunks(&before, &after);
                if !hunks.is_empty() {
                    let _ = write!(diff, "--- {old}\n+++ {new}\n{hunks}");
                } else if self.action() == Action::Modify {
                    return None;
                }
            }
            _ => drop(writeln!(diff, "Binary files {old} and {new} differ")),
        }
        Some(diff)
    }
}

fn link_diff(path: &str, target: &str) -> String {
    let (old, new) = (quoted(&format!("a/{path}")), quoted(&format!("b/{path}")));
    format!("diff --git {old} {new}\nnew file mode 120000\n--- /dev/null\n+++ {new}\n{}", hunks("", target))
}

/// Only LF ends a line for git, whereas `similar` would print a last line that ends in CR as whole.
pub fn hunks(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let changes = TextDiff::configure().diff_slices(&before, &after);
    let mut text = String::new();
    for hunk in changes.unified_diff().iter_hunks() {
        let _ = writeln!(text, "{}", hunk.header());
        for line in hunk.iter_changes() {
            let end = if line.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            let _ = write!(text, "{}{}{end}", line.tag(), line.value());
        }
    }
    text
}

/// A path as git writes it in a diff.
fn quoted(path: &str) -> String {
    if !path.contains(|c: char| c.is_ascii_control() || matches!(c, '"' | '\\' | ' ')) {
        return path.to_owned();
    }
    let escaped = path.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
