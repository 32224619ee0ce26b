//! A program in `good_lp`'s terms.

use std::ops::RangeInclusive;

use good_lp::{
    Constraint, Expression, ProblemVariables, ResolutionError, Solution, SolverModel, Variable,
    microlp, variable,
};
use mdp_core::{Error, ErrorKind, Result};

/// The simplex method sees every column times this. It lets a mass fall below 0 by a fixed amount,
/// which at a scale of 1 shows in an optimum's ninth digit.
const MAGNIFICATION: f64 = 1024.0;

fn magnified(bounds: &RangeInclusive<f64>, unit: f64) -> [f64; 2] {
    [bounds.start(), bounds.end()].map(|bound| bound / unit * MAGNIFICATION)
}

/// Numbered columns and the constraints on them.
#[derive(Default)]
pub(super) struct Model {
    problem: ProblemVariables,
    columns: Vec<Variable>,
    constraints: Vec<Constraint>,
}

impl Model {
    /// Adds a column, and returns its number.
    pub(super) fn column(&mut self, bounds: &RangeInclusive<f64>) -> usize {
        let [least, most] = magnified(bounds, 1.0);
        self.columns.push(self.problem.add(variable().min(least).max(most)));
        self.columns.len() - 1
    }

    /// The sum of `terms` over their largest coefficient, and that coefficient's size. The simplex
    /// method's tolerances are absolute, so it must not see the caller's units.
    fn scaled(&self, terms: impl Iterator<Item = (usize, f64)> + Clone) -> (Expression, f64) {
        let largest = terms.clone().fold(0.0, |most, term| term.1.abs().max(most));
        let unit = if largest > 0.0 { largest } else { 1.0 };
        (terms.map(|(column, value)| value / unit * self.columns[column]).sum(), unit)
    }

    pub(super) fn constrain(&mut self, terms: &[(usize, f64)], bounds: &RangeInclusive<f64>) {
        let (sum, unit) = self.scaled(terms.iter().copied());
        let [least, most] = magnified(bounds, unit);
        if least == most {
            return self.constraints.push(sum.eq(most));
        }
        self.constraints.extend(least.is_finite().then(|| sum.clone().geq(least)));
        self.constraints.extend(most.is_finite().then(|| sum.leq(most)));
    }

    /// Every column's value at an optimum. Columns past the end of `costs` are free of charge.
    pub(super) fn minimise(self, costs: &[f64]) -> Result<Vec<f64>> {
        let (objective, _) = self.scaled(costs.iter().copied().enumerate());
        let problem = self.problem.minimise(objective).using(microlp).with_all(self.constraints);
        let solution = problem.solve().map_err(failure)?;
        Ok(self.columns.iter().map(|&column| solution.value(column) / MAGNIFICATION).collect())
    }
}

fn failure(cause: ResolutionError) -> Error {
    match cause {
        ResolutionError::Infeasible => Error::new(
            ErrorKind::Infeasible,
            "no policy satisfies all the side constraints; loosen one of them",
        ),
        ResolutionError::Unbounded => Error::new(
            ErrorKind::Unbounded,
            "the objective has no least value; bound or constrain the extra variables",
        ),
        cause => Error::new(ErrorKind::Numerical, format!("the simplex method failed: {cause}")),
    }
}
