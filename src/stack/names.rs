//! Checks of names, and of the names that Kubestack derives from them.
//!
//! A cloud rejects a bad name only half-way through the first apply, so these run before writing.

use std::collections::HashSet;

use serde::Serialize;

use super::Cloud;
use super::facts::{CloudFacts, Limit, Nodes};
use crate::error::{self, Error, Result};

/// A cluster about to be written, and the context of its templates.
#[derive(Serialize)]
pub struct NewCluster {
    /// The label of the module and of its providers.
    pub name: String,
    pub cloud: Cloud,
    /// The path of the module inside the framework.
    pub module: String,
    pub name_prefix: String,
    pub region: String,
    pub zones: Vec<String>,
    #[serde(flatten)]
    pub nodes: Option<Nodes>,
    pub project_id: Option<String>,
    pub organization_id: Option<String>,
    pub resource_group: Option<String>,
    /// The expression for its base domain.
    pub base_domain: String,
    /// Whether the stack already configures the cloud's provider without an alias.
    pub has_default_provider: bool,
}

/// A node pool about to be written, and the context of its template.
#[derive(Serialize)]
pub struct NewPool {
    /// The label of the module.
    pub label: String,
    /// What the cloud calls it.
    pub name: String,
    /// The path of the module inside the framework.
    pub module: String,
    /// The label of its cluster, and the alias of the cloud's provider that the cluster is given.
    pub cluster: String,
    pub provider_alias: Option<String>,
    /// Empty for the module's default.
    pub zones: Vec<String>,
    #[serde(flatten)]
    pub nodes: Nodes,
    pub disk_size: Option<u32>,
    pub disk_type: Option<String>,
    pub image_type: Option<String>,
}

impl NewPool {
    /// Checks every value. `region` is the cluster's, where the files tell it.
    pub fn check(&self, cloud: Cloud, facts: &CloudFacts, region: Option<&str>) -> Result<()> {
        let name = &self.name;
        match cloud {
            Cloud::Eks if name.is_ascii() && is_word(name, "-_") => {}
            Cloud::Aks if name.contains('-') => return Err(invalid("pool name", name).help("AKS allows no dashes")),
            _ => check_name("pool name", name)?,
        }
        if let Some(length) = facts.pool_name_length.filter(|length| name.len() > *length) {
            return Err(invalid("pool name", name).help(format!("use at most {length} characters")));
        }
        if let Some(text) = self.disk_type.iter().chain(&self.image_type).find(|text| !is_word(text, "_-")) {
            return Err(invalid("type", text).help("spell it as the cloud does"));
        }
        check_nodes("node pool", &self.nodes, 0)?;
        check_zones(&self.zones, facts, region)
    }
}

/// Checks a name that becomes part of a DNS label.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    if is_label(name) && name.starts_with(|c: char| c.is_ascii_lowercase()) {
        return Ok(());
    }
    Err(invalid(what, name).help("use lower-case letters, digits and inner dashes, and start with a letter"))
}

pub fn check_domain(domain: &str) -> Result<()> {
    if domain.contains('.') && domain.split('.').all(|label| is_label(label) && label.len() <= 63) {
        return Ok(());
    }
    Err(invalid("base domain", domain)
        .help("use a DNS name in lower case, such as infra.example.com, with no dot at the end"))
}

pub fn check_environments(environments: &[String]) -> Result<()> {
    if environments.is_empty() {
        return Err(Error::new("there must be at least one environment")
            .help("list them with production first, such as apps,ops"));
    }
    for environment in environments {
        check_name("environment name", environment)?;
    }
    check_distinct("environment", environments)
}

impl NewCluster {
    /// The first of its stack, so far without zones and nodes.
    pub fn new(cloud: Cloud, name_prefix: String, region: String) -> Self {
        Self {
            name: format!("{}_{name_prefix}_{region}", cloud.short_name()),
            cloud,
            module: format!("{}/cluster", cloud.directory()),
            name_prefix,
            region,
            zones: Vec::new(),
            nodes: None,
            project_id: None,
            organization_id: None,
            resource_group: None,
            base_domain: "var.base_domain".to_owned(),
            has_default_provider: false,
        }
    }

    /// Checks every value, and the names that the cluster would get in each environment.
    pub fn check(&self, facts: &CloudFacts, base_domain: &str, environments: &[String]) -> Result<()> {
        check_name("name prefix", &self.name_prefix)?;
        check_name("region", &self.region)?;
        self.check_zones(facts)?;
        if let Some(nodes) = &self.nodes {
            check_nodes("cluster", nodes, facts.least_nodes)?;
        }
        let check_id = if self.cloud == Cloud::Scaleway { check_uuid } else { check_project_id };
        self.project_id.iter().chain(&self.organization_id).try_for_each(|id| check_id(id))?;
        if let Some(resource_group) = &self.resource_group {
            check_resource_group(resource_group)?;
        }

        let names: Vec<String> = environments
            .iter()
            .map(|environment| format!("{}-{environment}-{}", self.name_prefix, self.region))
            .collect();
        for name in &names {
            self.check_lengths(facts, name, base_domain)?;
        }
        match facts.service_account_length {
            Some(length) => check_service_accounts(&names, length),
            None => Ok(()),
        }
    }

    /// Clouds open regions faster than this list grows, so an unknown one is only a warning.
    pub fn region_warning(&self, facts: &CloudFacts) -> Option<String> {
        if facts.regions.contains(&self.region) {
            return None;
        }
        let suggestion = error::suggest(&self.region, facts.regions.iter().map(String::as_str))
            .map(|closest| format!(" Did you mean {closest}?"))
            .unwrap_or_default();
        Some(format!(
            "{} is not a known {} region.{suggestion} Check it, and the zones {}, before you apply.",
            self.region,
            self.cloud.short_name().to_uppercase(),
            self.zones.join(","),
        ))
    }

    fn check_zones(&self, facts: &CloudFacts) -> Result<()> {
        if self.zones.len() < facts.least_zones {
            return Err(Error::new(format!(
                "the {} cluster in {} needs at least {} zones",
                self.cloud.short_name().to_uppercase(),
                self.region,
                facts.least_zones,
            ))
            .help(format!(
                "name those that your account has, with the flag that --help lists; for new, --set {}_zones=ZONE,ZONE",
                self.cloud.short_name()
            )));
        }
        check_zones(&self.zones, facts, Some(&self.region))
    }

    /// Checks the names that follow from `name`, which the cluster has in one environment.
    pub fn check_lengths(&self, facts: &CloudFacts, name: &str, base_domain: &str) -> Result<()> {
        check_length("cluster name", name, &facts.name_limit, "")?;
        let dns_name = format!("{name}.{}.{base_domain}", facts.dns_label);
        check_length("DNS name", &dns_name, &facts.dns_name_limit, "the base domain, ")?;
        if let (Some(limit), Some(group)) = (&facts.node_group_limit, &self.resource_group) {
            let node_group = format!("MC_{group}_{name}_{}", self.region);
            check_length("node resource group", &node_group, limit, "the resource group, ")?;
        }
        Ok(())
    }
}

fn check_zones(zones: &[String], facts: &CloudFacts, region: Option<&str>) -> Result<()> {
    for zone in zones {
        if !is_label(zone) {
            return Err(invalid("zone", zone).help("use lower-case letters, digits and inner dashes"));
        }
        if !facts.zones_start_with_region() && zone.parse::<u8>().is_err() {
            return Err(invalid("zone", zone).help("give numbers, such as 1,2,3"));
        }
        if let Some(region) = region.filter(|region| facts.zones_start_with_region() && !zone.starts_with(region)) {
            return Err(Error::new(format!("zone {zone} is not in region {region}"))
                .help("name zones that start with the region"));
        }
    }
    check_distinct("zone", zones)
}

fn check_length(what: &str, name: &str, limit: &Limit, other_part: &str) -> Result<()> {
    let length = name.chars().count();
    if length <= limit.length {
        return Ok(());
    }
    Err(Error::new(format!(
        "the {what} {name} would have {length} characters; {} are allowed, because {}",
        limit.length, limit.why
    ))
    .help(format!("shorten {other_part}the name prefix or the environment name by {}", length - limit.length)))
}

/// Checks the accounts that are named after the first `length` characters of each cluster name.
pub fn check_service_accounts(cluster_names: &[String], length: usize) -> Result<()> {
    let accounts: Vec<String> = cluster_names.iter().map(|name| name.chars().take(length).collect()).collect();
    let problem = if let Some(account) = accounts.iter().find(|account| account.ends_with('-')) {
        format!("the service account {account} would end with a dash")
    } else if let Some(account) = first_repeat(&accounts) {
        format!("two environments would share the service account {account}")
    } else {
        return Ok(());
    };
    Err(Error::new(problem)
        .help(format!("it is named after the first {length} characters of the cluster name; shorten the name prefix")))
}

fn check_nodes(what: &str, nodes: &Nodes, least: u32) -> Result<()> {
    if !nodes.machine_type.split(',').all(|name| is_word(name, "._-")) {
        return Err(invalid("machine type", &nodes.machine_type)
            .help("spell it as the cloud does, with letters, digits, dots, dashes and underscores"));
    }
    let Nodes { min, max, .. } = *nodes;
    if min < least || min > max || max == 0 {
        return Err(Error::new(format!("a {what} cannot have from {min} to {max} nodes"))
            .help(format!("give a minimum of at least {least}, and a maximum that is positive and not below it")));
    }
    Ok(())
}

fn check_project_id(project_id: &str) -> Result<()> {
    // Old projects are scoped by a domain, as in example.com:project.
    let name = match project_id.split_once(':') {
        Some((domain, name)) if check_domain(domain).is_ok() => name,
        _ => project_id,
    };
    check_name("project ID", name)
}

fn check_uuid(id: &str) -> Result<()> {
    if id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit()) {
        return Ok(());
    }
    Err(invalid("Scaleway ID", id).help("give the UUID that the console shows"))
}

fn check_resource_group(name: &str) -> Result<()> {
    if is_word(name, "._-()") && !name.ends_with('.') {
        return Ok(());
    }
    Err(invalid("resource group", name).help("use letters, digits and . _ - ( ), with no dash first and no dot last"))
}

fn check_distinct(what: &str, names: &[String]) -> Result<()> {
    match first_repeat(names) {
        Some(name) => Err(Error::new(format!("the {what} {name} is named twice")).help("name it once")),
        None => Ok(()),
    }
}

fn first_repeat(names: &[String]) -> Option<&String> {
    let mut seen = HashSet::new();
    names.iter().find(|name| !seen.insert(*name))
}

fn is_label(text: &str) -> bool {
    is_word(text, "-") && !text.ends_with('-') && text.is_ascii() && !text.contains(char::is_uppercase)
}

/// Letters, digits and `punctuation`. A leading dash would read as a flag.
fn is_word(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && !text.starts_with('-') && text.chars().all(|c| c.is_alphanumeric() || punctuation.contains(c))
}

fn invalid(what: &str, value: &str) -> Error {
    Error::new(format!("{value:?} is not a valid {what}"))
}
