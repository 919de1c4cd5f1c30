//! Frameworks other than Kubestack. The notation of the examples is explained in `support::example`.

mod conditions;
mod draft;
mod eks;
mod eks_cases;
mod locations;
mod mistakes;
mod operations;
mod releases;

use crate::support::example::Example;

const SETTINGS: &str = "format = 1\nframeworks = [\"acme\"]\n";

const FRAMEWORK: &str = r#"name = "acme"

[[pin]]
module = "github.com/acme/platform"

[[pin]]
module = "acme/platform/aws"

[[pin]]
image = "acme/toolbox"
"#;

const INHERITANCE: &str = r#"
[inheritance]
map = "configuration"
base_argument = "configuration_base_key"
base = "apps"
"#;

/// A repository with the framework `acme`, which has no inheritance and whose v2.0.0 is `release`.
fn acme(release: &str) -> Example {
    let example = Example::of(&[("stackwright.toml", SETTINGS), ("acme/framework.toml", FRAMEWORK)]);
    example.project.write("acme/releases/v1.0.0.toml", "").write("acme/releases/v2.0.0.toml", release);
    example
}

fn inheriting(release: &str) -> Example {
    acme(release).and("acme/framework.toml", &format!("{FRAMEWORK}{INHERITANCE}"))
}

/// The pin of a module that is upgraded, and of one that is not.
const MOVES: &str = "«v1.0.0→v2.0.0»";
const STAYS: &str = "v1.0.0";

/// A call of acme's `cluster` module. `arguments` start at the margin, and end with a newline.
fn cluster(pin: &str, arguments: &str) -> String {
    block("module \"main\"", &format!("source = \"github.com/acme/platform//cluster?ref={pin}\"\n{arguments}"))
}

/// A block around `body`, which is indented on both sides of its edits.
fn block(header: &str, body: &str) -> String {
    let [before, after] = crate::support::example::sides(body).map(|body| {
        body.lines()
            .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") })
            .collect::<String>()
    });
    format!("{header} {{\n«{before}→{after}»}}\n")
}

fn patch(keys: &str) -> String {
    format!("[[patch]]\nid = \"change\"\nwhy = \"It changes.\"\n{keys}\n")
}
