package acp

import (
	"path/filepath"
	"slices"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/acp/tables"
	"perch/agents/jsonrpc"
)

// OpenCode is the driver for OpenCode.
type OpenCode struct {
	tables.Tables
	// Relay is the command that runs relay.Run.
	Relay []string
}

const compactCommand = "compact"

func (OpenCode) Info() agents.Info {
	return agents.Info{
		Name: "opencode", Title: "OpenCode", Images: true, Steer: true, HoldsConfig: true, Toolset: true,
		Modes: []agents.Mode{agents.ModeAsk, agents.ModeAcceptEdits, agents.ModePlan, agents.ModeContained,
			agents.ModeYolo},
		Catalog: agents.Catalog{
			Commands: []agents.SlashCommand{
				{Name: compactCommand, Description: "Replace the conversation with a summary"},
			},
		},
		MinVersion: "1.1.1", // the first with permission rules
		Executable: "opencode", BinVar: "OPENCODE_BIN",
		Install:  "Install it with `npm install -g opencode-ai`, or set OPENCODE_BIN.",
		SignIn:   "Run `opencode auth login` on this machine.",
		Terminal: true, InstallDir: ".opencode/bin",
		LoginVars: []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL",
			"OPENAI_API_KEY", "OPENAI_AUTH_TOKEN", "OPENAI_BASE_URL",
			"OPENROUTER_API_KEY", "OPENROUTER_AUTH_TOKEN", "OPENROUTER_BASE_URL",
		},
		Config: agents.ConfigNames{
			Folders:  []string{".opencode", ".config/opencode"},
			Files:    []string{"opencode.json", "opencode.jsonc"},
			Commands: []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json*"},
			Vars:     []string{"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"},
		},
	}
}

func (o OpenCode) Command(l agents.Launch) (agents.Command, error) {
	if problems := unreadableConfigs(l.Environ); len(problems) > 0 {
		return agents.Command{}, problems[0]
	}
	command := agents.Command{
		Wrapper: append(slices.Clone(o.Relay), string(jsonrpc.Encode(openCodeConfig(l)))),
		Args:    []string{"acp"},
		// Its runtime unpacks a library at each start and never removes it. TMPDIR stays the person's own.
		Env: []string{"OPENCODE_ENABLE_QUESTION_TOOL=1", "BUN_TMPDIR=" + l.RunDir},
	}
	if !l.Trusted {
		command.Env = append(command.Env, "OPENCODE_DISABLE_PROJECT_CONFIG=1")
	}
	return command, nil
}

func (o OpenCode) Conversation(l agents.Launch, saved []byte) (agents.Conversation, error) {
	extra := &openCode{Parents: map[string]string{}, Models: map[string]string{}}
	if saved == nil {
		extra.Off = l.Spec.ServersOff
	}
	return newConversation(o.Info(), l, extra, saved)
}

// openCodeConfig is merged into OpenCode's config after all of its files. The last rule that matches decides, and the
// wildcards keep these names from replacing the user's own.
func openCodeConfig(l agents.Launch) object {
	permission, first := object{}, object{}
	// A name that is also listed under tools moves to the front, which makes its rule a default.
	for _, tool := range []string{relay.FirstRule, "edit*", "webfetch*", "websearch*"} {
		permission[tool], first[tool] = "ask", false
	}
	folders := object{}
	for _, dir := range l.Spec.ExtraDirs {
		folders[filepath.Join(dir, "*")] = "allow"
	}
	permission["external_directory*"], first["external_directory*"] = folders, false
	// An upload was sent to be read, whatever the person's rules say of other folders.
	permission["external_directory**"] = object{filepath.Join(l.FilesDir, "*"): "allow"}
	// These two agents may not edit, which the default above would turn into an ask.
	readOnly := object{"permission": object{"edit*": "deny"}}
	servers := object{}
	for _, name := range l.Spec.ServersOff {
		servers[name] = object{"enabled": false}
	}
	return object{
		"mcp": servers, "tools": first, "permission": permission,
		"agent":        object{planMode: readOnly, "explore": readOnly},
		"experimental": object{"continue_loop_on_deny": true},
	}
}
