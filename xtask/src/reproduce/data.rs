//! The data sets of chapter 4.

use std::path::Path;

use anyhow::{Context, Result};
use perceptron::RowMatrix;

pub const IRIS_CREDIT: &str = "The iris measurements were published by R. A. Fisher in 1936, and come here from \
    the crate linfa-datasets.";
pub const IRIS_CLASSES: [&str; 3] = ["setosa", "versicolor", "virginica"];

/// Two classes.
pub struct Set {
    pub features: RowMatrix<'static, f64>,
    pub positive: Vec<bool>,
}

/// The petal length and width of two species.
pub fn iris([first, second]: [usize; 2]) -> Result<Set> {
    let (all, mut values, mut positive) = (linfa_datasets::iris(), Vec::new(), Vec::new());
    for (row, &class) in all.records.rows().into_iter().zip(&all.targets) {
        if class == first || class == second {
            values.extend([row[2], row[3]]);
            positive.push(class == first);
        }
    }
    Ok(Set { features: RowMatrix::dense(2, values)?, positive })
}

pub fn xor() -> Result<Set> {
    let features = RowMatrix::dense(2, vec![0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0])?;
    Ok(Set { features, positive: vec![false, false, true, true] })
}

/// A CSV file with a heading, and the class in its last column.
pub fn read(path: &Path) -> Result<Set> {
    let read = || -> Result<Set> {
        let (mut reader, mut values, mut labels) =
            (csv::Reader::from_path(path)?, Vec::new(), Vec::new());
        let columns = reader.headers()?.len().saturating_sub(1);
        for record in reader.records() {
            let record = record?;
            for cell in record.iter().take(columns) {
                values.push(
                    cell.trim()
                        .parse()
                        .with_context(|| format!("{cell:?} in row {}", labels.len() + 1))?,
                );
            }
            labels.push(record[columns].to_owned());
        }
        let positive = labels.iter().map(|label| *label == labels[0]).collect();
        Ok(Set { features: RowMatrix::dense(columns, values)?, positive })
    };
    read().with_context(|| path.display().to_string())
}
