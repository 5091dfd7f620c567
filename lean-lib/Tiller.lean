module
public import Tiller.Tactic
