//! Pins in Dockerfiles, pipelines and Compose files, and mentions of an image anywhere else.

use std::fs;
use std::path::Path;

use memchr::memmem::Finder;

use super::{Pins, SkipReason, Skipped};
use crate::change::{Draft, Edit};
use crate::error::{Result, line_number};
use crate::parallel;
use crate::repo::{self, File, FileId, FileKind, paths};
use crate::syntax::image::{Image, Traced};
use crate::syntax::version::Version;
use crate::syntax::{Span, Splice, dockerfile, pipeline};
use crate::upgrade::{Framework, Release};

#[derive(Clone, Debug)]
pub struct ImagePin {
    pub file: FileId,
    /// `path:line`.
    pub position: String,
    pub version: Version,
    /// The part of the tag that names the release, as it is written, and where.
    written: String,
    pub span: Span,
    /// The rest of the tag, such as `-eks`, and where it stands if that is right after the version.
    pub suffix: String,
    pub suffix_span: Option<Span>,
    /// The framework's name for the image, and the name as it is written, if in one piece.
    image: String,
    name_span: Option<Span>,
    /// `@sha256:…`, which wins over the tag.
    pub digest: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Dockerfile,
    Pipeline,
    /// Prose and scripts: an image there is reported, not moved.
    Prose,
}

impl Role {
    fn of(path: &str) -> Option<Self> {
        const LEFTOVERS: [&str; 7] = ["orig", "bak", "rej", "old", "swp", "dockerignore", "tera"];
        const PROSE: [&str; 10] = ["hcl", "md", "rst", "adoc", "txt", "sh", "mk", "groovy", "yml", "yaml"];
        const PIPELINE_NAMES: [&str; 10] = [
            "gitlab-ci",
            "compose",
            "pipeline",
            "cloudbuild",
            "buildspec",
            "codefresh",
            ".drone",
            ".woodpecker",
            ".cirrus",
            "action.y",
        ];
        const PIPELINE_DIRECTORIES: [&str; 11] = [
            ".github",
            ".gitea",
            ".forgejo",
            ".gitlab",
            ".circleci",
            ".buildkite",
            ".woodpecker",
            ".semaphore",
            ".ci",
            "ci",
            "ci-cd",
        ];

        let name = paths::file_name(path).to_ascii_lowercase();
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let is_among = |extensions: &[&str]| extension.is_some_and(|it| extensions.contains(&it));
        let in_pipeline_directory = || path.split('/').any(|part| PIPELINE_DIRECTORIES.contains(&part));
        if name.ends_with('~') || is_among(&LEFTOVERS) {
            None
        } else if is_among(&["yml", "yaml"])
            && (PIPELINE_NAMES.iter().any(|it| name.contains(it)) || in_pipeline_directory())
        {
            Some(Self::Pipeline)
        } else if is_among(&PROSE) {
            Some(Self::Prose)
        } else if name.split(['.', '-', '_']).any(|part| matches!(part, "dockerfile" | "containerfile")) {
            Some(Self::Dockerfile)
        } else {
            (extension.is_none() || name.starts_with("jenkinsfile") || name.ends_with("devcontainer.json"))
                .then_some(Self::Prose)
        }
    }
}

/// The paths of the CI and Compose files.
pub fn pipelines(repo: &repo::Repo) -> impl Iterator<Item = &str> {
    let is_pipeline =
        |path: &&str| Role::of(path) == Some(Role::Pipeline) || paths::file_name(path).starts_with("Jenkinsfile");
    repo.other_paths().iter().map(String::as_str).filter(is_pipeline)
}

pub fn find(draft: &mut Draft, framework: &Framework, pins: &mut Pins) -> Result<()> {
    // Each image by every name that it has had, beside the name that the framework knows it by.
    let renamed =
        framework.releases().iter().flat_map(|release| &release.images).map(|(image, name)| (&**name, &**image));
    let names: Vec<(&str, &str)> = framework.images().map(|image| (image, image)).chain(renamed).collect();
    if names.is_empty() {
        return Ok(());
    }
    // The last part alone, since an ARG may hold the rest.
    let finders: Vec<Finder> = names.iter().map(|(name, _)| Finder::new(paths::file_name(name))).collect();
    let may_name = |bytes: &[u8]| finders.iter().any(|finder| finder.find(bytes).is_some());
    let repo = draft.repo().clone();
    let candidates: Vec<(&str, Role)> =
        repo.other_paths().iter().filter_map(|path| Some((&**path, Role::of(path)?))).collect();
    let texts = parallel::try_map(&candidates, |(path, role)| match repo.bytes(path) {
        Ok(bytes) => Ok(may_name(&bytes).then_some(bytes)),
        Err(_) if *role == Role::Prose => Ok(None),
        Err(error) => Err(error),
    })?;

    let mut scanned = Vec::new();
    for ((path, role), bytes) in candidates.into_iter().zip(texts) {
        let Some(bytes) = bytes else { continue };
        let first_new = pins.images.len();
        if role != Role::Prose {
            let Some(file) = draft.load(path)?.filter(|file| !scanned.contains(&file.id)) else { continue };
            scanned.push(file.id);
            let uses =
                if role == Role::Dockerfile { dockerfile::images(&file.text) } else { pipeline::images(&file.text) };
            let is_outside = repo.root().join(path).exists() && repo.real_path(path).is_none();
            Scan { file: &file, uses: &uses, names: &names, framework, is_outside }.record(pins);
        }
        let is_known = |start, line| {
            pins.images[first_new..].iter().any(|pin| pin.span.start == start)
                || pins.skipped.iter().any(|it| it.file == path && it.line == line)
        };
        let found = mentions(path, &String::from_utf8_lossy(&bytes), &names, framework, is_known);
        pins.mentions.extend(found);
    }

    let mention = |path: &str, text: &str| mentions(path, text, &names, framework, |_, _| false);
    let terraform = repo.files().filter(|file| file.kind != FileKind::Other && may_name(file.text.as_bytes()));
    pins.mentions.extend(terraform.flat_map(|file| mention(&file.path, &file.text)));
    for path in pipelines_above(repo.root()) {
        pins.mentions.extend(mention(&path, &repo::read_text(repo.root(), &path).unwrap_or_default()));
    }
    Ok(())
}

/// Where `text` names an image with a version, other than at the offsets and lines that `is_known`.
fn mentions(
    path: &str,
    text: &str,
    names: &[(&str, &str)],
    framework: &Framework,
    is_known: impl Fn(usize, usize) -> bool,
) -> Vec<(String, Version)> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
    let found = names.iter().flat_map(|(name, _)| text.match_indices(name)).filter_map(|(at, name)| {
        let rest = text[at + name.len()..].strip_prefix(':').filter(|_| !text[..at].ends_with(is_word))?;
        let (version, _) = split_tag(rest.split(|c| !is_word(c)).next()?.trim_end_matches('.'), framework)?;
        let line = line_number(text, at);
        (!is_known(text.len() - rest.len(), line)).then(|| (format!("{path}:{line}"), version))
    });
    found.collect()
}

/// The pipelines at the top of the work tree, from a root that lies further down.
fn pipelines_above(root: &Path) -> Vec<String> {
    let Some(depth @ 1..) = root.ancestors().position(|ancestor| ancestor.join(".git").exists()) else {
        return Vec::new();
    };
    let top = "../".repeat(depth);
    let workflows = fs::read_dir(root.join(&top).join(".github/workflows")).into_iter().flatten().flatten();
    let mut paths: Vec<String> =
        workflows.map(|file| format!("{top}.github/workflows/{}", file.file_name().display())).collect();
    paths.push(format!("{top}.gitlab-ci.yml"));
    paths.sort();
    paths
}

/// The images that one file uses.
struct Scan<'a> {
    file: &'a File,
    uses: &'a [Traced],
    names: &'a [(&'a str, &'a str)],
    framework: &'a Framework,
    is_outside: bool,
}

impl Scan<'_> {
    fn record(&self, pins: &mut Pins) {
        let first = pins.images.len();
        for used in self.uses {
            let image = Image::parse(&used.text);
            let Some((name, known_as)) = self.names.iter().find(|(name, _)| image.is(name)) else { continue };
            match self.pin(used, &image, known_as) {
                Ok(pin) => match pins.images[first..].iter_mut().find(|known| known.span == pin.span) {
                    Some(known) => known.digest = known.digest.take().or(pin.digest),
                    None => pins.images.push(pin),
                },
                // Under its other name, the image is published for every commit.
                Err(_) if name != known_as => {}
                Err(reason) => pins.skipped.push(Skipped {
                    reason,
                    file: self.file.path.clone(),
                    line: line_number(&self.file.text, used.start()),
                    detail: image.tag.unwrap_or_default().to_owned(),
                }),
            }
        }
    }

    fn pin(&self, used: &Traced, image: &Image, known_as: &str) -> Result<ImagePin, SkipReason> {
        let tag = image.tag.ok_or(if image.digest.is_some() { SkipReason::Commit } else { SkipReason::Floating })?;
        let unordered = if tag.contains('$') { SkipReason::Computed } else { SkipReason::Floating };
        let (version, written) = split_tag(tag, self.framework).ok_or(unordered)?;
        let span = used.span(written).ok_or(SkipReason::Computed)?;

        let is_foreign = |other: &&Traced| !self.names.iter().any(|(name, _)| Image::parse(&other.text).is(name));
        if self.uses.iter().filter(is_foreign).any(|other| other.draws_on(&span)) {
            return Err(SkipReason::Computed);
        }
        if self.is_outside {
            return Err(SkipReason::Outside);
        }
        Ok(ImagePin {
            file: self.file.id,
            position: self.file.position(&span),
            version,
            written: written.to_owned(),
            suffix: tag[written.len()..].to_owned(),
            suffix_span: used.span(tag).map(|whole| span.end..whole.end),
            span,
            image: known_as.to_owned(),
            name_span: used.span(image.name),
            digest: image.digest.map(|digest| used.span(digest).ok_or(SkipReason::Computed)).transpose()?,
        })
    }
}

/// The version at the start of `tag`, and its text. What follows it is a variant, such as `-eks`.
fn split_tag<'t>(tag: &'t str, framework: &Framework) -> Option<(Version, &'t str)> {
    let mut parts = tag.split('$').next()?.split('-');
    let core = parts.next()?;
    let is_prerelease = |part: &&str| {
        let number = ["alpha", "beta", "rc"].iter().find_map(|stage| part.strip_prefix(stage));
        number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
    };
    let written = &tag[..core.len() + parts.next().filter(is_prerelease).map_or(0, |part| part.len() + 1)];
    let version = framework.version_of(written)?;
    // A variable after it could hold the rest of the version, unless that is a whole release's already.
    let is_whole = !tag.contains('$') || framework.release_at(&version).is_some_and(|it| it.version == version);
    is_whole.then_some((version, written))
}

impl ImagePin {
    pub(super) fn edits(&self, release: &Release) -> Vec<Edit> {
        let tag = Splice::replace(self.span.clone(), release.reference_like(&self.written));
        let name =
            release.images.get(&self.image).zip(self.name_span.clone()).map(|(name, span)| Splice::replace(span, name));
        let splices = [Some(tag), name, self.digest.clone().map(Splice::delete)];
        splices.into_iter().flatten().map(|splice| Edit { file: self.file, splice }).collect()
    }
}
