//! Configuration by environment, where each environment inherits from one base.

use std::borrow::Cow;

use serde::Deserialize;

use super::{Data, Map, Member, Scope, Value};
use crate::repo::ModuleCall;

/// How a framework's modules take configuration by environment.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inheritance {
    /// The argument that maps each environment to its keys.
    pub map: String,
    /// The argument that names the base environment.
    pub base_argument: Option<String>,
    /// The base environment, where that argument is not given.
    pub base: String,
    #[serde(default)]
    pub merge: Merge,
    /// The keys whose type is an object, in which the base has every attribute, if only as `null`.
    #[serde(default)]
    pub objects: Vec<String>,
}

/// How an environment's value meets the base's. `null` always inherits.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Merge {
    /// The environment's value replaces the base's whole.
    #[default]
    Replace,
    /// Maps merge by key, one level down, and an empty string inherits too.
    Keys,
}

/// The configuration of one module.
pub struct Configuration<'r> {
    pub base: Cow<'r, str>,
    /// Each environment, in the order written, with what is written for it.
    pub written: Map<'r>,
    inheritance: Inheritance,
}

impl Inheritance {
    /// The configuration in a module's `arguments`. The error is the value that cannot be known,
    /// or nothing if the module is given no configuration.
    pub fn read<'a, 'r>(&self, arguments: &'a Map<'r>) -> Result<Configuration<'r>, Option<&'a Value<'r>>> {
        let map = arguments.get(&self.map).ok_or(None)?;
        Ok(Configuration {
            base: self.base_in(arguments)?,
            written: map.as_map().ok_or(map)?.clone(),
            inheritance: self.clone(),
        })
    }

    /// The name of the base environment. The error is the value that cannot be known.
    pub fn base_in<'a, 'r>(&self, arguments: &'a Map<'r>) -> Result<Cow<'r, str>, &'a Value<'r>> {
        match self.base_argument.as_ref().and_then(|name| arguments.get(name)) {
            Some(base) => base.as_key().ok_or(base),
            None => Ok(self.base.clone().into()),
        }
    }

    /// Like [`Self::read`], for the arguments of `call` in `scope`.
    pub fn of<'r>(&self, call: &ModuleCall<'r>, scope: &Scope<'r>) -> Result<Configuration<'r>, Option<Value<'r>>> {
        self.read(&scope.arguments(call.blocks())).map_err(|unknown| unknown.cloned())
    }

    /// `arguments`, with each environment holding its effective keys.
    pub fn resolve<'r>(&self, mut arguments: Map<'r>) -> Map<'r> {
        let base = self.base_in(&arguments).map_err(Value::clone);
        let Some(Member { value, .. }) = arguments.members.iter_mut().find(|member| member.key == self.map) else {
            return arguments;
        };
        value.data = match (base, std::mem::replace(&mut value.data, Data::Null)) {
            (Ok(base), Data::Map(written)) => {
                Data::Map(Configuration { base, written, inheritance: self.clone() }.effective_all())
            }
            (Err(base), data) => Data::Unknown(vec![base, value.with(data)]),
            (_, data) => data,
        };
        arguments
    }
}

impl<'r> Configuration<'r> {
    pub fn environments(&self) -> impl Iterator<Item = &str> {
        self.written.keys()
    }

    /// The keys in effect in `environment`: a map, or an unknown value.
    pub fn effective(&self, environment: &str) -> Option<Value<'r>> {
        let own = self.written.get(environment)?;
        let Some(base) = self.written.get(&self.base).filter(|_| environment != self.base) else {
            return Some(own.clone());
        };
        Some(own.with(match (base.as_map(), own.as_map()) {
            (Some(base), Some(own)) => Data::Map(self.inheritance.merge.maps(base, own, &self.inheritance.objects)),
            _ => Data::Unknown(vec![base.clone(), own.clone()]),
        }))
    }

    fn effective_all(&self) -> Map<'r> {
        let members = self.written.members.iter().filter_map(|member| {
            Some(Member { key: member.key.clone(), value: self.effective(&member.key)?, written: member.written })
        });
        Map { members: members.collect(), body: self.written.body }
    }
}

impl Merge {
    fn maps<'r>(self, base: &Map<'r>, own: &Map<'r>, objects: &[String]) -> Map<'r> {
        let mut merged = Map { members: base.members.clone(), body: own.body };
        for member in own.members.iter().filter(|member| !self.inherits(&member.value)) {
            let is_object = objects.iter().any(|key| *key == member.key);
            let nested = base.get(&member.key).and_then(|base| self.nested(base, &member.value, is_object));
            merged.insert(Member {
                value: nested.unwrap_or_else(|| member.value.clone()),
                key: member.key.clone(),
                written: member.written,
            });
        }
        merged
    }

    fn inherits(self, value: &Value) -> bool {
        value.is_null() || self == Self::Keys && value.as_text() == Some("")
    }

    fn nested<'r>(self, base: &Value<'r>, own: &Value<'r>, is_object: bool) -> Option<Value<'r>> {
        let (base_map, own_map) = (base.as_map().filter(|_| self == Self::Keys)?, own.as_map()?);
        let mut merged = base_map.clone();
        for member in &own_map.members {
            if !self.inherits(&member.value) {
                merged.insert(member.clone());
            } else if !is_object && base_map.member(&member.key).is_none() {
                // With nothing to inherit, the merge by key fails and the map is taken whole.
                return None;
            }
        }
        Some(own.with(Data::Map(merged)))
    }
}
