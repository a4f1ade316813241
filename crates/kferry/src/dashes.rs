//! HIPIFY's flags take one dash or two. This gives each the spelling that clap reads.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Command, Parser};

pub fn normalize(command: &Command, arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments = arguments.into_iter();
    let mut normal = Vec::new();
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy();
        let body = text.strip_prefix("--").or(text.strip_prefix('-')).unwrap_or_default();
        if text == "--" {
            normal.push(argument);
            normal.extend(arguments.by_ref());
            break;
        } else if body.is_empty() {
            normal.push(argument);
            continue;
        }
        let (name, value) = body.split_once('=').map_or((body, None), |(name, value)| (name, Some(value)));
        // As in a compiler, a capital letter may run into its value: `-Iinclude`.
        let letter = name.chars().next().filter(|first| name.len() == 1 || first.is_ascii_uppercase());
        let short = command.get_arguments().find(|option| letter.is_some() && option.get_short() == letter);
        let option = short.or(command.get_arguments().find(|option| option.get_long() == Some(name)));
        let takes_value = option.is_some_and(|option| option.get_action().takes_values());
        let dashes = if short.is_some() || name == "h" { "-" } else { "--" };
        match value {
            Some("false" | "0") if option.is_some() && !takes_value => {}
            Some("true" | "1") if option.is_some() && !takes_value => normal.push(format!("{dashes}{name}").into()),
            // A value that is not UTF-8 keeps its bytes.
            _ if text.len() - body.len() == dashes.len() => normal.push(argument.clone()),
            _ if dashes == "--" => normal.push(OsString::from_iter(["-".into(), argument.clone()])),
            _ => normal.push(format!("-{body}").into()),
        }
        if takes_value && value.is_none() && (short.is_none() || name.len() == 1) {
            normal.extend(arguments.next());
        }
    }
    normal
}

/// Parses an alias's command line. Otherwise it prints the help, or the error with the peer's status 1.
pub fn parse<T: Parser>(arguments: Vec<OsString>) -> Result<T, ExitCode> {
    let command = T::command();
    let arguments = normalize(&command, arguments);
    let parsed = command.try_get_matches_from(arguments).and_then(|mut matches| T::from_arg_matches_mut(&mut matches));
    parsed.map_err(|error| {
        let _ = error.print();
        ExitCode::from(u8::from(error.use_stderr()))
    })
}
