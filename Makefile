# Each target installs the programs that it lacks, and says so first.

export PATH := $(PATH):$(CURDIR)/target/tools/bin

.PHONY: demo release test test-cluster test-all lint bench openapi

demo: release ## Run the service with a simulated city
	target/release/nearhand demo

release: ## Build target/release/nearhand
	@.ci/install cc redis
	cargo build --release --locked

test: ## Run the tests, on real Redis, SQLite and PostgreSQL
	@.ci/install cc redis postgres openssl
	cargo test --locked

lint:
	@.ci/install cc
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

openapi: ## Regenerate openapi/openapi.yaml
	UPDATE_OPENAPI=1 cargo test --locked --test integration openapi
