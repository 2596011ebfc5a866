# Build it from the top of the checkout: docker build -f cmd/perch/release/Dockerfile .

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /perch ./cmd/perch

FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssh-client procps \
       ripgrep tini \
    && rm -rf /var/lib/apt/lists/*

# The agents, at the versions that perch is tested against.
COPY agents/agenttest/clis/package.json agents/agenttest/clis/package-lock.json /opt/agents/
RUN npm ci --prefix /opt/agents --no-audit --no-fund && npm cache clean --force
COPY --from=build /perch /usr/local/bin/perch

RUN install -d -o node -g node -m 700 /data && install -d -o node -g node /projects
USER node
# OpenCode's packages, one for each platform, put nothing in .bin.
ENV PATH=/opt/agents/node_modules/.bin:/opt/agents/node_modules/opencode-linux-x64/bin:/opt/agents/node_modules/opencode-linux-arm64/bin:$PATH \
    SHELL=/bin/bash \
    PERCH_DATA=/data \
    PERCH_HOSTNAME=perch-docker \
    DISABLE_AUTOUPDATER=1
# The home holds the agents' logins.
VOLUME ["/home/node", "/data", "/projects"]
WORKDIR /projects

HEALTHCHECK CMD ["sh", "-c", "curl -fsS http://localhost:${PERCH_LOCAL_PORT:-7717}/healthz"]
# Agents cannot outlive the container, so they are ended in good order, as by Ctrl-C.
STOPSIGNAL SIGINT
ENTRYPOINT ["tini", "--", "perch"]
CMD ["serve"]
