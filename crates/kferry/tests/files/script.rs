//! The text of a test script: commands, assertions written by the author, and recorded results.

use libtest_mimic::Failed;
use regex::Regex;

use crate::sandbox::Outcome;

pub struct Step<'a> {
    pub command: &'a str,
    /// The comments above the command, the command and its assertions; blessing keeps them.
    written: Vec<&'a str>,
}

pub fn parse(text: &str) -> Result<Vec<Step<'_>>, Failed> {
    let mut steps: Vec<Step> = Vec::new();
    let mut comments = Vec::new();
    for line in text.lines() {
        match (split(line), steps.last_mut()) {
            (("" | "#", _), _) => comments.push(line),
            (("$", command), _) => {
                comments.push(line);
                steps.push(Step { command, written: std::mem::take(&mut comments) });
            }
            (("<" | "+" | "-" | "!" | "=" | "~" | "?", _), Some(step)) => {
                step.written.append(&mut comments);
                step.written.push(line);
            }
            (("|" | "2|", _), Some(_)) => {}
            _ => return Err(format!("not a line of a script: {line}").into()),
        }
    }
    if steps.is_empty() { Err("the script has no command".into()) } else { Ok(steps) }
}

fn split(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap_or((line, ""))
}

impl Step<'_> {
    fn marked(&self, mark: &str) -> impl Iterator<Item = &str> {
        self.written.iter().map(|line| split(line)).filter(move |line| line.0 == mark).map(|line| line.1)
    }

    pub fn stdin(&self) -> String {
        self.marked("<").flat_map(|line| [line, "\n"]).collect()
    }

    pub fn check(&self, outcome: &Outcome) -> Result<(), Failed> {
        let (stdout, stderr) = (String::from_utf8_lossy(&outcome.stdout), String::from_utf8_lossy(&outcome.stderr));
        let fail =
            |what: &str| Err(format!("$ {}\nfails: {what}\nstdout:\n{stdout}\nstderr:\n{stderr}", self.command).into());
        let status = self.marked("?").next().unwrap_or("0");
        if outcome.status.to_string() != status {
            return fail(&format!("status {}, not {status}", outcome.status));
        }
        for line in &self.written {
            let holds = match split(line) {
                ("+", text) => stdout.contains(text),
                ("-", text) => !stdout.contains(text),
                ("!", pattern) => Regex::new(pattern)?.is_match(&stderr),
                ("=", _) => !stderr.contains("warning:"),
                _ => true,
            };
            if !holds {
                return fail(line);
            }
        }
        Ok(())
    }

    /// The step as it stands in a script that expects `outcome`.
    pub fn record(&self, outcome: &Outcome) -> Result<String, Failed> {
        let mut recorded = self.written.join("\n") + "\n";
        for (mark, stream) in [("|", &outcome.stdout), ("2|", &outcome.stderr)] {
            let mut text = String::from_utf8_lossy(stream).replace('\r', "␍");
            for pattern in self.marked("~") {
                text = Regex::new(pattern)?.replace_all(&text, "…").into_owned();
            }
            for line in text.lines() {
                recorded.extend([mark, if line.is_empty() { "" } else { " " }, line, "\n"]);
            }
        }
        Ok(recorded)
    }
}
