package policy

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"perch/agents"
)

func TestRulesModesAndSwitches(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	edit := func(path string) agents.ToolCall {
		return agents.ToolCall{Name: "Write", Kind: agents.ToolEdit, Paths: []string{dir + "/" + path}}
	}
	accept, yolo := agents.Spec{Mode: agents.ModeAcceptEdits}, agents.ModeYolo
	rules := func(effects ...agents.Effect) (rules []agents.Rule) {
		for _, effect := range effects {
			rules = append(rules, agents.Rule{Effect: effect})
		}
		return rules
	}
	for name, c := range map[string]struct {
		spec agents.Spec
		call agents.ToolCall
		want agents.Effect
	}{
		"ask mode":                    {agents.Spec{Mode: agents.ModeAsk}, edit("a"), ""},
		"accepted edit":               {accept, edit("new/a.go"), agents.EffectAllow},
		"edit through a link":         {accept, edit("link/a"), ""},
		"edit above the folder":       {accept, edit("../a"), ""},
		"edit of a git hook":          {accept, edit(".git/hooks/pre-commit"), ""},
		"edit of the agent's config":  {accept, edit(".Claude/settings.json"), ""},
		"command while accepting":     {accept, shell("ls"), ""},
		"writes switch":               {agents.Spec{AutoApproveWrites: true}, edit("link/a"), agents.EffectAllow},
		"writes switch and a command": {agents.Spec{AutoApproveWrites: true}, shell("ls"), ""},
		"commands switch":             {agents.Spec{AutoApproveCommands: true}, shell("rm x"), agents.EffectAllow},
		"commands switch in plan mode": {
			agents.Spec{Mode: agents.ModePlan, AutoApproveCommands: true}, shell("rm x"), "",
		},
		"listed tool": {
			agents.Spec{Allowlist: []agents.Allowance{{Tool: "write"}}}, edit("a"), agents.EffectAllow,
		},
		"yolo":                          {agents.Spec{Mode: yolo}, shell("rm x"), agents.EffectAllow},
		"an allow rule":                 {agents.Spec{Rules: rules("allow")}, shell("ls"), agents.EffectAllow},
		"stored rules of other effects": {agents.Spec{Rules: rules("ask", "deny")}, shell("ls"), ""},
	} {
		c.spec.Dir = dir
		if got := Judge(For(c.spec, BuiltIn), c.call).Effect; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEditsThatTurnIntoCommandsAsk(t *testing.T) {
	spec := project(t)
	dir := spec.Dir
	runGit(t, dir, "init", "-q")
	runGit(t, dir, "config", "include.path", "../team.gitconfig")
	runGit(t, dir, "config", "filter.tidy.clean", "sh tools/tidy.sh")
	put(t, dir+"/team.gitconfig", "[core]\nhooksPath = githooks\n")
	put(t, dir+"/githooks/pre-push", "./tools/push.sh\n")
	link(t, "../tools/commit.sh", dir+"/githooks/pre-commit")
	runGit(t, dir, "init", "-q", "nested")
	runGit(t, dir+"/nested", "config", "core.hooksPath", "its-hooks")
	put(t, dir+"/.claude/settings.json", `{"hooks": {"Stop": [{"command": "$CLAUDE_PROJECT_DIR/tools/stop.sh"}]}}`)
	link(t, "shared/codex", dir+"/.codex")
	t.Setenv("PATH", os.Getenv("PATH")+":"+dir+"/bin")

	ordinary := []string{
		"notes.txt", "src/new/b.go", "tools/other.sh", ".gitignore", "package.json", "its-hooks/a", "nested/a",
		".github/ISSUE_TEMPLATE/bug.md",
	}
	held := []string{
		"../a", "out/a", ".git/hooks/pre-commit", ".bashrc", ".github/workflows/ci.yml", ".GitHub/actions/a/run.sh",
		".gitlab-ci.yml", "Jenkinsfile", "azure-pipelines.yml", "lefthook.yml", "opencode.json", "bare/HEAD",
		"githooks/post-merge", "nested/its-hooks/pre-commit", "team.gitconfig", "tools/tidy.sh", "tools/push.sh",
		"tools/commit.sh", "tools/stop.sh", "shared/codex/config.toml", "bin/ls",
	}
	edit := func(path string) agents.ToolCall {
		return agents.ToolCall{Name: "Write", Kind: agents.ToolEdit, Paths: []string{dir + "/" + path}}
	}
	accept, always, loop := spec, spec, spec
	accept.Mode, always.Allowlist = agents.ModeAcceptEdits, Offer(For(spec, BuiltIn), edit("notes.txt"))
	loop.Rules = []agents.Rule{{Effect: agents.EffectAllow, Kind: agents.ToolEdit, Inside: true}}
	for _, path := range slices.Concat(ordinary, held) {
		want := slices.Contains(ordinary, path)
		for name, spec := range map[string]agents.Spec{"Accept edits": accept, "Always allow": always, "a loop": loop} {
			if got := Judge(For(spec, BuiltIn), edit(path)); (got.Effect == agents.EffectAllow) != want ||
				(got.Reason == "") != want {
				t.Errorf("%s under %s: %+v", path, name, got)
			}
		}
		if offer := Offer(For(spec, BuiltIn), edit(path)); (offer != nil) != want {
			t.Errorf("%s offers %+v", path, offer)
		}
	}

	put(t, dir+"/.github/workflows/ci.yml", "")
	for folder, file := range map[string]string{"/.github/workflows": "/ci.yml", "/githooks": "/pre-push"} {
		accept.Dir = dir + folder
		if runs(accept, edit(folder+file)) {
			t.Errorf("a session in %s may edit it", folder)
		}
	}
}
