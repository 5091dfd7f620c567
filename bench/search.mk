.PHONY: bench-search

# TILLER_MATHLIB_PROJECT is a built project that requires Mathlib and tiller, and MATHLIB the folder of
# Mathlib's sources. JUDGES and SEED are as for bench-sos.
MATHLIB ?= $(TILLER_MATHLIB_PROJECT)/.lake/packages/mathlib
GOALS = target/goals/$(SEED)
JUDGE_SEARCH = $(JUDGES)/judge_search.py --project $(TILLER_MATHLIB_PROJECT)
AUTOMATION := first | (simp_all; done) | grind | (aesop; done) | exact?

bench-search: build lean
	for set in steps mathlib; do \
	  $(JUDGES)/goals.py $$set $(GOALS)/$$set --project $(TILLER_MATHLIB_PROJECT) --mathlib $(MATHLIB) \
	    --files 25 --per-file 4 --seed $(SEED) && \
	  $(JUDGE_SEARCH) $(GOALS)/$$set/*.lean --tactic '$(AUTOMATION)' && \
	  $(JUDGE_SEARCH) $(GOALS)/$$set/*.lean --timeout 2 && \
	  $(JUDGE_SEARCH) $(GOALS)/$$set/*.lean --timeout 10 > $(GOALS)/$$set.txt && \
	  sed 's/^closed //' $(GOALS)/$$set.txt || exit; \
	done
