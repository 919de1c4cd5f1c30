//! Text that means something to HCL, a shell or a path, in every name and answer.

use stackwright::syntax::literal;

use crate::support::grown::{self, EKS};
use crate::support::samples::{NEW, OLD, configuration, module};
use crate::support::{Project, Run, tree};

const TEXTS: [&str; 5] = ["zq\"'x", "zq${x}$(x)", "zq\nx", "../zq", "-zq"];

/// Command lines in which `@` must be refused.
const NAMES: &str = "\
new --no-git -- @ n
new eks n --base-domain=@ --name-prefix=a --region=eu-west-1
new eks n --base-domain=e.com --name-prefix=@ --region=eu-west-1
new eks n ANSWERS --region=@
new eks n ANSWERS --set=region=@
new eks n ANSWERS --region=eu-west-1 --set=@=a
new eks n ANSWERS --region=eu-west-1 --environment-names=apps,@
new eks n ANSWERS --region=eu-west-1 --release=@
new eks n ANSWERS --region=eu-west-1 --ci=@
new eks n ANSWERS --region=eu-west-1 --service=@
new gke n ANSWERS --region=europe-west1 --project-id=@
new aks n ANSWERS --region=westeurope --resource-group=@
init eks -- e.com @ eu-west-1
add cluster eks -- @ us-east-2
add cluster eks -- b @
add cluster gke -- b europe-west1 @
add cluster aks -- b westeurope @
add cluster eks b us-east-2 --base-domain=@
add cluster eks b us-east-2 --like=@
add cluster eks b us-east-2 --eks-instance-type=@
add cluster eks b us-east-2 --eks-availability-zones=@
add node-pool eks -- @ p
add node-pool eks -- EKS @
add node-pool eks EKS p --eks-ami-type=@
add env -- @
add env stage --except=@
add extension -- @
add extension e --cluster-name=@
catalog add -- @
catalog add nginx --variant=@
catalog add nginx --release=@
catalog add nginx --after=@
catalog add nginx --cluster-name=@
catalog add --manifest=m.yaml -- @
catalog add w --manifest=m.yaml --namespace=@
catalog add w --manifest=m.yaml --kube-version=@
catalog show -- @
catalog update -- @
catalog remove -- @
remove --yes -- @
remove --env --yes -- @
config -- @
config EKS --env=@
render --catalog=. --env=@
diff --catalog=. --env=ops --base=@
kubeconfig EKS --from=m.yaml --env=@
kubeconfig --from=m.yaml --env=ops -- @
upgrade --to=@
upgrade --accept=@
upgrade --framework=@";

const MANIFEST: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";

fn run_with(project: &Project, line: &str, text: &str) -> Run {
    let line = line.replace("ANSWERS", "--base-domain=e.com --name-prefix=a").replace("EKS", EKS);
    Run::of(project.command("").args(line.split(' ').map(|word| word.replace('@', text))))
}

#[test]
fn a_name_that_is_more_than_a_name_is_refused_and_nothing_is_written_anywhere() {
    let project = grown::eks(NEW);
    project.write("m.yaml", MANIFEST);
    let before = tree(&project.outside(""));
    for line in NAMES.lines() {
        for text in TEXTS {
            let run = run_with(&project, line, text);
            assert_eq!(run.code, Some(2), "{line} with {text:?}: {run:?}");
            run.never_says("Usage:").never_says("this is a bug");
        }
        assert!(tree(&project.outside("")) == before, "{line}");
    }
}

#[test]
fn a_free_value_is_stored_as_it_was_typed() {
    for text in TEXTS {
        let project = grown::eks(NEW);
        project.write("m.yaml", MANIFEST);
        run_with(&project, "catalog add w --manifest=m.yaml --template --set=@=@", text).ok();
        let (path, _) = project.tree().into_iter().find(|(path, _)| path.ends_with("values.yaml")).unwrap();
        assert_eq!(stackwright::syntax::yaml::parse(&path, &project.read(&path)).unwrap()[0][text], text);
    }
}

/// A cluster and its provider.
fn cluster(label: &str, alias: &str, environment: &str) -> String {
    let keys = r#"{ name_prefix = "a", base_domain = "e.com" }"#;
    let arguments = format!("configuration = {{\n  apps = {keys}\n  {} = {{}}\n}}", literal::string(environment));
    let provider = format!("alias = {}\nkubeconfig_raw = module.c.kubeconfig", literal::string(alias));
    module("c", "aws/cluster", NEW, &arguments).replacen("\"c\"", &literal::string(label), 1)
        + &format!("provider \"kustomization\" {{\n{provider}\n}}\n")
}

#[test]
fn a_label_or_an_alias_that_terraform_refuses_reaches_no_file() {
    for text in TEXTS {
        for (file, what) in [(cluster(text, "c", "ops"), "a module's name"), (cluster("c", text, "ops"), "an alias")] {
            Project::with([("c.tf", file)]).refuses("catalog add nginx", &format!("{what} has only letters"));
        }
    }
}

#[test]
fn an_environment_and_a_file_name_from_the_repository_stay_text() {
    for text in TEXTS {
        let name = format!("{}.tf", text.replace("../", "a.."));
        let project = Project::with([(&*name, &*cluster("c", "c", text)), ("m.yaml", MANIFEST)]);
        for line in ["catalog add nginx", "add node-pool eks c p", "add extension e", "catalog add w --manifest m.yaml"]
        {
            let before = project.tree();
            project.run(line).ok();
            let created = project.tree().into_iter().filter(|(path, _)| !before.contains_key(path));
            for (path, _) in created.filter(|(path, _)| path.ends_with(".tf")) {
                assert!(!project.read(&path).replace(&literal::string(text), "").contains("zq"), "{line}: {path}");
            }
        }
        assert_eq!(std::fs::read_dir(project.outside("")).unwrap().count(), 2);
    }
}

#[test]
fn a_file_name_is_no_markup_in_a_report() {
    let file = module("c", "aws/cluster", OLD, &configuration(&[], &[]));
    let project = Project::with([("-`a`\n# <b>$(c)/main.tf", file)]);
    project.run("upgrade --report ../report.md").ok();
    assert!(project.read("../report.md").contains(r"-\`a\` \# \<b\>\$(c)/versions.tf"));
}
