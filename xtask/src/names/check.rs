//! The three rules that a row must keep.

use std::collections::HashMap;

use super::bindings::Bindings;
use super::exceptions::{Exceptions, Rule};
use super::rows::{CallRow, NameRow};

/// CUDA's prefixes and HIP's, as `fold` spells them. The first that fits is taken; NCCL's names keep theirs.
const PREFIXES: [(&str, &str); 6] = [
    ("cudadevattr", "hipdeviceattribute"),
    ("cuda", "hip"),
    ("cu", "hip"),
    ("nvrtc", "hiprtc"),
    ("nvtx", "roctx"),
    ("", ""),
];

#[derive(Default)]
pub struct Report {
    pub faults: Vec<String>,
    pub names: usize,
    pub excepted: usize,
    pub calls: usize,
}

pub struct Check<'a> {
    bindings: &'a Bindings,
    by_folded_name: HashMap<String, &'a str>,
    exceptions: Exceptions,
    report: Report,
}

impl<'a> Check<'a> {
    pub fn new(bindings: &'a Bindings, exceptions: Exceptions) -> Self {
        let by_folded_name = bindings.names().map(|name| (fold(name), name)).collect();
        Self { bindings, by_folded_name, exceptions, report: Report::default() }
    }

    pub fn name(&mut self, row: &NameRow) {
        // Bindings show no headers, namespaces or guards, and version macros are never renamed.
        let is_unseen = row.kind.starts_with("include") || row.kind == "namespace";
        if is_unseen || row.marks.iter().any(|mark| matches!(*mark, "guard" | "version")) {
            return;
        }
        self.report.names += 1;
        let name = row.name;
        let target = if row.target == "=" { name } else { row.target };
        if target == "-" {
            if let Some(like) = self.like_named(name) {
                self.breach(Rule::Unlike, name, format!("{name}: has no target, but the bindings declare {like}"));
            }
        } else if !self.bindings.declares(target) {
            let hint = self.by_folded_name.get(&fold(target)).map(|like| format!("; they have {like}"));
            let fault = format!("{name}: the bindings do not declare {target}{}", hint.unwrap_or_default());
            self.breach(Rule::Undeclared, target, fault);
        }
    }

    pub fn call(&mut self, row: &CallRow) {
        let only_warns = row.items == "$0.." && !row.warning.is_empty();
        if row.is_roc || only_warns {
            return;
        }
        self.report.calls += 1;
        let CallRow { name, target, items, .. } = row;
        let fault = match (arguments_passed(items, (*row.counts.end()).into()), self.bindings.parameters(target)) {
            (Some(passed), Some(declared)) if passed == declared => return,
            (Some(passed), Some(declared)) => format!("passes {passed} arguments, but {target} takes {declared}"),
            (None, _) => format!("`{items}` names an argument that the call does not have"),
            (_, None) => format!("the bindings declare no function {target}"),
        };
        self.report.faults.push(format!("{name}: {fault}"));
    }

    pub fn finish(mut self) -> Report {
        let unneeded = self.exceptions.unneeded().map(|name| format!("{name}: needs no exception any more"));
        self.report.faults.extend(unneeded);
        self.report
    }

    fn breach(&mut self, rule: Rule, name: &str, fault: String) {
        if self.exceptions.excuses(rule, name) {
            self.report.excepted += 1;
        } else {
            self.report.faults.push(fault);
        }
    }

    fn like_named(&self, cuda: &str) -> Option<&'a str> {
        let cuda = fold(cuda);
        let hip = PREFIXES.iter().find_map(|(from, to)| Some(format!("{to}{}", cuda.strip_prefix(from)?)))?;
        self.by_folded_name.get(&hip).copied()
    }
}

/// HIP often spells the driver API's `CU_SOME_NAME` as `hipSomeName`.
fn fold(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}

/// How many arguments `items` gives for a call that has `count`.
fn arguments_passed(items: &str, count: usize) -> Option<usize> {
    let position = |text: &str| text.strip_prefix('$')?.parse().ok().filter(|&position: &usize| position < count);
    let width = |item: &str| {
        let Some(start) = item.find('$') else { return Some(1) };
        match item[start..].split_once("..") {
            None => position(&item[start..]).map(|_| 1),
            Some((first, "")) => Some(count - position(first)?),
            Some((first, last)) => Some(position(last)?.checked_sub(position(first)?)? + 1),
        }
    };
    items.split(',').map(width).sum()
}

#[cfg(test)]
mod tests {
    use super::super::rows;
    use super::*;

    fn faults(names: &str, calls: &str, exceptions: &str) -> Vec<String> {
        let mut bindings = Bindings::default();
        bindings.read("cdef int hipHostMalloc(void ** p,size_t size,int flags) nogil\n    hipLimitStackSize");
        let mut check = Check::new(&bindings, Exceptions::parse(exceptions).unwrap());
        rows::names(&format!("[memory]\n{names}")).unwrap().iter().for_each(|row| check.name(row));
        rows::calls(calls).unwrap().iter().for_each(|row| check.call(row));
        check.finish().faults
    }

    #[test]
    fn sound_rows_pass() {
        let names = "cudaHostAlloc hipHostMalloc\ncudaOther -\nCUDA_H_ HIP_H guard\n[include]\ncuda.h hip/hip.h";
        let calls = "a hip 2 hipHostMalloc($0..$1, 0)\nb hip 2-3 hipHostMalloc(symbol:$0, $1..)\n\
                     c hip 1 hipHostMalloc($0..) | Add the rest.\nd roc 1 rocblas_other($0)";
        assert_eq!(faults(names, calls, ""), [""; 0]);
    }

    #[test]
    fn a_misspelt_target_fails() {
        let fault = "cudaHostAlloc: the bindings do not declare hipHostmalloc; they have hipHostMalloc";
        assert_eq!(faults("cudaHostAlloc hipHostmalloc", "", ""), [fault]);
    }

    #[test]
    fn an_overlooked_counterpart_fails() {
        let fault = "CU_LIMIT_STACK_SIZE: has no target, but the bindings declare hipLimitStackSize";
        assert_eq!(faults("CU_LIMIT_STACK_SIZE -", "", ""), [fault]);
    }

    #[test]
    fn a_call_that_does_not_fit_its_target_fails() {
        let calls = "a hip 2 hipHostMalloc($0..)\nb hip 2 hipHostMalloc($0..$2)\nc hip 1 hipOther($0)";
        let expected = [
            "a: passes 2 arguments, but hipHostMalloc takes 3",
            "b: `$0..$2` names an argument that the call does not have",
            "c: the bindings declare no function hipOther",
        ];
        assert_eq!(faults("", calls, ""), expected);
    }

    #[test]
    fn an_exception_holds_only_while_it_is_needed() {
        let exceptions = "undeclared: A macro.\n    HIP_PI\nunlike: Another meaning.\n    cuHostMalloc";
        assert_eq!(faults("CUDART_PI HIP_PI\ncuHostMalloc -", "", exceptions), [""; 0]);
        assert_eq!(faults("cuHostMalloc -", "", exceptions), ["HIP_PI: needs no exception any more"]);
    }

    #[test]
    fn an_exception_needs_a_reason() {
        assert!(Exceptions::parse("    HIP_PI").is_err());
        assert!(Exceptions::parse("undeclared:\n    HIP_PI").is_err());
    }
}
