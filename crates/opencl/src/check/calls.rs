//! Calls, and the choice among overloads. It ranks conversions as C++ does, and a scalar's widening to a vector last.

use kferry_base::Diagnostic;
use kferry_builtins::{Builtin, Feature, Scalar, Special, Standard};
use kferry_lex::preprocess::{Place, Symbol};
use smallvec::SmallVec;

use crate::front::{Checked, Failed, Front, lacks_feature};
use crate::tree::{Expr, Func, Node};
use crate::types::{CONST, Type, TypeKind, VOLATILE, space_holds};

/// What a call looks up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name {
    symbol: Symbol,
    /// A `__builtin_` stands for it, so it means the built-in, whatever the user has declared and whatever the version.
    is_forwarded: bool,
}

impl From<Symbol> for Name {
    fn from(symbol: Symbol) -> Self {
        Self { symbol, is_forwarded: false }
    }
}

/// The functions of one name.
#[derive(Default)]
pub struct Family {
    candidates: Vec<Candidate>,
    /// The built-in ones are among them, or a function of the user's that is not `overloadable` hides those.
    is_whole: bool,
}

#[derive(Clone)]
struct Candidate {
    callee: Callee,
    result: Type,
    parameters: SmallVec<[Type; 4]>,
    is_variadic: bool,
}

#[derive(Clone, Copy)]
enum Callee {
    Own(Func),
    BuiltIn(u32),
}

/// How well an argument fits. Between `EXACT` and `PROMOTION` it counts what a pointer gains.
type Rank = u8;
const EXACT: Rank = 0;
const PROMOTION: Rank = 10;
const CONVERSION: Rank = 20;
const WIDENING: Rank = 30;
/// From here on, C allows it with a warning. Such a candidate loses to any without.
const DUBIOUS: Rank = 40;

const SHOWN_CANDIDATES: usize = 5;

impl Front<'_> {
    pub fn add_to_family(&mut self, function: Func) {
        let signature = self.unit.signature(function);
        let parameters = signature.parameters.iter().map(|parameter| parameter.ty.plain()).collect();
        let family = self.families.entry(self.unit[function].name.into()).or_default();
        if !self.unit[function].attributes.is_overloadable {
            family.candidates.retain(|candidate| matches!(candidate.callee, Callee::Own(_)));
            family.is_whole = true;
        }
        // In front, so that it wins a tie with a built-in.
        family.candidates.insert(
            0,
            Candidate { callee: Callee::Own(function), result: signature.result, parameters, is_variadic: false },
        );
    }

    pub fn own_functions(&self, name: Symbol) -> impl Iterator<Item = Func> {
        let candidates = self.families.get(&name.into()).into_iter().flat_map(|family| &family.candidates);
        candidates
            .filter_map(|candidate| if let Callee::Own(function) = candidate.callee { Some(function) } else { None })
    }

    fn add_built_ins(&mut self, name: Name, family: &mut Family) {
        let mut target = self.target;
        if name.is_forwarded {
            target.standard = Standard::Cl3_0;
        }
        let builtin = Builtin::named(self.unit.symbols.text(name.symbol));
        for overload in builtin.into_iter().flat_map(|builtin| builtin.overloads(&target)) {
            family.candidates.push(Candidate {
                callee: Callee::BuiltIn(self.unit.overloads.len() as u32),
                result: self.unit.types.of_built_in(overload.result),
                parameters: overload.parameters.iter().map(|&ty| self.unit.types.of_built_in(ty)).collect(),
                is_variadic: overload.special == Special::Variadic,
            });
            self.unit.overloads.push(overload);
        }
        family.is_whole = true;
    }

    pub fn built_in_call(&mut self, name: &str, arguments: &[Expr], place: Place) -> Checked {
        let symbol = self.unit.symbols.intern(name.as_bytes());
        self.call(Name { symbol, is_forwarded: true }, arguments.into(), place)
    }

    pub fn call(&mut self, name: Name, mut arguments: SmallVec<[Expr; 8]>, place: Place) -> Checked {
        for argument in &mut arguments {
            *argument = self.value(*argument)?;
        }
        if !self.families.get(&name).is_some_and(|family| family.is_whole) {
            let mut family = self.families.remove(&name).unwrap_or_default();
            self.add_built_ins(name, &mut family);
            self.families.insert(name, family);
        }
        let candidates = &self.families[&name].candidates;
        let chosen = match &candidates[..] {
            [only] if only.parameters.len() == arguments.len() && matches!(only.callee, Callee::Own(_)) => Ok(only),
            _ => self.best(candidates, &arguments),
        };
        match chosen.cloned().map_err(|tied| tied.into_iter().cloned().collect::<Vec<_>>()) {
            Ok(candidate) => self.chosen_call(&candidate, arguments, place),
            Err(tied) => Err(self.report_no_choice(name, &arguments, &tied, place)),
        }
    }

    fn rank(&self, argument: Expr, parameter: Type) -> Option<Rank> {
        let (types, from) = (&self.unit.types, self.ty(argument));
        Some(match (types.kind(from), types.kind(parameter)) {
            _ if from.is(parameter) => EXACT,
            (TypeKind::Number(from, 1), TypeKind::Number(Scalar::Int, 1)) if from < Scalar::Int => PROMOTION,
            (TypeKind::Number(Scalar::Float, 1), TypeKind::Number(Scalar::Double, 1)) => PROMOTION,
            (TypeKind::Number(_, 1), TypeKind::Number(_, 1)) => CONVERSION,
            (TypeKind::Number(_, 1), TypeKind::Number(..)) => WIDENING,
            (TypeKind::Pointer(_), TypeKind::Number(Scalar::Bool, 1)) => CONVERSION + 1,
            (_, TypeKind::Pointer(_) | TypeKind::Event) if self.is_null(argument) => CONVERSION,
            (TypeKind::Number(..), TypeKind::Sampler) if from.is_integer() => CONVERSION,
            (TypeKind::Pipe(_, from), TypeKind::Pipe(packet, to)) if from == to && packet.is(Type::VOID) => EXACT,
            (TypeKind::Pointer(old), TypeKind::Pointer(new)) if space_holds(new.space, old.space) => {
                let [had, has] = [old, new].map(|ty| ty.qualifiers & (CONST | VOLATILE));
                let gained = (has & !had).count_ones() as u8 + 3 * u8::from(old.space != new.space);
                let base = match types.are_compatible(old, new) {
                    true if had & !has == 0 => EXACT,
                    true => DUBIOUS,
                    false if new.is(Type::VOID) || old.is(Type::VOID) => CONVERSION,
                    false => DUBIOUS + 10,
                };
                base + gained
            }
            _ => return None,
        })
    }

    fn ranks(&self, candidate: &Candidate, arguments: &[Expr]) -> Option<SmallVec<[Rank; 8]>> {
        let count = candidate.parameters.len();
        let takes_so_many = count == arguments.len() || (candidate.is_variadic && count < arguments.len());
        takes_so_many.then(|| {
            arguments.iter().zip(&candidate.parameters).map(|(&argument, &ty)| self.rank(argument, ty)).collect()
        })?
    }

    /// Otherwise it gives those that tie, which are none if nothing fits.
    fn best<'c>(&self, candidates: &'c [Candidate], arguments: &[Expr]) -> Result<&'c Candidate, Vec<&'c Candidate>> {
        let is_exact = |candidate: &&Candidate| {
            candidate.parameters.len() == arguments.len()
                && arguments.iter().zip(&candidate.parameters).all(|(&argument, &ty)| self.ty(argument).is(ty))
        };
        if let Some(exact) = candidates.iter().find(is_exact) {
            return Ok(exact);
        }
        let mut viable: Vec<_> =
            candidates.iter().filter_map(|candidate| Some((candidate, self.ranks(candidate, arguments)?))).collect();
        let doubt = |ranks: &[Rank]| ranks.iter().max().map_or(0, |&worst| worst.max(DUBIOUS - 1) / 10);
        let least_doubt = viable.iter().map(|found| doubt(&found.1)).min();
        viable.retain(|found| Some(doubt(&found.1)) == least_doubt);
        let is_no_worse =
            |first: &[Rank], second: &[Rank]| first.iter().zip(second).all(|(first, second)| first <= second);
        let beats = |first: &(&Candidate, SmallVec<[Rank; 8]>), second: &(&Candidate, SmallVec<[Rank; 8]>)| {
            is_no_worse(&first.1, &second.1) && (first.1 != second.1 || first.0.parameters == second.0.parameters)
        };
        let leader = viable
            .iter()
            .reduce(|leader, next| if beats(leader, next) || !beats(next, leader) { leader } else { next });
        match leader {
            Some(leader) if viable.iter().all(|other| beats(leader, other)) => Ok(leader.0),
            _ => Err(viable
                .iter()
                .filter(|found| leader.is_some_and(|leader| leader.1 == found.1 || !beats(leader, found)))
                .map(|found| found.0)
                .collect()),
        }
    }

    fn report_no_choice(&mut self, name: Name, arguments: &[Expr], tied: &[Candidate], place: Place) -> Failed {
        let (all, text) = (&self.families[&name].candidates, self.unit.text(name.symbol).into_owned());
        if let Some(builtin) = Builtin::named(text.as_bytes()).filter(|_| all.is_empty()) {
            return self.report(lacks_feature(format!("`{text}` needs {}", builtin.requirement())), place, Vec::new());
        }
        let call = self.unit.show_call(&text, arguments.iter().map(|&argument| self.ty(argument)));
        let (diagnostic, mut shown): (_, Vec<_>) = match tied {
            [] => {
                (Diagnostic::error("no-overload", format!("no function fits the call `{call}`")), all.iter().collect())
            }
            _ => {
                let diagnostic = Diagnostic::error(
                    "ambiguous-call",
                    format!("several functions fit the call `{call}` equally well"),
                );
                (
                    diagnostic.with_advice("Cast the arguments to the types of the one that you mean."),
                    tied.iter().collect(),
                )
            }
        };
        shown.sort_by_cached_key(|candidate| {
            let ranks = arguments
                .iter()
                .zip(&candidate.parameters)
                .map(|(&argument, &ty)| self.rank(argument, ty).map_or(100, usize::from));
            (candidate.parameters.len().abs_diff(arguments.len()), ranks.sum::<usize>())
        });
        let note = |candidate: &&Candidate| {
            let declaration = self.unit.show_call(&text, candidate.parameters.iter().copied());
            let place =
                if let Callee::Own(function) = candidate.callee { Some(self.unit[function].place) } else { None };
            (format!("candidate: {} {declaration}", self.show(candidate.result)), place)
        };
        let mut notes: Vec<_> = shown.iter().take(SHOWN_CANDIDATES).map(note).collect();
        if shown.len() > notes.len() {
            notes.push((format!("and {} more", shown.len() - notes.len()), None));
        }
        self.report(diagnostic, place, notes)
    }

    fn chosen_call(&mut self, candidate: &Candidate, mut arguments: SmallVec<[Expr; 8]>, place: Place) -> Checked {
        let given: SmallVec<[Type; 8]> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = match candidate.parameters.get(index) {
                Some(&ty) if matches!(self.unit.types.kind(ty), TypeKind::Pipe(packet, _) if packet.is(Type::VOID)) => {
                    *argument
                }
                Some(&ty) => self.assigned(*argument, ty, "pass")?,
                None => self.extra_argument(*argument)?,
            };
        }
        let result = candidate.result;
        match candidate.callee {
            Callee::BuiltIn(overload) => self.built_in(overload, result, arguments, &given, place),
            _ if !result.is(Type::VOID) && self.unit.types.size(result).is_none() => self.incomplete(result, place),
            Callee::Own(function) => {
                if let Some(body) = &self.body {
                    self.unit[body.function].calls.push((function, place));
                }
                let list = self.unit.add_list(&arguments);
                Ok(self.effect(Node::Call(function, list), result, place))
            }
        }
    }

    /// One that `printf` takes after its format.
    fn extra_argument(&mut self, value: Expr) -> Checked {
        let ty = self.ty(value);
        match ty.as_scalar() {
            Some(scalar) if scalar.is_float() => Ok(self.convert(
                value,
                Type::scalar(if self.target.has(Feature::Fp64) { Scalar::Double } else { Scalar::Float }),
            )),
            _ if ty.as_number().is_some() || self.unit.types.is_pointer(ty) => Ok(self.promoted(value)),
            _ => self.fail(self.unit[value].place, "operands", format!("a `{}` cannot be printed", self.show(ty))),
        }
    }

    /// `given` has the arguments' types from before they were converted.
    fn built_in(
        &mut self,
        index: u32,
        result: Type,
        mut arguments: SmallVec<[Expr; 8]>,
        given: &[Type],
        place: Place,
    ) -> Checked {
        let (overload, types) = (&self.unit.overloads[index as usize], &self.unit.types);
        let special = overload.special;
        if overload.takes_constant_last() && arguments.last().is_some_and(|&last| self.unit.constant(last).is_none()) {
            return self.fail(place, "not-constant", "the last argument must be known at compile time");
        }
        if let (Special::Packet, Some(TypeKind::Pipe(packet, _))) = (special, given.first().map(|&ty| types.kind(ty))) {
            if given
                .last()
                .and_then(|&ty| types.pointee(ty))
                .is_some_and(|pointee| !types.are_compatible(pointee, packet))
            {
                return self.fail(place, "operands", format!("this pipe needs a pointer to `{}`", self.show(packet)));
            }
            for bytes in [types.size(packet).unwrap_or(0), types.alignment(packet)] {
                arguments.push(self.small_constant(bytes.into(), Type::UINT, place));
            }
        }
        let list = self.unit.add_list(&arguments);
        let call = self.effect(Node::BuiltIn(index, list), result, place);
        let pointees = given.first().and_then(|&ty| self.unit.types.pointee(ty)).zip(self.unit.types.pointee(result));
        let Some((mut kept, new)) = pointees.filter(|_| special == Special::KeepsPointee) else { return Ok(call) };
        kept.space = new.space;
        let pointer = self.unit.types.pointer(kept);
        Ok(self.convert(call, pointer))
    }
}
