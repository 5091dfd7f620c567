.PHONY: bench-sos

# JUDGES is the folder of judge.py, synth.py and their problems. PEER is a CSV from its peers.py.
JUDGES ?= ../shared/bench
SEED ?= 0

bench-sos: build lean
	for family in sparse dense wide near; do \
	  $(JUDGES)/synth.py $$family --seed $(SEED) | $(JUDGES)/judge.py - || exit; \
	done
	$(JUDGES)/judge.py $(JUDGES)/false.jsonl
	$(JUDGES)/judge.py $(JUDGES)/inequalities.jsonl --classes radical
	$(JUDGES)/judge.py $(JUDGES)/inequalities.jsonl --classes poly constrained rational \
	  $(if $(PEER),--peer $(PEER)) > target/bench-sos.txt
	@sed 's/^settled //' target/bench-sos.txt
