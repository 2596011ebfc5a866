// Package claude drives Claude Code over its stream-json protocol.
package claude

import (
	"encoding/json"
	"slices"

	"perch/agents"
	"perch/agents/claude/stored"
)

// Name is the agent's name in specs.
const Name = "claude-code"

// New returns the driver for Claude Code.
func New() agents.Driver { return driver{} }

type driver struct{ stored.Records }

func (driver) Info() agents.Info {
	efforts := []string{"low", "medium", "high", "xhigh", "max"}
	return agents.Info{
		Name: Name, Title: "Claude Code", Images: true, StopTask: true, Steer: true, Confines: true, HoldsConfig: true,
		Toolset: true, MinVersion: minVersion,
		Modes: []agents.Mode{agents.ModeAsk, agents.ModeAcceptEdits, agents.ModePlan, agents.ModeAuto,
			agents.ModeContained, agents.ModeYolo},
		Catalog: agents.Catalog{
			Models: []agents.Model{
				{Title: "Default", Efforts: efforts},
				{ID: "opus", Title: "Opus", Efforts: efforts},
				{ID: "sonnet", Title: "Sonnet", Efforts: efforts},
				{ID: "haiku", Title: "Haiku", Efforts: efforts},
			},
			Commands: []agents.SlashCommand{
				{Name: "clear", Description: "Start a new conversation"},
				{Name: "compact", Description: "Replace the conversation with a summary"},
			},
		},
		Executable: "claude", BinVar: "CLAUDE_BIN", LoginCheck: []string{"auth", "status"}, SignIn: signIn,
		Install:   "Install it with `npm install -g @anthropic-ai/claude-code`, or set CLAUDE_BIN to its path.",
		OtherDirs: []string{".claude/local"},
		Terminal:  true, ConversationVar: "CLAUDE_CODE_SESSION_ID",
		LoginNote: "Anthropic forbids other products to intermediate its sign-in.",
		LoginVars: []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL",
			"CLAUDE_CODE_OAUTH_TOKEN",
		},
		Config: agents.ConfigNames{
			Folders: []string{".claude"}, Checkouts: []string{".claude/worktrees"},
			Instructions: []string{"claude.md", "claude.local.md"},
			Commands:     []string{".claude/settings.json", ".claude/settings.local.json", ".mcp.json"},
			Vars:         []string{"CLAUDE_CONFIG_DIR"},
		},
	}
}

const signIn = "Sign in from the app's account settings, or run `claude auth login` on this machine."

func (driver) Command(l agents.Launch) (agents.Command, error) {
	// Left to itself, plan mode lets a check on the API's side allow or deny calls, and never asks.
	settings := object{"useAutoModeDuringPlan": false, "permissions": folderAccess(l.FilesDir, l.Spec)}
	if l.Provider != nil {
		settings["disableAutoMode"] = "disable"
	}
	if len(l.Spec.ServersOff) > 0 {
		settings["deniedMcpServers"] = deniedServers(l.Spec.ServersOff)
	}
	args := []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--include-partial-messages", "--forward-subagent-text", "--permission-prompt-tool", "stdio",
		"--permission-mode", modeName(l.Spec.Mode),
	}
	// A value is joined to its flag, so that one with a leading dash stays a value.
	for _, option := range [][2]string{
		{"--resume", l.Resume}, {"--model", launchModel(l)}, {"--effort", l.Spec.Effort},
	} {
		if option[1] != "" {
			args = append(args, option[0]+"="+option[1])
		}
	}
	if l.ForkAt != "" {
		args = append(args, "--fork-session", "--resume-session-at="+l.ForkAt)
	}
	if l.Confined {
		// With a snapshot, the first run of a conversation would decide what the model is told in all later ones.
		args = append(args, "--tools=Read,Grep,Glob,Edit,Write", "--safe-mode", "--strict-mcp-config",
			"--disable-slash-commands", "--system-prompt-snapshot=off")
	}
	if !l.Trusted {
		args = append(args, "--setting-sources", "user")
	}
	command := agents.Command{Args: append(args, "--settings", string(encode(settings)))}
	if l.CheckScripts == "" {
		return command, nil
	}
	return guardScripts(l, command), nil
}

// folderAccess opens more folders by a setting. Unlike --add-dir, it loads none of their skills or plugins.
func folderAccess(filesDir string, spec agents.Spec) object {
	return object{"additionalDirectories": slices.Concat([]string{filesDir}, spec.ExtraDirs)}
}

func (driver) Conversation(l agents.Launch, saved []byte) (agents.Conversation, error) {
	c := &conversation{launch: l, state: state{
		Applied: applied{
			Model: l.Spec.Model, Effort: l.Spec.Effort, Mode: modeName(l.Spec.Mode),
			Dirs: slices.Clone(l.Spec.ExtraDirs),
		},
		Requests: map[string]request{}, Asks: map[string]openAsk{}, Started: map[string]string{},
		Watched: map[string]agents.ToolCall{},
	}}
	if len(saved) == 0 {
		return c, nil
	}
	return c, json.Unmarshal(saved, &c.state)
}
