//! Labels as people type them, numbered.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// The classes in order of first appearance, each under its first spelling.
#[derive(Default)]
pub struct Classes {
    pub names: Vec<String>,
    numbers: HashMap<String, usize>,
}

/// `1` and `1.0` are one class, and so are `Yes` and `yes.`. Single letters keep their case, as they may be
/// the very thing to recognise.
fn key(label: &str) -> String {
    let label: String = label.trim_end_matches('.').nfkc().collect();
    match label.parse::<f64>() {
        Ok(number) if number.abs() < 1e15 => (number + 0.0).to_string(),
        _ if label.chars().count() == 1 => label,
        _ => label.to_lowercase(),
    }
}

impl Classes {
    pub fn of(names: &[String]) -> Self {
        Self { names: names.into(), numbers: names.iter().map(|name| key(name)).zip(0..).collect() }
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.numbers.get(&key(label)).copied()
    }

    pub fn find_or_add(&mut self, label: String) -> usize {
        *self.numbers.entry(key(&label)).or_insert_with(|| {
            self.names.push(label);
            self.names.len() - 1
        })
    }

    /// In order of value or spelling, so that the order of the rows does not matter. `labels` follow.
    pub fn sorted(self, labels: &mut [usize]) -> Self {
        let mut names = self.names.clone();
        let value = |name: &str| name.parse().unwrap_or(f64::INFINITY);
        names.sort_by(|a, b| value(a).total_cmp(&value(b)).then_with(|| key(a).cmp(&key(b))));
        let sorted = Self::of(&names);
        let moves: Vec<usize> = self.names.iter().filter_map(|name| sorted.find(name)).collect();
        labels.iter_mut().for_each(|label| *label = moves[*label]);
        sorted
    }
}
