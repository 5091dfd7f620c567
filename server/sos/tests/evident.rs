//! Evident signs against Lean's: `llm_ineq` accepts each sum that the exact check does.
//! It needs `lake` on the path.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use rug::Rational;
use rug::ops::Pow;
use tiller_sos::{Claim, Derivation, Expr, Pending, Relation, Rule, Scope, Sign};

const SCOPES: u64 = 60;
/// The sums that Lean checks in each scope, out of those drawn.
const SUMS: usize = 4;
const DRAWS: usize = 200;
const VARIABLES: [&str; 3] = ["x", "y", "z"];
/// The strongest first.
const RELATIONS: [Relation; 4] =
    [Relation::Equal, Relation::Less, Relation::AtMost, Relation::Unequal];

/// Random facts that hold at one point, and random expressions that are made of them.
struct Sampler {
    rng: Rng,
    point: [Rational; 3],
    scope: Scope<Derivation>,
}

impl Sampler {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let point = [(); 3].map(|()| rng.i8(-2..=2).into());
        let mut sampler = Self { rng, point, scope: Scope::new(Vec::new()) };
        let mut facts = Vec::new();
        for i in 0..2 + seed % 4 {
            let term = sampler.expr(i as usize % 3);
            let term = sampler.scope.spelled(&term);
            let term = if sampler.value(&term) < 0 { term.negated() } else { term };
            let sign = Sign::of(&sampler.value(&term));
            let truths: Vec<_> = RELATIONS.into_iter().filter(|r| sign.implies(r.sign())).collect();
            let claim = Claim::about(term, sampler.rng.choice(truths).unwrap());
            let name = format!("h{i}").into();
            facts.push(Pending { name, claim, requires: None, is_defining: false });
            sampler.scope = Scope::new(facts.clone());
        }
        sampler
    }

    fn number(&mut self) -> Expr {
        Expr::number((self.rng.i8(-2..=3), self.rng.u8(1..=2)))
    }

    fn leaf(&mut self) -> Expr {
        let (v, fact) = (self.rng.usize(..3), self.rng.choice(&self.scope.known).cloned());
        match (self.rng.u8(..8), fact) {
            (0, _) => self.number(),
            (1 | 2, Some(fact)) => Expr::Fact(fact.name.clone()),
            (3, Some(fact)) => fact.claim.difference().times(&self.number()),
            // The same numerator, in another shape.
            (4, Some(fact)) => {
                let atoms: Vec<_> = (0..3).map(atom).collect();
                Expr::of_poly(&fact.value.numerator, &atoms)
            }
            _ => atom(v),
        }
    }

    fn expr(&mut self, depth: usize) -> Expr {
        if depth == 0 {
            return self.leaf();
        }
        let depths = [depth - 1, self.rng.usize(..depth)];
        let [a, b] = depths.map(|depth| self.expr(depth));
        match self.rng.u8(..8) {
            0 => a.pow(self.rng.u32(2..=4)),
            1 => a.minus(&b),
            2 => Expr::sum([a, b.pow(2), self.leaf()]),
            3 => Expr::sum([b, a]),
            4 => a.over(&b),
            5 => b.over(&a),
            _ => a.times(&b),
        }
    }

    fn value(&self, expr: &Expr) -> Rational {
        let mut parts = expr.children().iter().map(|part| self.value(part));
        match expr {
            Expr::Number(n) => n.clone(),
            Expr::Atom(v, _) => self.point[*v].clone(),
            Expr::Sum(_) => parts.sum(),
            Expr::Product(_) => parts.product(),
            Expr::Quotient(_) => parts.reduce(|a, b| if b == 0 { b } else { a / b }).unwrap(),
            Expr::Power(_, exponent) => parts.next().unwrap().pow(exponent),
            Expr::Fact(_) | Expr::Hole(_) => self.value(&self.scope.spelled(expr)),
        }
    }

    /// A random sum with the strongest claim that it establishes, if there is one.
    fn evident(&mut self) -> Option<(Claim, Expr)> {
        let depth = self.rng.usize(1..=3);
        let sum = self.expr(depth);
        let mut claims = RELATIONS.into_iter().flat_map(|relation| {
            [sum.clone(), sum.negated()]
                .map(|sum| (Claim::about(self.scope.spelled(&sum), relation), sum))
        });
        claims.find(|(claim, sum)| self.scope.establishes(sum, &claim.difference(), claim.relation))
    }

    fn example(&self, sum: &Expr, claim: &Claim) -> String {
        let known = self.scope.known.iter().map(|fact| (&fact.name, &fact.claim));
        let pending = self.scope.pending.iter().map(|fact| (&fact.name, &fact.claim));
        let mut facts: Vec<_> = known
            .chain(pending)
            .map(|(name, claim)| format!("({name} : {})", typed(claim)))
            .collect();
        facts.sort();
        format!("example (x y z : Rat) {} : {} := by llm_ineq {sum}", facts.join(" "), typed(claim))
    }
}

fn atom(v: usize) -> Expr {
    Expr::Atom(v, VARIABLES[v].into())
}

/// A claim with the types without which Lean would elaborate it slowly, or over `Nat`.
fn typed(claim: &Claim) -> String {
    fn exponents(expr: &Expr) -> Expr {
        let Expr::Power(base, exponent) = expr else { return expr.map(exponents) };
        Expr::Atom(0, format!("(({})^({exponent} : Nat))", exponents(base)).into())
    }
    let lhs = Expr::Atom(0, format!("({} : Rat)", exponents(&claim.lhs)).into());
    Claim { lhs, relation: claim.relation, rhs: exponents(&claim.rhs) }.to_string()
}

/// The derivation and all that it rests on.
fn steps(derivation: &Derivation) -> Vec<&Derivation> {
    let parts: Vec<_> = match &*derivation.rule {
        Rule::Leaf(_) => Vec::new(),
        Rule::Sum(parts) | Rule::Product(parts) => parts.iter().collect(),
        Rule::Quotient(parts) => parts.iter().collect(),
        Rule::Power(base, _) => vec![base],
        Rule::Multiple(m) => m.above.iter().chain(&m.below).chain([&m.before]).collect(),
    };
    parts.into_iter().flat_map(steps).chain([derivation]).collect()
}

#[test]
fn each_step_of_a_derivation_holds_where_the_facts_do() {
    let mut multiples = 0;
    for mut sampler in (0..SCOPES).map(Sampler::new) {
        for _ in 0..DRAWS {
            let expr = sampler.expr(3);
            let Ok(value) = sampler.scope.evaluate(&expr) else { continue };
            assert_eq!(value.trace.sign, value.sign, "{expr}");
            assert_eq!(sampler.value(&value.trace.expr()), sampler.value(&expr), "{expr}");
            for step in steps(&value.trace) {
                let size = sampler.value(&step.expr());
                assert!(Sign::of(&size).implies(step.sign), "{} in {expr}", step.expr());
                let Rule::Multiple(multiple) = &*step.rule else { continue };
                let [above, below] = [&multiple.above, &multiple.below]
                    .map(|factors| Expr::product(factors.iter().map(Derivation::expr)));
                let fact = Expr::Fact(multiple.fact.clone()).scaled(&multiple.ratio);
                assert_eq!(sampler.value(&fact.times(&above).over(&below)), size, "{expr}");
                multiples += 1;
            }
        }
    }
    assert!(multiples > 1000, "only {multiples} signs came from facts");
}

/// What Lean says of a file, in the library's own project.
fn messages(text: &str) -> String {
    let lake = |arguments: &[&str]| {
        let mut lake = Command::new("lake");
        lake.args(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../lean-lib"));
        lake.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("`lake` is on the path")
    };
    assert!(lake(&["build", "Tiller"]).wait_with_output().unwrap().status.success());
    let mut lean = lake(&["env", "lean", "--stdin", "-Dlinter.unusedVariables=false"]);
    lean.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = lean.wait_with_output().unwrap();
    assert!(output.status.success() || !output.stdout.is_empty(), "Lean did not run");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn lean_accepts_what_is_evident() {
    let mut lines = vec!["import Tiller".to_owned()];
    for mut sampler in (0..SCOPES).map(Sampler::new) {
        let sums: Vec<_> = (0..DRAWS).filter_map(|_| sampler.evident()).take(SUMS).collect();
        lines.extend(sums.iter().map(|(claim, sum)| sampler.example(sum, claim)));
    }
    assert_eq!(lines.len() - 1, SCOPES as usize * SUMS);
    let messages = messages(&lines.join("\n"));
    let is_refused = |number: &usize| messages.contains(&format!("<stdin>:{number}:"));
    let refused: Vec<_> = (1..=lines.len()).filter(is_refused).map(|n| &*lines[n - 1]).collect();
    assert!(messages.is_empty(), "{}\n{messages}", refused.join("\n"));
}
