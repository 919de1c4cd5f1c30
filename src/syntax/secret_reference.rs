//! References to secrets in the syntax of vals: `ref+BACKEND://PATH`.

/// The first reference in `text`, with its `secret` prefix and closing `+` if it has them.
pub fn find(text: &str) -> Option<&str> {
    text.match_indices("ref+").find_map(|(at, marker)| {
        let rest = &text[at + marker.len()..];
        let (backend, path) = rest.split_at(rest.find(['+', ':', ' ', '\n'])?);
        let path = path.strip_prefix("://")?.split(['+', ' ', '\n', '\r']).next()?.trim_end_matches(['"', '\'', ',']);
        let start = text[..at].strip_suffix("secret").map_or(at, str::len);
        let end = at + marker.len() + backend.len() + "://".len() + path.len();
        (!path.is_empty()).then(|| &text[start..end + usize::from(text[end..].starts_with('+'))])
    })
}
