//! Pins in Dockerfiles.

use super::PLAIN;
use crate::support::example::Example;

const DIGEST: &str = "@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

#[test]
fn only_the_version_changes() {
    for text in [
        "FROM IMG:PIN\n",
        "FROM IMG:PIN-eks\n",
        "ARG UID\nARG GID=1000\nFROM IMG:PIN-kind\n",
        "FROM --platform=linux/amd64 IMG:PIN-gke AS ci\n",
        "  from\tIMG:PIN-aks as ci\n",
        "FROM docker.io/IMG:PIN-eks\n",
        "FROM mirror.example.com:5000/hub/IMG:PIN-eks\n",
        "FROM \\\n  # the toolbox\n  IMG:PIN-eks \\\n  AS ci\n",
        "# escape=`\nFROM `\n  IMG:PIN-eks\n",
        "FROM golang:OLD AS build\nFROM IMG:PIN-eks AS a\nFROM IMG:PIN-gke\nCOPY --from=build /a /a\n",
        "FROM alpine\nCOPY --chown=1:1 --from=IMG:PIN /opt/bin /bin\n",
        "FROM alpine\nRUN --mount=type=bind,from=IMG:PIN,target=/x ls /x\n",
        "ARG V=PIN\nFROM IMG:${V}-eks\n",
        "ARG V=\"PIN\"\nFROM IMG:$V\nFROM IMG:${V}-kind\n",
        "ARG BASE=IMG:PIN-eks\nFROM ${BASE}\n",
        "ARG NAME=IMG TAG=PIN-eks\nFROM $NAME:$TAG\n",
        "ARG V\nFROM IMG:${V:-PIN}-eks\n",
        "ARG REGISTRY\nFROM ${REGISTRY}/IMG:PIN-eks\n",
        "ARG CLOUD=eks\nFROM IMG:PIN-${CLOUD}\n",
        "ARG CLOUD\nFROM IMG:PIN-${CLOUD}\n",
        "ARG SUFFIX\nFROM IMG:PIN${SUFFIX}\n",
        "ARG OTHER=OLD\nFROM IMG:PIN\n",
    ] {
        Example::of(&[("Dockerfile", text)]).upgrades().never_says("note[");
    }
}

#[test]
fn other_images_and_text_stay() {
    for text in [
        "FROM acme/framework:OLD\n",
        "FROM notIMG:OLD\n",
        "FROM IMG-dev:OLD\n",
        "# FROM IMG:OLD\nFROM alpine\n",
        "FROM alpine\nRUN echo \\\n  FROM IMG:OLD\n",
        "FROM alpine\nCOPY <<EOF /Dockerfile\nFROM IMG:OLD\nEOF\n",
        "FROM alpine\nLABEL base=IMG:OLD\n",
    ] {
        Example::of(&[("Dockerfile", text), ("main.tf", PLAIN)]).upgrades();
    }
}

#[test]
fn an_image_that_cannot_be_moved_is_named_and_left() {
    for (text, note) in [
        ("\nFROM IMG\n", "branch-pin"),
        ("\nFROM IMG:latest\n", "branch-pin"),
        (&format!("\nFROM IMG{DIGEST}\n"), "commit-pin"),
        ("ARG V\nFROM IMG:${V}-eks\n", "computed-pin"),
        ("ARG REST\nFROM IMG:v0.18.1-${REST}\n", "computed-pin"),
        ("ARG V=OLD\nFROM IMG:${V}\nFROM acme/tools:${V}\n", "computed-pin"),
    ] {
        Example::of(&[("Dockerfile", text), ("main.tf", PLAIN)]).upgrades().says(note).says("Dockerfile:2");
    }
}

#[test]
fn each_dockerfile_keeps_its_own_text() {
    Example::of(&[
        ("Dockerfile", "FROM IMG:PIN-eks\n"),
        ("Dockerfile.loc", "FROM IMG:PIN-kind\nARG UID\n"),
        ("app.Dockerfile", "FROM node:20\n"),
        ("tools.dockerfile", "FROM IMG:PIN\nRUN true\n"),
        ("ci-cd/Dockerfile", "FROM python:3\n"),
        ("images/Containerfile", "FROM IMG:PIN-gke\n"),
    ])
    .upgrades()
    .says("Moved 4 pins");
}

#[test]
fn a_digest_is_a_gate_because_it_wins_over_the_tag() {
    let held = Example::of(&[("Dockerfile", &format!("FROM IMG:OLD-eks{DIGEST} AS ci\n"))]);
    held.and("main.tf", &PLAIN.replace("PIN", "OLD"))
        .gives("upgrade", 3)
        .says("gate[image-digest]")
        .says("Dockerfile:1");

    Example::of(&[("Dockerfile", &format!("FROM IMG:PIN-eks«{DIGEST}→» AS ci\n")), ("main.tf", PLAIN)])
        .gives("upgrade --accept image-digest", 0);
}

#[test]
fn pins_only_leaves_an_image_with_a_digest() {
    Example::of(&[("Dockerfile", &format!("FROM IMG:OLD{DIGEST}\n")), ("main.tf", PLAIN)])
        .gives("upgrade --pins-only", 0)
        .says("note[image-digest]");
}
