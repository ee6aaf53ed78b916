//! The plot of `liapunov filter`.

use adaptive::{Real, Scalar};
use simulate::plot::{Chart, Curve};

use crate::curve::LearningCurve;
use crate::format::Layout;

pub fn charts<T: Scalar>(curve: &LearningCurve, taps: &[T], layout: Layout) -> [Chart; 2] {
    let title = format!("Learning curve: {:.1} dB of reduction", curve.reduction_db());
    let learning = curve.chart(title, ["error", "desired"], layout.rate);

    let mut curves = Vec::new();
    for channel in 0..layout.channels {
        let name =
            if layout.channels > 1 { format!("channel {}", channel + 1) } else { "taps".into() };
        let taps = || taps[channel..].iter().step_by(layout.channels);
        let real = taps().map(|tap| tap.re().wide());
        if T::IS_COMPLEX {
            curves.push(Curve::indexed(format!("{name}, real"), real));
            curves.push(Curve::indexed(format!("{name}, imag"), taps().map(|tap| tap.im().wide())));
        } else {
            curves.push(Curve::indexed(name, real));
        }
    }
    let (title, x_label, y_label) = ("Final taps".into(), "Delay (samples)".into(), "Gain".into());
    [learning, Chart { title, x_label, y_label, curves }]
}
