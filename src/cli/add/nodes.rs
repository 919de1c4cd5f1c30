//! The flags that describe nodes. Each cloud has its own names for them.

use crate::ops::grow::NodeOptions;

macro_rules! node_flags {
    ($name:ident, $machine_type:literal, $min:literal, $max:literal, $zones:literal, $counted:literal) => {
        #[derive(clap::Args)]
        #[group(skip)]
        pub struct $name {
            /// The nodes' machine type
            #[arg(long = $machine_type, value_name = "TYPE")]
            machine_type: Option<String>,
            #[arg(long = $min, value_name = "COUNT", help = concat!("The fewest ", $counted))]
            min: Option<u32>,
            #[arg(long = $max, value_name = "COUNT", help = concat!("The most ", $counted))]
            max: Option<u32>,
            /// The nodes' zones, separated by commas
            #[arg(long = $zones, value_name = "ZONES", value_delimiter = ',')]
            zones: Vec<String>,
        }

        impl From<$name> for NodeOptions {
            fn from($name { machine_type, min, max, mut zones }: $name) -> Self {
                // An empty value asks for the default.
                if zones == [""] {
                    zones.clear();
                }
                Self { machine_type, min, max, zones }
            }
        }
    };
}

node_flags!(Eks, "eks-instance-type", "eks-min", "eks-max", "eks-availability-zones", "nodes");
node_flags!(Gke, "gke-machine-type", "gke-min", "gke-max", "gke-node-locations", "nodes in each zone");
node_flags!(Aks, "aks-vm-size", "aks-min", "aks-max", "aks-availability-zones", "nodes");
node_flags!(Scaleway, "scw-node-type", "scw-min", "scw-max", "scw-zones", "nodes in each zone");
