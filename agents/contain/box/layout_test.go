package box

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents/contain/mirror"
	"perch/agents/folder"
	"perch/agents/git/gittest"
)

// macBox is a home with a checkout, an agent's folder and a key, laid out as on macOS.
func macBox(t *testing.T) (l layout, home string) {
	home, _ = filepath.EvalSymlinks(t.TempDir())
	gittest.In(t, home).Sh(`mkdir -p .ssh .agent/own data/mirror "the app/sub"; echo rules > .agent/settings.json
		git init -q "the app"; git init -q "the app/nested"; git init -q --bare data/mirror/git
		git -C data/mirror/git config core.bare false`)
	top := home + "/the app"
	b := Box{Mirror: &mirror.Mirror{Top: top, Dir: home + "/data/mirror"}, Mounts: []Mount{
		{From: "/usr", To: "/usr"}, {To: home}, {From: top, To: top, Write: true},
		{From: top + "/.mcp.json", To: top + "/.mcp.json", Guarded: true},
		{From: home + "/data/mirror/git", To: top + "/.git", Write: true},
		{From: top + "/.git/objects", To: top + "/.git/objects"},
		{From: home + "/.agent/own", To: home + "/.agent", Write: true},
		{From: home + "/.agent/settings.json", To: home + "/.agent/settings.json"},
	}}
	l = layout{mounts: b.mounts(), mirror: b.Mirror, scratch: t.TempDir()}
	if err := l.build(); err != nil {
		t.Fatal(err)
	}
	return l, home
}

func TestTheRulesOfMacOSOpenWhatTheMountsWould(t *testing.T) {
	l, home := macBox(t)
	for path, want := range map[string]string{
		".ssh/id": "", "data/local-token": "", ".agent/projects/other": "", "the app/.git/config": "",
		"the app/main.go": "rw", "data/mirror/git/index": "rw", "data/mirror/git/objects/pack": "rw",
		"the app/.git/objects/pack": "r",
		".agent/own/transcript":     "rw",
		"the app/.mcp.json":         "r", ".agent/settings.json": "r", ".agent/own/settings.json": "r",
	} {
		var last rule
		for _, r := range l.rules() {
			if folder.Within(home+"/"+path, r.path) {
				last = r
			}
		}
		if last.read != strings.Contains(want, "r") || last.write != strings.Contains(want, "w") {
			t.Errorf("%s falls under %+v, want %q", path, last, want)
		}
	}
}

func TestAProgramOnMacOSFindsItsStandIns(t *testing.T) {
	l, home := macBox(t)
	cmd := exec.Command("/bin/sh", "-ec", `ls -A ~; cat ~/.agent/settings.json; echo "$AGENT_DIR"
		git rev-parse --absolute-git-dir; git -c a.b=c -C sub rev-parse --show-toplevel
		git -C nested rev-parse --absolute-git-dir; git init -q fresh; ls -d fresh/.git`)
	cmd.Dir = l.mirror.Top
	cmd.Env = l.environ([]string{"HOME=" + home, "PATH=/usr/bin:/bin", "AGENT_DIR=" + home + "/.agent"})
	out, err := cmd.CombinedOutput()
	const want = ".agent\nthe app\nrules\n~/.agent/own\n~/data/mirror/git\n~/the app\n" +
		"~/the app/nested/.git\nfresh/.git\n"
	if got := strings.ReplaceAll(string(out), home, "~"); err != nil || got != want {
		t.Errorf("got %v:\n%s", err, got)
	}
	args := l.arguments([]string{home + "/.agent/x", ".git/COMMIT_EDITMSG", "words"})
	if !slices.Equal(args, []string{home + "/.agent/own/x", home + "/data/mirror/git/COMMIT_EDITMSG", "words"}) {
		t.Error(args)
	}
}

func TestANameAddsNoRuleToTheProfile(t *testing.T) {
	const name = `/a")) (allow default) ;`
	args := profile([]rule{{path: name}}, []int{8080})
	text := args[len(args)-1]
	if strings.Contains(text, "allow default") || !slices.Contains(args, "P0="+name) ||
		strings.Count(text, "(") != strings.Count(text, ")") || strings.Count(text, "network-outbound") != 1 {
		t.Error(args)
	}
}

func TestNoFolderAboveARuleCanBeRenamed(t *testing.T) {
	args := profile([]rule{{"/app", true, true}, {"/app/sub/.git", true, false}}, nil)
	text := args[len(args)-1]
	if !slices.Contains(args, "F1=/app/sub") || strings.LastIndex(text, "(allow file-write*") >
		strings.Index(text, `(deny file-write-unlink (literal (param "F1")))`) {
		t.Error(args)
	}
}
