//! Ways to lay out the same fleet.

use crate::fleet::{Files, one_file_a_module};

pub struct Shape {
    pub name: &'static str,
    /// The files for a number of clusters.
    pub files: fn(usize) -> Files,
}

pub const SHAPES: &[Shape] = &[
    Shape { name: "kbst-layout", files: one_file_a_module },
    Shape { name: "one-file", files: one_file },
    Shape { name: "monorepo", files: monorepo },
    Shape { name: "environments", files: many_environments },
];

/// Every block in `clusters.tf`.
fn one_file(clusters: usize) -> Files {
    let (blocks, mut files): (Files, Files) =
        one_file_a_module(clusters).into_iter().partition(|(path, _)| path.contains("_c"));
    files.push(("clusters.tf".to_owned(), blocks.into_iter().map(|(_, text)| text + "\n").collect()));
    files
}

/// The stack five directories down, beside an application with ten files for each cluster and 2,000 more.
fn monorepo(clusters: usize) -> Files {
    let stack = one_file_a_module(clusters)
        .into_iter()
        .map(|(path, text)| (format!("platform/teams/core/infra/stack/{path}"), text));
    let application = (0..2000 + 10 * clusters).map(|index| {
        let extension = ["ts", "go", "json", "md", "yaml"][index % 5];
        (
            format!("apps/a{}/src/m{}/f{index}.{extension}", index / 500, index / 25),
            format!("line: {index}\n").repeat(200),
        )
    });
    stack.chain(application).collect()
}

/// Thirty environments in every module.
fn many_environments(clusters: usize) -> Files {
    let more: String = (3..=30).map(|index| format!("\n    e{index:02} = {{}}\n")).collect();
    let widened = |text: String| {
        text.strip_suffix("  }\n}\n")
            .filter(|_| text.starts_with("module"))
            .map(|head| format!("{head}{more}  }}\n}}\n"))
            .unwrap_or(text)
    };
    one_file_a_module(clusters).into_iter().map(|(path, text)| (path, widened(text))).collect()
}
