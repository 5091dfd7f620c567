theorem sq_sum (a b c : Rat) : a*b + b*c + c*a ≤ a^2 + b^2 + c^2 := by
  sorry

def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by
  sorry
