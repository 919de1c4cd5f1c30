//! Services that would not load, not plan, or apply something else than was meant.

use std::collections::BTreeSet;

use super::{Finding, Rule, place_of};
use crate::catalog::Catalog;
use crate::config::{Data, Scope, Value};
use crate::error::{Place, Result, line_number};
use crate::ops::catalog::Limits;
use crate::parallel;
use crate::repo::{self, paths};
use crate::stack::{Kind, Module, Stack};
use crate::syntax::{secret_reference, span_of};

pub fn check(stack: &Stack) -> Result<Vec<Finding>> {
    let catalog = Catalog::load()?;
    let mut limits = Limits::new(stack, &catalog, &[]);
    let mut findings = Vec::new();
    for module in stack.of_kind(Kind::Service) {
        let Some((service, version)) =
            module.catalog_name().and_then(|name| catalog.get(name)).zip(module.version.as_ref())
        else {
            continue;
        };
        let objection = match service.get(version) {
            Some(release) => limits
                .of(module)
                .iter()
                .find(|it| it.is_firm && !it.admits(release))
                .map(|it| it.objection(&service.name, release)),
            // A newer one may have come out since the catalog was embedded.
            None if service.latest().is_some_and(|latest| *version < latest.version) => {
                Some(format!("{} {version} is not a release that Terraform can load", service.name))
            }
            None => None,
        };
        let fix = format!("stackwright catalog update {} picks a release that fits", service.name);
        findings.extend(objection.map(|text| Rule::IncompatibleService.finding(module.call.place(), text, fix)));
    }

    let services: Vec<&Module> = stack.modules.iter().filter(|module| stack.builds_manifests(module)).collect();
    findings.extend(services.iter().filter_map(|module| {
        let entry = module.call.argument("depends_on")?;
        let text =
            format!("depends_on makes every plan of {} fail while its dependency has a pending change", module.name());
        let fix = "remove it: the provider waits for missing kinds and namespaces by itself";
        Some(Rule::ServiceDependsOn.finding(stack.repo.place(entry.file, &entry.node.key.span), text, fix))
    }));
    findings.extend(secret_references(stack, &services));
    Ok(findings)
}

/// `ref+` references in the configuration of `services`, and in the files that it names.
fn secret_references(stack: &Stack, services: &[&Module]) -> Vec<Finding> {
    let finding = |place| {
        let fix = "let Terraform or the cluster fetch the secret, as with a data source or sealed-secrets";
        Rule::SecretReference.finding(
            place,
            "Terraform does not resolve ref+ references, and would apply this one as text",
            fix,
        )
    };
    let found = parallel::map(services, |module| {
        let scope = Scope::of(&module.call);
        let (mut findings, mut named) = (Vec::new(), Vec::new());
        if let Some(configuration) = scope.argument(&module.call, "configuration") {
            visit(&configuration, &mut |value| {
                let Data::String(text) = &value.data else { return };
                if secret_reference::find(text).is_some() {
                    findings.push(finding(place_of(stack.repo, value.site)));
                }
                let path = paths::resolve(&scope.root_directory().path, text);
                named.extend(path.filter(|path| !path.is_empty() && text.contains(['/', '.'])));
            });
        }
        (findings, named)
    });
    let (findings, named): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let named: BTreeSet<String> = named.into_iter().flatten().collect();

    let in_files =
        named.iter().flat_map(|named| stack.repo.other_paths_at(named)).filter(|path| !path.ends_with(".md"));
    let in_files = in_files.filter_map(|path| {
        let text = repo::read_text(stack.repo.root(), path).ok()?;
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let reference = lines.filter_map(secret_reference::find).next()?;
        // The line is likely part of a Secret, so it is not shown.
        let line = line_number(&text, span_of(&text, reference).start);
        Some(finding(Place { file: path.clone(), line, excerpt: None }))
    });
    findings.into_iter().flatten().chain(in_files).collect()
}

fn visit<'r>(value: &Value<'r>, each: &mut impl FnMut(&Value<'r>)) {
    each(value);
    value.children().for_each(|child| visit(child, each));
}
