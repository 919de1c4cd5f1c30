//! Module sources, in every spelling that Terraform accepts for git and for a registry.

/// A `source` argument, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source<'a> {
    pub kind: SourceKind,
    /// In lower case, without scheme, user, port or `.git`: equal for all spellings of one origin.
    pub address: String,
    /// The directory after `//`; empty for the root module.
    pub path: &'a str,
    /// The value of `ref` in the query.
    pub reference: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// `./x` or `../x`. The whole text is the path.
    Local,
    /// Selected by a separate `version` argument.
    Registry,
    /// Git, or any other URL.
    Remote,
}

/// Hosts whose addresses are git repositories without saying so.
const GIT_HOSTS: [&str; 2] = ["github.com/", "bitbucket.org/"];

/// Hosts that a registry address may leave out.
const DEFAULT_REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

impl<'a> Source<'a> {
    pub fn parse(text: &'a str) -> Self {
        if text.starts_with("./") || text.starts_with("../") {
            return Self { kind: SourceKind::Local, address: String::new(), path: text, reference: None };
        }
        let (location, query) = text.split_once('?').unwrap_or((text, ""));
        let reference = query.split('&').find_map(|pair| pair.strip_prefix("ref="));
        let unforced = split_at_mark(location, "::").map_or(location, |(_, rest)| rest);
        let (has_scheme, rest) = split_at_mark(unforced, "://").map_or((false, unforced), |(_, rest)| (true, rest));
        let (mut origin, mut path) = split_at_mark(rest, "//").unwrap_or((rest, ""));

        let is_shorthand =
            GIT_HOSTS.iter().any(|host| origin.get(..host.len()).is_some_and(|it| it.eq_ignore_ascii_case(host)));
        if let Some((third_slash, _)) = origin.match_indices('/').nth(2).filter(|_| is_shorthand && path.is_empty()) {
            (origin, path) = origin.split_at(third_slash);
        }
        let is_registry =
            rest.len() == text.len() && !is_shorthand && !origin.contains('@') && !origin.ends_with(".git");
        Self {
            kind: if is_registry { SourceKind::Registry } else { SourceKind::Remote },
            address: canonical(origin, has_scheme || is_registry),
            path: path.strip_prefix("./").unwrap_or(path).trim_matches('/'),
            reference,
        }
    }

    /// What `*` stands for, if the address fits `pattern`.
    pub fn wildcard(&self, pattern: &str) -> Option<&str> {
        let (before, after) = pattern.split_once('*')?;
        self.address.strip_prefix(before)?.strip_suffix(after).filter(|name| !name.contains('/'))
    }
}

/// `str::split_once`, without the search tables that it builds for every call.
fn split_at_mark<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let mut starts = memchr::memchr_iter(mark.as_bytes()[0], text.as_bytes());
    starts.find(|at| text[*at..].starts_with(mark)).map(|at| (&text[..at], &text[at + mark.len()..]))
}

fn canonical(origin: &str, colon_is_port: bool) -> String {
    let (authority, path) = origin.split_once('/').unwrap_or((origin, ""));
    let authority = authority.rsplit('@').next().unwrap_or(authority);
    let mut address = match authority.split_once(':') {
        Some((host, port)) if colon_is_port && port.parse::<u16>().is_ok() => [host, "/", path].concat(),
        Some((host, owner)) => [host, "/", owner, "/", path].concat(),
        None => [authority, "/", path].concat(),
    };
    address.make_ascii_lowercase();
    let trimmed = address.trim_end_matches('/');
    address.truncate(trimmed.strip_suffix(".git").unwrap_or(trimmed).len());
    if let Some(host) = DEFAULT_REGISTRIES.iter().find(|host| address.starts_with(**host)) {
        address.drain(..host.len());
    }
    address
}
