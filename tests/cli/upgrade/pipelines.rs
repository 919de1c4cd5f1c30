//! Pins in CI and Compose files, and images that are only mentioned.

use super::PLAIN;
use crate::support::example::Example;

const WORKFLOW: &str = ".github/workflows/main.yml";

#[test]
fn an_image_value_is_a_pin() {
    for (path, text) in [
        (WORKFLOW, "jobs:\n  plan:\n    container: IMG:PIN-eks\n"),
        (WORKFLOW, "jobs:\n  plan:\n    container:\n      image: \"IMG:PIN-eks\" # toolbox\n"),
        (WORKFLOW, "jobs:\n  plan:\n    container: { image: 'IMG:PIN', options: --init }\n"),
        (WORKFLOW, "jobs:\n  plan:\n    container: IMG:PIN-${{ matrix.cloud }}\n"),
        (WORKFLOW, "jobs:\n  plan:\n    steps:\n    - run: |\n        true\n    - uses: docker://IMG:PIN\n"),
        (".gitlab-ci.yml", "image: IMG:PIN-gke\n"),
        (".gitlab-ci.yml", "# YAML allows a bare CR.\rimage: IMG:PIN-gke\r"),
        (".gitlab-ci.yml", "image:\n  IMG:PIN-gke\n"),
        (".gitlab-ci.yml", "image: >-\n  IMG:PIN-gke\n"),
        (".gitlab-ci.yml", "plan:\n  image:\n    name: IMG:PIN-gke\n    entrypoint: [\"\"]\n"),
        (".gitlab-ci.yml", "plan:\n  image: {name: IMG:PIN-gke}\n"),
        (".gitlab-ci.yml", ".base:\n  image: &toolbox IMG:PIN\nplan:\n  image: *toolbox\n"),
        (".gitlab-ci.yml", "image: ${CI_DEPENDENCY_PROXY_GROUP_IMAGE_PREFIX}/IMG:PIN\n"),
        (".circleci/config.yml", "jobs:\n  plan:\n    docker:\n      - image: IMG:PIN\n"),
        ("bitbucket-pipelines.yml", "image: IMG:PIN\n"),
        ("azure-pipelines.yaml", "container: IMG:PIN-aks\n"),
        ("cloudbuild.yaml", "steps:\n- name: IMG:PIN-gke\n"),
        ("docker-compose.yml", "services:\n  shell:\n    image: IMG:PIN\n  db:\n    image: postgres:OLD\n"),
        ("compose.yaml", "services:\n  shell:\n    image: IMG:${TAG:-PIN}\n"),
    ] {
        Example::of(&[(path, text)]).upgrades().says("Moved 1 pin").never_says("note[");
    }
}

#[test]
fn any_other_mention_of_an_older_image_is_named_and_left() {
    for (path, text) in [
        ("README.md", "Run:\n    docker run IMG:OLD-eks\n"),
        ("README.md", "# Setup\nWe use IMG:OLD.\n"),
        ("scripts/shell.sh", "#!/bin/sh\ndocker run IMG:OLD\n"),
        ("Makefile", "shell:\n\tdocker run IMG:OLD\n"),
        ("Jenkinsfile", "pipeline {\n  agent { docker { image 'IMG:OLD' } }\n}\n"),
        ("manifests/job.yaml", "containers:\n- image: IMG:OLD\n"),
        (WORKFLOW, "jobs:\n  # container: IMG:OLD\n"),
        (WORKFLOW, "steps:\n- run: docker run IMG:OLD\n"),
        (WORKFLOW, "- run: |\n    image: IMG:OLD\n"),
        (".gitlab-ci.yml", "- |+\n  image: IMG:OLD\n"),
        (".gitlab-ci.yml", "script: &script |\n  image: IMG:OLD\n"),
    ] {
        Example::of(&[(path, text), ("main.tf", PLAIN)]).upgrades().says("image-mention").says(&format!("{path}:2"));
    }
}

#[test]
fn a_current_mention_and_a_pipeline_that_builds_its_image_need_no_note() {
    let workflow = "jobs:\n  build:\n    steps:\n    - run: docker build -t kbst:${{ github.sha }} .\n";
    Example::of(&[("README.md", "IMG:NEW\n"), (WORKFLOW, workflow), ("main.tf", PLAIN)]).upgrades().never_says("note[");
}
