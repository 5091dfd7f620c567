//! `tiller conjecturer synth`.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::num::ParseIntError;
use std::ops::RangeInclusive;

use anyhow::{Context, anyhow};
use tiller_sos::synth::{Method, Recipe};

use crate::commands::values::named;

/// How pairs are made.
#[derive(clap::Args)]
pub struct Shape {
    /// Variables in a polynomial: a number or a range
    #[arg(long, default_value = "3-5", value_parser = range)]
    variables: RangeInclusive<usize>,
    /// The highest degree of a polynomial
    #[arg(long, default_value_t = 6)]
    degree: usize,
    /// Monomials that the squares are made of: a number or a range
    #[arg(long, default_value = "3-6", value_parser = range)]
    basis: RangeInclusive<usize>,
    /// The share of the Gram matrix's entries off its diagonal that are not zero
    #[arg(long, default_value_t = 0.4)]
    density: f64,
    /// The greatest size of a number that is drawn
    #[arg(long, default_value_t = 3)]
    coefficients: i32,
    /// The constructions of the Gram matrix to draw from
    #[arg(long, default_value = "shift,ldl,lmi,dd,sdd", value_delimiter = ',', value_parser = named::<Method>)]
    methods: Vec<Method>,
}

fn range(text: &str) -> Result<RangeInclusive<usize>, ParseIntError> {
    let (low, high) = text.split_once(['-', '–']).unwrap_or((text, text));
    Ok(low.parse()?..=high.parse()?)
}

impl Shape {
    pub fn recipe(self, seed: u64) -> anyhow::Result<Recipe> {
        let Self { variables, degree, basis, density, coefficients, methods } = self;
        let recipe = Recipe { variables, degree, basis, density, coefficients, methods, seed };
        recipe.fault().map_or(Ok(recipe), |fault| Err(anyhow!(fault)))
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// How many pairs to write to standard output
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The index of the first, for making a long list in parts
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// The same seed and options give the same pairs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    shape: Shape,
}

pub fn run(Arguments { count, first, seed, shape }: Arguments) -> anyhow::Result<()> {
    let recipe = shape.recipe(seed)?;
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = (first..first.saturating_add(count)).try_for_each(|index| {
        serde_json::to_writer(&mut out, &recipe.pair(index))?;
        writeln!(out)
    });
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the pairs"),
    }
}
