//! Small pieces of a Kubestack repository.

pub const OLD: &str = "v0.18.1-beta.0";
pub const NEW: &str = "v0.19.2-beta.0";

/// The source of the framework module at `path`.
pub fn source(path: &str, release: &str) -> String {
    format!("github.com/kbst/terraform-kubestack//{path}?ref={release}")
}

/// A framework module with `arguments` after its source.
pub fn module(name: &str, path: &str, release: &str, arguments: &str) -> String {
    let arguments: String =
        arguments.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") }).collect();
    format!("module \"{name}\" {{\n  source = \"{}\"\n\n{arguments}}}\n", source(path, release))
}

/// A `configuration` with these lines in `apps` and in `ops`.
pub fn configuration(apps: &[&str], ops: &[&str]) -> String {
    let object = |lines: &[&str]| match lines {
        [] => "{}".to_owned(),
        _ => format!("{{\n{}  }}", lines.iter().map(|line| format!("    {line}\n")).collect::<String>()),
    };
    format!("configuration = {{\n  apps = {}\n\n  ops = {}\n}}", object(apps), object(ops))
}
