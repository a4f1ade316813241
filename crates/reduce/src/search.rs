//! Finds which of a list of changes can be made, in few tests.
//!
//! It goes through the list once, and tries the next group of changes on top of those that have been accepted. If a
//! group fails, halving finds the first change in it that must be left out. So `k` such changes among `n` take about
//! `k log(n/k)` tests. It is a plain value, so that a copy can be run ahead on guessed verdicts.

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed,
    Failed,
    /// The changes changed nothing, so they pass, but say nothing about how bold to be.
    Idle,
}

/// What to expect of a list.
#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    /// All its changes will probably pass.
    All,
    /// All but one or two.
    AllButFew,
    /// Hardly any.
    Few,
}

#[derive(Clone)]
pub struct Search {
    count: usize,
    outlook: Outlook,
    /// The changes before this one are settled.
    next: usize,
    /// Those of them that are left out, in order.
    refused: Vec<usize>,
    /// From `next` up to here, some change is believed to fail.
    suspects_end: Option<usize>,
    group_size: usize,
}

impl Search {
    pub fn new(count: usize, outlook: Outlook) -> Self {
        // One place past the end stands for the case that none fails.
        let suspects_end = (outlook == Outlook::AllButFew).then_some(count + 1);
        let group_size = if outlook == Outlook::Few { 1 } else { count };
        Self { count, outlook, next: 0, refused: Vec::new(), suspects_end, group_size }
    }

    pub fn is_done(&self) -> bool {
        self.next >= self.count
    }

    fn group_end(&self) -> usize {
        self.count.min(self.next + self.suspects_end.map_or(self.group_size, |end| (end - self.next) / 2))
    }

    /// The changes to try now, those that have been accepted too. When it is done, only those.
    pub fn chosen(&self) -> impl Iterator<Item = usize> {
        (0..self.group_end()).filter(|change| self.refused.binary_search(change).is_err())
    }

    pub fn expects_failure(&self) -> bool {
        self.suspects_end.is_none() && self.group_size == 1
    }

    pub fn refused(&self) -> &[usize] {
        &self.refused
    }

    pub fn advance(&mut self, verdict: Verdict) {
        let end = self.group_end();
        match verdict {
            Verdict::Failed => self.suspects_end = Some(end),
            Verdict::Passed if self.suspects_end.is_none() => {
                (self.next, self.group_size) = (end, self.count.min(2 * self.group_size));
            }
            _ => self.next = end,
        }
        if self.suspects_end == Some(self.next + 1) && !self.is_done() {
            let gap = self.next - self.refused.last().map_or(0, |last| last + 1);
            self.refused.push(self.next);
            (self.next, self.suspects_end) = (self.next + 1, None);
            self.group_size = match self.outlook {
                Outlook::Few => gap.min(self.group_size / 2).max(1),
                _ if self.refused.len() <= 2 => self.count,
                _ => gap.midpoint(self.next / self.refused.len()).max(1),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the number of tests.
    fn find(count: usize, needed: &[usize], outlook: Outlook) -> usize {
        let (mut search, mut tests) = (Search::new(count, outlook), 0);
        while !search.is_done() {
            let fails = search.chosen().any(|change| needed.contains(&change));
            search.advance(if fails { Verdict::Failed } else { Verdict::Passed });
            tests += 1;
        }
        assert_eq!(search.refused(), needed);
        assert_eq!(search.chosen().count(), count - needed.len());
        tests
    }

    #[test]
    fn just_what_is_needed_is_refused() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (count, one_in) = (random.usize(..60), random.usize(1..40));
            let needed: Vec<usize> = (0..count).filter(|_| random.usize(..one_in) == 0).collect();
            for outlook in [Outlook::All, Outlook::AllButFew, Outlook::Few] {
                assert!(find(count, &needed, outlook) <= 2 * count + 8);
            }
        }
    }

    #[test]
    fn one_among_a_thousand_takes_eleven_tests() {
        assert!((0..1000).step_by(7).all(|needed| find(1000, &[needed], Outlook::AllButFew) <= 11));
    }
}
