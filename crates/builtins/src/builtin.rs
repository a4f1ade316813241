//! From a name to its overloads.

use kferry_ir::{Builder, Id};
use smallvec::SmallVec;

use crate::call::Call;
use crate::families::ALL;
use crate::pattern::{Choices, Pattern};
use crate::row::Row;
use crate::signature::Signature;
use crate::{Access, Base, Feature, Standard, Target, Type};

/// The name of a built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Builtin {
    /// Its pattern's place in `INDEX`.
    place: u16,
    choices: Choices,
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Overload {
    pub result: Type,
    pub parameters: SmallVec<[Type; 6]>,
    pub special: Special,
    builtin: Builtin,
}

/// What a signature cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Special {
    None,
    /// More arguments may follow, promoted as in C.
    Variadic,
    /// The caller appends the size and the alignment of the pipe's packets, each a `uint`.
    Packet,
    /// The result points to what the argument points to.
    KeepsPointee,
}

impl Builtin {
    /// Finds it whether or not a target has it.
    pub fn named(name: &[u8]) -> Option<Self> {
        matches(name).next()
    }

    /// Every name, in alphabetical order.
    pub fn names() -> impl Iterator<Item = String> {
        let mut names: Vec<_> = INDEX.iter().flat_map(|entry| entry.pattern().names()).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter()
    }

    /// As OpenCL C spells it.
    pub fn name(self) -> String {
        self.entry().pattern().spell(self.choices)
    }

    /// Whether the target has any overload of it.
    pub fn is_in(self, target: &Target) -> bool {
        !self.overloads(target).is_empty()
    }

    /// Empty if the target lacks the function.
    #[doc(hidden)]
    pub fn overloads(self, target: &Target) -> Vec<Overload> {
        self.overloads_where(target, |_| true)
    }

    /// Those whose generic type, if they have one, `is_wanted`. Leaving out the others saves most of the time.
    #[doc(hidden)]
    pub fn overloads_where(self, target: &Target, is_wanted: impl Fn(Base) -> bool) -> Vec<Overload> {
        let mut overloads = Vec::new();
        for builtin in matches(self.name().as_bytes()).filter(|builtin| builtin.entry().row().is_in(target)) {
            builtin.add_overloads(target, &is_wanted, &mut overloads);
        }
        overloads.retain(|overload| overload.types().all(|ty| target.has_type(ty)));
        overloads
    }

    /// What a target needs in order to have it, such as `OpenCL C 2.0 or later and __opencl_c_pipes`.
    pub fn requirement(self) -> String {
        let row = self.entry().row();
        let mut overloads = Vec::new();
        self.add_overloads(&Target::default(), &|_| true, &mut overloads);
        let mut all_of = row.all_of.to_vec();
        for feature in overloads.iter().take(1).flat_map(Overload::types).flat_map(Type::features) {
            if !all_of.contains(&feature) {
                all_of.push(feature);
            }
        }
        let earliest_choice = row.one_of.iter().map(|feature| feature.since()).min();
        let since = all_of.iter().map(|feature| feature.since()).chain(earliest_choice).fold(row.since, Ord::max);
        let version = (since > Standard::Cl1_0).then(|| format!("OpenCL C {since} or later"));
        let choices: Vec<_> = row.one_of.iter().copied().map(Feature::name).collect();
        let choices = (!choices.is_empty()).then(|| format!("one of {}", choices.join(", ")));
        let features = all_of.iter().map(|feature| feature.name().to_owned());
        version.into_iter().chain(features).chain(choices).collect::<Vec<_>>().join(" and ")
    }

    /// Those of this one row.
    fn add_overloads(self, target: &Target, is_wanted: &dyn Fn(Base) -> bool, overloads: &mut Vec<Overload>) {
        let row = self.entry().row();
        let mut members = row.domain.members();
        members.retain(|&t| t == Base::Void || is_wanted(t));
        if members.is_empty() {
            return;
        }
        for signature in Signature::parse_all(row.signatures, self.meanings(), target) {
            overloads.extend(members.iter().flat_map(|&t| signature.instances(t)).map(|types| Overload {
                result: types[0],
                parameters: SmallVec::from_slice(&types[1..]),
                special: row.special,
                builtin: self,
            }));
        }
    }

    pub(crate) fn meanings(self) -> [&'static str; 4] {
        self.entry().pattern().meanings(self.choices)
    }

    fn entry(self) -> Entry {
        INDEX[usize::from(self.place)]
    }
}

impl Overload {
    /// Adds a call's code to the open function, and gives its value; for `void`, any id.
    ///
    /// The arguments have the parameters' types. The code may end in another block than it began in.
    pub fn lower(&self, builder: &mut Builder, arguments: &[Id]) -> Id {
        let ty = self.result.declare(builder);
        let call = Call { builtin: self.builtin, result: self.result, parameters: &self.parameters, ty, arguments };
        (self.builtin.entry().row().lower)(builder, &call)
    }

    pub fn name(&self) -> String {
        self.builtin.name()
    }

    /// Whether the result follows from the arguments alone, for one work-item.
    pub fn is_pure(&self) -> bool {
        let can_change =
            |ty: &Type| ty.pointer.is_some() || matches!(ty.base, Base::Pipe(_) | Base::Image(_, Access::ReadWrite));
        self.result != Type::VOID && !self.parameters.iter().any(can_change) && !self.is_convergent()
    }

    /// Whether the work-items of a group call it together.
    pub fn is_convergent(&self) -> bool {
        let name = self.name();
        name == "barrier" || (name.contains("group") && !name.starts_with("get_"))
    }

    /// Whether the last argument must be a constant, as the size of a cluster must.
    pub fn takes_constant_last(&self) -> bool {
        self.builtin.entry().row().takes_constant_last
    }

    fn types(&self) -> impl Iterator<Item = Type> {
        self.parameters.iter().copied().chain([self.result])
    }
}

/// Where a pattern stands in the table.
#[derive(Clone, Copy)]
struct Entry {
    first_letters: [u8; 3],
    family: u8,
    row: u8,
    length: u8,
    start: u16,
}

impl Entry {
    fn row(self) -> &'static Row {
        &ALL[usize::from(self.family)][usize::from(self.row)]
    }

    fn pattern(self) -> Pattern {
        Pattern(&self.row().names[self.start.into()..][..self.length.into()])
    }
}

/// Every pattern, listed by the compiler.
static INDEX: [Entry; list_patterns::<0>().1] = list_patterns().0;

/// The first `N` patterns, and the number of them all.
const fn list_patterns<const N: usize>() -> ([Entry; N], usize) {
    let mut entries = [Entry { first_letters: [0; 3], family: 0, row: 0, length: 0, start: 0 }; N];
    let (mut count, mut family, mut row, mut start) = (0, 0, 0, 0);
    while family < ALL.len() {
        let names = ALL[family][row].names.as_bytes();
        let mut end = start;
        while end < names.len() && names[end] != b' ' {
            end += 1;
        }
        if count < N {
            let first_letters = [names[start], names[start + 1], names[start + 2]];
            let length = (end - start) as u8;
            entries[count] = Entry { first_letters, family: family as u8, row: row as u8, length, start: start as u16 };
        }
        count += 1;
        (family, row, start) = match (end < names.len(), row + 1 < ALL[family].len()) {
            (true, _) => (family, row, end + 1),
            (false, true) => (family, row + 1, 0),
            (false, false) => (family + 1, 0, 0),
        };
    }
    (entries, count)
}

/// One for each row that has the name.
fn matches(name: &[u8]) -> impl Iterator<Item = Builtin> {
    let candidates = INDEX.iter().zip(0..).filter(|(entry, _)| name.first_chunk() == Some(&entry.first_letters));
    candidates.filter_map(|(entry, place)| Some(Builtin { place, choices: entry.pattern().matches(name)? }))
}
