//! Builds a filter that is chosen at run time.

use catalog::{MethodName, Parameters, Sample};

fn main() -> Result<(), catalog::Error> {
    let parameters =
        Parameters { method: MethodName::Nlms, step_size: Some(1.0), ..Default::default() };
    let mut filter = f64::filter(1.into(), &parameters)?;
    filter.process(&[2.0], &[1.0], &mut [0.0])?;
    println!("taps {:?}, saved in {} bytes", filter.taps(), filter.save()?.len());
    assert_eq!(filter.taps(), [0.5]);
    Ok(())
}
