//! A row of the table: some names, their signatures, who has them, and their lowering.

use kferry_ir::{Builder, Id};

use crate::call::Call;
use crate::{Access, Base, Feature, Image, Scalar, Special, Standard, Target};

pub type Lowering = fn(&mut Builder, &Call) -> Id;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Patterns, with spaces between. Each starts with three plain letters.
    pub names: &'static str,
    /// In the notation of `signature.rs`.
    pub signatures: &'static str,
    pub lower: Lowering,
    pub domain: Domain,
    pub special: Special,
    pub takes_constant_last: bool,
    pub since: Standard,
    pub all_of: &'static [Feature],
    pub one_of: &'static [Feature],
}

/// What `T` stands for in a row's signatures.
#[derive(Clone, Copy, Debug)]
pub enum Domain {
    Unused,
    Numbers(&'static [Scalar], &'static [u8]),
    Images(fn(Image) -> bool, &'static [Access]),
}

pub const FLOATS: &[Scalar] = &[Scalar::Float, Scalar::Double, Scalar::Half];
pub const INTEGERS: &[Scalar] = NUMBERS.split_at(8).0;
pub const NUMBERS: &[Scalar] = Scalar::ALL.split_at(1).1;

pub const ANY_LANES: &[u8] = &[1, 2, 3, 4, 8, 16];
pub const SCALARS: &[u8] = &[1];
pub const VECTORS: &[u8] = ANY_LANES.split_at(1).1;

pub const fn row(names: &'static str, signatures: &'static str, lower: Lowering) -> Row {
    Row {
        names,
        signatures,
        lower,
        domain: Domain::Unused,
        special: Special::None,
        takes_constant_last: false,
        since: Standard::Cl1_0,
        all_of: &[],
        one_of: &[],
    }
}

impl Row {
    pub const fn over(self, scalars: &'static [Scalar], lanes: &'static [u8]) -> Self {
        Self { domain: Domain::Numbers(scalars, lanes), ..self }
    }

    pub const fn over_images(self, is_taken: fn(Image) -> bool, accesses: &'static [Access]) -> Self {
        Self { domain: Domain::Images(is_taken, accesses), ..self }
    }

    pub const fn special(self, special: Special) -> Self {
        Self { special, ..self }
    }

    pub const fn with_constant_last(self) -> Self {
        Self { takes_constant_last: true, ..self }
    }

    pub const fn since(self, since: Standard) -> Self {
        Self { since, ..self }
    }

    pub const fn needs(self, all_of: &'static [Feature]) -> Self {
        Self { all_of, ..self }
    }

    pub const fn needs_one_of(self, one_of: &'static [Feature]) -> Self {
        Self { one_of, ..self }
    }

    pub fn is_in(&self, target: &Target) -> bool {
        let has = |&feature: &Feature| target.has(feature);
        target.standard >= self.since
            && self.all_of.iter().all(has)
            && (self.one_of.is_empty() || self.one_of.iter().any(has))
    }
}

impl Domain {
    pub fn members(self) -> Vec<Base> {
        match self {
            Self::Unused => vec![Base::Void],
            Self::Numbers(scalars, lanes) => {
                scalars.iter().flat_map(|&scalar| lanes.iter().map(move |&lanes| Base::Number(scalar, lanes))).collect()
            }
            Self::Images(is_taken, accesses) => {
                let images = Image::ALL.iter().map(|known| known.0).filter(|&image| is_taken(image));
                images.flat_map(|image| accesses.iter().map(move |&access| Base::Image(image, access))).collect()
            }
        }
    }
}
