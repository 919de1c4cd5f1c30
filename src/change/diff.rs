//! Shows a plan as a unified diff that `git apply` accepts, with secrets masked.

use std::fmt::Write as _;

use similar::TextDiff;

use super::{Action, Change, Plan};
use crate::parallel;
use crate::repo::Repo;

impl Plan {
    /// `repo` says what is secret.
    pub fn diff(&self, repo: &Repo) -> String {
        parallel::map(&self.changes, |change| change.diff(repo)).concat()
    }
}

impl Change {
    fn diff(&self, repo: &Repo) -> String {
        let (old, new) = (quoted(&format!("a/{}", self.path)), quoted(&format!("b/{}", self.path)));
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
                let lines = [&before, &after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
                let changes = TextDiff::configure().newline_terminated(true).diff_slices(&lines[0], &lines[1]);
                let _ = write!(diff, "{}", changes.unified_diff().header(old, new));
            }
            _ => drop(writeln!(diff, "Binary files {old} and {new} differ")),
        }
        diff
    }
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
