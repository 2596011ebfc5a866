package acp

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

func folderWith(t *testing.T, files map[string]string) string {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnAddedAgentsConfigIsFoundUnderAnyName(t *testing.T) {
	want := []string{".env", ".unheard-of", ".vendorrc", "agent.config.js", "crush.json", "mcp.yaml"}
	dir := folderWith(t, map[string]string{
		".env": "", ".unheard-of/hooks.json": "", ".vendorrc": "", "agent.config.js": "",
		"crush.json": "", "mcp.yaml": "", ".git/HEAD": "ref: refs/heads/main", ".git/objects/x": "", ".git/refs/x": "",
		".github/x.yml": "", ".gitignore": "", ".prettierrc.json": "", ".pytest_cache/x": "",
		".chat.history.md": "", "package.json": "", "agent.go": "", "AGENTS.md": "", "sub/file": "",
	})
	agent := CustomAgent{Name: "my-helper", Line: "/opt/crush acp"}
	if got := agent.ProjectConfig(dir); !slices.Equal(got, want) {
		t.Errorf("found %q", got)
	}
	if got := agent.ProjectConfig(dir + "/sub"); len(got) != len(want) || got[0] != "../.env" {
		t.Errorf("from below, found %q", got)
	}
}

func TestWhatOpenCodeWritesItselfIsNotConfig(t *testing.T) {
	own := "{\n  \"dependencies\": {\n    \"@opencode-ai/plugin\": \"1.18.33\"\n  }\n}\n"
	for manifest, want := range map[string][]string{
		own: {".opencode/plugin"},
		`{"dependencies": {"@opencode-ai/plugin": "git:elsewhere"}}`: {".opencode/package.json", ".opencode/plugin"},
	} {
		dir := folderWith(t, map[string]string{
			".opencode/package.json": manifest, ".opencode/.gitignore": "", ".opencode/plans/a.md": "",
			".opencode/plugin/a.js": "",
		})
		if got := (OpenCode{}).ProjectConfig(dir); !slices.Equal(got, want) {
			t.Errorf("with %s, found %q", manifest, got)
		}
	}
}
