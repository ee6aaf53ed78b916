//! Finds and cancels an echo, a frame at a time.

fn main() -> Result<(), echo::Error> {
    let mut state = 1u32;
    let mut noise = || {
        state = state.wrapping_mul(1664525).wrapping_add(1);
        state as f32 / 4e9 - 0.5
    };
    // The loudspeaker plays noise, and the microphone hears it 50 ms later.
    let far: Vec<f32> = (0..48_000).map(|_| noise()).collect();
    let microphone: Vec<f32> =
        (0..48_000).map(|n| if n < 800 { 0.0 } else { 0.5 * far[n - 800] }).collect();

    let mut canceller = echo::Canceller::new(16_000)?;
    let mut clean = [0.0; 160];
    for (far, microphone) in far.chunks(160).zip(microphone.chunks(160)) {
        canceller.process(far, microphone, &mut clean)?;
    }
    println!("{:?}", canceller.alignment());
    assert!(clean.iter().all(|sample| sample.abs() < 0.01));
    assert_eq!(canceller.alignment().map(|found| found.delay.round()), Some(800.0));
    Ok(())
}
