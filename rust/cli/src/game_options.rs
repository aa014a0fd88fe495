//! The flags for the options that belong to one game, built from the readers' declarations.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;
use trackside_scene::{OptionKind, OptionSpec, OptionValues, Variant};

const INCLUDE: &str = "include";

#[derive(Default, PartialEq)]
pub struct GameOptions(pub OptionValues);

fn dashed(name: &str) -> String {
    name.replace('_', "-")
}

fn flag(name: &'static str, help: &str) -> Arg {
    Arg::new(name).long(dashed(name)).help(help.to_owned())
}

/// The option's own flag, then the shortcuts of its variants.
fn flags(spec: &'static OptionSpec) -> impl Iterator<Item = Arg> {
    let own = flag(spec.name, spec.help).hide_short_help(spec.advanced);
    let own = match spec.kind {
        OptionKind::Include => None,
        OptionKind::Switch => Some(own.action(ArgAction::SetTrue)),
        OptionKind::OneOf(variants) => {
            let value = |variant: &Variant| PossibleValue::new(dashed(variant.name)).help(variant.help);
            let values = PossibleValuesParser::new(variants.iter().map(value));
            let help = format!("{} [default: {}]", spec.help, dashed(variants[0].name));
            Some(own.value_name("WHICH").value_parser(values).ignore_case(true).help(help))
        }
    };
    let shortcut = |variant: &Variant| Some(flag(variant.shortcut?, variant.help).conflicts_with(spec.name));
    own.into_iter().chain(spec.variants().iter().filter_map(shortcut).map(|arg| arg.action(ArgAction::SetTrue)))
}

impl Args for GameOptions {
    fn augment_args(command: Command) -> Command {
        let optional = trackside_source::options().filter(|spec| matches!(spec.kind, OptionKind::Include));
        let include = flag(INCLUDE, "Add what is left out by default")
            .value_name("WHAT,...")
            .value_delimiter(',')
            .action(ArgAction::Append)
            .ignore_case(true)
            .value_parser(PossibleValuesParser::new(
                optional.map(|spec| PossibleValue::new(spec.name).help(spec.help)),
            ));
        command.arg(include).args(trackside_source::options().flat_map(flags))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn read(matches: &ArgMatches, values: &mut OptionValues) -> Result<(), String> {
    for name in matches.get_many::<String>(INCLUDE).into_iter().flatten() {
        trackside_source::include(values, name)?;
    }
    for spec in trackside_source::options() {
        let given: Option<Value> = match spec.kind {
            OptionKind::Include => None,
            OptionKind::Switch => matches.get_flag(spec.name).then_some(true.into()),
            OptionKind::OneOf(variants) => {
                let by_shortcut = variants.iter().find(|own| own.shortcut.is_some_and(|name| matches.get_flag(name)));
                let named = matches.get_one::<String>(spec.name).map(String::as_str);
                named.or(by_shortcut.map(|variant| variant.name)).map(Value::from)
            }
        };
        given.into_iter().try_for_each(|value| values.set(spec, value))?;
    }
    Ok(())
}

impl FromArgMatches for GameOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches).map(|()| options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        read(matches, &mut self.0).map_err(|cause| clap::Error::raw(ErrorKind::InvalidValue, cause))
    }
}
