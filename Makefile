GRADLE := scripts/gradle --console=plain $(QUIET)
CONFORMANCE := ../shared/conformance/translation.py
PAGE := rust-core/cli/page
NPM := npm --prefix $(PAGE)
FEATURES := --all-features
# Each suite notes the checks that it skipped in a file of this folder.
SKIPPED := build/skipped
LIST_SKIPPED := @cat $(SKIPPED)/* | sed 's/^/Skipped: /'
# The demo needs no Kafka, S3 or Parquet, but does not take them out of a dist that has them.
HAS_CLIENTS := $(wildcard $(or $(CARGO_TARGET_DIR),target)/release/deps/librskafka-*.rlib)

.PHONY: dist dist-portable test test-full lint release-build format demo bench bench-quick clean
.NOTPARALLEL:

release-build:
	cargo build --release --locked $(FEATURES) $(QUIET)

dist: release-build
	$(GRADLE) dist

# As dist, with Linux libraries for both processors that load on glibc 2.17. Needs Python and rustup.
dist-portable: dist
	scripts/build-library linux-x86_64 build/native
	scripts/build-library linux-aarch64 build/native
	$(GRADLE) dist -PnativeLibraries=build/native

test:
	cargo test --workspace --locked --no-default-features --features parquet
	$(MAKE) dist
	$(GRADLE) test --continue
	scripts/test-embedding
ifneq ($(wildcard $(CONFORMANCE)),)
	python3 $(CONFORMANCE) dist/bin/erebus
	@rm -f $(SKIPPED)/conformance
else
	@echo "the translation conformance check: there is no $(CONFORMANCE)" >$(SKIPPED)/conformance
endif
	$(LIST_SKIPPED)

test-full: dist $(PAGE)/node_modules
	$(GRADLE) testFull --continue
	scripts/test-packages & packages=$$!; \
		$(NPM) test && scripts/test-docs; others=$$?; \
		wait $$packages && exit $$others
	$(LIST_SKIPPED)

$(PAGE)/node_modules: $(PAGE)/package-lock.json
	$(NPM) ci --ignore-scripts --no-audit --no-fund

lint: $(PAGE)/node_modules
	$(NPM) run lint
	cargo fmt --check
	cargo clippy --workspace --all-targets --all-features -- -D warnings
	$(GRADLE) lint --continue
	scripts/lint-python
	scripts/check-layers.py

format:
	cargo fmt
	$(GRADLE) format
	scripts/lint-python --format

demo:
	@test -d dist || echo "Building Erebus; the first time takes a few minutes." >&2
	@$(MAKE) --silent --no-print-directory dist QUIET=--quiet \
		$(if $(HAS_CLIENTS),,FEATURES='--no-default-features --features erebus-cli/ui')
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
