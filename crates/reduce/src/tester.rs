/// The user's test. It must give the same verdict whenever it gets the same module.
pub trait Tester {
    /// What ends the reduction early.
    type Error;

    /// How many candidates it would like at once.
    fn width(&self) -> usize {
        1
    }

    /// Whether each is interesting. An error ends the reduction.
    fn test(&mut self, candidates: &[&[u32]]) -> Result<Vec<bool>, Self::Error>;

    /// Gets each interesting module that is the smallest so far.
    fn improved(&mut self, _words: &[u32], _progress: &Progress) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// How far a reduction has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being tried.
    pub pass: &'static str,
    /// How many verdicts have been used. Tests that ran ahead in vain do not count.
    pub steps: usize,
}
