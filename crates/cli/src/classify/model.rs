//! The model file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use perceptron::Classifier;
use serde::{Deserialize, Serialize};

use crate::read::Column;

const FORMAT: &str = "liapunov-classifier";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Model {
    #[serde(flatten)]
    header: Header,
    pub label: Column,
    pub features: Vec<Column>,
    pub classes: Vec<String>,
    hyperplanes: Vec<Vec<f64>>,
}

impl Model {
    pub fn new(
        label: Column,
        features: Vec<Column>,
        classes: Vec<String>,
        classifier: &Classifier,
    ) -> Self {
        let header = Header { format: FORMAT.into(), version: VERSION };
        Self { header, label, features, classes, hyperplanes: classifier.hyperplanes().into() }
    }

    pub fn read(path: &Path) -> Result<(Self, Classifier)> {
        let read = || {
            let (bytes, foreign) =
                (std::fs::read(path)?, "this is not a model from `liapunov train`");
            let Header { format, version } = serde_json::from_slice(&bytes).context(foreign)?;
            ensure!(format == FORMAT, foreign);
            ensure!(
                version == VERSION,
                "the model has format version {version}, but this program reads {VERSION}"
            );
            let model: Self = serde_json::from_slice(&bytes)?;
            let classifier = Classifier::new(model.hyperplanes.clone())?;
            let sizes = [model.features.len(), model.classes.len()];
            let fits = sizes == [classifier.features(), classifier.classes()];
            ensure!(fits, "the hyperplanes do not fit the lists of features and classes");
            Ok((model, classifier))
        };
        read().with_context(|| path.display().to_string())
    }
}
