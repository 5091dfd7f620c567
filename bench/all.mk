.PHONY: bench-latency bench-all soak

bench-latency bench-all: bench-%: build lean python
	@PYTHONPATH=tests $(PYTHON) bench/$*.py $(BENCH_FLAGS)

soak: build lean python
	@PYTHONPATH=tests $(PYTHON) bench/soak.py $(BENCH_FLAGS)
