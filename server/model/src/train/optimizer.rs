//! Adam with gradient clipping. candle's own keeps its moments private, so it could not resume.

use candle_core::{Tensor, Var};

use crate::error::{Error, Result};

const DECAYS: [f64; 2] = [0.9, 0.98];
const EPSILON: f64 = 1e-8;
/// A longer gradient is scaled down to this length.
const CLIP: f64 = 1.0;

pub struct Adam {
    pub variables: Vec<Var>,
    /// The running means of each variable's gradient, and of its square.
    moments: Vec<[Var; 2]>,
    pub steps: i32,
}

impl Adam {
    pub fn new(variables: Vec<Var>) -> Result<Self> {
        let zeros = |like: &Var| Var::zeros(like.shape(), like.dtype(), like.device());
        let moments = variables.iter().map(|variable| Ok([zeros(variable)?, zeros(variable)?]));
        Ok(Self { moments: moments.collect::<Result<_>>()?, variables, steps: 0 })
    }

    pub fn update(&mut self, gradients: &[Tensor], learning_rate: f64) -> Result<()> {
        let squares: Vec<_> = gradients.iter().map(Tensor::sqr).collect::<Result<_, _>>()?;
        let sums: Vec<_> = squares.iter().map(Tensor::sum_all).collect::<Result<_, _>>()?;
        let length = f64::from(Tensor::stack(&sums, 0)?.sum_all()?.to_scalar::<f32>()?).sqrt();
        if !length.is_finite() {
            return Err(Error::Input("training diverged: lower the learning rate".into()));
        }
        let scale = CLIP / length.max(CLIP);
        self.steps += 1;
        let [first, second] = DECAYS;
        let [first_bias, second_bias] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        for (i, (variable, [mean, square])) in self.variables.iter().zip(&self.moments).enumerate()
        {
            let new = (&gradients[i] * ((1.0 - first) * scale))?;
            mean.set(&((mean.detach() * first)? + new)?)?;
            let new = (&squares[i] * ((1.0 - second) * scale * scale))?;
            square.set(&((square.detach() * second)? + new)?)?;
            let spread = square.detach().sqrt()?.affine(second_bias.sqrt().recip(), EPSILON)?;
            let change = ((mean.detach() / spread)? * (learning_rate / first_bias))?;
            variable.set(&(variable.detach() - change)?)?;
        }
        Ok(())
    }

    /// Every tensor that an update changes, by name.
    pub fn state(&self) -> impl Iterator<Item = (String, &Var)> {
        let each = self.variables.iter().zip(&self.moments).enumerate();
        each.flat_map(|(i, (value, [mean, square]))| {
            [("value", value), ("mean", mean), ("square", square)]
                .map(|(name, tensor)| (format!("{name}.{i}"), tensor))
        })
    }
}
