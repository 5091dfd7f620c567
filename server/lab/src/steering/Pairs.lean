/-!
Proofs from which tiller builds steering vectors. A comment and the tactic below it make a pair,
whose goal Lean supplies. The proofs are model-written, and the thoughts are model-labelled.

Each theorem stands alone, between blank lines. Its place in the file decides whether it is held
out, so add new ones at the end.
-/

example (p q : Prop) (h : p ∧ q) : q ∧ p := by
  -- The hypothesis is a conjunction, so take it apart.
  obtain ⟨hp, hq⟩ := h
  -- Both parts are now at hand, in the other order.
  exact ⟨hq, hp⟩

example (p q : Prop) : p ∧ q → p := by
  -- Assume the conjunction on the left of the arrow.
  intro h
  -- The goal is the first half of h.
  exact h.1

example (p q : Prop) (h : p ∨ q) : q ∨ p := by
  -- We do not know which side of h holds, so treat each in turn.
  rcases h with hp | hq
  -- Here p holds, which is the right disjunct.
  exact Or.inr hp
  -- Here q holds, which is the left disjunct.
  exact Or.inl hq

example (p q r : Prop) (f : p → q) (g : q → r) : p → r := by
  -- To prove an implication, suppose that p is true.
  intro hp
  -- By g it is enough to show q.
  apply g
  -- Feed the proof of p to f.
  exact f hp

example (p : Prop) (hp : p) : ¬¬p := by
  -- A negation is an implication to False, so assume that p fails.
  intro hn
  -- That assumption contradicts hp.
  contradiction

example (p q : Prop) (f : p → q) (hn : ¬q) : ¬p := by
  -- Suppose p, and aim for a contradiction.
  intro hp
  -- Since q is false, proving q will give False.
  apply hn
  -- The implication f turns p into q.
  exact f hp

example (p : Prop) (h : False) : p := by
  -- Anything follows from a proof of False.
  exact h.elim

example (p q : Prop) (hp : p) : p ∨ q := by
  -- We know p, so choose the left side.
  left
  -- This is exactly one of the hypotheses.
  assumption

example (p q : Prop) (hq : q) : p ∨ q := by
  -- Only q is known, so go for the right disjunct.
  right
  -- The hypothesis hq states the goal.
  exact hq

example (p q : Prop) (h : p ↔ q) (hq : q) : p := by
  -- The equivalence lets us replace p by q.
  rw [h]
  -- What is left is already assumed.
  assumption

example (p : Prop) : p ∧ True ↔ p := by
  -- An equivalence needs both directions.
  constructor
  -- From the conjunction, keep its first part.
  exact And.left
  -- Assume p for the converse.
  intro hp
  -- Pair p with the trivial proof of True.
  exact ⟨hp, trivial⟩

example (p q r : Prop) (h : p ∧ q ∧ r) : r := by
  -- The last part of the nested conjunction is the goal.
  exact h.2.2

example (p q : Prop) (hp : p) (hq : q) : p ∧ q ∧ p := by
  -- Split the conjunction and prove each half.
  constructor
  -- The first half is a hypothesis.
  exact hp
  -- Build the remaining pair from the two hypotheses.
  exact ⟨hq, hp⟩

example (p q : Prop) (h : ¬(p ∨ q)) : ¬p := by
  -- Assume p in order to refute it.
  intro hp
  -- The disjunction is false, so establishing it is absurd.
  apply h
  -- Its left side is our assumption.
  exact Or.inl hp

example (p : Prop) (h : ¬¬p) : p := by
  -- Removing a double negation takes an argument by contradiction.
  apply Classical.byContradiction
  -- The negation of p leads to False by h.
  exact h

example (p q : Prop) (f : p → q) (g : ¬p → q) : q := by
  -- Either p holds or it does not, and both cases are covered.
  by_cases hp : p
  -- When p holds, f applies.
  exact f hp
  -- When p fails, g applies.
  exact g hp

example (p q r : Prop) (h : p → q → r) : q → p → r := by
  -- Bring both premises into the context.
  intro hq hp
  -- Give h its arguments in the order that it expects.
  exact h hp hq

example (p q : Prop) (hp : p) (hn : ¬p) : q := by
  -- The hypotheses say both p and not p.
  contradiction

example (p q : Prop) (h : p ↔ q) : q ↔ p := by
  -- Equivalence is symmetric.
  exact h.symm

example (p q r : Prop) (h : p ∧ (q ∨ r)) : (p ∧ q) ∨ (p ∧ r) := by
  -- Unpack the conjunction and split on the disjunction inside it.
  rcases h with ⟨hp, hq | hr⟩
  -- With q, the first alternative holds.
  exact Or.inl ⟨hp, hq⟩
  -- With r, the second alternative holds.
  exact Or.inr ⟨hp, hr⟩

example (a b : Nat) : a + b = b + a := by
  -- Addition of natural numbers is commutative.
  rw [Nat.add_comm]

example (n : Nat) : n + 0 = n := by
  -- Adding zero changes nothing, by definition.
  rfl

example (a b : Nat) (h : a < b) : a + 1 ≤ b := by
  -- This is linear arithmetic on natural numbers.
  omega

example (a b c : Nat) (h₁ : a ≤ b) (h₂ : b ≤ c) : a ≤ c := by
  -- Chain the two inequalities by transitivity.
  exact Nat.le_trans h₁ h₂

example (n : Nat) : n * 1 = n := by
  -- Multiplying by one simplifies away.
  simp

example : 12 * 12 = 144 := by
  -- Both sides are numerals, so just compute.
  decide

example (x y : Nat) (h : x = y) : y = x := by
  -- Swap the two sides of the goal.
  symm
  -- Now it is the hypothesis h.
  exact h

example (x y : Nat) (h : x = 3) (k : y = x + 2) : y = 5 := by
  -- Substitute the known value of x everywhere.
  subst h
  -- The hypothesis k now computes to the goal.
  exact k

example (n : Nat) : 0 + n = n := by
  -- Addition recurses on its second argument, so use induction on n.
  induction n
  -- The base case is a computation.
  rfl
  -- The step is a linear identity.
  omega

example (a b c : Nat) : a * (b + c) = a * c + a * b := by
  -- Distribute the product over the sum.
  rw [Nat.mul_add]
  -- The same two terms stand in the other order.
  exact Nat.add_comm _ _

example (n : Nat) (h : n ≠ 0) : 0 < n := by
  -- A natural number that is not zero is positive.
  omega

example : ∃ n : Nat, n + 3 = 7 := by
  -- Four is the number that works.
  refine ⟨4, ?_⟩
  -- The equation holds by evaluation.
  rfl

example (n : Nat) : ∃ m, n < m := by
  -- The successor of n is a larger number.
  exact ⟨n + 1, Nat.lt_succ_self n⟩

example (n : Nat) (h : ∃ k, n = 2 * k) : n % 2 = 0 := by
  -- Name the half of n that the hypothesis provides.
  obtain ⟨k, hk⟩ := h
  -- Remainders by a constant are within linear arithmetic.
  omega

example : ∀ n : Nat, n ≤ n + 5 := by
  -- Fix an arbitrary number.
  intro n
  -- Adding to a number never makes it smaller.
  exact Nat.le_add_right n 5

example (a b : Nat) (h : a + 2 = b + 2) : a = b := by
  -- Cancel the constant on both sides.
  omega

example (n : Nat) : n - n = 0 := by
  -- A number minus itself simplifies to zero.
  simp

example (a b : Nat) : max a b = max b a := by
  -- Linear arithmetic can split on which number is larger.
  omega

example (a b : Nat) : a ∣ a * b := by
  -- The other factor is the witness of divisibility.
  exact ⟨b, rfl⟩

example (a b c : Nat) (h : a ∣ b) : a ∣ b * c := by
  -- Write b as a multiple of a.
  obtain ⟨k, rfl⟩ := h
  -- The cofactor is the product of k and c.
  refine ⟨k * c, ?_⟩
  -- Only the brackets differ.
  rw [Nat.mul_assoc]

example (n : Nat) (h : n < 0) : False := by
  -- No natural number is below zero.
  omega

example (n : Nat) : n = 0 ∨ ∃ m, n = m + 1 := by
  -- A natural number is zero or a successor.
  rcases n with _ | m
  -- For zero, the left side holds.
  exact Or.inl rfl
  -- For a successor, its predecessor is the witness.
  exact Or.inr ⟨m, rfl⟩

example (a b : Nat) (h₁ : a ≤ b) (h₂ : b ≤ a) : a = b := by
  -- Equality follows from the two inequalities by antisymmetry.
  apply Nat.le_antisymm
  -- The first bound is given.
  exact h₁
  -- So is the second.
  assumption

example (n : Nat) : 0 < 2 ^ n := by
  -- A power of a positive base is positive.
  apply Nat.pow_pos
  -- It remains to check that two is positive.
  decide

example (n : Nat) : 2 ^ (n + 1) = 2 * 2 ^ n := by
  -- Peel one factor off the power.
  rw [Nat.pow_succ]
  -- The two factors commute.
  exact Nat.mul_comm _ _

example (a b : Nat) (h : a ≤ b) : a * a ≤ b * b := by
  -- Multiply the inequality by itself.
  exact Nat.mul_le_mul h h

example (n : Nat) : n % 3 < 3 := by
  -- A remainder is smaller than its divisor.
  apply Nat.mod_lt
  -- The divisor is a positive numeral.
  decide

example (a b : Nat) : a * b = b * a := by
  -- The order of factors does not matter.
  exact Nat.mul_comm a b

example (x : Int) (h : 2 * x + 1 = 7) : x = 3 := by
  -- Solve the linear equation over the integers.
  omega

example (x y : Int) (h : x < y) : ¬ y ≤ x := by
  -- Suppose that y is at most x.
  intro k
  -- The two bounds cannot both hold.
  omega

example (x : Int) : x - x = 0 := by
  -- Subtracting a number from itself is a standard simplification.
  simp

example (x y : Int) : (x + y) * (x - y) = x * x - y * y := by
  -- This is a ring identity, which normalisation settles.
  grind

example (x : Int) (h : 0 ≤ x) : 0 ≤ x * x := by
  -- A product of nonnegative factors is nonnegative.
  exact Int.mul_nonneg h h

example (x y : Int) (h : x + y = 10) (k : x - y = 2) : x = 6 ∧ y = 4 := by
  -- Prove the two values separately.
  constructor
  -- Adding the equations gives x.
  omega
  -- Subtracting the equations gives y.
  omega

example (x : Int) : - -x = x := by
  -- Two negations cancel.
  simp

example (x : Int) : ∃ y, x + y = 0 := by
  -- Take the negative of x.
  refine ⟨-x, ?_⟩
  -- The sum of opposites is zero by linear arithmetic.
  omega

example (xs : List Nat) : xs ++ [] = xs := by
  -- Appending the empty list is a simplification rule.
  simp

example (xs ys : List Nat) : (xs ++ ys).length = ys.length + xs.length := by
  -- The length of a concatenation is the sum of the lengths.
  rw [List.length_append]
  -- The summands are merely swapped.
  omega

example (xs : List Nat) : xs.reverse.reverse = xs := by
  -- Reversing twice gives the list back.
  exact List.reverse_reverse xs

example (x : Nat) (xs : List Nat) : x ∈ x :: xs := by
  -- The head of a list is a member of it.
  simp

example (xs : List Nat) (h : xs.length = 0) : xs = [] := by
  -- Look at whether the list is empty.
  cases xs
  -- The empty list equals itself.
  rfl
  -- A list with a head has positive length, against h.
  simp at h

example (f : Nat → Nat) (xs : List Nat) : (xs.map f).length = xs.length := by
  -- Mapping is recursive in the list, so use induction.
  induction xs
  -- Both lengths are zero for the empty list.
  rfl
  -- Each side grows by one with the new head.
  simp

example (x : Nat) (xs ys : List Nat) (h : x ∈ xs) : x ∈ xs ++ ys := by
  -- Membership in a concatenation is a disjunction.
  rw [List.mem_append]
  -- The element lies in the first list.
  exact Or.inl h

example (xs ys zs : List Nat) : xs ++ ys ++ zs = xs ++ (ys ++ zs) := by
  -- Concatenation is associative.
  rw [List.append_assoc]

example : [1, 2, 3].length = 3 := by
  -- Counting the entries of a literal list is a computation.
  rfl

example (x : Nat) (h : x ∈ ([] : List Nat)) : False := by
  -- Nothing belongs to the empty list, so there is no case.
  cases h

example (x : Nat) (xs : List Nat) : x :: xs ≠ [] := by
  -- Assume that the two lists are equal.
  intro h
  -- Different constructors are never equal.
  contradiction

example (p : Nat → Bool) (xs : List Nat) : (xs.filter p).length ≤ xs.length := by
  -- Filtering can only remove entries.
  exact List.length_filter_le p xs

example (x y : Nat) (xs ys : List Nat) (h : x :: xs = y :: ys) : x = y := by
  -- Equal lists have equal heads, as constructors are injective.
  injection h

example (xs : List Nat) : xs.map id = xs := by
  -- Mapping the identity does nothing.
  simp

example (n : Nat) : (List.replicate n 0).length = n := by
  -- The library knows the length of a repeated list.
  simp

example (x : Nat) (h : x ∈ [2, 4]) : x % 2 = 0 := by
  -- Turn membership in the literal list into equations.
  simp at h
  -- Each possible value is even.
  omega

example (xs : List Nat) : xs.take 0 = [] := by
  -- Taking no entries gives the empty list by definition.
  rfl

example (b : Bool) : (b && true) = b := by
  -- There are only two Booleans to check.
  cases b
  -- For false, both sides compute to false.
  rfl
  -- For true, both sides compute to true.
  rfl

example (a b : Bool) : (a || b) = (b || a) := by
  -- Check all four combinations of values.
  cases a <;> cases b <;> rfl

example (b : Bool) (h : b = true) : (!b) = false := by
  -- Replace b by its known value.
  rw [h]
  -- The negation of true evaluates to false.
  rfl

example : ∀ b : Bool, (b && !b) = false := by
  -- The statement ranges over a finite type, so it is decidable.
  decide

example (f : Nat → Nat) (a b : Nat) (h : a = b) : f a = f b := by
  -- Rewriting with h makes both sides the same.
  rw [h]

example (f g : Nat → Nat) (h : ∀ x, f x = g x) : f = g := by
  -- Functions are equal when they agree at every point.
  funext x
  -- Use the hypothesis at this point.
  exact h x

example (f : Nat → Nat) (h : ∀ x, f x = x + 1) : f (f 0) = 2 := by
  -- Unfold both calls of f with its equation.
  simp [h]

example (f g : Nat → Nat) (h : ∀ x, g (f x) = x) (a b : Nat) (e : f a = f b) : a = b := by
  -- Apply g to both sides of the equation.
  have k := congrArg g e
  -- Since g undoes f, both sides simplify.
  rw [h, h] at k
  -- The simplified equation is the goal.
  exact k

example (P : Nat → Prop) (h : ∀ n, P n) : P 7 := by
  -- Specialise the universal statement to seven.
  exact h 7

example (P Q : Nat → Prop) (h : ∃ n, P n ∧ Q n) : ∃ n, Q n := by
  -- Get the witness and its two properties.
  obtain ⟨n, _, hq⟩ := h
  -- The same witness serves for the goal.
  exact ⟨n, hq⟩

example (P : Nat → Prop) (h : ¬∃ n, P n) : ∀ n, ¬P n := by
  -- Take any n and suppose that it satisfies P.
  intro n hn
  -- Then a witness exists, which h denies.
  exact h ⟨n, hn⟩

example (P Q : Nat → Prop) (h : ∀ n, P n → Q n) (k : P 0) : Q 0 := by
  -- The rule h reduces Q to P.
  apply h
  -- That fact is in the context.
  assumption

example (P : Nat → Prop) (z : P 0) (s : ∀ n, P n → P (n + 1)) : P 2 := by
  -- Step down from two to one.
  apply s
  -- Step down once more, to zero.
  apply s
  -- The base case is given.
  exact z

example (P Q : Nat → Prop) (h : ∀ n, P n ∧ Q n) : ∀ n, P n := by
  -- Let n be arbitrary.
  intro n
  -- Take the left part of the hypothesis at n.
  exact (h n).1

example (o : Option Nat) (h : o = some 3) : o.isSome = true := by
  -- Put the known value in place of the option.
  subst h
  -- An explicit value is present by definition.
  rfl

example (o : Option Nat) : o.map id = o := by
  -- An option is either empty or holds a value.
  cases o
  -- Mapping over nothing gives nothing.
  rfl
  -- The identity leaves the value alone.
  rfl

example (a b : Nat) (h : some a = some b) : a = b := by
  -- Simplifying h strips the constructor from both sides.
  simpa using h

example (p : Nat × Nat) : (p.1, p.2) = p := by
  -- A pair is made of its two projections.
  rfl

example (a b c d : Nat) (h : a = c) (k : b = d) : (a, b) = (c, d) := by
  -- Rewrite each component with its equation.
  rw [h, k]

example (n : Nat) : (if n = 0 then 1 else n) > 0 := by
  -- Consider the two branches of the conditional.
  split
  -- In the first branch the value is one.
  decide
  -- In the second, n is not zero and so is positive.
  omega

example (p : Prop) [Decidable p] (h : p) (a b : Nat) : (if p then a else b) = a := by
  -- The condition holds, so the first branch is taken.
  simp [h]

example (a b : Nat) : min a b ≤ a := by
  -- A minimum is below each of its arguments.
  exact Nat.min_le_left a b

example (i : Fin 5) : i.val < 6 := by
  -- The value of an index is bounded by its type.
  have h := i.isLt
  -- A number below five is below six.
  omega

example (a b c : Nat) (h : a = b) (k : b = c) : a = c := by
  -- Go from a to b with the first equation.
  rw [h]
  -- The second equation finishes it.
  exact k

example (a b : Nat) (h : ¬ a < b) : b ≤ a := by
  -- The order on natural numbers is total.
  omega

example (n : Nat) : n < 2 ^ n := by
  -- The power is defined by recursion, so induct on the exponent.
  induction n
  -- Zero is less than one.
  decide
  -- Doubling gains at least one, given the induction hypothesis.
  omega

example (a b : Nat) : (a + b) ^ 2 = a ^ 2 + 2 * a * b + b ^ 2 := by
  -- Expanding the square is a matter of semiring algebra.
  grind

example (n : Nat) (h : n % 2 = 1) : (n + 1) % 2 = 0 := by
  -- The successor of an odd number is even, by arithmetic on remainders.
  omega

example (n : Nat) : Nat.gcd n n = n := by
  -- The greatest common divisor of a number with itself simplifies.
  simp

example (a b : Nat) (h : b ≤ a) : a - b + b = a := by
  -- The subtraction does not truncate, because b is at most a.
  exact Nat.sub_add_cancel h

example : True ∧ 1 < 2 := by
  -- Handle the two conjuncts one at a time.
  constructor
  -- True needs no argument.
  trivial
  -- Compare the numerals.
  decide

example (p q : Prop) : p → q → p ∧ q := by
  -- Assume both premises.
  intro hp hq
  -- Each half of the conjunction is an assumption.
  constructor <;> assumption

example (p q r : Prop) (f : p → r) (g : q → r) (h : p ∨ q) : r := by
  -- Argue by cases on the disjunction.
  rcases h with hp | hq
  -- From p, use f.
  exact f hp
  -- From q, use g.
  exact g hq

example (p : Prop) : ¬(p ∧ ¬p) := by
  -- Assume both p and its negation.
  intro ⟨hp, hn⟩
  -- Apply the negation to the proof of p.
  exact hn hp

example (p q : Prop) (h : ¬p ∨ q) (hp : p) : q := by
  -- Since p holds, simplification rules out the left side of h.
  simpa [hp] using h

example (p q r : Prop) (h : p ↔ q) (k : q ↔ r) : p ↔ r := by
  -- Equivalences compose.
  exact h.trans k

example (p : Prop) : p ∨ ¬p := by
  -- This is the law of the excluded middle.
  exact Classical.em p

example (p q r : Prop) (h : p ∧ q → r) (hp : p) : q → r := by
  -- Suppose that q holds.
  intro hq
  -- The hypothesis h concludes r.
  apply h
  -- Both of its premises are known.
  exact ⟨hp, hq⟩

example (p : Prop) : p ↔ p := by
  -- Every proposition is equivalent to itself.
  rfl

example (a b c : Nat) : a + b + c = c + b + a := by
  -- Reordering a sum is linear arithmetic.
  omega

example (a b c : Nat) : a * b * c = c * (b * a) := by
  -- The products agree up to associativity and commutativity.
  ac_rfl

example (n : Nat) (h : 5 ≤ n) : n ≠ 2 := by
  -- Suppose that n equals two.
  intro e
  -- Then five would be at most two.
  omega

example (n : Nat) (h : n ≤ 1) : n * n = n := by
  -- The bound leaves only two values.
  have k : n = 0 ∨ n = 1 := by omega
  -- Substitute each value and compute.
  rcases k with rfl | rfl <;> rfl

example (a b : Nat) (h : a * b = 0) (k : a ≠ 0) : b = 0 := by
  -- A product is zero only if one factor is.
  rw [Nat.mul_eq_zero] at h
  -- The first factor is not, so the second is.
  exact h.resolve_left k

example (n : Nat) : n / 1 = n := by
  -- Division by one is the identity.
  simp

example (n : Nat) : 2 * (n / 2) ≤ n := by
  -- Halving rounds down, which linear arithmetic understands.
  omega

example (a b c : Nat) (h : a ∣ b) (k : b ∣ c) : a ∣ c := by
  -- Divisibility is transitive.
  exact Nat.dvd_trans h k

example : ¬ ∃ n : Nat, 2 * n = 7 := by
  -- Assume that such a number exists.
  intro ⟨n, h⟩
  -- An even number cannot be seven.
  omega

example (n : Nat) : n ^ 0 = 1 := by
  -- The zeroth power is one by definition.
  rfl

example (a b : Nat) (h : a < b) : ∃ d, b = a + d := by
  -- The difference of the two numbers will do.
  refine ⟨b - a, ?_⟩
  -- The subtraction is exact since a is smaller.
  omega

example (a b c : Nat) (h : a ≤ b) : c * a ≤ c * b := by
  -- Multiplying on the left preserves the order.
  apply Nat.mul_le_mul_left
  -- The inequality that remains is h.
  exact h

example : ∀ n < 4, n * n < 10 := by
  -- Only finitely many values need checking.
  decide

example (x y : Int) (h : x ≤ y) : -y ≤ -x := by
  -- Negation reverses a linear inequality.
  omega

example (x : Int) : x * 0 = 0 := by
  -- Any product with zero simplifies to zero.
  simp

example (x y : Int) (h : x = y) : x - y = 0 := by
  -- Replace x by y.
  rw [h]
  -- A difference of equal terms vanishes.
  exact Int.sub_self y

example (n : Nat) : (0 : Int) ≤ n := by
  -- A natural number is nonnegative as an integer.
  omega

example (x y z : Int) : x * (y + z) = x * y + x * z := by
  -- This is the distributive law.
  exact Int.mul_add x y z

example (xs ys : List Nat) : (xs ++ ys).reverse = ys.reverse ++ xs.reverse := by
  -- Reversal of a concatenation is a known simplification.
  simp

example (xs : List Nat) (h : xs ≠ []) : 0 < xs.length := by
  -- Distinguish the empty list from one with a head.
  cases xs
  -- The empty case contradicts the hypothesis.
  contradiction
  -- A list with a head has length at least one.
  simp

example (f g : Nat → Nat) (xs : List Nat) : (xs.map f).map g = xs.map (g ∘ f) := by
  -- Two maps fuse into one.
  rw [List.map_map]

example (xs : List Nat) : xs ⊆ xs := by
  -- Inclusion means that each member of one list is in the other.
  intro x hx
  -- That membership was just assumed.
  exact hx

example (n : Nat) (xs : List Nat) : xs.take n ++ xs.drop n = xs := by
  -- The front and the rest of a list make up the whole.
  exact List.take_append_drop n xs

example (x : Nat) (xs : List Nat) : (x :: xs).sum = xs.sum + x := by
  -- Unfold the sum at the head of the list.
  rw [List.sum_cons]
  -- Then commute the addition.
  omega

example (xs : List Nat) (h : ∀ x ∈ xs, x < 3) (k : 5 ∈ xs) : False := by
  -- Apply the bound to the member five.
  have b := h 5 k
  -- Five is not below three.
  omega

example (xs ys : List Nat) (h : xs = ys) : xs.length = ys.length := by
  -- The lists are the same, so eliminate one of them.
  subst h
  -- Both sides are now identical.
  rfl

example (n : Nat) : (List.range n).length = n := by
  -- The length of a range is its bound.
  exact List.length_range

example (a : Array Nat) (x : Nat) : (a.push x).size = a.size + 1 := by
  -- Pushing adds one to the size of an array.
  simp

example (a b : Bool) (h : (a && b) = true) : a = true := by
  -- Read the Boolean conjunction as a proposition.
  simp at h
  -- Its first part is the goal.
  exact h.1

example (b : Bool) : (!(!b)) = b := by
  -- Double negation of a Boolean simplifies.
  simp

example (b : Bool) (h : b ≠ true) : b = false := by
  -- Try both values of b.
  cases b
  -- If b is false there is nothing to show.
  rfl
  -- If b is true, the hypothesis is violated.
  contradiction

example (f : Nat → Nat) : f ∘ id = f := by
  -- Composing with the identity unfolds to f itself.
  rfl

example (f : Nat → Nat) (h : ∀ a b, a ≤ b → f a ≤ f b) (n : Nat) : f n ≤ f (n + 1) := by
  -- Use that f is monotone.
  apply h
  -- The arguments are in order.
  omega

example (f : Nat → Nat) (h : ∀ x, f (f x) = x) : ∀ y, ∃ x, f x = y := by
  -- Fix the value that must be reached.
  intro y
  -- As f is its own inverse, f y is a preimage.
  exact ⟨f y, h y⟩

example (R : Nat → Nat → Prop) (h : ∃ a, ∀ b, R a b) : ∀ b, ∃ a, R a b := by
  -- Take an arbitrary b.
  intro b
  -- Extract the one a that works for everything.
  obtain ⟨a, ha⟩ := h
  -- In particular it works for this b.
  exact ⟨a, ha b⟩

example (R : Nat → Nat → Prop) (s : ∀ a b, R a b → R b a) (h : R 1 2) : R 2 1 := by
  -- Use the symmetry of the relation.
  apply s
  -- The reversed pair is related by assumption.
  exact h

example (P : Nat → Prop) (a b : Nat) (e : a = b) (h : P a) : P b := by
  -- Rewrite backwards, to speak of a.
  rw [← e]
  -- The hypothesis h now matches.
  exact h

example (o : Option Nat) (h : o.isNone = true) : o = none := by
  -- An option that reports no value is none, by simplification.
  simpa using h

example (a b : Nat) (h : (a, 1) = (2, b)) : a + b = 3 := by
  -- Equal pairs have equal components.
  simp at h
  -- Add the two values.
  omega

example (s : String) : s ++ "" = s := by
  -- Appending the empty string changes nothing.
  simp

example (u v : Unit) : u = v := by
  -- The unit type has a single element.
  rfl

example (a b : Nat) : a ≤ b ∨ b < a := by
  -- Any two numbers are comparable.
  omega

example (a b : Nat) (h : a + b = 0) : a = 0 ∧ b = 0 := by
  -- A sum of natural numbers is zero only when both are.
  omega

example (n : Nat) : n + n = 2 * n := by
  -- Doubling is a linear identity.
  omega

example (p q : Prop) (h : p ∧ ¬p) : q := by
  -- It is enough to derive a contradiction.
  exfalso
  -- The second half of h refutes the first.
  exact h.2 h.1

example (p q : Prop) (hp : p) : (p → q) → q := by
  -- Assume the implication.
  intro f
  -- Modus ponens gives q.
  exact f hp
