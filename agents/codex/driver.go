// Package codex drives Codex through `codex app-server`.
package codex

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/jsonrpc"
)

// Driver is the driver for Codex.
type Driver struct{}

var compactCommand = agents.SlashCommand{Name: "compact", Description: "Replace the conversation with a summary"}

func (Driver) Info() agents.Info {
	return agents.Info{
		Name: "codex", Title: "Codex", Images: true, StopTask: true, Steer: true, Toolset: true,
		Modes: []agents.Mode{
			agents.ModeAsk, agents.ModeAcceptEdits, agents.ModePlan, agents.ModeAuto, agents.ModeContained,
			agents.ModeYolo,
		},
		Catalog:    agents.Catalog{Commands: []agents.SlashCommand{compactCommand}},
		Executable: "codex", BinVar: "CODEX_BIN",
		Install:    "Install it with `npm install -g @openai/codex`, or set CODEX_BIN.",
		LoginCheck: []string{"login", "status"}, SignIn: signIn,
		Terminal: true, ConversationVar: "CODEX_THREAD_ID",
		LoginVars: []string{
			"OPENAI_API_KEY", "OPENAI_AUTH_TOKEN", "OPENAI_BASE_URL",
			"CODEX_API_KEY", "CODEX_AUTH_TOKEN", "CODEX_BASE_URL",
		},
		Config: agents.ConfigNames{
			Folders: []string{".codex"}, Checkouts: []string{".codex/worktrees"},
			Instructions: []string{"agents.override.md"},
			Commands:     []string{".codex/config.toml", ".codex/hooks.json"},
			Vars:         []string{"CODEX_HOME"},
		},
	}
}

func (Driver) ProjectConfig(dir string) []string {
	return folder.Above(dir, ".codex/config.toml", ".codex/hooks.json", ".codex/rules", ".codex/agents", ".codex/hooks")
}

func (d Driver) Command(l agents.Launch) (agents.Command, error) {
	settings := []string{
		d.trust(l), "features.default_mode_request_user_input=true", "suppress_unstable_features_warning=true",
	}
	if l.Spec.Contained {
		// It would fetch their list from a host that has to be asked about.
		settings = append(settings, "features.plugins=false")
	}
	args := []string{"app-server"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return agents.Command{Args: args}, nil
}

// trust states the person's decision for this run alone, for each folder from which Codex would load config.
func (d Driver) trust(l agents.Launch) string {
	level := "untrusted"
	if l.Trusted {
		level = "trusted"
	}
	dirs := []string{l.Spec.Dir}
	if real, err := filepath.EvalSymlinks(l.Spec.Dir); err == nil {
		dirs = append(dirs, real)
		for _, file := range d.ProjectConfig(real) {
			dirs = append(dirs, filepath.Join(real, file, "..", ".."))
		}
	}
	slices.Sort(dirs)
	var entries []string
	for _, dir := range slices.Compact(dirs) {
		// a JSON string is a TOML one
		entries = append(entries, fmt.Sprintf("%s={trust_level=%q}", jsonrpc.Encode(dir), level))
	}
	return "projects={" + strings.Join(entries, ",") + "}"
}

func (Driver) Conversation(l agents.Launch, saved []byte) (agents.Conversation, error) {
	c := &conversation{launch: l, state: state{
		Options: optionsOf(l.Spec), Threads: map[string]*thread{}, Running: map[string]*running{},
		Asks: map[string]ask{},
	}}
	if saved == nil {
		return c, nil
	}
	return c, json.Unmarshal(saved, &c.state)
}
