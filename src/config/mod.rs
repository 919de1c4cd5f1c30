//! What a module is given: values followed to where they are written, and inheritance by
//! environment.

mod evaluate;
mod files;
mod functions;
mod inheritance;
mod references;
mod scope;
mod text;
mod types;
mod value;
mod yamlencode;

pub use inheritance::{Configuration, Inheritance, Merge};
pub use references::{modules_among, references};
pub use scope::{Scope, SecretLog};
pub use value::{Data, Map, Member, Value, Written};
