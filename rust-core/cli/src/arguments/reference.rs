//! Makes the manual's lists of commands and options, and holds the manual against them.

use clap::{Arg, CommandFactory};

use super::Arguments;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md");
const START: &str = "<!-- generated:options -->\n";
const END: &str = "<!-- /generated -->";

fn value_name(argument: &Arg) -> String {
    let own = argument.get_value_names().and_then(|names| names.first());
    own.map_or_else(|| argument.get_id().as_str().to_uppercase(), ToString::to_string)
}

/// Its line of the list, less the commands that have it.
fn described(option: &Arg) -> (String, String) {
    let mut name = format!("--{}", option.get_long().unwrap());
    let mut meaning = format!("{}.", option.get_help().unwrap());
    if option.get_action().takes_values() {
        name += &format!(" {}", value_name(option));
        let choices: Vec<_> =
            option.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        if !choices.is_empty() {
            meaning = format!("{}: {}.", option.get_help().unwrap(), choices.join(", "));
        }
        if let Some(default) = option.get_default_values().first() {
            meaning += &format!(" Default: `{}`.", default.display());
        }
    }
    (name, meaning)
}

fn lists() -> String {
    let root = Arguments::command();
    let mut text = String::new();
    let mut options: Vec<((String, String), Vec<&str>)> =
        root.get_arguments().map(|option| (described(option), vec!["all"])).collect();
    for command in root.get_subcommands() {
        let operands = command.get_positionals().map(|it| match it.is_required_set() {
            true => format!(" {}", value_name(it)),
            false => format!(" [{}]", value_name(it)),
        });
        let (name, operands) = (command.get_name(), operands.collect::<String>());
        text += &format!("- `erebus {name}{operands}`: {}.\n", command.get_about().unwrap());
        for option in command.get_arguments().filter(|it| !it.is_positional()).map(described) {
            match options.iter_mut().find(|(known, _)| *known == option) {
                Some((_, commands)) => commands.push(name),
                None => options.push((option, vec![name])),
            }
        }
    }
    text += "\nEach option is followed by the commands that take it.\n\n";
    options.sort();
    for ((name, meaning), commands) in options {
        text += &format!("- `{name}` ({}): {meaning}\n", commands.join(", "));
    }
    text
}

#[test]
fn the_manual_has_every_command_and_option() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (before, rest) = page.split_once(START).unwrap();
    let (listed, after) = rest.split_once(END).unwrap();
    match std::env::var_os("EREBUS_REWRITE") {
        Some(_) => std::fs::write(PAGE, [before, START, &lists(), END, after].concat()).unwrap(),
        None => assert_eq!(listed, lists(), "docs/reference.md is stale: run make reference"),
    }
}
