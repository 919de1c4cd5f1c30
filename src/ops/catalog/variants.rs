//! The variants that a service module is configured with, in any environment.

use crate::catalog::Release;
use crate::config::{Scope, Value};
use crate::error::Result;
use crate::stack::{Module, Stack};

#[derive(Default)]
pub(super) struct Variants<'r> {
    known: Vec<Value<'r>>,
    /// A value that only Terraform can work out, and that is or may hold a variant.
    unknown: Option<Value<'r>>,
}

impl<'r> Variants<'r> {
    /// Looks in each of `scopes`, so that every variables file counts.
    pub fn of(stack: &Stack<'r>, module: &Module<'r>, scopes: &[Scope<'r>]) -> Result<Self> {
        let argument = stack.inheritance_of(module)?.map;
        let mut variants = Self::default();
        for configuration in scopes.iter().filter_map(|scope| scope.guarded().argument(&module.call, &argument)) {
            if !configuration.is_known() {
                variants.unknown = Some(configuration);
                continue;
            }
            for environment in configuration.children() {
                match environment.get("variant").unwrap_or(environment) {
                    value if !value.is_known() => variants.unknown = Some(value.clone()),
                    value if value.as_text().is_some() => variants.known.push(value.clone()),
                    _ => {}
                }
            }
        }
        Ok(variants)
    }

    /// A variant that is known to be in use and that `release` lacks.
    pub fn missing_from(&self, release: &Release) -> Option<&Value<'r>> {
        self.known.iter().find(|variant| variant.as_text().is_some_and(|name| !release.offers(name)))
    }

    /// Why a move from `current` to `release` could lose a variant. One that is not known may be
    /// any of those that `current` has.
    pub fn objection(&self, service: &str, current: Option<&Release>, release: &Release) -> Option<String> {
        let lacks = |variant| format!("{service} {} has no variant {variant}", release.version);
        if let Some(variant) = self.missing_from(release) {
            let (lacks, others) = (lacks(variant.to_string()), release.variants().join(", "));
            return Some(format!("{lacks}, which {} sets. To go on, set one of {others}.", variant.position()));
        }
        let place = self.unknown.as_ref()?.position();
        let dropped = current?.variants().iter().find(|variant| !release.offers(variant))?;
        let lacks = lacks(format!("{dropped:?}"));
        Some(format!("{lacks}, and {place} may set it. If it does not, go on with --release {}.", release.version))
    }
}
