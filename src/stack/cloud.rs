//! The clouds that Kubestack has a cluster module for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cloud {
    Eks,
    Gke,
    Aks,
    #[serde(rename = "scw")]
    Scaleway,
    Kind,
}

impl Cloud {
    pub const ALL: [Self; 5] = [Self::Eks, Self::Gke, Self::Aks, Self::Scaleway, Self::Kind];

    /// The name in module labels and image tags.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::Eks => "eks",
            Self::Gke => "gke",
            Self::Aks => "aks",
            Self::Scaleway => "scw",
            Self::Kind => "kind",
        }
    }

    /// The framework's directory for this cloud, which is named for its Terraform provider.
    pub fn directory(self) -> &'static str {
        match self {
            Self::Eks => "aws",
            Self::Gke => "google",
            Self::Aks => "azurerm",
            Self::Scaleway => "scaleway",
            Self::Kind => "kind",
        }
    }

    pub fn of_directory(directory: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cloud| cloud.directory() == directory)
    }
}
