//! A starter's questions on the command line: `--set`, and prompts.

use indexmap::IndexMap;

use super::output::{self, Ui};
use crate::error::{Error, Result};
use crate::scaffold::answer::Answer;
use crate::scaffold::question::{Question, Respondent};
use crate::stack::names;

/// `given`, and the `KEY=VALUE` of each `--set`.
pub fn with_set(mut given: IndexMap<String, String>, pairs: &[String]) -> Result<IndexMap<String, String>> {
    for pair in pairs {
        let malformed = || Error::new(format!("--set {pair:?} has no value")).help("write it as --set KEY=VALUE");
        let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
        if given.insert(name.to_owned(), value.to_owned()).is_some() {
            return Err(Error::new(format!("{name} is answered twice")).help("give one answer"));
        }
    }
    Ok(given)
}

pub struct Person {
    is_present: bool,
    /// The questions that have a flag of their own.
    flags: Vec<&'static str>,
    /// Whether questions that have a default are asked too.
    reviews_defaults: bool,
    /// Whether a question had to go without an answer.
    pub was_missed: bool,
    /// Whether the questions are the embedded starters', whose names can be checked as they are typed.
    pub checks_names: bool,
}

impl Person {
    pub fn new(ui: &Ui, flags: Vec<&'static str>, reviews_defaults: bool) -> Self {
        Self { is_present: ui.is_interactive(), flags, reviews_defaults, was_missed: false, checks_names: false }
    }

    /// A mistake that is found only after the last question costs every answer.
    fn check(&self, question: &Question, text: &str) -> Result<()> {
        let answer = question.parse(text)?;
        match question.name.as_str() {
            "base_domain" if self.checks_names => names::check_domain(text),
            "name_prefix" if self.checks_names => names::check_name("name prefix", text),
            "environment_names" if self.checks_names => names::check_environments(&answer.items()),
            _ => Ok(()),
        }
    }
}

impl Respondent for Person {
    fn ask(&mut self, question: &Question, default: Option<Answer>) -> Result<Answer> {
        let prompt = question.prompt.as_deref().unwrap_or(&question.name);
        let typed = match default {
            Some(default) if !self.is_present || !self.reviews_defaults => return Ok(default),
            None if !self.is_present => {
                self.was_missed = true;
                return Err(Error::new(format!("{} is required", self.spelling(&question.name)))
                    .help(format!("add it: {prompt}")));
            }
            _ if question.secret => {
                let input = dialoguer::Password::new().with_prompt(prompt).allow_empty_password(default.is_some());
                let default = default.map(|it| it.to_string()).unwrap_or_default();
                input.interact().map(|text| if text.is_empty() { default } else { text })
            }
            _ => {
                let choices = match question.choices.is_empty() {
                    true => String::new(),
                    false => format!(" ({})", question.choices.join(", ")),
                };
                let mut input = dialoguer::Input::<String>::new().with_prompt(format!("{prompt}{choices}"));
                if let Some(default) = default {
                    input = input.default(default.to_string());
                }
                input.validate_with(|text: &String| self.check(question, text).map_err(output::retry)).interact_text()
            }
        };
        question.parse(&typed.map_err(output::unanswered)?)
    }

    fn spelling(&self, name: &str) -> String {
        if self.flags.contains(&name) { format!("--{}", name.replace('_', "-")) } else { format!("--set {name}=VALUE") }
    }
}
