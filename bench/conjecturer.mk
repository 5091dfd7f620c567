.PHONY: bench-conjecturer

bench-conjecturer: build lean python
	PYTHONPATH=tests $(PYTHON) bench/conjecturer.py
