package claude

import (
	"slices"
	"testing"

	"perch/agents/git/gittest"
)

func TestSkillsInFoldersBelowAreProjectConfig(t *testing.T) {
	dir := t.TempDir()
	gittest.In(t, dir).Sh(`git init -q; mkdir -p a/b/.claude/skills/x; touch a/b/.claude/skills/x/SKILL.md; git add .`)
	if got := (driver{}).ProjectConfig(dir); !slices.Equal(got, []string{dir + "/a/b/.claude/skills"}) {
		t.Errorf("got %q", got)
	}
}
