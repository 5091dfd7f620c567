.PHONY: bench-model

bench-model: build lean
	@scripts/setup.sh llama.cpp
	@PYTHONPATH=tests python3 bench/model.py $(BENCH_FLAGS)
