# The binary needs Go and a C compiler. Tests and the app's sources also need Node 20 or later.

CLIS := agents/agenttest/clis
TOOLS := $(CURDIR)/.cache/bin
LINTER_VERSION := v2.12.2
LINTER := $(or $(shell command -v golangci-lint),$(TOOLS)/golangci-lint)
GITEA := $(or $(shell command -v gitea),$(TOOLS)/gitea)
export PATH := $(PATH):$(TOOLS)
WITH_BINARY := PERCH_TEST_BIN=$(CURDIR)/bin/perch
GO_BENCH := $(WITH_BINARY) go test -p 1 -run '^$$' -benchtime 1x -timeout 2h
STAGE := $(CURDIR)/.ci/stage
HELPERS := $(CURDIR)/.cache/helpers
HELPER_PACKAGES := ./agents/agenttest/fake/cmd/fake-claude ./agents/agenttest/cmd/model \
	./push/pushtest/cmd/pushservice ./ui/e2e/harness/tailnet ./agents/forge/forgetest/cmd/forges
WITH_HELPERS := $(WITH_BINARY) PERCH_TEST_HELPERS=$(HELPERS)

# Tests spend much of their time waiting for other processes, so two packages share a core. The linter runs vet.
JOBS ?= $(shell echo $$((2 * $$(getconf _NPROCESSORS_ONLN))))
GO_TEST = go test -vet off -p $(JOBS) $(TESTFLAGS)

# Concurrent code that is tested in-process. -race compiles every dependency again, so none of these links tsnet.
RACE_PACKAGES := ./agents/session/... ./agents/acp/... ./agents/history ./store \
	./node/channel ./node/lan ./node/logs ./node/once ./node/telegram ./node/terminal

.PHONY: helpers test test-race test-go test-ui test-unit test-browser quick quick-go
.PHONY: test-newest build run demo lint generate chaos fuzz bench screenshots browser

build:
	go build -o bin/perch ./cmd/perch

run: build
	exec bin/perch serve

demo: build $(CLIS)/node_modules
	go build -o $(HELPERS)/ ./agents/agenttest/cmd/demo
	exec $(HELPERS)/demo bin/perch

test: test-race test-go test-unit test-browser
test-ui: test-unit test-browser

# Go links a helper again only if it has changed.
helpers: build
	$(STAGE) helpers go build -buildvcs=false -ldflags '-s -w' -o $(HELPERS)/ $(HELPER_PACKAGES)

test-race:
	GORACE=atexit_sleep_ms=0 $(STAGE) race $(GO_TEST) -race -count 1 -timeout 10m $(RACE_PACKAGES)

# Compiling comes first, since it would starve the agents of the first tests.
test-go: helpers $(CLIS)/node_modules ui/node_modules $(GITEA)
	$(STAGE) compile go list -export -test -f '{{""}}' ./...
	$(WITH_HELPERS) $(STAGE) go $(GO_TEST) -count 1 -timeout 30m $$(go list ./... | grep -vxF "$$(go list $(RACE_PACKAGES))")

test-unit: ui/node_modules
	cd ui && $(STAGE) unit npm run -s test

test-browser: helpers $(CLIS)/node_modules ui/node_modules browser $(GITEA)
	cd ui && $(WITH_HELPERS) $(STAGE) browser npm run -s e2e

# Agents update themselves, so this runs the conformance suite on what people have by now.
NEWEST := $(CURDIR)/.cache/newest
test-newest: helpers
	rm -rf $(NEWEST) && mkdir -p $(NEWEST)
	sed -E 's/": "[0-9][^"]*"/": "latest"/' $(CLIS)/package.json >$(NEWEST)/package.json
	cd $(NEWEST) && npm install --ignore-scripts --no-audit --no-fund && npm ls
	PERCH_TEST_CLIS=$(NEWEST) $(WITH_HELPERS) $(GO_TEST) -count 1 -timeout 30m ./agents/agenttest/conformance

# The packages whose tests start no server, agent or browser, beside the app's unit tests.
quick:
	$(STAGE) quick $(MAKE) --no-print-directory -j 2 quick-go test-unit

quick-go:
	$(GO_TEST) $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | grep -v agenttest/isolate | cut -d' ' -f1)

lint: ui/node_modules $(LINTER)
	$(STAGE) 'go lint' $(LINTER) run
	cd ui && $(STAGE) 'app lint' npm run -s lint && $(STAGE) 'type check' npm run -s check

# Go structs to OpenAPI to TypeScript, then the committed build of the app.
generate: ui/node_modules
	go test ./cmd/perch -run Generated -update
	cd ui && npm run -s types && npm run -s build

chaos: build $(CLIS)/node_modules
	$(WITH_BINARY) go test ./cmd/perch/sessiontest -run Chaos -count 1 -timeout 1h -v -faults 1000 -seed $(or $(SEED),1)
	$(WITH_BINARY) go test ./agents/contain -run Chaos -count 1 -timeout 1h -v -faults 60 -seed $(or $(SEED),1)
	$(WITH_BINARY) go test ./node/traveltest -run Chaos -count 1 -timeout 1h -v -faults 200 -seed $(or $(SEED),1)

# One table of medians. It takes a while, and needs an otherwise idle machine.
bench: build $(CLIS)/node_modules ui/node_modules browser
	{ $(GO_BENCH) -bench . -skip TenMillion -count $(or $(COUNT),3) ./... ; \
	  $(GO_BENCH) -bench TenMillion ./agents/history/historytest ; \
	  cd ui && $(WITH_BINARY) npm run -s measure ; } | go run ./cmd/perch/benchtable

screenshots: build $(CLIS)/node_modules ui/node_modules browser
	cd ui && $(WITH_BINARY) npm run -s screenshots

# Every fuzz target in turn. make test runs their seeds and all that they have found.
fuzz:
	grep -rHo --include '*_test.go' --exclude-dir node_modules '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
	  go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),30s) -fuzzminimizetime 2s || exit 1; done

browser: ui/node_modules
	command -v chromium chromium-browser google-chrome >/dev/null || (cd ui && npx playwright install chromium)

%/node_modules: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(TOOLS)/gitea:
	@command -v micromamba >/dev/null || { echo 'The tests need gitea on PATH, or micromamba to fetch it.'; exit 1; }
	micromamba create -y -q -p $(CURDIR)/.cache/gitea -c conda-forge gitea=1.25.5
	mkdir -p $(TOOLS) && ln -sf ../gitea/bin/gitea $@

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

-include cmd/perch/release/release.mk
