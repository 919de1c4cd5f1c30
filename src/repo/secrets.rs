//! Which bytes of a file must not be shown.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::{Directory, File, FileId, FileKind, Repo, git, paths, read_text};
use crate::error::{Error, Place};
use crate::syntax::ast::{Block, Expr, ExprKind};
use crate::syntax::{Span, Splice, span_of, splice, toml};

/// What stands in for a secret.
pub const MASK: &str = "(secret)";

pub const LOCK: &str = "stackwright.lock";

impl Block {
    /// Whether this `variable` or `output` is marked sensitive.
    pub fn is_sensitive(&self) -> bool {
        let marks = ["sensitive", "ephemeral"].into_iter().filter_map(|mark| self.body.get(mark));
        marks.into_iter().any(|mark| !matches!(mark.kind, ExprKind::Bool(false)))
    }
}

impl Repo {
    /// Has the files at `paths` masked whole, as if git ignored them.
    pub(crate) fn conceal(&mut self, paths: impl IntoIterator<Item = String>) {
        Arc::make_mut(&mut self.concealed).extend(paths);
    }

    pub(crate) fn is_concealed(&self, path: &str) -> bool {
        self.concealed.contains(path)
    }

    /// `text`, an old or new text of the file at `path`, with its secrets masked.
    pub fn masked(&self, path: &str, text: &str) -> String {
        let yaml = self.masked_yaml(path, text);
        let text = yaml.as_deref().unwrap_or(text);
        let file = match self.file(path) {
            Some(file) => file.with_text(text.to_owned()),
            None => {
                File::parse(FileId(usize::MAX), path.to_owned(), FileKind::of(paths::file_name(path)), text.to_owned())
            }
        };
        let masked = match file {
            _ if self.is_concealed(path) => None,
            // Whole, since a comment there can hold a secret too.
            Ok(file) if self.is_ignored(&file) => None,
            Ok(file) => {
                let masks = self.secret_spans(&file).into_iter().map(|span| Splice::replace(span, MASK));
                splice::apply(text, &masks.collect::<Vec<_>>()).ok()
            }
            Err(_) => (!may_hold_secrets(self.root(), path, text)).then(|| text.to_owned()),
        };
        masked.unwrap_or_else(|| format!("{MASK}\n").repeat(text.lines().count()))
    }

    /// The place of `span`, with an excerpt unless its line holds a secret.
    pub fn place(&self, file: &File, span: &Span) -> Place {
        let place = Place::new(&file.path, &file.text, span.clone());
        let covers = |secret: &Span| (file.line(secret)..=file.line(&(secret.end..secret.end))).contains(&place.line);
        let is_secret =
            self.is_ignored(file) || self.is_concealed(&file.path) || self.secret_spans(file).iter().any(covers);
        if is_secret { place.without_excerpt() } else { place }
    }

    /// `error`, without an excerpt from a file that is concealed.
    pub(crate) fn guard(&self, mut error: Error) -> Error {
        if let Some(place) = error.place.as_mut().filter(|place| self.is_concealed(&place.file)) {
            place.excerpt = None;
        }
        error
    }

    /// Like [`Self::place`], in a file that is not Terraform's.
    pub fn place_in_text(&self, path: &str, text: &str, span: &Span) -> Place {
        let place = Place::new(path, text, span.clone());
        let has_password = place.excerpt.as_ref().is_some_and(|line| url_passwords(&line.text).next().is_some());
        if has_password || self.ignores.contains(path) || self.is_concealed(path) {
            place.without_excerpt()
        } else {
            place
        }
    }

    /// The expressions of `file` that are secret by where they stand.
    fn secrets_in<'r>(&self, file: &'r File) -> Vec<&'r Expr> {
        let mut secrets: Vec<&Expr> = Vec::new();
        let users: Vec<&Directory> =
            self.directories().filter(|it| it.reads(file) || it.path == paths::parent(&file.path)).collect();
        let is_sensitive = |name: &str| users.iter().any(|directory| directory.is_sensitive_variable(self, name));
        let assigned = file.body.entries.iter().filter(|entry| entry.name().is_some_and(is_sensitive));
        secrets.extend(assigned.map(|entry| &entry.value));
        file.body.entries.iter().for_each(|entry| inline_secrets(&entry.value, &mut secrets));

        let mut blocks: Vec<&Block> = file.body.blocks.iter().collect();
        while let Some(block) = blocks.pop() {
            blocks.extend(&block.body.blocks);
            let source = block.body.string("source").filter(|source| block.kind == "module" && source.starts_with('.'));
            let called = source.and_then(|source| self.directory(&paths::resolve(paths::parent(&file.path), source)?));
            for entry in &block.body.entries {
                let is_default =
                    entry.name() == Some("default") && (block.is_sensitive() || is_sensitive(block.label()));
                if is_default || called.zip(entry.name()).is_some_and(|(it, name)| it.is_sensitive_variable(self, name))
                {
                    secrets.push(&entry.value);
                } else {
                    inline_secrets(&entry.value, &mut secrets);
                }
            }
        }
        secrets
    }

    /// The locals and variables that a secret is made from, anywhere in the repository.
    pub(crate) fn secret_names(&self) -> &SecretNames {
        self.secret_names.get_or_init(|| {
            let mut names = SecretNames::new();
            for directory in self.directories() {
                let mut pending: Vec<&Expr> = directory.files(self).flat_map(|file| self.secrets_in(file)).collect();
                while let Some(expr) = pending.pop() {
                    expr.walk(&mut |expr| {
                        let Some((root @ ("local" | "var"), name)) = expr.as_reference() else { return };
                        if names.insert((root == "local", name.to_owned())) && root == "local" {
                            pending.extend(directory.local(self, name).map(|local| &local.node.value));
                        }
                    });
                }
            }
            names
        })
    }

    fn secret_spans(&self, file: &File) -> Vec<Span> {
        let mut secrets = self.secrets_in(file);
        let locals =
            file.body.blocks_of("locals").flat_map(|block| &block.body.entries).map(|it| (true, it.name(), &it.value));
        let assigned = file.body.entries.iter().map(|entry| (false, entry.name(), &entry.value));
        let defaults =
            file.body.blocks_of("variable").filter_map(|it| Some((false, Some(it.label()), it.body.get("default")?)));
        for (is_local, name, value) in locals.chain(assigned).chain(defaults) {
            if self.secret_names().contains(&(is_local, name.unwrap_or_default().to_owned())) {
                secrets.push(value);
            }
        }

        let mut spans: Vec<Span> = url_passwords(&file.text).collect();
        for secret in secrets {
            leaves(secret, &mut spans);
        }
        // One secret can lie inside another, or be found twice.
        spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        spans.dedup_by(|inner, outer| inner.end <= outer.end);
        spans
    }
}

/// Whether a name is a local's, and the name.
pub type SecretNames = HashSet<(bool, String)>;

/// The `token` of each `https://token@host` and `ssh://user:token@host`.
pub(super) fn url_passwords(text: &str) -> impl Iterator<Item = Span> {
    text.match_indices("://").filter_map(|(at, separator)| {
        let authority = text[at + separator.len()..].split(['/', '"', '\'', ' ', '\n']).next()?;
        let (user, _) = authority.rsplit_once('@')?;
        let password =
            user.split_once(':').map(|(_, password)| password).or(text[..at].ends_with("https").then_some(user));
        password.filter(|password| !password.starts_with('$')).map(|password| span_of(text, password))
    })
}

/// For a file that does not parse, where any line could be the secret one.
fn may_hold_secrets(root: &Path, path: &str, text: &str) -> bool {
    matches!(FileKind::of(paths::file_name(path)), FileKind::Variables(_))
        || ["sensitive", "ephemeral", "secret_generator"].iter().any(|mark| text.contains(mark))
        || url_passwords(text).next().is_some()
        || git::Ignores::new(root).contains(path)
        || secret_files(&read_text(root, LOCK).unwrap_or_default()).contains(path)
}

/// The files that hold a starter's secret answers, according to the text of a lock.
pub fn secret_files(lock: &str) -> HashSet<String> {
    #[derive(Deserialize)]
    struct Lock {
        starter: Starter,
    }
    #[derive(Deserialize)]
    struct Starter {
        secret_files: HashSet<String>,
    }

    toml::parse::<Lock>(LOCK, lock).map(|lock| lock.starter.secret_files).unwrap_or_default()
}

/// Drops the excerpt of a syntax error wherever it could show a secret.
pub(super) fn guard_excerpt(mut error: Error, root: &Path) -> Error {
    if let Some(place) = &mut error.place {
        let text = read_text(root, &place.file).unwrap_or_default();
        place.excerpt.take_if(|_| may_hold_secrets(root, &place.file, &text));
    }
    error
}

/// The arguments of `sensitive()`, and the values that kustomize turns into Kubernetes Secrets.
fn inline_secrets<'r>(expr: &'r Expr, secrets: &mut Vec<&'r Expr>) {
    expr.walk(&mut |expr| {
        if let ExprKind::Call { name, arguments } = &expr.kind
            && name == "sensitive"
        {
            secrets.extend(arguments);
        }
        if let Some(generators) = expr.as_object().and_then(|object| object.get("secret_generator")) {
            generators.walk(&mut |expr| secrets.extend(expr.as_object().and_then(|object| object.get("literals"))));
        }
    });
}

/// The values inside `expr`, without the keys and brackets around them.
fn leaves(expr: &Expr, spans: &mut Vec<Span>) {
    match &expr.kind {
        ExprKind::Object(body) => body.entries.iter().for_each(|entry| leaves(&entry.value, spans)),
        ExprKind::List(items) => items.iter().for_each(|item| leaves(item, spans)),
        _ => spans.push(expr.span.clone()),
    }
}
