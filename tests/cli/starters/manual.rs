//! The steps of the manual, as they stand there.

use std::path::Path;

use crate::support::{Project, Run};

fn blocks(language: &str) -> String {
    let parts = include_str!("../../../docs/starters.md").split("```");
    parts.skip(1).step_by(2).filter_map(|block| block.strip_prefix(&format!("{language}\n"))).collect()
}

#[test]
fn the_manual_leads_from_an_empty_directory_to_an_upgrade() {
    let project = Project::new();
    let binaries = Path::new(env!("CARGO_BIN_EXE_stackwright")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());

    Run::of(project.program("bash").env("PATH", path).args(["-ec", &blocks("sh")])).ok();

    assert_eq!(project.read("shop/main.tf"), blocks("hcl"));
    assert_eq!(project.read("shop/README.md"), "# The platform of shop\nAsk the platform team before you apply.\n");
    project.run("upgrade --path shop --check").ok();
    project.run("new ./acme-starter late --set team=late").ok();
    assert!(project.read("late/main.tf").contains("instance_type"));
    project.run("upgrade --path late --check").ok().says("acme is at v2.0.0");
}
