//! `liapunov._native`. The Python modules beside it give it contiguous arrays of the right type and shape.

mod batch;
mod beam;
mod calls;
mod echo;
mod filter;
mod radio;
mod studies;
mod systems;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        batch::{fit, margins, scores, solve},
        beam::{Beamformer, survey},
        echo::{Canceller, cancel_echo},
        filter::{Filter, methods},
        radio::{Equalizer, equalize},
        studies::{learning_curve, sparse_forecast},
        systems::{Notch, identify},
    };
}
