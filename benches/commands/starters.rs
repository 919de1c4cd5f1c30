//! Scaffolds from one template, and merges its next version, with stackwright and with Copier.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::fleet::Files;
use crate::measure::{self, Bench, Timing};

pub const JOBS: &[&str] = &["starter-new", "starter-update"];
pub const SIZES: &[usize] = &[15, 500];

/// The line that the second version adds to every fifth file, and the one that a person adds to every third.
const THEIRS: &str = "# Reviewed by the platform team.\n";
const MINE: &str = "# Ours.\n";

pub struct Tool {
    pub name: &'static str,
    /// What the tool needs beside the template's files.
    manifest: &'static [(&'static str, &'static str)],
    /// Both read the template from git, at `TEMPLATE`, and neither makes a repository.
    new: &'static str,
    update: &'static str,
}

const OURS: Tool = Tool {
    name: "stackwright",
    manifest: &[("starter.toml", "[[question]]\nname = \"team\"\n")],
    new: "stackwright new TEMPLATE . --ref v1.0.0 --set team=shop --no-git",
    update: "stackwright upgrade",
};

const COPIER: Tool = Tool {
    name: "Copier",
    manifest: &[
        ("copier.yml", "_subdirectory: files\n_templates_suffix: .tera\nteam:\n  type: str\n"),
        ("files/.copier-answers.yml.tera", "{{ _copier_answers | to_nice_yaml }}"),
    ],
    new: "copier copy --quiet --defaults --vcs-ref v1.0.0 --data team=shop git+TEMPLATE .",
    update: "copier update --quiet --defaults",
};

/// Copier takes part where it is on `PATH`.
pub fn tools(bench: &Bench) -> Vec<Tool> {
    [OURS].into_iter().chain(bench.has("copier").then_some(COPIER)).collect()
}

pub fn compare(bench: &Bench, job: &str, tools: &[Tool], size: usize, runs: usize) -> Result<Vec<Timing>> {
    let is_update = job == "starter-update";
    let mut prepared = Vec::new();
    for tool in tools {
        let (template, start) = (bench.copy(&template(tool, size))?, bench.copy(&Files::new())?);
        commit(bench, template.path(), "v1.0.0")?;
        for index in (0..size).step_by(5) {
            edit(&template.path().join(format!("files/{}.tera", name(index))), |text| text + THEIRS)?;
        }
        commit(bench, template.path(), "v2.0.0")?;

        let new = tool.new.replace("TEMPLATE", &shell_words::quote(&format!("file://{}", template.path().display())));
        if is_update {
            bench.time(&new, start.path())?;
            for index in (0..size).step_by(3) {
                edit(&start.path().join(name(index)), |text| format!("{MINE}{text}"))?;
            }
            commit(bench, start.path(), "edited")?;
        }
        prepared.push((if is_update { tool.update.to_owned() } else { new }, start, template));
    }

    measure::in_turns(tools.len(), runs, |index| {
        let ((line, start, _), copy) = (&prepared[index], bench.copy(&Files::new())?);
        let start = shell_words::quote(&start.path().to_string_lossy()).into_owned();
        bench.time(&format!("cp -a {start}/. . && sync"), copy.path())?;
        let sample = bench.time(line, copy.path())?;
        for index in 0..size {
            let added = |line, step| if is_update && index % step == 0 { line } else { "" };
            let expected = [added(MINE, 3), &text(index).replace("{{ team }}", "shop"), added(THEIRS, 5)].concat();
            if fs::read_to_string(copy.path().join(name(index)))? != expected {
                return Err(format!("`{line}` left {} wrong", name(index)).into());
            }
        }
        Ok(sample)
    })
}

fn name(index: usize) -> String {
    format!("part-{}/bucket-{index}.tf", index / 50)
}

fn text(index: usize) -> String {
    let tags: String = (0..10).map(|tag| format!("    tag_{tag} = \"{{{{ team }}}}-{tag}\"\n")).collect();
    format!("resource \"bucket\" \"b{index}\" {{\n  name = \"{{{{ team }}}}-{index}\"\n\n  tags = {{\n{tags}  }}\n}}\n")
}

fn template(tool: &Tool, size: usize) -> Files {
    let files = (0..size).map(|index| (format!("files/{}.tera", name(index)), text(index)));
    files.chain(tool.manifest.iter().map(|(path, text)| (path.to_string(), text.to_string()))).collect()
}

fn edit(path: &Path, change: impl FnOnce(String) -> String) -> Result<()> {
    Ok(fs::write(path, change(fs::read_to_string(path)?))?)
}

fn commit(bench: &Bench, directory: &Path, tag: &str) -> Result<()> {
    bench.time(&format!("git init -q && git add -A && git commit -qm {tag} && git tag {tag}"), directory).map(drop)
}
