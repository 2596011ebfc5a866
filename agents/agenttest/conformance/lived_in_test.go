package conformance

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

const (
	awkwardFile = `it's "dráft" $HOME [1].txt`
	skillFile   = "---\nname: tidy\ndescription: Tidy the desk\n---\nPut the pencils in the jar.\n"
	commandFile = "---\ndescription: Ship it\n---\nWrap the parcel for $ARGUMENTS.\n"
	ownWords    = "Sign every letter with a feather."
	teamWords   = "The team indents with turnips."
)

// livedIn is a home with rules, a hook, MCP servers, a skill, a command and instructions, behind a proxy.
type livedIn struct {
	subject
	furnish func(t testing.TB, s *perchtest.Server, node, script string)
	greet   string // its name for that tool of the MCP server
	// command and hooks say that it has custom commands, and hooks that run offline.
	command, hooks bool
}

// conformLivedIn runs the suite in one session. Signing out is left to the empty home, which proves it as well.
func conformLivedIn(t *testing.T, home livedIn, own ...scenario) {
	t.Parallel()
	model, server := agenttest.Start(t), perchtest.New(t, perchtest.Options{})
	home.signIn(t, server, model)
	node, script := agenttest.MCPServer(t)
	home.furnish(t, server, node, script)
	server.Env = append(server.Env, proxyVariables(t)...)
	server.Start()
	tr := trial{home.subject, perchtest.Session{Client: server.Client, Dir: t.TempDir()}, server, model}
	tr.Session = tr.NewSession(map[string]any{"agent": home.name, "dir": linkedProject(t, tr)})
	scenarios := append(whileRunning(), scenario{"its config holds", home.loadsItsConfig},
		scenario{"awkward paths", writesAwkwardPaths}, scenario{"skills and commands", home.offersSkills},
		scenario{"MCP servers", home.usesServers})
	tr.run(t, append(append(scenarios, own...), scenario{"park and resume", resumesWithMemory}))
	home.checkNotices(t, tr)
}

// proxyVariables name a proxy that passes nothing on, and fails the test if loopback traffic meets it.
func proxyVariables(t *testing.T) (env []string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host := r.URL.Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() {
			t.Errorf("the proxy got %s %s", r.Method, r.URL)
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env = append(env, name+"="+proxy.URL)
	}
	return append(env, "no_proxy=", "NO_PROXY=")
}

// linkedProject makes a repository with a submodule, and returns a symlink to it.
func linkedProject(t *testing.T, tr trial) string {
	const name = "my prøject [old]"
	for file, content := range map[string]string{"AGENTS.md": teamWords, "CLAUDE.md": teamWords, awkwardFile: "a\n"} {
		write(t, filepath.Join(tr.Dir, name, file), content)
	}
	tr.shell(`git="git -c user.name=Test -c user.email=test@example.com -c protocol.file.allow=always"
		git init -q lib && $git -C lib commit -q --allow-empty -m Begin && ln -s "` + name + `" link && cd link &&
		git init -q && $git submodule -q add ../lib lib && git add -A && $git commit -q -m Begin`)
	return filepath.Join(tr.Dir, "link")
}

func writeJSON(t testing.TB, path string, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	write(t, path, string(data))
}

type object = map[string]any

func TestClaudeCodeInALivedInHome(t *testing.T) {
	furnish := func(t testing.TB, s *perchtest.Server, node, script string) {
		dir := filepath.Join(s.Home, ".claude")
		write(t, filepath.Join(dir, "settings.json"),
			`{"permissions": {"deny": ["Bash(git tag:*)"]}, "hooks": `+askingHook+`}`)
		write(t, filepath.Join(dir, "CLAUDE.md"), ownWords)
		write(t, filepath.Join(dir, "skills/tidy/SKILL.md"), skillFile)
		write(t, filepath.Join(dir, "commands/ship.md"), commandFile)
		writeJSON(t, dir+".json", object{"mcpServers": object{
			"desk": object{"command": node, "args": []string{script}}, "gone": object{"command": script + ".missing"},
		}})
	}
	conformLivedIn(t, livedIn{claudeCode(), furnish, "mcp__desk__greet", true, true})
}

func TestOpenCodeInALivedInHome(t *testing.T) {
	furnish := func(t testing.TB, s *perchtest.Server, node, script string) {
		dir := filepath.Join(s.Home, ".config/opencode")
		write(t, filepath.Join(dir, "AGENTS.md"), ownWords)
		write(t, filepath.Join(dir, "skills/tidy/SKILL.md"), skillFile)
		write(t, filepath.Join(dir, "commands/ship.md"), commandFile)
		writeJSON(t, filepath.Join(dir, "opencode.json"), object{
			"permission": object{"bash": object{"git tag*": "deny"}},
			"mcp": object{
				"desk": object{"type": "local", "command": []string{node, script}},
				"gone": object{"type": "local", "command": []string{script + ".missing"}},
			},
		})
	}
	conformLivedIn(t, livedIn{openCode(), furnish, "desk_greet", true, false},
		scenario{"a server's question is refused", openCodeRefusesServerQuestions})
}

func TestCodexInALivedInHome(t *testing.T) {
	furnish := func(t testing.TB, s *perchtest.Server, node, script string) {
		dir := codexHome(s)
		write(t, filepath.Join(dir, "AGENTS.md"), ownWords)
		write(t, filepath.Join(dir, "skills/tidy/SKILL.md"), skillFile)
		write(t, filepath.Join(dir, "rules/own.rules"), `prefix_rule(pattern=["git", "tag"], decision="forbidden")`)
		addCodexHook(t, s)
		editCodexConfig(t, s, "", fmt.Sprintf(`[mcp_servers]
desk = {command = %q, args = [%q], tools.greet.approval_mode = "prompt"}
gone.command = %q`, node, script, script+".missing"))
	}
	conformLivedIn(t, livedIn{codexCLI(), furnish, "mcp__desk.greet", false, true},
		scenario{"a server's questions", codexPassesServerQuestions})
}
