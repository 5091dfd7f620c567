.PHONY: bench-check

bench-check: lean
	bench/check.py
