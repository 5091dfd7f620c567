.PHONY: bench-check test-lean-lib

bench-check:
	bench/check.py

test: test-lean-lib

test-lean-lib:
	lean-lib/test/run.sh
