# Each target installs the programs that it lacks, and says so first.

export PATH := $(PATH):$(CURDIR)/target/tools/bin

LEAFLET := ui/node_modules/leaflet/package.json
UI_TOOLS := ui/node_modules/eslint/package.json
PYTHON_TOOLS := examples/backend/.venv/bin/openapi-python-client
RIDER_TOOLS := examples/rider/node_modules/openapi-typescript/package.json
SCRIPT ?= city

.PHONY: demo release test test-cluster test-others test-ui test-examples test-deploy examples lint bench bench-pages loadtest smoke openapi testbed

# Built as the tests build it, which is quicker than a release and leaves them nothing to compile again.
demo: $(LEAFLET) ## Run the service with a simulated city
	@.ci/install cc redis
	cargo build --locked --bin nearhand --test integration
	target/debug/nearhand demo

release: $(LEAFLET) ## Build target/release/nearhand
	@.ci/install cc redis
	cargo build --release --locked

test: testbed ## Run the tests, on real Redis, SQLite and PostgreSQL
	cargo test --locked

test-cluster: testbed ## The integration tests on Redis Cluster and PostgreSQL
	TEST_TOPOLOGY=cluster TEST_DATABASE=postgres cargo test --locked --test integration

test-others: testbed ## The integration tests on Sentinel, Redis 8 and Valkey
	@.ci/install redis8 valkey
	TEST_TOPOLOGY=sentinel cargo test --locked --test integration
	TEST_REDIS_SERVER=$(CURDIR)/target/tools-redis8/bin/redis-server cargo test --locked --test integration
	TEST_REDIS_SERVER=$(CURDIR)/target/tools-valkey/bin/valkey-server cargo test --locked --test integration

test-ui: $(UI_TOOLS) ## Drive the pages in Chromium
	@.ci/install cc redis chromium
	cargo test --locked --test integration --no-run
	cd ui && npm test

test-examples: examples ## Lint the examples, and have them deliver an order; NEARHAND_BIN names a binary to use
	@.ci/install cc redis
	cd examples/backend && .venv/bin/ruff format --check backend.py && .venv/bin/ruff check backend.py && .venv/bin/mypy backend.py
	cd examples/rider && npm run lint
	$(if $(NEARHAND_BIN),,cargo test --locked --test integration --no-run)
	node --test --test-reporter=spec examples/delivery.test.mjs

examples: $(PYTHON_TOOLS) $(RIDER_TOOLS) ## Generate the examples' clients from openapi/openapi.yaml
	cd examples/backend && . .venv/bin/activate && openapi-python-client generate --path ../../openapi/openapi.yaml \
		--config generator.yaml --meta none --output-path nearhand_client --overwrite --fail-on-warning
	cd examples/rider && npm run build

test-deploy: ## Check the Compose file, and the Prometheus configuration and alerts
	@.ci/install promtool compose
	deploy/check

lint: $(UI_TOOLS)
	@.ci/install cc
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cd ui && npm run lint

bench: ## Benchmark; TILE38=/path/to/tile38-server adds the peer, ROADS=city.osm.pbf the roads, and PARTS=corners or soak runs those
	@.ci/install cc redis $(if $(ROADS),osrm)
	cargo bench --locked --bench bench -- $(PARTS)

bench-pages: release $(UI_TOOLS) ## Time the three pages in Chromium
	@.ci/install chromium
	NEARHAND_BIN=target/release/nearhand node ui/bench/pages.js

loadtest: release ## Run one k6 script, such as SCRIPT=nearest, against a fresh service
	@.ci/install k6
	loadtest/run $(SCRIPT)

smoke: ## Run every k6 script for a moment
	@.ci/install cc redis k6
	cargo test --locked --test integration --no-run
	NEARHAND_BIN=target/debug/nearhand loadtest/run --smoke

openapi: ## Regenerate openapi/openapi.yaml
	UPDATE_OPENAPI=1 cargo test --locked --test integration openapi

testbed:
	@.ci/install cc redis postgres pgbouncer openssl osrm

$(LEAFLET): NPM_FLAGS := --omit=dev
$(LEAFLET) $(UI_TOOLS): ui/package-lock.json
	@.ci/install node
	cd ui && npm ci --no-audit --no-fund $(NPM_FLAGS)
	@touch $@

$(PYTHON_TOOLS): examples/backend/requirements.txt
	@.ci/install python
	python3 -m venv examples/backend/.venv
	examples/backend/.venv/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

$(RIDER_TOOLS): examples/rider/package-lock.json
	@.ci/install node
	cd examples/rider && npm ci --no-audit --no-fund
	@touch $@
