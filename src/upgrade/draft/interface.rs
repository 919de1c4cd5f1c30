//! What a module takes, gives and needs.

use std::collections::{BTreeSet, HashMap};

use crate::config::{Scope, Value};
use crate::repo::{Directory, Repo};
use crate::syntax::ast::{Body, Expr, ExprKind};

pub struct Interface<'r> {
    pub inputs: Vec<Input<'r>>,
    pub outputs: Vec<&'r str>,
    pub providers: Vec<Provider<'r>>,
}

pub struct Input<'r> {
    pub name: &'r str,
    pub description: &'r str,
    /// As it is written, without spaces.
    pub declared_type: String,
    /// None where the input is required.
    pub default: Option<serde_json::Value>,
    /// Whether its default must stay out of the draft.
    pub is_sensitive: bool,
    /// With `nullable = false`, a `null` that is passed means the default.
    pub takes_null: bool,
    /// The arguments that read it, such as `resource.aws_vpc.this.cidr_block`.
    pub uses: BTreeSet<String>,
}

#[derive(PartialEq)]
pub struct Provider<'r> {
    pub name: &'r str,
    /// Empty where it is not given.
    pub source: &'r str,
    pub version: &'r str,
}

impl<'r> Interface<'r> {
    pub fn read(repo: &'r Repo, directory: &'r Directory) -> Self {
        let mut uses = HashMap::new();
        for block in directory.files(repo).flat_map(|file| &file.body.blocks).filter(|block| block.kind != "variable") {
            collect_uses(&format!("{}.{}", block.kind, block.labels.join(".")), &block.body, &mut uses);
        }
        let scope = Scope::all(repo, directory).swap_remove(0);
        let inputs = directory.blocks(repo, "variable").map(|variable| {
            let (name, body) = (variable.node.label(), &variable.node.body);
            let default = body.get("default").map(|it| scope.evaluate(variable.with(it)));
            Input {
                name,
                description: body.string("description").unwrap_or_default(),
                declared_type: body
                    .get("type")
                    .map(|it| variable.file.source(&it.span).split_whitespace().collect())
                    .unwrap_or_default(),
                is_sensitive: variable.node.is_sensitive()
                    || default.as_ref().is_some_and(|it| it.masked() != it.unmasked()),
                takes_null: body.get("nullable").is_none_or(|it| !matches!(it.kind, ExprKind::Bool(false))),
                default: default.as_ref().map(Value::unmasked),
                uses: uses.remove(name).unwrap_or_default(),
            }
        });
        let required = directory.blocks(repo, "terraform").flat_map(|it| it.node.body.blocks_of("required_providers"));
        let providers = required.flat_map(|block| &block.body.entries).filter_map(|entry| {
            let object = entry.value.as_object();
            let source = object.and_then(|it| it.string("source")).unwrap_or_default();
            Some(Provider {
                name: entry.name()?,
                source,
                version: object.map_or(entry.value.as_str(), |it| it.string("version"))?,
            })
        });
        Self {
            inputs: inputs.collect(),
            outputs: directory.blocks(repo, "output").map(|output| output.node.label()).collect(),
            providers: providers.collect(),
        }
    }

    pub fn input(&self, name: &str) -> Option<&Input<'r>> {
        self.inputs.iter().find(|input| input.name == name)
    }
}

fn collect_uses<'r>(address: &str, body: &'r Body, uses: &mut HashMap<&'r str, BTreeSet<String>>) {
    for entry in &body.entries {
        entry.value.walk(&mut |expr: &'r Expr| {
            if let Some(("var", name)) = expr.as_reference() {
                uses.entry(name).or_default().insert(format!("{address}.{}", entry.name().unwrap_or_default()));
            }
        });
    }
    for nested in &body.blocks {
        collect_uses(&format!("{address}.{}{}", nested.kind, nested.label()), &nested.body, uses);
    }
}
