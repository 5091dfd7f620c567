module

/-! The arithmetic of signs, which the tactic and the kernel both run. -/

@[expose] public section

namespace Tiller

/-- What is known of how a number compares with zero. -/
inductive Sign where
  | neg | nonpos | zero | nonneg | pos | nonzero | unknown
  deriving DecidableEq, Inhabited

namespace Sign

/-- The sign of `-x`. -/
def flip : Sign → Sign
  | neg => pos | nonpos => nonneg | zero => zero | nonneg => nonpos | pos => neg
  | nonzero => nonzero | unknown => unknown

/-- The sign once zero is allowed too. -/
def orZero : Sign → Sign
  | neg => nonpos | nonpos => nonpos | zero => zero | nonneg => nonneg | pos => nonneg
  | nonzero => unknown | unknown => unknown

/-- The sign of `x + y`. -/
def add (s t : Sign) : Sign :=
  match s with
  | zero => t
  | pos => match t with | zero | nonneg | pos => pos | _ => unknown
  | neg => match t with | zero | nonpos | neg => neg | _ => unknown
  | nonneg => match t with | zero | nonneg => nonneg | pos => pos | _ => unknown
  | nonpos => match t with | zero | nonpos => nonpos | neg => neg | _ => unknown
  | nonzero => match t with | zero => nonzero | _ => unknown
  | unknown => unknown

/-- The sign of `x * y`. -/
def mul (s t : Sign) : Sign :=
  match s with
  | zero => zero
  | pos => t
  | neg => t.flip
  | nonneg => t.orZero
  | nonpos => t.flip.orZero
  | nonzero => match t with | zero => zero | neg | pos | nonzero => nonzero | _ => unknown
  | unknown => match t with | zero => zero | _ => unknown

/-- The sign of `x * x`. -/
def square : Sign → Sign
  | zero => zero | neg | pos | nonzero => pos | _ => nonneg

/-- The sign of `x ^ k`. -/
def pow (s : Sign) (k : Nat) : Sign :=
  bif k.beq 0 then pos else bif (k.mod 2).beq 0 then s.square else s

/-- Whether every number of sign `s` has sign `t`. -/
def implies (s t : Sign) : Bool :=
  match t with
  | unknown => true
  | pos => (s matches pos)
  | neg => (s matches neg)
  | zero => (s matches zero)
  | nonneg => (s matches zero | nonneg | pos)
  | nonpos => (s matches zero | nonpos | neg)
  | nonzero => (s matches neg | pos | nonzero)

/-- The sign of a number that has both signs. If no number has, it is `s`. -/
def meet (s t : Sign) : Sign :=
  bif t.implies s then t else
    match s, t with
    | nonneg, nonpos | nonpos, nonneg => zero
    | nonneg, nonzero | nonzero, nonneg => pos
    | nonpos, nonzero | nonzero, nonpos => neg
    | _, _ => s

/-- The sign of a number that does not have sign `s`. -/
def opposite : Sign → Sign
  | neg => nonneg | nonpos => pos | zero => nonzero | nonneg => neg | pos => nonpos
  | nonzero => zero | unknown => unknown

end Tiller.Sign
