//! Keys that are set, and that no release has read so far.

use std::collections::BTreeSet;

use super::subject::Subjects;
use super::{Framework, ModulePin, Release};
use crate::error::Result;
use crate::parallel;
use crate::repo::Repo;

/// The gate before `release`. Each release has its own, so that accepting one accepts no keys unseen.
pub fn gate(release: &Release) -> String {
    format!("dormant-keys-{}", release.version)
}

/// Each of `modules` that sets keys which wake up at `release`, with those keys. A key that the
/// release's own entries speak of is left to them.
pub fn find(repo: &Repo, framework: &Framework, release: &Release, modules: &[&ModulePin]) -> Result<Vec<String>> {
    let Some(inheritance) = &framework.inheritance else { return Ok(Vec::new()) };
    let mut concerns = Vec::new();
    for path in modules.iter().map(|module| &*module.path).collect::<BTreeSet<_>>() {
        let keys = framework.table(path)?.into_iter().flat_map(|table| &table.keys);
        let waking =
            keys.filter(|(name, key)| key.since.as_ref() == Some(&release.version) && !release.text.contains(*name));
        let waking: Vec<&str> = waking.map(|(name, _)| &**name).collect();
        let modules: Vec<&ModulePin> =
            modules.iter().copied().filter(|it| !waking.is_empty() && it.path == path).collect();
        let subjects = Subjects::new(repo, Some(inheritance), &modules);
        let found = parallel::map(&modules, |module| {
            subjects.of(module).iter().find_map(|subject| {
                let environments = subject.written.get(&inheritance.map)?;
                let is_set =
                    |key: &&str| environments.children().any(|keys| keys.get(key).is_some_and(|it| !it.is_null()));
                let set: Vec<&str> = waking.iter().copied().filter(is_set).collect();
                (!set.is_empty()).then(|| format!("{}: {}", subject.call.describe(), set.join(", ")))
            })
        });
        concerns.extend(found.into_iter().flatten());
    }
    Ok(concerns)
}
