# The binary needs Go and a C compiler. Tests and the app's sources also need Node 20 or later.

CLIS := agents/agenttest/clis
TOOLS := $(CURDIR)/.cache/bin
LINTER_VERSION := v2.12.2
LINTER := $(or $(shell command -v golangci-lint),$(TOOLS)/golangci-lint)
WITH_BINARY := PERCH_TEST_BIN=$(CURDIR)/bin/perch
GO_BENCH := $(WITH_BINARY) go test -p 1 -run '^$$' -benchtime 1x -timeout 2h

.PHONY: build run demo test test-go test-ui quick lint generate chaos fuzz bench screenshots browser

build:
	go build -o bin/perch ./cmd/perch

run: build
	exec bin/perch serve

demo: build $(CLIS)/node_modules
	go run ./agents/agenttest/cmd/demo bin/perch

test: test-go test-ui

test-go: build $(CLIS)/node_modules ui/node_modules
	$(WITH_BINARY) go test -count 1 -timeout 30m $(TESTFLAGS) ./...

test-ui: build $(CLIS)/node_modules ui/node_modules browser
	cd ui && npm run -s test
	cd ui && $(WITH_BINARY) npm run -s e2e

# The packages whose tests start no server, agent or browser, and the app's unit tests.
quick: ui/node_modules
	go test $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | grep -v agenttest/isolate | cut -d' ' -f1)
	cd ui && npm run -s test

lint: ui/node_modules $(LINTER)
	$(LINTER) run
	cd ui && npm run -s lint && npm run -s check

# Go structs to OpenAPI to TypeScript, then the committed build of the app.
generate: ui/node_modules
	go test ./node/api -run OpenAPIFile -update
	cd ui && npm run -s types && npm run -s build

chaos: build
	$(WITH_BINARY) go test ./cmd/perch/sessiontest -run Chaos -count 1 -timeout 1h -v -faults 1000 -seed $(or $(SEED),1)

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
	  go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),30s) || exit 1; done

browser: ui/node_modules
	command -v chromium chromium-browser google-chrome >/dev/null || (cd ui && npx playwright install chromium)

%/node_modules: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

-include cmd/perch/release/release.mk
