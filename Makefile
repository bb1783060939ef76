GRADLE := scripts/gradle --console=plain
CARGO_TEST := cargo test --workspace --locked --no-default-features --features parquet
CONFORMANCE := ../shared/conformance/translation.py
PAGE := rust-core/cli/page
NPM := npm --prefix $(PAGE)
# Each suite notes the checks that it skipped in a file of this folder.
SKIPPED := build/skipped
LIST_SKIPPED := @cat $(SKIPPED)/* | sed 's/^/Skipped: /'

.PHONY: dist dist-portable package test test-full lint release-build format reference demo bench bench-quick clean
.NOTPARALLEL:

release-build:
	scripts/build-native

dist: release-build
	$(GRADLE) dist

# As dist, with the libraries for Linux on both processors in the jar. Needs Python and rustup.
dist-portable: release-build
	scripts/build-library linux-x86_64 build/native
	scripts/build-library linux-aarch64 build/native
	$(GRADLE) dist -PnativeLibraries=build/native

package: release-build
	$(GRADLE) package

test:
	$(CARGO_TEST)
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
	scripts/test-tutorial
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

# Rewrites what is generated from the code: the manual's reference, the answer's schema and erebus.h.
reference: export EREBUS_REWRITE = 1
reference:
	$(CARGO_TEST) --lib --bins -- the_manual_has the_schema_is header
	$(GRADLE) :jvm-adapter:test --rerun --tests '*SettingTest'

# A whole dist is never replaced by the demo's quick build.
demo:
	@$(if $(wildcard dist/erebus-flink.jar),$(MAKE) --no-print-directory dist,scripts/build-demo)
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
