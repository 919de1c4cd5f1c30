//! What is remembered of the local cluster between runs: names, and never an object's content.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::vendor::object::Id;

pub const FILE: &str = "record.json";
const NAME_PREFIX: &str = "stackwright-";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// A whole cluster, in Docker
    Kind,
    /// Only kube-apiserver and etcd: quick, without Docker, and no pod runs
    Apiserver,
}

/// It is written before anything is started, so that nothing runs unrecorded.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub engine: Engine,
    /// Random, so that it cannot be that of a cluster which someone else made.
    pub name: String,
    pub objects: BTreeSet<String>,
}

impl Record {
    pub fn new(engine: Engine) -> Result<Self> {
        Ok(Self { engine, name: format!("{NAME_PREFIX}{}", super::random::<4>()?), objects: BTreeSet::new() })
    }

    pub fn read(directory: &Path) -> Result<Option<Self>> {
        let path = directory.join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| Error::io("read", &path, error))?,
        };
        let record = serde_json::from_slice::<Self>(&bytes).ok().filter(|it| it.name.starts_with(NAME_PREFIX));
        record.map(Some).ok_or_else(|| {
            Error::new(format!("{} is damaged", path.display())).help(
                "delete it and run `stackwright local destroy`; with kind, also delete the cluster that `kind get clusters` shows",
            )
        })
    }

    pub fn ids(&self) -> BTreeSet<Id> {
        self.objects.iter().filter_map(|id| Id::parse(id)).collect()
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kind => "kind",
            Self::Apiserver => "apiserver",
        })
    }
}
