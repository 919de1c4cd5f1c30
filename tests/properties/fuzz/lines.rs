//! The parsers of single lines and short texts.

use proptest::prelude::*;
use stackwright::download::GitSource;
use stackwright::syntax::constraint::Constraint;
use stackwright::syntax::image::{Image, Traced};
use stackwright::syntax::source::Source;
use stackwright::syntax::version::Version;
use stackwright::syntax::{dockerfile, pipeline, secret_reference, span_of};

use super::mutated;
use crate::generate::seeded;

const DOCKERFILES: &[&str] = &[
    "ARG V=v1.2\nARG I=\"a/b:${V:-v1}\"\nFROM --platform=x $I AS one\nCOPY --from=a/b:$V / /\n",
    "# escape=`\r\nfrom a/b:`\r\n  # note\r\nv1@sha256:00\r\nONBUILD RUN --mount=type=bind,from=a:1 x\r\n",
    "FROM a:1\nRUN <<-'EOT' 3<<B\n\tFROM b:2\n\tEOT\nB\nFROM c:\\\n3",
];
const PIPELINES: &[&str] = &[
    "jobs:\n  a:\n    container: &c 'a/b:v1' # x\n    steps:\n      - uses: docker://a/b:v1\n      - run: |\n          image: c\n",
    "image:\r\n  name: \"${R:-r.io}/a/b:v1\"\r\nservices: [{name: a:1}, { image: {name: b:2} }]\r\n",
];
const IMAGES: &[&str] = &["a/b:v1.2-eks", "localhost:5000/a/b:v1@sha256:00", "${REGISTRY}/a/b"];
const SOURCES: &[&str] = &[
    "github.com/a/b//aws/cluster?ref=v1.2.3",
    "GitHub.com/a/b/c/d?depth=1&ref=v1",
    "git::ssh://git@example.com:22/a/b.git//./c/?ref=v1",
    "git::https://user:token@example.com/a.git//c",
    "git@example.com:a/b.git?ref=main",
    "registry.terraform.io/a/b/c//d",
    "../a",
];
const VERSIONS: &[&str] = &["v0.18.1-beta.0", "1.10.1-kbst.0", "1.2.3-rc10+build-kbst.2", "20", "5.0"];
const CONSTRAINTS: &[&str] = &["~> 5.0", ">= 4.0, < 6", "> 1.2.3-rc.1,!=1.4.0, <= v2.0.0", "~>1", "= 1.10.1-kbst.0"];
const REFERENCES: &[&str] = &["a: 'ref+vault://a/b#/c', d", "x secretref+file://a+ref+env://B+\r\n"];

/// An upgrade overwrites the span of a tag, so that must hold the tag and nothing else.
fn assert_traced(text: &str, images: &[Traced]) {
    for image in images {
        assert!(text.is_char_boundary(image.start()));
        let Image { name, tag, digest } = Image::parse(&image.text);
        for part in [Some(name), tag, digest].into_iter().flatten() {
            assert!(image.span(part).is_none_or(|span| &text[span] == part));
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn images_in_a_dockerfile_are_traced_to_their_bytes(text in mutated(DOCKERFILES)) {
        assert_traced(&text, &dockerfile::images(&text));
    }

    #[test]
    fn images_in_a_pipeline_are_traced_to_their_bytes(text in mutated(PIPELINES)) {
        assert_traced(&text, &pipeline::images(&text));
    }

    #[test]
    fn the_parts_of_an_image_add_up_to_it(text in mutated(IMAGES)) {
        let image = Image::parse(&text);
        let tag = image.tag.map(|tag| format!(":{tag}")).unwrap_or_default();
        prop_assert_eq!(&[image.name, &tag, image.digest.unwrap_or_default()].concat(), &text);
        prop_assert!(image.is(image.name) && (!image.is("a/b") || image.name.ends_with("a/b")));
    }

    #[test]
    fn another_reference_leaves_the_rest_of_a_source_alone(text in mutated(SOURCES)) {
        let source = Source::parse(&text);
        let mut moved = text.clone();
        source.reference.inspect(|reference| moved.replace_range(span_of(&text, reference), "v9"));
        prop_assert_eq!(Source::parse(&moved), Source { reference: source.reference.and(Some("v9")), ..source });
    }

    #[test]
    fn a_git_source_is_shown_as_one_without_its_reference(text in mutated(SOURCES)) {
        if let Some(source) = GitSource::parse(&text) {
            prop_assert!(GitSource::parse(&source.to_string()).is_some_and(|shown| shown.reference.is_none()));
        }
    }

    #[test]
    fn versions_keep_their_spelling_and_have_one_order(a in mutated(VERSIONS), b in mutated(VERSIONS)) {
        if let Some((first, second)) = Version::parse(&a).zip(Version::parse(&b)) {
            prop_assert_eq!(first.as_str(), a);
            prop_assert_eq!(first.cmp(&second), second.cmp(&first).reverse());
            prop_assert_eq!(Version::parse(&first.spelt_like(&b)), Some(first));
        }
    }

    #[test]
    fn a_constraint_reads_back_and_admits_what_it_is_moved_to(text in mutated(CONSTRAINTS), to in mutated(VERSIONS)) {
        if let Some(constraint) = Constraint::parse(&text) {
            prop_assert_eq!(&Constraint::parse(&constraint.to_string()).unwrap(), &constraint);
            // Nothing lies above the largest number, so no ceiling can be put over it.
            if let Some(to) = Version::parse(&to).filter(|to| !to.numbers().contains(&u64::MAX)) {
                let moved = constraint.moved_to(&to).to_string();
                prop_assert!(Constraint::parse(&moved).unwrap().admits(&to), "{}", moved);
            }
        }
    }

    #[test]
    fn a_secret_reference_is_found_again_in_itself(text in mutated(REFERENCES)) {
        let found = secret_reference::find(&text);
        prop_assert_eq!(found.and_then(secret_reference::find), found);
    }
}
