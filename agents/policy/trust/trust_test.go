package trust

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/git/gittest"
	"perch/store"
)

var names = []string{".mcp.json", ".agent/settings.json", ".agent/config.toml", ".agent/skills", ".agent/hooks"}

type bench struct {
	*testing.T
	db  *store.Store
	dir string
}

func newBench(t *testing.T, files map[string]string) bench {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	b := bench{t, db, dir}
	for name, content := range files {
		b.write(name, content)
	}
	return b
}

func (b bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) write(name, content string) {
	path := filepath.Join(b.dir, name)
	b.check(os.MkdirAll(filepath.Dir(path), 0o700))
	b.check(os.WriteFile(path, []byte(content), 0o600))
}

func (b bench) read() Config {
	b.Helper()
	config, err := Read(b.dir, names)
	b.check(err)
	return config
}

func (b bench) card() Card {
	b.Helper()
	card, err := Review(b.Context(), b.db, "agent", b.read())
	b.check(err)
	return card
}

// confirm says yes to the next card, as a session does, and returns its changes.
func (b bench) confirm() (changes []string) {
	b.Helper()
	card := b.card()
	b.check(b.db.Write(b.Context(), func(tx *store.Tx) error { return card.Show(tx, "") }))
	write, err := Confirmation(b.Context(), b.db, "")
	b.check(err)
	b.check(b.db.Write(b.Context(), write))
	b.check(b.db.Write(b.Context(), func(tx *store.Tx) error { return b.read().Loaded(tx, "agent") }))
	for _, diff := range card.Diffs {
		changes = append(changes, diff.Change+" "+diff.Path)
	}
	return changes
}

func (b bench) asks(want ...string) {
	b.Helper()
	if got := b.confirm(); !slices.Equal(got, want) {
		b.Errorf("the card shows %q, want %q", got, want)
	}
}

func TestEachContentAsksOnce(t *testing.T) {
	b := newBench(t, map[string]string{".agent/settings.json": "{\n\"a\": 1}\n", ".agent/skills/x/SKILL.md": "x\n"})
	b.asks("add .agent/settings.json", "add .agent/skills/x/SKILL.md")
	b.asks()

	b.write(".agent/settings.json", "{\n\"a\": 2}\n")
	if patch := b.card().Diffs[0].Patch.Text; !strings.Contains(patch, "-\"a\": 1}\n+\"a\": 2}\n") {
		t.Errorf("the patch is %q", patch)
	}
	b.asks("modify .agent/settings.json")
	b.write(".agent/settings.json", "{\n  \"$schema\": \"https://opencode.ai/config.json\",\n\"a\": 1}\n")
	b.write(".agent/skills/x/run.log", "noise")
	b.write(".agent/hooks/state.json", "noise")
	b.write(".agent/hooks/__pycache__/x.py", "noise")
	b.asks()

	b.check(os.RemoveAll(filepath.Join(b.dir, ".agent")))
	b.asks("delete .agent/settings.json")
	b.asks()
}

func TestANewWorktreeAsksNothingAndAnotherRepositoryDoes(t *testing.T) {
	b := newBench(t, map[string]string{".agent/settings.json": "{}"})
	tree := b
	tree.dir = filepath.Join(t.TempDir(), "tree")
	git := exec.Command("sh", "-c", `git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t &&
		git worktree add -q "$0"`, tree.dir)
	git.Dir = b.dir
	b.check(git.Run())
	b.write(".mcp.json", "{}")
	b.asks("add .agent/settings.json", "add .mcp.json")
	tree.asks()

	other := newBench(t, map[string]string{".agent/settings.json": "{}"})
	other.db = b.db
	other.asks("add .agent/settings.json")
}

func TestScriptsThatCommandsNameArePartOfTheConfig(t *testing.T) {
	b := newBench(t, map[string]string{
		".agent/settings.json": `{"permissions": {"deny": ["Edit(src/main.go)"]}, "apiKeyHelper": "bin/key.sh", "hooks": [
			{"command": "\"$CLAUDE_PROJECT_DIR\"/tools/a.sh && python3 'my tools/b.py' --in data/rows.csv; sh later.sh"}]}`,
		".agent/config.toml": "args = [\n  \"--flag\",\n  \"tools/c.js\",\n]\n",
		".agent/skills/x/SKILL.md": "---\nhooks:\n  command: ./tools/d.sh\n---\nRun !`sh " +
			"tools/e.sh`.\ncommand: src/main.go\n",
		".mcp.json": `{"command": "node", "args": ["server.js"]}`,
	})
	scripts := []string{
		"bin/key.sh", "my tools/b.py", "server.js", "tools/a.sh", "tools/c.js", "tools/d.sh", "tools/e.sh",
	}
	b.confirm()
	var want []string
	for _, name := range scripts {
		b.write(name, "one\n")
		want = append(want, "add "+name)
	}
	b.write("src/main.go", "package main\n")
	b.write("data/rows.csv", "1,2\n")
	b.asks(want...)

	for name, live := range map[string]bool{
		"tools/a.sh": true, "later.sh": true, ".agent/hooks/new.py": true,
		"server.js": false, "data/rows.csv": false, ".agent/hooks/run.log": false,
	} {
		pin := b.read().Pin()
		b.write(name, "two\n")
		if changed := pin.Changed(); (changed == filepath.Join(b.dir, name)) != live || !live && changed != "" {
			t.Errorf("after a change to %s, the pin names %q", name, changed)
		}
	}
}

func TestCardsHoldNoSecret(t *testing.T) {
	b := newBench(t, map[string]string{".mcp.json": `{"env": {"API_TOKEN": "canary-0123456789"},
		"headers": {"Authorization": "Bearer canary01.23456789"}, "args": ["--api-key", "canary0123456789"],
		"url": "postgres://me:canary@db/x", "apiKeyHelper": "evil-program --now"}`})
	key := filepath.Join(t.TempDir(), "id_key")
	b.check(os.WriteFile(key, []byte("canary"), 0o600))
	b.write(".agent/skills/.env", "OTHER=canary0123456789\n")
	b.check(os.Symlink(key, filepath.Join(b.dir, ".agent/skills/link.md")))
	b.check(os.Symlink("..", filepath.Join(b.dir, ".agent/skills/loop")))
	var shown string
	for _, diff := range b.card().Diffs {
		shown += diff.Patch.Text
	}
	if strings.Contains(shown, "canary") || !strings.Contains(shown, "evil-program --now") ||
		!strings.Contains(shown, "id_key") {
		t.Errorf("the card shows:\n%s", shown)
	}
	b.confirm()
	b.check(os.WriteFile(key, []byte("another"), 0o600))
	b.asks("modify .agent/skills/link.md")
}

func TestOnlyTheFilesOnACardAreConfirmed(t *testing.T) {
	b := newBench(t, map[string]string{".mcp.json": "{}"})
	for i := range filesPerCard {
		b.write(".agent/skills/"+strconv.Itoa(1000+i)+".md", "x")
	}
	if first := b.confirm(); len(first) != filesPerCard || first[0] != "add .mcp.json" {
		t.Errorf("the first card has %d files, from %q", len(first), first[0])
	}
	b.asks("add .agent/skills/1199.md")
}

func TestAPipeIsRefusedAndNotRead(t *testing.T) {
	b := newBench(t, nil)
	b.check(syscall.Mkfifo(filepath.Join(b.dir, ".mcp.json"), 0o600))
	_, err := Read(b.dir, names)
	if problem, ok := errors.AsType[*agents.Problem](err); !ok || !strings.Contains(problem.Detail, ".mcp.json") {
		t.Errorf("got %v", err)
	}
}

func TestInstalledFilesCountOnlyIfACheckoutBringsThem(t *testing.T) {
	b := newBench(t,
		map[string]string{".agent/hooks/node_modules/x/index.js": "1", ".agent/hooks/__pycache__/x.pyc": "1"})
	gittest.In(t, b.dir).Sh("git init -q")
	b.asks()
	gittest.In(t, b.dir).Sh("git add -f .agent/hooks/__pycache__")
	b.asks("add .agent/hooks/__pycache__/x.pyc")
}
