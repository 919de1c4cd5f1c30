//! Pins that disagree, or that do not name a finished release.

use std::collections::BTreeSet;

use regex_lite::Regex;

use super::{Finding, Rule};
use crate::error::{Error, Place, Result};
use crate::repo::{self, paths};
use crate::stack::{Cloud, Module, Stack};
use crate::syntax::span_of;
use crate::syntax::version::Version;
use crate::upgrade::{self, ImagePin, Pins, SkipReason};

pub fn check(stack: &Stack, pins: &Pins) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for modules in stack.by_root().values() {
        findings.extend(mixed(modules));
    }
    findings.extend(stack.modules.iter().filter_map(|module| prerelease(stack, module)));
    findings.extend(pins.images.iter().filter_map(|pin| image(stack, pin)));
    for skipped in pins.skipped.iter().filter(|skipped| skipped.reason == SkipReason::Floating) {
        let Some(file) = stack.repo.file(&skipped.file) else { continue };
        let line = file.text.lines().nth(skipped.line - 1).unwrap_or(&file.text);
        let pinned = if skipped.detail.is_empty() {
            "nothing".to_owned()
        } else {
            format!("{}, which can move", skipped.detail)
        };
        let place = stack.repo.place(file, &span_of(&file.text, line.trim()));
        findings.push(Rule::BranchPin.finding(
            place,
            format!("Kubestack is pinned to {pinned}"),
            "pin a release's tag",
        ));
    }
    findings.extend(in_pipelines(stack)?);
    Ok(findings)
}

/// The modules of one root that are behind its newest.
fn mixed<'a>(modules: &'a [&Module]) -> impl Iterator<Item = Finding> + 'a {
    let pinned =
        modules.iter().filter(|module| module.is_framework()).filter_map(|it| Some((*it, it.version.as_ref()?)));
    let newest = pinned.clone().max_by_key(|(_, version)| *version);
    pinned.filter_map(move |(module, version)| {
        let (ahead, newest) = newest.filter(|(_, newest)| version < newest)?;
        let text = format!("{} is at {version}, but {} is at {newest}", module.name(), ahead.name());
        Some(Rule::MixedReleases.finding(pin_place(module), text, format!("run stackwright upgrade --to {newest}")))
    })
}

fn prerelease(stack: &Stack, module: &Module) -> Option<Finding> {
    let version = module.version.as_ref().filter(|version| !is_finished(stack, version, module.is_framework()))?;
    let fix = if module.is_framework() { "run stackwright upgrade" } else { "run stackwright catalog update" };
    Some(Rule::PrereleasePin.finding(
        pin_place(module),
        format!("{} is pinned to the pre-release {version}", module.name()),
        fix,
    ))
}

/// Every release of the framework is called a beta.
fn is_finished(stack: &Stack, version: &Version, is_framework: bool) -> bool {
    !version.is_prerelease()
        || is_framework && (version.as_str().contains("-beta.") || stack.framework.find(version.as_str()).is_some())
}

fn pin_place(module: &Module) -> Place {
    let entry = module.call.argument("version").or_else(|| module.call.argument("source"));
    entry.map_or_else(|| module.call.place(), |it| module.call.repo.place(it.file, &it.node.value.span))
}

fn image(stack: &Stack, pin: &ImagePin) -> Option<Finding> {
    let file = stack.repo.get(pin.file)?;
    // An image serves the modules at or below the nearest directory that has any.
    let mut directories =
        std::iter::successors(Some(paths::parent(&file.path)), |it| (!it.is_empty()).then(|| paths::parent(it)));
    let modules = directories.find_map(|directory| {
        let below =
            stack.modules.iter().filter(|it| it.is_framework() && paths::is_within(&it.call.file.path, directory));
        Some(below.collect::<Vec<_>>()).filter(|modules| !modules.is_empty())
    })?;

    let versions: BTreeSet<&Version> = modules.iter().filter_map(|module| module.version.as_ref()).collect();
    let clouds: BTreeSet<Cloud> = modules.iter().filter_map(|module| module.cloud).collect();
    // The image for kind stands in for any cloud, and the one without a suffix serves all.
    let only = Cloud::ALL
        .into_iter()
        .find(|cloud| *cloud != Cloud::Kind && pin.suffix.strip_prefix('-') == Some(cloud.short_name()));
    let (text, fix) = match (versions.last(), clouds.iter().find(|cloud| only.is_some_and(|only| only != **cloud))) {
        (Some(newest), _) if !versions.contains(&pin.version) => {
            let fix = format!("run stackwright upgrade --to {}", pin.version.clone().max(Version::clone(newest)));
            (format!("the image is at {}, but the modules are at {newest}", pin.version), fix)
        }
        (_, Some(other)) => {
            let fix = if clouds.len() == 1 {
                format!("end the tag in -{}", other.short_name())
            } else {
                format!("drop {} from the tag", pin.suffix)
            };
            (format!("the image {} lacks the tools for {}", pin.suffix, other.short_name()), fix)
        }
        _ => return None,
    };
    Some(Rule::ImageMismatch.finding(stack.repo.place(file, &pin.span), text, fix))
}

/// Tools that a pipeline takes from a branch or a pre-release, often for one fix, and then forgets.
fn in_pipelines(stack: &Stack) -> Result<Vec<Finding>> {
    const PATTERN: &str =
        r"\b(v?\d+\.\d+\.\d+-(?:alpha|beta|rc|pre|dev)(?:\.?\d+)?)\b|\buses:\s*\S+@(main|master|develop)\b";
    let mut findings = Vec::new();
    let mut paths = upgrade::pipelines(stack.repo).peekable();
    if paths.peek().is_none() {
        return Ok(findings);
    }
    let pattern = Regex::new(PATTERN).map_err(|error| Error::bug(error.to_string()))?;
    for path in paths {
        let text = String::from_utf8_lossy(&repo::read_bytes(stack.repo.root(), path)?).into_owned();
        let code =
            text.lines().filter(|line| !line.trim_start().starts_with('#')).filter_map(|line| line.split(" #").next());
        for (line, found) in code.flat_map(|line| pattern.captures_iter(line).map(move |found| (line, found))) {
            let Some(pin) = found.get(1).or(found.get(2)).map(|pin| pin.as_str()) else { continue };
            let place = stack.repo.place_in_text(path, &text, &span_of(&text, pin));
            let is_ours =
                stack.framework.find(pin).is_some() || stack.framework.images().any(|image| line.contains(image));
            match Version::parse(pin) {
                Some(version) if is_finished(stack, &version, is_ours) => {}
                Some(_) => findings.push(Rule::PrereleasePin.finding(
                    place,
                    format!("the pipeline pins the pre-release {pin}"),
                    "pin a finished release",
                )),
                None => findings.push(Rule::BranchPin.finding(
                    place,
                    format!("the pipeline follows the branch {pin}"),
                    "pin a tag or a commit",
                )),
            }
        }
    }
    Ok(findings)
}
