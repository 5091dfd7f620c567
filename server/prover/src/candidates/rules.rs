//! Every cost of the search, in one table.
//!
//! A cost is roughly minus the logarithm of a chance to help for each unit of time. A candidate
//! costs its rule's `cost`, plus `slope` times its own doubt, which grows with its rank among the
//! rule's candidates. The goals that it leaves start at `after`, plus the same.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// It counts only if it closes the goal.
    Closes,
    /// It loses nothing, so the goals that it leaves take the place of the one it ran on.
    Safe,
    Risky,
}

#[derive(Debug, Clone, Copy)]
pub struct Costs {
    pub kind: Kind,
    pub cost: f32,
    pub slope: f32,
    pub after: f32,
}

macro_rules! rules {
    ($($rule:ident $kind:ident $cost:literal, $slope:literal, $after:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Rule { $($rule),* }

        impl Rule {
            pub fn costs(self) -> Costs {
                match self {
                    $(Self::$rule => Costs { kind: Kind::$kind, cost: $cost, slope: $slope, after: $after }),*
                }
            }
        }
    };
}

rules! {
    // rule, kind, cost, slope, after
    Naming                   Safe    0.00, 0.55, 0.00;
    Rfl                      Closes -0.30, 0.55, 0.00;
    AcRfl                    Closes  2.50, 0.55, 0.00;
    Assumption               Closes -0.20, 0.55, 0.00;
    Contradiction            Closes  1.50, 0.55, 0.00;
    Simp                     Risky   0.00, 0.55, 0.30;
    SimpAll                  Risky   0.30, 0.55, 0.51;
    SimpHypotheses           Risky   0.90, 0.55, 0.93;
    Omega                    Closes  0.20, 0.55, 0.00;
    Decide                   Closes  0.10, 0.55, 0.00;
    DecideKernel             Closes  0.60, 0.55, 0.00;
    DecideRevert             Closes  1.60, 0.55, 0.00;
    Grind                    Closes  0.80, 0.55, 0.00;
    Linarith                 Closes  0.40, 0.55, 0.00;
    NormNum                  Risky   0.50, 0.55, 0.65;
    Positivity               Closes  0.60, 0.55, 0.00;
    Ring                     Closes  0.50, 0.55, 0.00;
    FunProp                  Closes  0.70, 0.55, 0.00;
    Nlinarith                Closes  1.50, 0.55, 0.00;
    Abel                     Closes  1.90, 0.55, 0.00;
    Group                    Risky   2.30, 0.55, 1.91;
    Aesop                    Closes  1.80, 0.55, 0.00;
    Tauto                    Closes  2.00, 0.55, 0.00;
    FieldSimp                Risky   2.00, 0.55, 1.70;
    Gcongr                   Risky   2.20, 0.55, 1.84;
    RingNf                   Risky   2.60, 0.55, 2.12;
    SimpOwnDefinition        Risky   0.90, 0.55, 0.93;
    SimpDefinition           Risky   1.70, 0.55, 1.49;
    UnfoldOwn                Risky   1.90, 0.55, 1.63;
    Unfold                   Risky   2.70, 0.55, 2.19;
    SimpOwnDefinitions       Risky   1.00, 0.55, 1.00;
    SimpDefinitions          Risky   2.00, 0.55, 1.70;
    GrindOwnDefinitions      Closes  1.60, 0.55, 0.00;
    GrindDefinitions         Closes  2.60, 0.55, 0.00;
    Intro                    Safe    0.40, 0.55, 0.00;
    IntroNot                 Risky   1.00, 0.55, 1.00;
    IntroUnfolding           Risky   1.90, 0.55, 1.63;
    SplitAnd                 Safe    1.00, 0.55, 0.00;
    SplitIff                 Risky   1.40, 0.55, 1.28;
    Constructor              Risky   1.80, 0.55, 1.56;
    Side                     Risky   2.00, 0.55, 1.70;
    Witness                  Risky   1.60, 0.40, 1.42;
    WitnessByRfl             Closes  1.50, 0.55, 0.00;
    WitnessUnknown           Risky   3.00, 0.55, 2.40;
    Ext                      Risky   1.60, 0.55, 1.42;
    ExtOfType                Risky   2.20, 0.55, 1.84;
    Funext                   Risky   1.00, 0.55, 1.00;
    Congr                    Risky   2.40, 0.55, 1.98;
    Split                    Risky   0.90, 0.55, 0.93;
    SplitAt                  Risky   1.60, 0.55, 1.42;
    CasesOnTerm              Risky   2.20, 0.55, 1.84;
    FunInductionOwn          Risky   1.60, 0.55, 1.42;
    FunInduction             Risky   2.80, 0.55, 2.26;
    Subst                    Safe    1.00, 0.55, 0.00;
    RewriteByHypothesis      Risky   2.00, 0.55, 1.70;
    RewriteBackByHypothesis  Risky   2.60, 0.55, 2.12;
    ObtainAnd                Risky   1.60, 0.55, 1.42;
    ObtainExists             Safe    1.10, 0.55, 0.00;
    CasesOr                  Risky   1.40, 0.55, 1.28;
    ApplyHypothesis          Risky   1.80, 0.55, 1.56;
    RewriteByUniversal       Risky   2.20, 0.55, 1.84;
    CasesHypothesis          Risky   2.40, 0.55, 1.98;
    InductionHypothesis      Risky   2.20, 0.55, 1.84;
    SimpaHypothesis          Closes  2.80, 0.55, 0.00;
    ObtainVariable           Risky   2.20, 0.55, 1.84;
    Induction                Risky   1.40, 0.55, 1.28;
    InductionGeneralizing    Risky   1.70, 0.55, 1.49;
    CasesRecursive           Risky   2.00, 0.55, 1.70;
    Cases                    Risky   1.40, 0.55, 1.28;
    Unwrap                   Risky   1.10, 0.55, 1.07;
    UnwrapLoosely            Risky   1.90, 0.55, 1.63;
    SimpOnlyUniversal        Risky   1.20, 0.55, 1.14;
    Instances                Risky   1.40, 0.55, 1.28;
    Residues                 Risky   1.80, 0.55, 1.56;
    SimpResidues             Risky   1.80, 0.55, 1.56;
    KnownRemainders          Risky   1.40, 0.55, 1.28;
    PowerBound               Risky   2.00, 0.55, 1.70;
    PowerPeriod              Risky   1.50, 0.55, 1.35;
    ToNatural                Risky   2.20, 0.55, 1.84;
    IntervalCases            Risky   1.80, 0.55, 1.56;
    Enumeration              Risky   2.00, 0.55, 1.70;
    NormCast                 Risky   2.00, 0.55, 1.70;
    PushCast                 Risky   2.20, 0.55, 1.84;
    ApplyPremise             Risky   0.80, 0.55, 0.86;
    SimpPremise              Risky   1.00, 0.55, 1.00;
    RewritePremise           Risky   1.10, 0.55, 1.20;
    RewritePremiseAt         Risky   2.20, 0.55, 1.84;
    RewriteSimpLemma         Risky   1.90, 0.55, 1.80;
    RewriteBack              Risky   1.50, 0.55, 1.50;
    SimpBack                 Risky   2.20, 0.55, 1.84;
    Forward                  Risky   1.60, 0.55, 1.50;
    SimpaPremise             Closes  2.20, 0.55, 0.00;
    SimpPremises             Risky   1.20, 0.55, 1.14;
    GrindPremises            Closes  1.30, 0.55, 0.00;
    GrindRewrites            Closes  2.20, 0.55, 0.00;
    Bound                    Closes  2.00, 0.55, 0.00;
    Order                    Closes  2.20, 0.55, 0.00;
    InductionLine            Closes  1.30, 0.55, 0.00;
    FunInductionLine         Closes  1.40, 0.55, 0.00;
    CasesLine                Closes  1.60, 0.55, 0.00;
    ExtLine                  Closes  1.50, 0.55, 0.00;
    Eliminate                Risky   1.70, 0.55, 1.49;
    FilterUpwards            Risky   0.80, 0.55, 0.60;
    BoundByHypothesis        Risky   2.00, 0.55, 1.70;
    ByContradiction          Risky   2.60, 0.55, 2.30;
    Contrapose               Risky   2.20, 0.55, 2.00;
    LinarithInstances        Closes  1.00, 0.55, 0.00;
    NlinarithInstances       Closes  2.20, 0.55, 0.00;
    OmegaInstances           Closes  1.60, 0.55, 0.00;
    GrindInstances           Closes  1.70, 0.55, 0.00;
    SimpaInstance            Closes  1.70, 0.55, 0.00;
    BoundByInstance          Risky   2.00, 0.55, 1.70;
    AnalogousProof           Risky   0.50, 0.35, 0.60;
    SimilarProof             Risky   0.80, 0.35, 0.80;
    SiblingProof             Risky   0.80, 0.35, 0.90;
    SimilarStep              Risky   1.10, 0.35, 1.00;
    ApplyGeneric             Risky   2.00, 0.55, 2.20;
    SimpaForward             Closes  1.30, 0.55, 0.00;
    IntroMember              Risky   1.00, 0.55, 0.80;
    ObtainUnfolding          Risky   1.60, 0.55, 1.30;
    UnfoldLocals             Risky   1.00, 0.55, 0.80;
    AssumptionModCast        Closes  1.20, 0.55, 0.00;
    Certificate              Closes  0.00, 0.15, 0.00;
    Model                    Risky   0.00, 1.00, 0.30;
}

/// Finding the premises of a goal.
pub const PREMISES: f32 = 0.9;
/// Finding instances of hypotheses and premises at a goal's terms.
pub const INSTANCES: f32 = 1.4;
/// Reading the proofs of theorems that are like the root.
pub const BORROWING: f32 = 0.85;
/// Looking for a goal's certificate.
pub const CERTIFICATE: f32 = 1.5;
/// The model is asked about the root when the search has come this far without it.
pub const MODEL: f32 = 1.0;
/// Each retry of work that ran out of time, with four times as much.
pub const RETRY: f32 = 1.8;
/// A goal's other work, once a safe step has replaced the goal.
pub const SUPERSEDED: f32 = 0.8;
/// A goal that follows a solved sibling is that much nearer to a proof.
pub const SIBLING: f32 = -0.5;
/// Goals that hold metavariables, or that must be solved together.
pub const UNKNOWNS: f32 = 1.0;
/// Times the logarithm of how much a step has grown its goal.
pub const GROWTH: f32 = 0.5;
/// Times the logarithm of how much slower than usual a tactic has been in this search.
pub const SLOWNESS: f32 = 0.7;
