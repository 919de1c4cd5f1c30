//! What is timed on a fleet, and the other ways to do it.

/// Something that a person wants done to a repository.
pub struct Job {
    pub name: &'static str,
    /// Checked after each run, so that a command which did nothing cannot look quick.
    pub writes: bool,
    /// Run first, and not timed.
    pub before: Option<&'static str>,
    pub ours: &'static str,
    pub peers: &'static [Peer],
    /// The most clusters at which it is run.
    pub largest: usize,
}

/// Another way to do a job: a bash script, in which `FROM` and `TO` are the two releases.
pub struct Peer {
    pub name: &'static str,
    pub program: &'static str,
    pub script: &'static str,
}

const fn reading(name: &'static str, ours: &'static str) -> Job {
    Job { name, writes: false, before: None, ours, peers: &[], largest: usize::MAX }
}

const fn writing(name: &'static str, ours: &'static str) -> Job {
    Job { writes: true, ..reading(name, ours) }
}

const UPGRADE: &str = "stackwright upgrade --accept gke-release-channel";

pub const JOBS: &[Job] = &[
    // It makes one cluster, whatever lies beside it.
    Job {
        largest: 1,
        ..writing("new", "stackwright new eks shop --base-domain example.com --name-prefix shop --region eu-west-1")
    },
    Job { peers: &[GREP_SED, TFUPDATE], ..writing("upgrade", UPGRADE) },
    writing(
        "upgrade-next",
        "stackwright upgrade --to next --accept gke-release-channel,eks-clean-plan,gke-pool-disk-type",
    ),
    reading("upgrade-dry-run", "stackwright upgrade --accept gke-release-channel --dry-run"),
    Job { before: Some(UPGRADE), ..reading("undo", "stackwright undo") },
    Job { peers: &[KBST_LIST], ..reading("list", "stackwright list") },
    reading("config", "stackwright config eks_c0_eu-west-1"),
    reading("check", "stackwright check"),
    reading("catalog-list", "stackwright catalog list"),
    writing("catalog-add", "stackwright catalog add pinniped"),
    writing("catalog-update", "stackwright catalog update"),
    writing("catalog-remove", "stackwright catalog remove nginx"),
    writing("add-cluster", "stackwright add cluster eks extra us-east-1"),
    writing("add-node-pool", "stackwright add node-pool eks eks_c0_eu-west-1 more"),
    writing("add-env", "stackwright add env qa"),
    writing("add-extension", "stackwright add extension share"),
    writing("remove", "stackwright remove eks_c0_eu-west-1_node_pool_extra"),
    Job { peers: &[KUSTOMIZE], largest: 50, ..reading("render", "stackwright render --env ops") },
];

/// Moves the pins and nothing else: no patches, no checks, no journal and no sync.
const GREP_SED: Peer =
    Peer { name: "grep + sed", program: "sed", script: r#"grep -rlF "$FROM" . | xargs sed -i "s/$FROM/$TO/g""# };

/// Moves the pins of modules, and not those of images.
const TFUPDATE: Peer = Peer {
    name: "tfupdate",
    program: "tfupdate",
    script: r#"tfupdate module -r --source-match-type regex -v "${TO#v}" 'github.com/kbst/terraform-kubestack//.*' ."#,
};

/// It reads its index from the network.
const KBST_LIST: Peer = Peer { name: "kbst", program: "kbst", script: "kbst list" };

/// One build for each service of each cluster, from manifests that are unpacked already.
const KUSTOMIZE: Peer = Peer {
    name: "kustomize build",
    program: "kustomize",
    script: r#"for s in $(grep -rhoP 'catalog/\K[^/]+' --include='*.tf' .); do kustomize build "$STACKWRIGHT_CATALOG/$s/base" || exit; done"#,
};
