// Command model runs the scripted model until it is signalled or its stdin closes. It first prints one line of JSON:
// its url, and the env that makes a perch server with a scratch HOME run the pinned Claude Code against it.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
	"strings"

	"perch/agents/agenttest"
)

func main() {
	model, err := agenttest.Listen(nil)
	if err != nil {
		log.Fatal(err)
	}
	entries, err := model.ClaudeEnv()
	if err != nil {
		log.Fatal(err)
	}
	env := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"url": model.URL, "env": env}); err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}
