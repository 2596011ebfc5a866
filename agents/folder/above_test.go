package folder

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestAboveStopsAtTheRepositoryAndSparesHome(t *testing.T) {
	home := tree(t, map[string]string{
		".tool/config": "", "tool.json": "", "plain/file": "", "repo/.git/HEAD": "ref: refs/heads/main",
		"repo/.git/objects/x": "", "repo/.git/refs/x": "", "repo/.tool/config": "", "repo/sub/tool.json": "",
	})
	t.Setenv("HOME", home)
	for dir, want := range map[string][]string{"repo/sub": {"tool.json", "../.tool"}, "plain": {"../tool.json"}} {
		if got := Above(filepath.Join(home, dir), "tool.json", ".tool"); !slices.Equal(got, want) {
			t.Errorf("%s gives %q", dir, got)
		}
	}
}
