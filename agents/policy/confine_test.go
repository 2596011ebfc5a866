package policy

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"perch/agents"
)

func TestConfinedCalls(t *testing.T) {
	base, _ := filepath.EvalSymlinks(t.TempDir())
	dir, added := filepath.Join(base, "project"), filepath.Join(base, "added")
	for _, name := range []string{
		"project/a.txt", "project/.env", "project/.git/config", "project/hooks/pre-commit", "project/notes.md",
		"added/b.txt", "secret",
	} {
		if path := filepath.Join(base, name); os.MkdirAll(filepath.Dir(path), 0o700) != nil ||
			os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	for link, target := range map[string]string{
		"out": "..", "caf\u00e9": "..", "dangling": "../new", "git": ".git", ".git/hooks": "../hooks",
		"CLAUDE.md": "notes.md",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	now := time.Now()
	work := agents.Spec{Dir: dir, ExtraDirs: []string{added}, AutoApproveWrites: true, AutoApproveCommands: true,
		Allowlist: []agents.Allowance{{Tool: "Tool"}}, Rules: []agents.Rule{{Effect: agents.EffectAllow}},
		Confinement: &agents.Confinement{Folders: []string{dir}, Edit: true, Until: now.Add(time.Hour)}}
	check := func(spec agents.Spec, at time.Time, kind agents.ToolKind, want agents.Effect, paths ...string) {
		t.Helper()
		for _, path := range paths {
			if got := JudgeConfined(For(spec, BuiltIn),
				agents.ToolCall{Name: "Tool", Kind: kind, Paths: []string{dir + "/" + path}},
				at); got.Effect != want {
				t.Errorf("%s %q: got %+v, want %s", kind, path, got, want)
			}
		}
	}
	outside := []string{
		"../secret", "out/secret", "../added/b.txt", "dangling", "cafe\u0301/secret", "\ufeff/etc/passwd",
	}
	check(work, now, agents.ToolRead, agents.EffectAllow, "a.txt", ".env", ".")
	check(work, now, agents.ToolRead, agents.EffectDeny, outside...)
	check(work, now, agents.ToolEdit, agents.EffectAllow, "a.txt", "new/deep.go")
	check(work, now, agents.ToolEdit, agents.EffectDeny, outside...)
	check(work, now, agents.ToolEdit, agents.EffectDeny, ".git/config", "git/config", ".GIT/x", "hooks/pre-commit",
		"hooks/new", "notes.md", "sub/claude.md",
		"AGENTS.md", ".claude/settings.json", ".mcp.json", ".github/workflows/x.yml", "opencode.json", "bare/HEAD")
	for _, kind := range []agents.ToolKind{agents.ToolExecute, agents.ToolFetch, agents.ToolOther} {
		check(work, now, kind, agents.EffectDeny, "a.txt")
	}
	check(work, now.Add(time.Hour), agents.ToolRead, agents.EffectDeny, "a.txt")

	planning, ask, closed := work, work, work
	planning.Mode, closed.Confinement = agents.ModePlan, nil
	ask.Confinement = &agents.Confinement{Folders: []string{dir}, Until: now.Add(time.Hour)}
	check(planning, now, agents.ToolEdit, agents.EffectAsk, "a.txt")
	check(ask, now, agents.ToolEdit, agents.EffectDeny, "a.txt")
	check(closed, now, agents.ToolRead, agents.EffectDeny, "a.txt")
}
