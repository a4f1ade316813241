//! The notation of signatures: `T (T, any intN*); void (T1)` is two of them.
//!
//! | Word | Meaning |
//! |---|---|
//! | `T` | Each type of the row's domain in turn |
//! | `iT`, `uT` | The signed and the unsigned integer of its shape |
//! | `wideT` | The integer of twice its width |
//! | `truthT` | What comparing gives: `int` for a scalar, and else `iT` |
//! | `atomicT` | Its atomic type |
//! | `T4`, `uT1`, `int2` | With that many lanes |
//! | `intN` | With as many lanes as `T` |
//! | `intC`, `floatD` | With a lane for each coordinate of the image `T`, or for each of its dimensions |
//! | `const global\|local T*` | One overload for each address space |
//! | `any`, `shared`, `own` | `generic`; without it, all but `constant`, `global\|local`, and `private` |
//! | `{1}` | What the name has in its pattern's first braces |

use smallvec::SmallVec;

use crate::{Access, Base, Feature, Pointer, Scalar, Space, Target, Type};

/// The result, and then the parameters.
pub type Types = SmallVec<[Type; 8]>;

/// The types of a signature, with `T` still open.
pub struct Signature(Vec<Template>);

struct Template {
    stem: Stem,
    lanes: Lanes,
    /// Empty if it is no pointer.
    pointers: SmallVec<[Pointer; 4]>,
}

#[derive(Clone, Copy)]
enum Stem {
    Fixed(Base),
    Same,
    Signed,
    Unsigned,
    Wide,
    Truth,
    Atomic,
}

#[derive(Clone, Copy)]
enum Lanes {
    Unchanged,
    Exactly(u8),
    OfT,
    Coordinates,
    Dimensions,
}

impl Signature {
    pub fn parse_all(text: &str, meanings: [&str; 4], target: &Target) -> Vec<Self> {
        let filled = |(part, place): (_, usize)| match place % 2 {
            0 => part,
            _ => meanings[str::parse::<usize>(part).expect("braces hold a number") - 1],
        };
        let text: String = text.split(['{', '}']).zip(0..).map(filled).collect();
        let parse = |signature: &str| {
            let types = signature.split(['(', ',', ')']).map(str::trim_ascii).filter(|text| !text.is_empty());
            Self(types.map(|text| Template::parse(text, target)).collect())
        };
        text.split(';').map(parse).collect()
    }

    /// Gives the signature for one `T`, in each mix of address spaces.
    pub fn instances(&self, t: Base) -> impl Iterator<Item = Types> {
        let count: usize = self.0.iter().map(|template| template.pointers.len().max(1)).product();
        (0..count).map(move |mut mix| {
            let instance = |template: &Template| {
                let spaces = template.pointers.len().max(1);
                let pointer = template.pointers.get(mix % spaces).copied();
                mix /= spaces;
                Type { base: template.base(t), pointer }
            };
            self.0.iter().map(instance).collect()
        })
    }
}

impl Template {
    fn parse(text: &str, target: &Target) -> Self {
        let (qualifiers, word) = text.trim_end_matches('*').rsplit_once(' ').unwrap_or(("", text));
        let (is_const, is_volatile) = (qualifiers.starts_with("const "), qualifiers.starts_with("volatile "));
        let names = qualifiers.rsplit(' ').next().unwrap_or_default().split_terminator('|');
        let spaces = names.flat_map(|name| spaces_named(name, target));
        let stem = word.trim_end_matches(|letter| matches!(letter, '0'..='9' | 'N' | 'C' | 'D'));
        let lanes = match &word[stem.len()..] {
            "" => Lanes::Unchanged,
            "N" => Lanes::OfT,
            "C" => Lanes::Coordinates,
            "D" => Lanes::Dimensions,
            digits => Lanes::Exactly(digits.parse().expect("a number of lanes")),
        };
        let pointers = spaces.map(|&space| Pointer { space, is_const, is_volatile }).collect();
        Self { stem: stem_named(stem, target), lanes, pointers }
    }

    fn base(&self, t: Base) -> Base {
        let (scalar, lanes) = t.number().unwrap_or((Scalar::Int, 1));
        let integer = |bits, is_signed| Base::Number(Scalar::integer(bits, is_signed), lanes);
        let base = match self.stem {
            Stem::Fixed(base) => base,
            Stem::Same => t,
            Stem::Truth if lanes == 1 => integer(32, true),
            Stem::Signed | Stem::Truth => integer(scalar.bits(), true),
            Stem::Unsigned => integer(scalar.bits(), false),
            Stem::Wide => integer(scalar.bits() * 2, scalar.is_signed()),
            Stem::Atomic => Base::Atomic(scalar),
        };
        let Base::Number(scalar, _) = base else { return base };
        let padded = |lanes| if lanes == 3 { 4 } else { lanes };
        match (self.lanes, t) {
            (Lanes::Exactly(lanes), _) => Base::Number(scalar, lanes),
            (Lanes::OfT, _) => Base::Number(scalar, lanes),
            (Lanes::Coordinates, Base::Image(image, _)) => Base::Number(scalar, padded(image.coordinates())),
            (Lanes::Dimensions, Base::Image(image, _)) => Base::Number(scalar, padded(image.dimensions())),
            _ => base,
        }
    }
}

fn stem_named(name: &str, target: &Target) -> Stem {
    Stem::Fixed(match name {
        "T" => return Stem::Same,
        "iT" => return Stem::Signed,
        "uT" => return Stem::Unsigned,
        "wideT" => return Stem::Wide,
        "truthT" => return Stem::Truth,
        "atomicT" => return Stem::Atomic,
        "void" => Base::Void,
        "size_t" => Base::Number(Scalar::integer(target.address_bits, false), 1),
        "atomic_flag" => Base::Atomic(Scalar::Int),
        "order" => Base::MemoryOrder,
        "scope" => Base::MemoryScope,
        "sampler_t" => Base::Sampler,
        "event_t" => Base::Event,
        "reserve_id_t" => Base::ReserveId,
        "read_pipe" => Base::Pipe(Access::ReadOnly),
        "write_pipe" => Base::Pipe(Access::WriteOnly),
        _ => Base::Number(Scalar::ALL.into_iter().find(|scalar| scalar.name() == name).expect("a type's name"), 1),
    })
}

fn spaces_named(name: &str, target: &Target) -> &'static [Space] {
    match name {
        "any" | "shared" | "own" if target.has(Feature::GenericAddressSpace) => &[Space::Generic],
        "any" => &[Space::Global, Space::Local, Space::Private],
        "shared" => &[Space::Global, Space::Local],
        "own" | "private" => &[Space::Private],
        "global" => &[Space::Global],
        "local" => &[Space::Local],
        "constant" => &[Space::Constant],
        "generic" => &[Space::Generic],
        _ => panic!("the table names no address space by `{name}`"),
    }
}
