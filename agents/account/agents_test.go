package account_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

// visits has a session learn one word on each account in turn, and checks that it knows them all.
func visits(t *testing.T, server *perchtest.Server, model *agenttest.Model, agent string, accounts ...string) {
	s := server.NewSession(object{"agent": agent})
	var known []string
	for i, name := range accounts {
		known = append(known, fmt.Sprint("marzipan", i))
		s.Change(object{"account": name})
		s.Run("Remember " + known[i] + ".")
		requests := slices.DeleteFunc(model.Requests(""), func(r agenttest.Request) bool { return len(r.Tools) == 0 })
		last := requests[len(requests)-1]
		for _, word := range known {
			if !last.Says(word) || (last.Key == "other") != (name == "other") {
				t.Errorf("on %s, with the key %q, the model must know of %s: %+v", name, last.Key, word, last.Messages)
			}
		}
	}
}

func TestCodexKeepsItsConversation(t *testing.T) {
	t.Parallel()
	model, other := agenttest.Start(t), t.TempDir()
	server := perchtest.Start(t, perchtest.Options{Env: model.Codex(t)})
	if _, err := model.CodexEnv(other); err != nil {
		t.Fatal(err)
	}
	if out, err := server.Run("account", "add", "other", "--agent", "Codex", "--dir", other, "--env",
		"SCRIPTED_API_KEY=other"); err != nil {
		t.Fatal(out, err)
	}
	visits(t, server, model, "codex", "default", "other", "default")
}

func TestOpenCodeKeepsItsConversation(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	env := model.OpenCode(t)
	server := perchtest.Start(t, perchtest.Options{Env: env})
	// Without a key in its config, OpenCode takes the one that its login has stored in the account's folder.
	config := strings.Replace(agents.Getenv(env, "OPENCODE_CONFIG_CONTENT"), `, "apiKey": "dummy"`, "", 1)
	var other account.Account
	server.Call("POST", route,
		object{"agent": "opencode", "name": "other", "env": object{"OPENCODE_CONFIG_CONTENT": config}}, &other)
	if err := os.Mkdir(other.Dir+"/opencode", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(other.Dir+"/opencode/auth.json", []byte(`{"scripted": {"type": "api", "key": "other"}}`),
		0o600); err != nil {
		t.Fatal(err)
	}
	visits(t, server, model, "opencode", "default", "other")
}
