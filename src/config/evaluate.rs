//! Evaluates expressions as far as files alone can tell.

use std::borrow::Cow;

use super::{Data, Map, Member, Scope, Value, Written, files, functions, references, types};
use crate::limits;
use crate::repo::{Located, paths};
use crate::syntax::ast::{Body, Expr, ExprKind};

/// Cycles, and locals that double each other, come out as unknown once these are spent.
const MAX_DEPTH: usize = 2 * limits::NESTING;
const MAX_COST: usize = 1 << 20;

#[derive(Default)]
pub struct Evaluator {
    depth: usize,
    cost: usize,
}

impl Evaluator {
    pub fn value<'r>(&mut self, scope: &Scope<'r>, expr: Located<'r, Expr>) -> Value<'r> {
        self.select(scope, expr, &[]).unwrap_or_else(|data| Value { data, site: expr, sensitive: false })
    }

    /// The part of `expr` that `keys` lead to. Only that part is evaluated, so that each of many
    /// modules can take its share of one large map.
    fn select<'r>(
        &mut self,
        scope: &Scope<'r>,
        expr: Located<'r, Expr>,
        keys: &[Cow<'r, str>],
    ) -> Result<Value<'r>, Data<'r>> {
        self.cost += 1 + expr.node.as_str().map_or(0, |text| text.len() / 16);
        if self.depth > MAX_DEPTH || self.cost > MAX_COST {
            // Past the depth of a cycle, every other branch would run into it too.
            self.cost = MAX_COST + 1;
            return Err(Data::Unknown(Vec::new()));
        }
        self.depth += 1;
        let selected = match (&expr.node.kind, keys) {
            (ExprKind::Group(inner), _) => self.select(scope, expr.with(inner), keys),
            (ExprKind::Reference { root, steps }, _) => self.reference(scope, expr, root, steps, keys),
            (ExprKind::Object(body), [key, rest @ ..]) if let Some(found) = written_value(body, key) => {
                self.select(scope, expr.with(found), rest)
            }
            _ => {
                let whole = self.whole(scope, expr);
                self.cost += whole.as_text().map_or(0, |text| text.len() / 64);
                keys.iter().try_fold(whole, |value, key| functions::index(value, key))
            }
        };
        self.depth -= 1;
        selected
    }

    fn values<'r>(
        &mut self,
        scope: &Scope<'r>,
        at: Located<'r, Expr>,
        exprs: impl IntoIterator<Item = &'r Expr>,
    ) -> Vec<Value<'r>> {
        exprs.into_iter().map(|expr| self.value(scope, at.with(expr))).collect()
    }

    fn reference<'r>(
        &mut self,
        scope: &Scope<'r>,
        expr: Located<'r, Expr>,
        root: &str,
        steps: &'r [Expr],
        more: &[Cow<'r, str>],
    ) -> Result<Value<'r>, Data<'r>> {
        let is_variable = |reference: &&Expr| reference.as_reference().is_some_and(|(root, _)| root == "var");
        let is_choice = scope.doubts_choices
            && steps.iter().any(|step| step.as_str().is_none())
            && references(scope.repo, scope.directory, steps).iter().any(is_variable);
        let steps = self.values(scope, expr, steps);
        let own: Vec<Cow<str>> = steps.iter().map_while(|step| step.as_text().and(step.as_key())).collect();
        let is_complete = own.len() == steps.len();
        let keys = if is_complete { [&own, more].concat() } else { own };

        let string = |text: String| Ok(Value { data: Data::String(text.into()), site: expr, sensitive: false });
        let found = match (root, &keys[..]) {
            _ if scope.is_opaque => Err(Data::Unknown(Vec::new())),
            ("local", [name, keys @ ..]) if let Some(local) = scope.directory.local(scope.repo, name) => {
                self.select(scope, local.with(&local.node.value), keys)
            }
            ("var", [name, keys @ ..]) => self.variable(scope, name, keys),
            ("terraform", [name])
                if name == "workspace"
                    && let Some(workspace) = &scope.workspace =>
            {
                string(workspace.to_string())
            }
            ("path", [name]) if name == "root" => string(".".to_owned()),
            ("path", [name]) if name == "module" => {
                string(paths::between(&scope.root_directory().path, &scope.directory.path))
            }
            _ => Err(Data::Unknown(Vec::new())),
        };
        let data = match found {
            Ok(value) if is_complete && !(is_choice && value.as_map().is_some()) => return Ok(value),
            Ok(collection) => Data::Unknown(std::iter::once(collection).chain(steps).collect()),
            Err(data) => data,
        };
        // An unknown takes the text of the reference that names it; with more keys, that is the outer one.
        let unknown = Value { data, site: expr, sensitive: false };
        match (more, &unknown.data) {
            ([], _) => Ok(unknown),
            (_, Data::Invalid) => Err(Data::Invalid),
            _ => Err(Data::Unknown(vec![unknown])),
        }
    }

    pub(super) fn variable<'r>(
        &mut self,
        scope: &Scope<'r>,
        name: &str,
        keys: &[Cow<'r, str>],
    ) -> Result<Value<'r>, Data<'r>> {
        let variable = scope.directory.variable(scope.repo, name).ok_or(Data::Unknown(Vec::new()))?;
        let (assigned, outer) = scope.assignment(variable).ok_or(Data::Unknown(Vec::new()))?;
        let declared = scope.directory.variable_argument(scope.repo, name, "type");
        let mut value = match declared.filter(|declared| types::has_objects(declared.node)) {
            Some(declared) => {
                let conformed = types::conform(self.value(&outer, assigned), declared, scope);
                keys.iter().try_fold(conformed, |value, key| functions::index(value, key))
            }
            None => self.select(&outer, assigned, keys),
        }?;
        if scope.directory.is_sensitive_variable(scope.repo, name) {
            value.mark_sensitive();
        }
        Ok(value)
    }

    fn whole<'r>(&mut self, scope: &Scope<'r>, expr: Located<'r, Expr>) -> Value<'r> {
        let ignored = scope.guards_ignored && scope.repo.is_ignored(expr.file);
        let here = |data| Value { data, site: expr, sensitive: ignored };
        let computed = |inputs: Vec<Value<'r>>, compute: &dyn Fn(&[Value<'r>]) -> Option<Data<'r>>| {
            let is_sensitive = inputs.iter().any(|input| input.find(&|it| it.sensitive).is_some());
            if let Some(log) = &scope.secret_log {
                inputs.iter().for_each(|input| log.record(input));
            }
            let data = compute(&inputs).unwrap_or(Data::Unknown(inputs));
            Value { data, site: expr, sensitive: ignored || is_sensitive }
        };
        match &expr.node.kind {
            ExprKind::Null => here(Data::Null),
            ExprKind::Bool(value) => here(Data::Bool(*value)),
            ExprKind::Number(text) => here(Data::Number(text.into())),
            ExprKind::String(text) => here(Data::String(text.into())),
            ExprKind::List(items) => here(Data::List(self.values(scope, expr, items))),
            ExprKind::Object(body) => here(self.object(scope, expr, body)),
            ExprKind::Group(_) | ExprKind::Reference { .. } => self.value(scope, expr),
            ExprKind::Template(parts) => computed(self.values(scope, expr, parts), &|parts| {
                Some(Data::String(parts.iter().map(Value::as_text).collect::<Option<String>>()?.into()))
            }),
            ExprKind::Equality { negated, sides } => computed(self.values(scope, expr, &**sides), &|sides| {
                let are_known = sides.iter().all(|side| side.find(&|it| !it.is_known()).is_none());
                are_known.then(|| Data::Bool((sides[0] == sides[1]) != *negated))
            }),
            ExprKind::Conditional(parts) => {
                let mut parts = self.values(scope, expr, &**parts);
                let mut chosen = match parts[0].as_text() {
                    _ if scope.doubts_choices && parts.iter().any(|it| it.as_map().is_some()) => {
                        return here(Data::Unknown(parts));
                    }
                    Some("true") => parts.swap_remove(1),
                    Some("false") => parts.swap_remove(2),
                    _ => return here(Data::Unknown(parts)),
                };
                // The branch that is taken gives the condition away.
                if parts[0].sensitive {
                    chosen.mark_sensitive();
                }
                chosen
            }
            ExprKind::Index { base, steps } => {
                let (base, steps) = (self.value(scope, expr.with(base)), self.values(scope, expr, steps));
                let found = steps.iter().try_fold(base, |value, step| match step.as_text() {
                    Some(key) => functions::index(value, key),
                    None => Err(Data::Unknown(vec![value, step.clone()])),
                });
                found.unwrap_or_else(here)
            }
            ExprKind::Call { name, arguments } => {
                let arguments = self.values(scope, expr, arguments);
                match functions::rearrange(name, &arguments, &here(Data::Null)) {
                    Some(value) => value,
                    None => {
                        let value = computed(arguments, &|arguments| functions::compute(name, arguments));
                        match &value.data {
                            Data::Unknown(inputs) => files::call(scope, name, inputs, &value).unwrap_or(value),
                            _ => value,
                        }
                    }
                }
            }
            ExprKind::Other(inner) => here(Data::Unknown(self.values(scope, expr, inner))),
        }
    }

    fn object<'r>(&mut self, scope: &Scope<'r>, expr: Located<'r, Expr>, body: &'r Body) -> Data<'r> {
        let mut map = Map { members: Vec::with_capacity(body.entries.len()), body: Some(expr.with(body)) };
        let mut unknown_keys = Vec::new();
        for entry in &body.entries {
            let mut value = self.value(scope, expr.with(&entry.value));
            if entry.name() == Some("secret_generator") {
                hide_literals(&mut value);
            }
            let written = Some(Written { file: expr.file, body, entry });
            if let Some(name) = entry.name() {
                map.members.push(Member { key: name.into(), value, written });
                continue;
            }
            let key = self.value(scope, expr.with(&entry.key));
            match key.as_key().filter(|_| !key.sensitive) {
                Some(key) => map.insert(Member { key, value, written }),
                None => unknown_keys.extend([key, value]),
            }
        }
        if unknown_keys.is_empty() {
            return Data::Map(map);
        }
        Data::Unknown(unknown_keys.into_iter().chain(map.members.into_iter().map(|member| member.value)).collect())
    }
}

/// The value that `body` gives `key`, unless a computed key after it could override it.
fn written_value<'r>(body: &'r Body, key: &str) -> Option<&'r Expr> {
    let last = body.entries.iter().rfind(|entry| entry.name().is_none_or(|name| name == key))?;
    last.name().map(|_| &last.value)
}

/// The `literals` of a secret generator become a Kubernetes Secret.
fn hide_literals(generators: &mut Value) {
    let Data::List(generators) = &mut generators.data else { return generators.mark_sensitive() };
    for generator in generators {
        match &mut generator.data {
            Data::Map(map) => {
                map.members.iter_mut().filter(|it| it.key == "literals").for_each(|it| it.value.mark_sensitive())
            }
            _ => generator.mark_sensitive(),
        }
    }
}
