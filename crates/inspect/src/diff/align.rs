//! The longest common subsequence, by Hunt and Szymanski's method. A cap on the candidates bounds its time.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::limits::ALIGNMENT_CANDIDATES;

/// Gives pairs of places with equal items, rising on both sides.
pub fn align<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let head = old.iter().zip(new).take_while(|(one, other)| one == other).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(one, other)| one == other).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let middle = align_middle(&old[head..old_end], &new[head..new_end]);
    let middle = middle.into_iter().map(|(from, to)| (head + from, head + to));
    (0..head).zip(0..).chain(middle).chain((old_end..old.len()).zip(new_end..)).collect()
}

/// One pair of a subsequence, and which link comes before it.
struct Link {
    pair: (usize, usize),
    before: Option<usize>,
}

fn align_middle<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    // For each item: its places among the new, how often it is among the old, and how many of those have been met.
    let mut places = FxHashMap::<&T, (Vec<usize>, usize, usize)>::default();
    new.iter().enumerate().for_each(|(place, item)| places.entry(item).or_default().0.push(place));
    old.iter().for_each(|item| places.entry(item).or_default().1 += 1);
    // For each length, the last link of the subsequence that ends earliest.
    let (mut ends, mut links) = (Vec::<usize>::new(), Vec::<Link>::new());
    for (from, item) in old.iter().enumerate() {
        let Some((candidates, count, met)) = places.get_mut(item) else { continue };
        let centre = (*met as u64 * candidates.len() as u64 / *count as u64) as usize;
        *met += 1;
        let last = (centre.saturating_sub(ALIGNMENT_CANDIDATES / 2) + ALIGNMENT_CANDIDATES).min(candidates.len());
        for &to in candidates[last.saturating_sub(ALIGNMENT_CANDIDATES)..last].iter().rev() {
            let length = ends.partition_point(|&link| links[link].pair.1 < to);
            if length == ends.len() {
                ends.push(links.len());
            } else if links[ends[length]].pair.1 > to {
                ends[length] = links.len();
            } else {
                continue;
            }
            links.push(Link { pair: (from, to), before: length.checked_sub(1).map(|shorter| ends[shorter]) });
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&link| links[link].before);
    let mut pairs: Vec<_> = backwards.map(|link| links[link].pair).collect();
    pairs.reverse();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn longest(old: &[u8], new: &[u8]) -> usize {
        match (old, new) {
            ([one, old @ ..], [other, new @ ..]) if one == other => 1 + longest(old, new),
            ([_, shorter_old @ ..], [_, shorter_new @ ..]) => longest(shorter_old, new).max(longest(old, shorter_new)),
            _ => 0,
        }
    }

    #[test]
    fn short_sequences_get_the_longest_alignment() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [old, new] = [0; 2].map(|_| Vec::from_iter((0..random.usize(..9)).map(|_| random.u8(..3))));
            let pairs = align(&old, &new);
            assert_eq!(pairs.len(), longest(&old, &new), "{old:?} {new:?}");
            assert!(pairs.iter().all(|&(from, to)| old[from] == new[to]));
            assert!(pairs.is_sorted_by(|one, next| one.0 < next.0 && one.1 < next.1));
        }
    }
}
