//! Copying and comparing names. Nearly all are short, and a call to the C library would cost more
//! than the work.

pub const LENGTH: usize = 32;

/// Appends `pool[..length]`, by way of a copy of fixed size if the pool goes on that far.
#[inline(always)]
pub fn append(pool: &[u8], length: usize, out: &mut Vec<u8>) {
    match pool.first_chunk::<LENGTH>() {
        Some(padded) if length <= LENGTH => append_part(padded, length, out),
        _ => out.extend_from_slice(&pool[..length]),
    }
}

#[inline(always)]
pub fn append_part<const N: usize>(padded: &[u8; N], length: usize, out: &mut Vec<u8>) {
    let end = out.len() + length;
    out.extend_from_slice(padded);
    out.truncate(end);
}

#[inline(always)]
pub fn equal(left: &[u8], right: &[u8]) -> bool {
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }
    match left.len() {
        length if length != right.len() => false,
        4..8 => same_ends::<4>(left, right),
        8..16 => same_ends::<8>(left, right),
        16..=32 => same_ends::<16>(left, right),
        _ => left == right,
    }
}
