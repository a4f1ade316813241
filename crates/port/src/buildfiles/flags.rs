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

static ROWS: LazyLock<FxHashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows = FxHashMap::<_, Vec<_>>::default();
    for (section, left, hip, warning) in super::rows(include_str!("../../data/nvcc-flags.txt")) {
        let (names, value) = left.split_once(" =").map_or((left, None), |(names, value)| (names, Some(value)));
        for name in names.split(' ') {
            rows.entry(name).or_default().push(Row { section, value, hip, warning });
        }
    }
    rows
});

impl Row {
    pub fn takes_value(&self) -> bool {
        self.value.is_some()
    }

    fn fits(&self, value: Option<&str>) -> bool {
        match (self.value, value) {
            (Some("*"), _) | (None, _) => true,
            (Some(pattern), Some(value)) => {
                pattern.strip_suffix('*').map_or(pattern == value, |start| value.starts_with(start))
            }
            (Some(_), None) => false,
        }
    }
}

/// The row in one of the `sections` for a flag, which has its value `attached` or may have it as the `next` word.
pub fn find(flag: &str, attached: Option<&str>, next: Option<&str>, sections: &[&str]) -> Option<&'static Row> {
    let name = flag.strip_prefix('-')?;
    let name = name.strip_prefix('-').filter(|long| long.len() > 1).unwrap_or(name);
    ROWS.get(name)?.iter().find(|row| {
        sections.contains(&row.section) && (row.takes_value() || attached.is_none()) && row.fits(attached.or(next))
    })
}
