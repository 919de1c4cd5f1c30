//! The order and the conditions of the scaffolded pipelines' jobs.

use serde_json::{Value, json};

use super::{EKS, scaffolded};

const DEPLOY: &str = "scripts/container.sh scripts/deploy.sh";

fn pipeline(flags: &str, path: &str) -> Value {
    serde_saphyr::from_str(&scaffolded(&format!("{EKS} {flags}")).read(path)).unwrap()
}

#[test]
fn github_applies_in_turn_on_main_and_the_base_only_on_a_tag() {
    let workflow = pipeline("--environment-names prod,stage,no", ".github/workflows/deploy.yml");

    let jobs = workflow["jobs"].as_object().unwrap().iter().map(|(name, job)| {
        json!([name, job["if"], job["needs"], job["steps"].as_array().unwrap().last().unwrap()["run"]])
    });
    let on_main = "github.ref == 'refs/heads/main'";
    assert_eq!(
        jobs.collect::<Vec<_>>(),
        [
            json!(["plan", "github.ref_type == 'branch'", null, DEPLOY.to_owned() + " plan ${{ matrix.environment }}"]),
            json!(["apply-no", on_main, "plan", format!("{DEPLOY} apply no")]),
            json!(["apply-stage", on_main, "apply-no", format!("{DEPLOY} apply stage")]),
            json!(["apply-prod", "github.ref_type == 'tag'", null, format!("{DEPLOY} apply prod")]),
        ]
    );
    assert_eq!(workflow["jobs"]["plan"]["strategy"]["matrix"]["environment"], json!(["no", "stage", "prod"]));
    assert_eq!(workflow["on"]["push"]["tags"], json!(["prod-deploy-*"]));
}

#[test]
fn a_lone_environment_is_still_applied_only_on_a_tag() {
    let workflow = pipeline("--environment-names prod", ".github/workflows/deploy.yml");

    assert_eq!(workflow["jobs"].as_object().unwrap().keys().collect::<Vec<_>>(), ["plan", "apply-prod"]);
    assert_eq!(workflow["jobs"]["apply-prod"]["if"], "github.ref_type == 'tag'");
}

#[test]
fn gitlab_applies_in_turn_and_the_base_only_on_approval() {
    let pipeline = pipeline("--ci gitlab --environment-names prod,stage,ops", ".gitlab-ci.yml");

    assert_eq!(pipeline["stages"], json!(["plan", "apply-ops", "apply-stage", "apply-prod"]));
    for (environment, when) in [("ops", None), ("stage", None), ("prod", Some("manual"))] {
        let name = format!("apply-{environment}");
        let job = &pipeline[&name];
        assert_eq!(job["stage"], name);
        assert_eq!(job["script"], json!([format!("{DEPLOY} apply {environment}")]));
        assert_eq!(job["rules"][0]["if"], "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH");
        assert_eq!(job["rules"][0]["when"].as_str(), when);
    }
}

#[test]
fn only_the_chosen_pipeline_is_written() {
    for (ci, expected) in [("github", [true, false]), ("gitlab", [false, true]), ("none", [false, false])] {
        let project = scaffolded(&format!("{EKS} --ci {ci}"));
        assert_eq!([".github", ".gitlab-ci.yml"].map(|path| project.path(path).exists()), expected, "{ci}");
    }
}

#[test]
fn check_runs_with_the_plan_once_a_binary_is_named() {
    let workflow = pipeline("", ".github/workflows/deploy.yml");
    let step = &workflow["jobs"]["plan"]["steps"][1];
    assert_eq!(step["if"], "vars.STACKWRIGHT_URL != ''");
    assert!(step["run"].as_str().unwrap().ends_with("stackwright\" check\n"));

    let job = &pipeline("--ci gitlab", ".gitlab-ci.yml")["check"];
    assert_eq!([&job["stage"], &job["rules"][0]["if"]], ["plan", "$STACKWRIGHT_URL"]);
    assert_eq!(job["script"][3], "\"$program\" check");
}
