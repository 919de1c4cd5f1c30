//! A starter's questions, and how each gets its answer: given, asked for, or by default.

use std::collections::HashSet;

use indexmap::IndexMap;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Answers, Kind};
use super::sandbox::Sandbox;
use crate::error::{Error, Result};
use crate::repo::MASK;
use crate::syntax::template::has_markup;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub name: String,
    /// A question with a default and no prompt is a setting: it is never put to a person.
    pub prompt: Option<String>,
    #[serde(default, rename = "type")]
    kind: Kind,
    /// Text is a template, which sees the answers so far.
    default: Option<Answer>,
    #[serde(default)]
    pub choices: Vec<String>,
    /// A regular expression for the whole answer, or for each item of a list.
    pattern: Option<String>,
    /// A Tera condition on the answers so far.
    when: Option<String>,
    /// The answer is never shown or recorded, and no default or condition sees it.
    #[serde(default)]
    pub secret: bool,
    /// Whether a file with this secret is meant for the first commit.
    #[serde(default)]
    pub commit: bool,
}

/// Where answers come from.
pub trait Respondent {
    /// Answers a question that was not answered up front. `default` is there to be taken.
    fn ask(&mut self, question: &Question, default: Option<Answer>) -> Result<Answer>;

    /// How the person spells an answer to the question `name`, such as `--region`.
    fn spelling(&self, name: &str) -> String;
}

/// What a template sees: the answers, and values that stackwright adds.
#[derive(Serialize)]
pub struct Scope<'a, T> {
    #[serde(flatten)]
    pub answers: &'a Answers,
    #[serde(flatten)]
    pub extra: &'a T,
}

/// The answers that are known before any question is put.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    /// One of these that goes unused is an error.
    pub typed: &'a IndexMap<String, String>,
    pub recorded: &'a Answers,
}

/// Answers every question that applies, but for the secret ones, which it returns.
pub fn answer_all<'q>(
    questions: &'q [Question],
    Given { typed, recorded }: Given,
    respondent: &mut dyn Respondent,
    sandbox: &Sandbox,
    extra: &impl Serialize,
) -> Result<(Answers, Vec<&'q Question>)> {
    let names = || questions.iter().map(|question| question.name.as_str());
    if let Some(name) = typed.keys().find(|name| !names().any(|known| known == *name)) {
        return Err(not_asked(name, names(), respondent));
    }

    let (mut answers, mut secrets) = (Answers::new(), Vec::new());
    for question in questions {
        let (scope, name) = (Scope { answers: &answers, extra }, &question.name);
        let answer = match (question.applies(sandbox, &scope)?, typed.get(name), recorded.get(name)) {
            (false, None, _) => continue,
            (false, Some(_), _) => {
                let condition = question.when.as_deref().unwrap_or_default();
                let spelling = respondent.spelling(name);
                return Err(Error::new(format!("{spelling} applies only when {condition}")).help("leave it out"));
            }
            _ if question.secret => {
                secrets.push(question);
                continue;
            }
            (true, Some(text), _) => question.parse(text)?,
            (true, None, Some(answer)) => question.parse(&answer.to_string()).map_err(|error| {
                let help = error.help.clone().unwrap_or_default();
                error.help(format!("{help}, with {}", respondent.spelling(name)))
            })?,
            (true, None, None) => question.ask(question.default(sandbox, &scope)?, respondent)?,
        };
        answers.insert(name.clone(), answer);
    }
    Ok((answers, secrets))
}

fn not_asked<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone, respondent: &dyn Respondent) -> Error {
    // `region` is better answered by all of `eks_region` and `gke_region` than by the closest.
    let suffix = format!("_{name}");
    let specific = known.clone().filter(|known| known.ends_with(&suffix));
    let specific: Vec<String> = specific.map(|name| respondent.spelling(name)).collect();
    let error = Error::unknown("question of this starter", name, known);
    if specific.is_empty() { error } else { error.help(format!("use {}", specific.join(", "))) }
}

impl Question {
    /// Refuses questions that cannot work as they are declared.
    pub fn check_all(questions: &[Self]) -> Result<()> {
        let mut names = HashSet::new();
        for Self { name, kind, default, secret, commit, .. } in questions {
            let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let fault = match () {
                () if !is_word || !name.starts_with(|c: char| !c.is_ascii_digit()) => {
                    "needs a name of letters, digits and underscores, or no template can use it"
                }
                () if !names.insert(name) => "is declared twice",
                () if *secret && !matches!(kind, Kind::String) => "is secret, and so must be a string",
                () if *secret && default.as_ref().is_some_and(|it| has_markup(&it.to_string())) => {
                    "is secret, and so its default cannot be a template"
                }
                () if *commit && !secret => "has `commit`, which is only for a secret",
                () => continue,
            };
            return Err(Error::new(format!("the question {name:?} {fault}")).help("correct starter.toml"));
        }
        Ok(())
    }

    /// The answer to a secret question, which is put only when a file needs it.
    pub fn answer_secret(&self, typed: &IndexMap<String, String>, respondent: &mut dyn Respondent) -> Result<Answer> {
        match typed.get(&self.name) {
            Some(text) => self.parse(text),
            None => self.ask(self.default.as_ref().map(|it| self.parse(&it.to_string())).transpose()?, respondent),
        }
    }

    fn ask(&self, default: Option<Answer>, respondent: &mut dyn Respondent) -> Result<Answer> {
        match default {
            Some(default) if self.prompt.is_none() => Ok(default),
            default => respondent.ask(self, default),
        }
    }

    /// Reads and checks what a person typed.
    pub fn parse(&self, text: &str) -> Result<Answer> {
        let invalid = |item: &str| {
            let shown = if self.secret { MASK.to_owned() } else { format!("{item:?}") };
            Error::new(format!("{shown} is not a valid answer for {}", self.name))
        };
        let answer = self.kind.parse(text).map_err(|expected| invalid(text).help(format!("give {expected}")))?;
        let pattern = self.pattern.as_deref().map(|pattern| self.whole(pattern)).transpose()?;
        for item in answer.items() {
            if !self.choices.is_empty() && !self.choices.contains(&item) {
                return Err(invalid(&item).help(format!("choose from {}", self.choices.join(", "))));
            }
            if let Some(pattern) = pattern.as_ref().filter(|pattern| !pattern.is_match(&item)) {
                return Err(invalid(&item).help(format!("give a value that matches {pattern}")));
            }
        }
        Ok(answer)
    }

    fn whole(&self, pattern: &str) -> Result<Regex> {
        Regex::new(&format!("^(?:{pattern})$")).map_err(|error| {
            Error::new(format!("the pattern of {} is not a regular expression: {error}", self.name))
                .help("correct starter.toml")
        })
    }

    fn applies(&self, sandbox: &Sandbox, scope: &impl Serialize) -> Result<bool> {
        let Some(condition) = &self.when else { return Ok(true) };
        let template = format!("{{% if {condition} %}}true{{% endif %}}");
        Ok(!sandbox.render_text(format!("the condition of {}", self.name), template, scope)?.is_empty())
    }

    fn default(&self, sandbox: &Sandbox, scope: &impl Serialize) -> Result<Option<Answer>> {
        let Some(default) = &self.default else { return Ok(None) };
        self.parse(&sandbox.render_text(format!("the default of {}", self.name), default.to_string(), scope)?).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::toml;

    fn parse(keys: &str, text: &str) -> Result<Answer> {
        toml::parse::<Question>("starter.toml", &format!("name = 'q'\n{keys}"))?.parse(text)
    }

    #[test]
    fn answers_get_the_type_of_their_question() {
        assert_eq!(parse("", "3").unwrap(), Answer::Text("3".into()));
        assert_eq!(parse("type = 'integer'", "3").unwrap(), Answer::Integer(3));
        assert_eq!(parse("type = 'boolean'", "Yes").unwrap(), Answer::Boolean(true));
        assert_eq!(parse("type = 'list'", "a, b").unwrap(), Answer::List(vec!["a".into(), "b".into()]));
        assert!(parse("type = 'boolean'", "maybe").is_err());
    }

    #[test]
    fn a_pattern_must_match_each_item_as_a_whole() {
        let keys = "type = 'list'\npattern = 'a|b+'";
        assert!(parse(keys, "a,bb").is_ok());
        assert_eq!(parse(keys, "a,ab").unwrap_err().message, r#""ab" is not a valid answer for q"#);
        assert!(parse("pattern = '('", "a").unwrap_err().message.contains("not a regular expression"));
    }
}
