.PHONY: bench-steering

bench-steering: build lean
	@PYTHONPATH=tests python3 bench/steering.py $(BENCH_FLAGS)
