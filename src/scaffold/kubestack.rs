//! Turns a starter's answers into checked Kubestack clusters for its templates.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::answer::{Answer, Answers};
use super::form::{Form, OLDEST_RELEASE, is_too_old};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::stack::facts::{self, CloudFacts, Clouds, Nodes};
use crate::stack::names::{self, NewCluster};
use crate::stack::{self, Cloud, Environments};
use crate::syntax::version::Version;
use crate::upgrade::{Framework, Release};

/// What the defaults of questions see beside the answers.
#[derive(Serialize)]
pub struct Defaults<'a> {
    cloud_defaults: IndexMap<Cloud, &'a Nodes>,
}

impl<'a> Defaults<'a> {
    pub fn of(clouds: &'a Clouds) -> Self {
        let defaults = clouds.iter().filter_map(|(cloud, facts)| Some((*cloud, facts.defaults.as_ref()?)));
        Self { cloud_defaults: defaults.collect() }
    }
}

/// What templates see beside the answers.
#[derive(Serialize)]
pub struct NewStack {
    pub clusters: IndexMap<Cloud, NewCluster>,
    form: Form,
    /// The image with its tag.
    image: String,
    providers: BTreeMap<String, Provider>,
    #[serde(skip)]
    pub warnings: Vec<Note>,
}

#[derive(Serialize)]
struct Provider {
    source: String,
    version: String,
}

impl NewStack {
    /// One cluster for each of the answer `clouds`.
    ///
    /// The release and zones that were chosen replace their answers, so that the same answers
    /// render the same stack when stackwright knows newer ones.
    pub fn settle(answers: &mut Answers, clouds: &Clouds) -> Result<Self> {
        let base_domain = required(answers, "base_domain")?.to_string();
        names::check_domain(&base_domain)?;
        let environments = required(answers, "environment_names")?.items();
        names::check_environments(&environments)?;

        let framework = stack::kubestack()?;
        let release = release(framework, &required(answers, "release")?.to_string())?;

        let (mut clusters, mut warnings) = (IndexMap::new(), Vec::new());
        for name in required(answers, "clouds")?.items() {
            let unknown = || Error::unknown("cloud", &name, clouds.keys().map(|cloud| cloud.short_name()));
            let (&cloud, facts) = clouds.iter().find(|(cloud, _)| cloud.short_name() == name).ok_or_else(unknown)?;
            facts.check_release(cloud, framework, release, "give --release")?;
            let cluster = cluster(answers, cloud, facts)?;
            cluster.check(facts, &base_domain, &environments)?;
            warnings.extend(cluster.region_warning(facts).map(|text| Note::new("unknown-region", text)));
            if let Some(zones) = answers.get_mut(&format!("{name}_zones")) {
                *zones = Answer::List(cluster.zones.clone());
            }
            if clusters.insert(cloud, cluster).is_some() {
                return Err(Error::new(format!("the cloud {name} is named twice")).help("name it once"));
            }
        }
        if clusters.is_empty() {
            return Err(Error::new("there must be at least one cloud").help("name one with --set clouds=CLOUD"));
        }

        answers.insert("release".to_owned(), Answer::Text(release.version.to_string()));
        let bounds = clusters.values().flat_map(|cluster| framework.provider_bounds(&release.version, &cluster.module));
        let providers = bounds
            .map(|bound| (bound.name.clone(), Provider { source: bound.source(), version: bound.version.to_string() }));
        let providers = providers.collect();
        let image = release.image(framework.images().next().unwrap_or_default());
        let image = format!("{image}:{}{}", release.reference(), facts::image_suffix(clusters.keys().copied()));
        let environments = Environments { base: environments[0].clone(), names: environments };
        Ok(Self { form: Form::new(framework, release, &environments)?, image, providers, clusters, warnings })
    }
}

fn release<'f>(framework: &'f Framework, name: &str) -> Result<&'f Release> {
    if name == "latest" {
        return framework.newest();
    }
    let version = framework.find(name).map(|release| release.version.clone()).or_else(|| Version::parse(name));
    if version.as_ref().is_some_and(is_too_old) {
        return Err(
            Error::new(format!("there is no starter for {name}")).help(format!("use {OLDEST_RELEASE} or later"))
        );
    }
    framework.target(name)
}

fn cluster(answers: &Answers, cloud: Cloud, facts: &CloudFacts) -> Result<NewCluster> {
    let own = |key: &str| format!("{}_{key}", cloud.short_name());
    let name_prefix = required(answers, "name_prefix")?.to_string();
    let region = match (answers.get(&own("region")), facts.regions.as_slice()) {
        (Some(region), _) => region.to_string(),
        (None, [only]) => only.clone(),
        (None, _) => required(answers, "region")?.to_string(),
    };
    let zones = answers.get(&own("zones")).map(Answer::items).filter(|zones| !zones.is_empty());
    let nodes = facts.defaults.as_ref().map(|_| {
        Ok::<_, Error>(Nodes {
            machine_type: required(answers, &own("machine_type"))?.to_string(),
            min: count(answers, &own("min"))?,
            max: count(answers, &own("max"))?,
        })
    });
    let optional = |key: &str| answers.get(&own(key)).or(answers.get(key)).map(Answer::to_string);
    // Scaleway's provider has the IDs from its credentials, unless they are given.
    let only_on = |owners: &[Cloud], key: &str| {
        optional(key).filter(|text| owners.contains(&cloud) && !(cloud == Cloud::Scaleway && text.is_empty()))
    };
    Ok(NewCluster {
        zones: zones.unwrap_or_else(|| facts.default_zones(&region)),
        nodes: nodes.transpose()?,
        project_id: only_on(&[Cloud::Gke, Cloud::Scaleway], "project_id"),
        organization_id: only_on(&[Cloud::Scaleway], "organization_id"),
        resource_group: only_on(&[Cloud::Aks], "resource_group"),
        ..NewCluster::new(cloud, name_prefix, region)
    })
}

fn required<'a>(answers: &'a Answers, name: &str) -> Result<&'a Answer> {
    answers.get(name).ok_or_else(|| {
        Error::new(format!("the starter does not ask for {name}")).help("add that question to starter.toml")
    })
}

fn count(answers: &Answers, name: &str) -> Result<u32> {
    let text = required(answers, name)?.to_string();
    text.parse()
        .map_err(|_| Error::new(format!("{text:?} is not a valid answer for {name}")).help("give a number of nodes"))
}
