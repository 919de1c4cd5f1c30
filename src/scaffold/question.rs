//! A starter's questions, and how each gets its answer: given, asked for, or by default.

use indexmap::IndexMap;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::answer::{Answer, Answers, Kind};
use crate::error::{Error, Result};
use crate::syntax::template::Templates;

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

/// Answers every question that applies. An answer in `given` that goes unused is an error.
pub fn answer_all(
    questions: &[Question],
    given: &IndexMap<String, String>,
    respondent: &mut dyn Respondent,
    templates: &Templates,
    extra: &impl Serialize,
) -> Result<Answers> {
    let names = || questions.iter().map(|question| question.name.as_str());
    if let Some(name) = given.keys().find(|name| !names().any(|known| known == *name)) {
        return Err(not_asked(name, names(), respondent));
    }

    let mut answers = Answers::new();
    for question in questions {
        let scope = Scope { answers: &answers, extra };
        let answer = match (question.applies(templates, &scope)?, given.get(&question.name)) {
            (false, None) => continue,
            (false, Some(_)) => {
                let condition = question.when.as_deref().unwrap_or_default();
                let spelling = respondent.spelling(&question.name);
                return Err(Error::new(format!("{spelling} applies only when {condition}")).help("leave it out"));
            }
            (true, Some(text)) => question.parse(text)?,
            (true, None) => match question.default(templates, &scope)? {
                Some(default) if question.prompt.is_none() => default,
                default => respondent.ask(question, default)?,
            },
        };
        answers.insert(question.name.clone(), answer);
    }
    Ok(answers)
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
    /// Reads and checks what a person typed.
    pub fn parse(&self, text: &str) -> Result<Answer> {
        let invalid = |item: &str| Error::new(format!("{item:?} is not a valid answer for {}", self.name));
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

    fn applies(&self, templates: &Templates, scope: &impl Serialize) -> Result<bool> {
        let Some(condition) = &self.when else { return Ok(true) };
        Ok(!templates.render_text(&format!("{{% if {condition} %}}true{{% endif %}}"), scope)?.is_empty())
    }

    fn default(&self, templates: &Templates, scope: &impl Serialize) -> Result<Option<Answer>> {
        match &self.default {
            None => Ok(None),
            Some(Answer::Text(template)) => self.parse(&templates.render_text(template, scope)?).map(Some),
            Some(value) => self.parse(&value.to_string()).map(Some),
        }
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
