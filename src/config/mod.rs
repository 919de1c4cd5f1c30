//! What a module is given: values followed to where they are written, and inheritance by
//! environment.

mod evaluate;
mod functions;
mod inheritance;
mod references;
mod scope;
mod types;
mod value;

pub use inheritance::{Configuration, Inheritance, Merge};
pub use references::{modules_among, references};
pub use scope::Scope;
pub use value::{Data, Map, Member, Value, Written};
