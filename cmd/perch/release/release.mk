# Installing and releasing. docs/contributing/releases.md describes the variables.

ARCH ?= amd64 arm64
CHANNEL ?= stable
DIST ?= dist

.PHONY: install release deploy check-release

install:
	@command -v go >/dev/null || { echo "Building perch needs Go and a C compiler: https://go.dev/dl" >&2; exit 1; }
	go build -ldflags '-s -w' -o bin/perch ./cmd/perch
	@bin/perch install $(ARGS)

release:
	go run ./cmd/perch/release -out '$(DIST)' -version '$(VERSION)' -channel '$(CHANNEL)' -os '$(TARGET_OS)' -arch '$(ARCH)' -with '$(WITH)'

# Some shells set HOST to this machine's name, so only the command line counts.
deploy:
	@MAKE='$(MAKE)' sh cmd/perch/release/deploy.sh '$(if $(filter command line,$(origin HOST)),$(HOST))' $(ARGS)

check-release: $(CLIS)/node_modules
	shellcheck cmd/perch/install.sh cmd/perch/release/*.sh cmd/perch/release/testdata/*.sh
	actionlint
	go test -tags slow -timeout 60m -count 1 -run '^TestSlow' -v ./cmd/perch/release
