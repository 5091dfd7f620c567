import Worker.State

/-!
Decides from its parsed syntax whether a candidate may run. A candidate is a program, and often a
model wrote it: it must not run code, touch files or the network, set options or give up.
-/

open Lean

namespace Tiller.Worker

private def words (text : String) : Std.HashSet String :=
  .ofList ((text.split Char.isWhitespace).toList.map (·.toString))

/-- The tactics that may run, by first token. Libraries can define tactics that do anything. -/
private def knownTactics := words "( · . <;> first try repeat repeat' repeat1' iterate all_goals
  any_goals focus case case' next skip done rotate_left rotate_right swap pick_goal on_goal open
  classical with_reducible with_unfolding_all intro intros rintro introv revert clear rename
  rename_i rename' expose_names subst subst_vars substs subst_eqs assumption assumption_mod_cast
  contradiction exfalso false_or_by_contra by_contra by_contra! by_cases by_cases! absurd trivial
  rfl rfl' ac_rfl ac_nf eq_refl apply_rfl exact exact? exact_mod_cast exacts apply apply_mod_cast
  apply_assumption apply_rules apply_fun solve_by_elim refine refine' constructor econstructor
  fconstructor left right exists use use! and_intros split split_ands split_ifs cases cases' rcases
  obtain induction induction' fun_induction fun_cases injection injections match if nomatch nofun
  fin_cases interval_cases mod_cases have have' haveI let let' letI set suffices show change calc
  replace specialize generalize choose lift wlog rw rwa erw rewrite rw? nth_rw nth_rewrite
  rw_mod_cast simp_rw grw simp simp? simp! simp_all simp_all? simpa simpa? dsimp unfold delta conv
  conv_lhs conv_rhs norm_cast push_cast push_neg push pull omega lia bv_omega decide grind grind?
  grobner cutsat symm symm_saturate trans ext ext1 funext congr congr! gcongr rcongr convert
  convert_to infer_instance contrapose contrapose! tauto itauto aesop aesop? norm_num norm_num1 ring
  ring! ring1 ring_nf abel abel_nf group noncomm_ring module field field_simp linarith linarith!
  nlinarith nlinarith! linear_combination positivity bound order zify qify rify continuity fun_prop
  measurability filter_upwards nontriviality inhabit mono borelize peel tfae_have
  tfae_finish choose! simp_intro rsuffices convert! ac_change match_scalars cancel_denoms finiteness
  apply_congr nth_grw grewrite fapply eapply transitivity reduce beta_reduce llm_ineq"

/-- Tokens that run code or give up, in a term as much as in a tactic. -/
private def forbiddenTokens := words "sorry admit stop set_option unsafe by_elab run_tac run_conv
  include_str eval% native_decide native_decide% decide% attribute"

/-- Names that have the kernel run compiled code, or that give up. -/
private def forbiddenNames := words "native sorryAx reduceBool reduceNat ofReduceBool ofReduceNat
  trustCompiler lcProof"

private def isLiteral (stx : Syntax) : Bool :=
  stx.isNatLit?.isSome || (stx.isIdent && [`true, `false].contains stx.getId)

/-- The first token of a tactic, or its operator where it starts with another tactic. -/
private def keyword (stx : Syntax) : String :=
  let first := (stx.getArgs.find? (·.isAtom)).filter fun _ => stx.isOfKind ``Parser.Tactic.«tactic_<;>_»
  ((first <|> stx.find? (·.isAtom)).map (·.getAtomVal.trimAscii.toString)).getD ""

/-- What is not allowed in `stx`, if anything. -/
def objection? (env : Environment) (stx : Syntax) : Option String := Id.run do
  let kinds := tacticKinds env
  for node in stx.topDown (firstChoiceOnly := false) do
    match node with
    | .atom _ token =>
      let token := token.trimAscii.toString
      let isQuery := token.startsWith "#" && token.length > 3
      if forbiddenTokens.contains token || isQuery then return token
    | .ident _ _ name _ =>
      if name.components.any (forbiddenNames.contains ·.toString) then return name.toString
    | .node _ kind _ =>
      if kinds.contains kind && !knownTactics.contains (keyword node) then return keyword node
      -- Lean evaluates a configuration, and Aesop's clauses can name tactics to run.
      let evaluated := kind.components.getLast? == some `valConfigItem && !isLiteral node[3]
      if evaluated || (`Aesop.Frontend.Parser).isPrefixOf kind && !kinds.contains kind then
        return "a computed configuration"
    | .missing => pure ()
  return none

end Tiller.Worker
