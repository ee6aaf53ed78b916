//! How sure the classifier is of each class.

use simulate::plot::{Chart, Curve};

/// `leads` holds, for each class, how far ahead the predicted class was on each of its rows: negative where
/// that was a mistake.
pub fn leads(classes: &[String], leads: Vec<Vec<f64>>, labelled: bool) -> Chart {
    let curve = |(name, mut leads): (&String, Vec<f64>)| {
        leads.sort_by(f64::total_cmp);
        let percentiles = (0..=100).filter(|_| !leads.is_empty());
        Curve::line(name, percentiles.map(|p| (p as f64, leads[p * (leads.len() - 1) / 100])))
    };
    let title = if labelled {
        "Rows by true class; below 0 is a mistake"
    } else {
        "Rows by predicted class"
    };
    Chart {
        title: title.into(),
        x_label: "Percentile of the class's rows".into(),
        y_label: "Lead in score".into(),
        curves: classes.iter().zip(leads).map(curve).collect(),
    }
}
