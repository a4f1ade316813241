//! The table of nvcc's flags, `data/nvcc-flags.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub struct Row {
    section: &'static str,
    /// Absent for a flag that takes no value.
    value: Option<&'static str>,
    pub hip: &'static str,
    pub warning: Option<&'static str>,
}

const TABLE: &str = include_str!("../../data/nvcc-flags.txt");

static ROWS: LazyLock<FxHashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows = FxHashMap::<_, Vec<_>>::default();
    for (section, left, hip, warning) in super::rows(TABLE) {
        let (names, value) = left.split_once(" =").map_or((left, None), |(names, value)| (names, Some(value)));
        for name in names.split(' ') {
            rows.entry(name).or_default().push(Row { section, value, hip, warning });
        }
    }
    rows
});

static SAME: LazyLock<Vec<&str>> =
    LazyLock::new(|| super::rows(TABLE).filter(|row| row.0 == "same").flat_map(|row| row.1.split(' ')).collect());

impl Row {
    pub fn takes_value(&self) -> bool {
        self.value.is_some()
    }

    fn fits(&self, value: Option<&str>) -> bool {
        self.value.is_none_or(|pattern| matches(pattern, value.unwrap_or_default()))
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == text, |start| text.starts_with(start))
}

/// Whether hipcc takes a flag as it is written.
pub fn is_same(flag: &str) -> bool {
    SAME.iter().any(|pattern| matches(pattern, flag))
}

/// The row in one of the `sections` for a flag, which has its value `attached` or may have it as the `next` word.
pub fn find(flag: &str, attached: Option<&str>, next: Option<&str>, sections: &[&str]) -> Option<&'static Row> {
    let name = flag.strip_prefix('-')?;
    let name = name.strip_prefix('-').filter(|long| long.len() > 1 || *long == "x").unwrap_or(name);
    // `-t8` is `--threads 8`.
    let is_thread_count = name.strip_prefix('t').is_some_and(|count| count.parse::<u32>().is_ok());
    ROWS.get(if is_thread_count { "t0" } else { name })?.iter().find(|row| {
        sections.contains(&row.section) && (row.takes_value() || attached.is_none()) && row.fits(attached.or(next))
    })
}
