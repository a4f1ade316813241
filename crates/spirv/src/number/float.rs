//! Floating-point literals of every width. Hexadecimal is the exact form: the exponent just past the
//! largest finite one holds infinity (`0x1p+128`) and the NaNs (`0x1.8p+128`).

use std::io::Write;

use super::integer::{self, parse_digits, print_signed};
use super::{Misfit, split_sign};
use crate::spec::FPEncoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Double,
    Single,
    Half,
    BFloat16,
    E5M2,
    E4M3,
    E3M2,
    E2M3,
    E2M1,
    /// A bare power of two, with no sign and no zero.
    E8M0,
    /// Two's complement sixty-fourths.
    MxInt8,
}

/// A sign, an exponent and a fraction, as in IEEE 754.
#[derive(Clone, Copy)]
struct Layout {
    exponent_bits: u32,
    fraction_bits: u32,
    /// The bits of the largest finite value.
    largest: u64,
    has_infinity: bool,
}

const fn ieee(exponent_bits: u32, fraction_bits: u32) -> Layout {
    let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
    Layout { exponent_bits, fraction_bits, largest: infinity - 1, has_infinity: true }
}

const fn finite(exponent_bits: u32, fraction_bits: u32, largest: u64) -> Layout {
    Layout { exponent_bits, fraction_bits, largest, has_infinity: false }
}

const SINGLE: Layout = ieee(8, 23);
const DOUBLE: Layout = ieee(11, 52);

/// `significand / 2^63 * 2^exponent`, where the significand is zero or has its top bit set.
#[derive(Clone, Copy)]
struct Binary {
    negative: bool,
    significand: u64,
    exponent: i64,
}

impl Format {
    pub fn of(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        match (width, encoding) {
            (64, None) => Some(Self::Double),
            (32, None) => Some(Self::Single),
            (16, None) => Some(Self::Half),
            _ => encoding.and_then(Self::encoded).filter(|format| format.1 == width).map(|format| format.0),
        }
    }

    /// The format that an encoding names, and its width.
    pub fn encoded(encoding: FPEncoding) -> Option<(Self, u32)> {
        Some(match encoding {
            FPEncoding::BFloat16KHR => (Self::BFloat16, 16),
            FPEncoding::Float8E5M2EXT => (Self::E5M2, 8),
            FPEncoding::Float8E4M3EXT => (Self::E4M3, 8),
            FPEncoding::Float6E3M2EXT => (Self::E3M2, 6),
            FPEncoding::Float6E2M3EXT => (Self::E2M3, 6),
            FPEncoding::Float4E2M1EXT => (Self::E2M1, 4),
            FPEncoding::Float8UnsignedE8M0EXT => (Self::E8M0, 8),
            FPEncoding::MXInt8EXT => (Self::MxInt8, 8),
            _ => return None,
        })
    }

    /// The friendly name of a type of this format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Double => "double",
            Self::Single => "float",
            Self::Half => "half",
            Self::BFloat16 => "bfloat16",
            Self::E5M2 => "fp8e5m2",
            Self::E4M3 => "fp8e4m3",
            Self::E3M2 => "fp6e3m2",
            Self::E2M3 => "fp6e2m3",
            Self::E2M1 => "fp4e2m1",
            Self::E8M0 => "fp8e8m0",
            Self::MxInt8 => "mxint8",
        }
    }

    /// The two formats that have no such layout are read and printed by way of a double.
    fn layout(self) -> Layout {
        match self {
            Self::Double | Self::E8M0 | Self::MxInt8 => DOUBLE,
            Self::Single => SINGLE,
            Self::Half => ieee(5, 10),
            Self::BFloat16 => ieee(8, 7),
            Self::E5M2 => ieee(5, 2),
            Self::E4M3 => finite(4, 3, 0x7E),
            Self::E3M2 => finite(3, 2, 0x1F),
            Self::E2M3 => finite(2, 3, 0x1F),
            Self::E2M1 => finite(2, 1, 0x7),
        }
    }

    pub fn parse(self, text: &[u8]) -> Result<u64, Misfit> {
        let bits = match split_sign(text) {
            (negative, [b'0', b'x' | b'X', digits @ ..]) => self.layout().encode_hex(parse_hex(negative, digits)?)?,
            (_, [b'0'..=b'9' | b'.', ..]) => self.layout().parse_decimal(text)?,
            _ => return Err(Misfit::Syntax),
        };
        let value = f64::from_bits(bits);
        match self {
            Self::E8M0 => (0..=255).find(|&byte| power_of_two(byte) == value).map(u64::from).ok_or(Misfit::Range),
            Self::MxInt8 => (0..=255).find(|&byte| sixty_fourths(byte) == value).map(u64::from).ok_or(Misfit::Range),
            _ => Ok(bits),
        }
    }

    pub fn print(self, bits: u64, out: &mut Vec<u8>) {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self {
            Self::Single if single.is_normal() || single == 0.0 => print_decimal(single.into(), 9, out),
            Self::Double if double.is_normal() || double == 0.0 => print_decimal(double, 17, out),
            Self::E8M0 => print_hex(DOUBLE.decode(power_of_two(bits as u8).to_bits()), out),
            Self::MxInt8 => print_hex(DOUBLE.decode(sixty_fourths(bits as u8).to_bits()), out),
            _ => print_hex(self.layout().decode(bits), out),
        }
    }
}

fn power_of_two(byte: u8) -> f64 {
    f64::from_bits((u64::from(byte) + 1023 - 127) << 52)
}

fn sixty_fourths(byte: u8) -> f64 {
    f64::from(byte as i8) / 64.0
}

impl Layout {
    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign(self, negative: bool) -> u64 {
        u64::from(negative) << (self.exponent_bits + self.fraction_bits)
    }

    fn decode(self, bits: u64) -> Binary {
        let fraction = bits & ((1 << self.fraction_bits) - 1);
        let biased = (bits >> self.fraction_bits) & ((1 << self.exponent_bits) - 1);
        let whole = fraction | u64::from(biased != 0) << self.fraction_bits;
        Binary::new(
            bits & self.sign(true) != 0,
            whole,
            biased.max(1) as i64 - self.bias() - i64::from(self.fraction_bits),
        )
    }

    /// The bits without the sign, rounded toward zero; `None` if the exponent field cannot hold it.
    fn magnitude(self, value: Binary) -> Option<u64> {
        let biased = value.exponent + self.bias();
        let whole = value.significand >> (63 - self.fraction_bits);
        match biased {
            _ if whole == 0 => Some(0),
            ..=0 => Some(whole >> (1 - biased).min(63)),
            _ => (biased < 1 << self.exponent_bits).then(|| whole + ((biased as u64 - 1) << self.fraction_bits)),
        }
    }

    fn encode_hex(self, value: Binary) -> Result<u64, Misfit> {
        let magnitude = self.magnitude(value).or(self.has_infinity.then_some(self.largest + 1));
        Ok(self.sign(value.negative) | magnitude.ok_or(Misfit::Range)?)
    }

    /// Narrow formats take the nearest single and round that toward zero, as SPIRV-Tools does.
    fn parse_decimal(self, text: &[u8]) -> Result<u64, Misfit> {
        let text = str::from_utf8(text).map_err(|_| Misfit::Syntax)?;
        let value =
            if self.fraction_bits > SINGLE.fraction_bits { text.parse() } else { text.parse::<f32>().map(f64::from) };
        let value = value.map_err(|_| Misfit::Syntax)?;
        let binary = DOUBLE.decode(value.to_bits());
        let limit = self.decode(self.largest);
        let in_range = binary.significand == 0
            || if self.has_infinity {
                binary.exponent <= limit.exponent
            } else {
                (binary.exponent, binary.significand) <= (limit.exponent, limit.significand)
            };
        Ok(self.sign(binary.negative) | self.magnitude(binary).filter(|_| in_range).ok_or(Misfit::Range)?)
    }
}

impl Binary {
    /// `whole * 2^scale`.
    fn new(negative: bool, whole: u64, scale: i64) -> Self {
        if whole == 0 {
            return Self { negative, significand: 0, exponent: 0 };
        }
        Self { negative, significand: whole << whole.leading_zeros(), exponent: scale + i64::from(whole.ilog2()) }
    }
}

/// Reads what follows `0x`. Digits beyond the sixtieth bit are dropped.
fn parse_hex(negative: bool, text: &[u8]) -> Result<Binary, Misfit> {
    let mark = text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'p')).ok_or(Misfit::Syntax)?;
    let (below_one, power) = split_sign(&text[mark + 1..]);
    let power = match parse_digits(power, 10) {
        Err(Misfit::Range) if power.iter().all(u8::is_ascii_digit) => 1 << 40,
        power => power?.min(1 << 40) as i64,
    };
    let (mut whole, mut scale, mut after_point) = (0u64, if below_one { -power } else { power }, false);
    for &byte in &text[..mark] {
        if byte == b'.' && !after_point {
            after_point = true;
            continue;
        }
        let digit = char::from(byte).to_digit(16).ok_or(Misfit::Syntax)?;
        if whole >> 60 == 0 {
            whole = whole << 4 | u64::from(digit);
        } else {
            scale += 4;
        }
        scale -= 4 * i64::from(after_point);
    }
    Ok(Binary::new(negative, whole, scale))
}

fn print_hex(value: Binary, out: &mut Vec<u8>) {
    out.extend(value.negative.then_some(b'-'));
    out.extend_from_slice(if value.significand == 0 { b"0x0" } else { b"0x1" });
    let mut fraction = value.significand << 1;
    out.extend((fraction != 0).then_some(b'.'));
    while fraction != 0 {
        out.push(b"0123456789abcdef"[(fraction >> 60) as usize]);
        fraction <<= 4;
    }
    out.extend_from_slice(if value.exponent < 0 { b"p" } else { b"p+" });
    print_signed(value.exponent, out);
}

/// C's `%.{precision}g`, made by rearranging Rust's `d.ddde-x` where it stands.
fn print_decimal(value: f64, precision: usize, out: &mut Vec<u8>) {
    out.extend(value.is_sign_negative().then_some(b'-'));
    // Whole numbers are common, and the standard library's slowest case.
    if f64::from(value.abs() as u32) == value.abs() && value.abs() < 1e9 {
        return integer::print(value.abs() as u64, out);
    }
    let start = out.len();
    let _ = write!(out, "{:.*e}", precision - 1, value.abs());
    let (below_one, exponent) = split_sign(&out[start + precision + ".e".len()..]);
    let exponent = parse_digits(exponent, 10).expect("the exponent is a number") as usize;
    out.truncate(start + precision + ".".len());
    let is_plain = exponent < if below_one { 5 } else { precision };
    if is_plain && below_one {
        out.splice(start..start + 2, b"0.000"[..=exponent].iter().copied().chain([out[start]]));
    } else if is_plain {
        out[start + 1..=start + 1 + exponent].rotate_left(1);
    }
    while out.pop_if(|digit| *digit == b'0').is_some() {}
    out.pop_if(|point| *point == b'.');
    if !is_plain {
        let _ = write!(out, "e{}{exponent:02}", if below_one { '-' } else { '+' });
    }
}
