// Command model runs the scripted model until it is signalled or its stdin closes. It first prints one line of JSON:
// its url, and the env that makes a perch server with a scratch HOME run the pinned Claude Code against it. At the
// address in agents, ?home=FOLDER gives the env for all three agents, and makes that folder Codex's.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"

	"perch/agents/agenttest"
)

func main() {
	model, err := agenttest.Listen(nil)
	if err != nil {
		log.Fatal(err)
	}
	claude, err := model.ClaudeEnv()
	if err != nil {
		log.Fatal(err)
	}
	agents := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		codex, codexErr := model.CodexEnv(r.URL.Query().Get("home"))
		openCode, err := model.OpenCodeEnv()
		if err = errors.Join(err, codexErr); err != nil {
			log.Fatal(err)
		}
		_ = json.NewEncoder(w).Encode(byName(slices.Concat(claude, codex, openCode)))
	}))
	greeting := map[string]any{"url": model.URL, "env": byName(claude), "agents": agents.URL}
	if err := json.NewEncoder(os.Stdout).Encode(greeting); err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func byName(entries []string) map[string]string {
	env := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}
