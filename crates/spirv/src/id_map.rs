use std::collections::BTreeMap;

/// A value for each id, `T::default()` until it is set. Ids below a limit that follows the size of
/// the input index an array, so a huge id or a huge claimed bound costs no memory.
pub struct IdMap<T> {
    dense: Vec<T>,
    dense_limit: usize,
    sparse: BTreeMap<u32, T>,
}

impl<T: Copy + Default> IdMap<T> {
    pub fn new(dense_limit: usize) -> Self {
        Self { dense: Vec::new(), dense_limit, sparse: BTreeMap::new() }
    }

    #[inline]
    pub fn get(&self, id: u32) -> T {
        match self.dense.get(id as usize) {
            Some(&value) => value,
            None if self.sparse.is_empty() => T::default(),
            None => self.sparse.get(&id).copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn slot(&mut self, id: u32) -> &mut T {
        if (id as usize) < self.dense.len() { &mut self.dense[id as usize] } else { self.new_slot(id) }
    }

    #[cold]
    fn new_slot(&mut self, id: u32) -> &mut T {
        let index = id as usize;
        if index >= self.dense_limit {
            return self.sparse.entry(id).or_default();
        }
        self.dense.resize((index + 1024).min(self.dense_limit), T::default());
        &mut self.dense[index]
    }
}
