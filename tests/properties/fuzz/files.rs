//! Release files, kops channels and the journal.

use std::fs;

use proptest::prelude::*;
use stackwright::change::Writer;
use stackwright::scaffold::services::ServiceSettings;
use stackwright::syntax::version::Version;
use stackwright::upgrade::Framework;
use stackwright::vendor;

use super::mutated;
use crate::generate::seeded;

const FRAMEWORK: &str = include_str!("../../../frameworks/kubestack/framework.toml");
const RELEASES: &[&str] = &[
    include_str!("../../../frameworks/kubestack/releases/v0.17.0-beta.0.toml"),
    include_str!("../../../frameworks/kubestack/releases/v0.19.2-beta.0.toml"),
];
const CHANNELS: &[&str] = &[
    "kind: Addons\nmetadata: {name: a}\nspec:\n  addons:\n  - version: 1.6.0\n    manifest: m\n    manifestHash: 00\n  - {manifest: m, id: b, prune: {}}\n",
];
const RANGES: &[&str] = &[">=1.16.0 <1.30.0", "<1.0.0 || != 1.29.2-rc.1", "1.29.x", "!1.x"];
const JOURNALS: &[&str] = &[concat!(
    r#"{"format":1,"command":"add","files":[{"path":"a.tf","before":2,"after":3,"executable":false},"#,
    r#"{"path":"d/b","before":1,"after":null,"executable":true}],"modes":{"d/b":420},"directories":["e"]}"#,
    "\noldnew"
)];

/// The text that `channel` leads to, when the file `m` lies beside it.
fn fetched(channel: &str) -> Option<String> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("channel");
    fs::write(&path, channel).unwrap();
    fs::write(path.with_file_name("m"), "manifest").unwrap();
    let settings = &ServiceSettings { channel: Some(path.display().to_string()), ..Default::default() };
    let kubernetes = &[Version::from_numbers([1, 29, 3], 3)];
    let request = vendor::Request { name: "a", settings, release: None, addon: None, kubernetes, values: "" };
    request.fetch().ok().map(|upstream| upstream.text)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_release_file_is_read_or_named_in_the_error(text in mutated(RELEASES)) {
        let files = [("framework.toml", FRAMEWORK), ("releases/v1.0.0.toml", &text)];
        if let Err(error) = Framework::from_files("f", files).and_then(|framework| framework.validate()) {
            prop_assert!(error.help.is_some() && error.to_string().contains("v1.0.0"), "{}", error);
        }
    }

    #[test]
    fn a_channel_gives_its_manifest_or_itself(text in mutated(CHANNELS)) {
        // Without slashes and escapes it cannot name a URL, or a file elsewhere.
        let text = text.replace(['/', '\\'], "");
        let itself = stackwright::syntax::yaml::with_lf(&text);
        prop_assert!(fetched(&text).is_none_or(|found| found == "manifest" || found == itself));
    }

    #[test]
    fn a_range_that_fits_still_fits_with_an_alternative(range in mutated(RANGES)) {
        let fits = |range: &str| {
            let addon = serde_json::json!({ "manifest": "m", "kubernetesVersion": range });
            fetched(&format!("kind: Addons\nspec:\n  addons: [{addon}]")).is_some()
        };
        let alternative = format!("1.0.0 || {range}");
        prop_assert!(range.trim().is_empty() || !fits(&range) || fits(&alternative));
    }

    #[test]
    fn a_journal_entry_is_refused_with_help_or_stays_inside_the_repository(text in mutated(JOURNALS)) {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        fs::create_dir(root.join(".stackwright")).unwrap();
        fs::write(root.join(".stackwright/journal-1.done"), text).unwrap();
        fs::write(root.join("a.tf"), "dne").unwrap();
        match Writer::prepare_undo(&root) {
            Err(error) => prop_assert!(error.help.is_some(), "{}", error),
            Ok(undo) => {
                for change in &undo.unwrap().plan.changes {
                    prop_assert!(stackwright::repo::paths::is_writable(&change.path), "{:?}", change.path);
                }
            }
        }
    }
}
