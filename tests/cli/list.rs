use crate::support::Project;
use crate::support::samples::{OLD, configuration, module};

#[test]
fn groups_modules_under_their_cluster() {
    let pool = format!("cluster_metadata = module.zero.current_metadata\n\n{}", configuration(&[], &[]));
    let project = Project::with([
        ("a.tf", module("extra", "google/cluster/node-pool", OLD, &pool)),
        ("b.tf", module("zero", "google/cluster", OLD, &configuration(&[], &[]))),
    ]);

    assert_eq!(
        project.run("list").ok().stdout,
        "TYPE       NAME   VERSION         NEWEST\n\
         cluster    zero   v0.18.1-beta.0  v0.19.2-beta.0\n\
         node-pool  extra  v0.18.1-beta.0  v0.19.2-beta.0\n\
         \n\
         Environments: apps, ops\n"
    );
}
