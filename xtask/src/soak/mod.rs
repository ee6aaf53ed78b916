//! `cargo xtask soak`: every streaming method through a long run of hazards, with a test of recovery after each few.

mod subjects;
mod world;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use simulate::{Random, power, reduction_db};

use subjects::{Heard, Subject};
use world::{HAZARDS, Weather, World};

/// The samples over which recovery is judged.
const PROBE: usize = 2000;

#[derive(clap::Args)]
pub struct Options {
    /// Runs only the methods whose names contain one of these
    names: Vec<String>,
    /// For each method and precision
    #[arg(long, default_value_t = 10_000_000)]
    samples: usize,
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u16).range(2..))]
    taps: u16,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Default)]
struct Record {
    samples: usize,
    recoveries: usize,
    /// The most samples that one took.
    slowest: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let mut subjects = subjects::all(options.taps.into())?;
    let is_named = |subject: &Subject| options.names.iter().any(|name| subject.name.contains(name));
    subjects.retain(|subject| options.names.is_empty() || is_named(subject));
    ensure!(!subjects.is_empty(), "no method matches {:?}", options.names);

    println!("method\tsamples\trecoveries\tslowest");
    let runs = subjects.len();
    let failed = |mut subject: Subject| {
        let result = soak(&mut subject, options);
        match &result {
            Ok(Record { samples, recoveries, slowest }) => {
                println!("{}\t{samples}\t{recoveries}\t{slowest}", subject.name);
            }
            Err(error) => println!("{}\tFAILED {error:#}", subject.name),
        }
        usize::from(result.is_err())
    };
    let failures: usize = subjects.into_par_iter().with_max_len(1).map(failed).sum();
    ensure!(failures == 0, "{failures} of {runs} runs failed");
    Ok(())
}

fn soak(subject: &mut Subject, options: &Options) -> Result<Record> {
    let mut world =
        World::new(Random::new(options.seed), options.taps.into(), subject.non_negative);
    let mut record = Record::default();
    while record.samples < options.samples {
        // Each episode has its own stream, so that all methods meet the same ones.
        world.random = Random::stream(options.seed, record.recoveries as u64);
        let (count, mut story) = (world.between(1.0, 6.0) as usize, Vec::new());
        for hazard in world.random.choose(&HAZARDS, count) {
            let len = world.between(10.0, 100_000.0) as usize;
            story.push((hazard, len));
            feed(subject, &mut world, hazard, len, &mut record)
                .with_context(|| format!("in episode {}, {story:?}", record.recoveries))?;
        }
        recover(subject, &mut world, &mut record)
            .with_context(|| format!("after episode {}, {story:?}", record.recoveries))?;
    }
    Ok(record)
}

/// Checks that a non-finite sample is refused, that no other is, and that all output is finite.
fn feed(
    subject: &mut Subject,
    world: &mut World,
    weather: Weather,
    len: usize,
    record: &mut Record,
) -> Result<Heard> {
    let stretch = world.stretch(weather, len);
    record.samples += stretch.input.len();
    match (subject.feed)(&stretch) {
        Err(_) if weather == Weather::NonFinite => Ok(Heard::default()),
        Ok(_) if weather == Weather::NonFinite => bail!("a non-finite sample was taken"),
        Ok(heard) if !power(&heard.after).is_finite() => bail!("the output is not finite"),
        result => result,
    }
}

fn recover(subject: &mut Subject, world: &mut World, record: &mut Record) -> Result<()> {
    let mut reached = 0.0;
    for taken in (PROBE..=subject.patience).step_by(PROBE) {
        let Heard { before, after } = feed(subject, world, Weather::Calm, PROBE, record)?;
        reached = reduction_db(&before, &after);
        if reached > subject.goal_db {
            (record.recoveries, record.slowest) =
                (record.recoveries + 1, record.slowest.max(taken));
            return Ok(());
        }
    }
    bail!("only {reached:.1} dB after {} calm samples", subject.patience)
}
