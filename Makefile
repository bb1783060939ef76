GRADLE := scripts/gradle --console=plain $(QUIET)
CONFORMANCE := ../shared/conformance/translation.py

.PHONY: dist test test-full lint format demo bench bench-quick clean
.NOTPARALLEL:

dist:
	cargo build --release --locked $(QUIET)
	$(GRADLE) dist

test: dist
	cargo test --workspace --locked
	$(GRADLE) test --continue
	scripts/test-embedding
ifneq ($(wildcard $(CONFORMANCE)),)
	python3 $(CONFORMANCE) dist/bin/erebus
else
	@echo "Skipped the translation conformance check: there is no $(CONFORMANCE)"
endif

test-full: dist
	$(GRADLE) testFull --continue

lint:
	cargo fmt --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(GRADLE) lint --continue

format:
	cargo fmt
	$(GRADLE) format

demo:
	@test -d dist || echo "Building Erebus; the first time takes a few minutes." >&2
	@$(MAKE) --silent --no-print-directory dist QUIET=--quiet
	@scripts/demo.sh

BENCH_OPTIONS = $(if $(ONLY),--only $(ONLY)) $(if $(QUERY),--query $(QUERY)) \
	$(if $(PREDICATE),--predicate $(PREDICATE)) $(if $(REUSE),--reuse $(REUSE)) \
	$(if $(ROUNDS),--rounds $(ROUNDS)) $(if $(SECONDS),--seconds $(SECONDS)) \
	$(if $(WARM_UP),--warm-up $(WARM_UP))

bench: dist
	$(GRADLE) :benches:jmhClassPath
	benches/run $(strip $(BENCH_OPTIONS))

bench-quick: dist
	benches/run --only quick

clean:
	cargo clean
	rm -rf dist build */build .gradle
