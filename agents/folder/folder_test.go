package folder

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
)

const png = "\x89PNG\r\n\x1a\n and the rest"

// tree makes files from their paths and contents. Content that starts with "->" makes a symlink.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	for name, content := range files {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, ok := strings.CutPrefix(content, "->"); ok {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(content), 0o600))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestTypedFoldersGiveTheCleanPath(t *testing.T) {
	home := tree(t, map[string]string{"my project/a": ""})
	t.Setenv("HOME", home)
	for _, typed := range []string{"~/my project", " ~/my project/\r\n", home + "//my project/."} {
		if got, err := Existing(typed); got != home+"/my project" {
			t.Errorf("%q: %q, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"", "my project", "~other", "~/missing", "~/my project/a"} {
		_, err := Existing(typed)
		if p, ok := errors.AsType[*agents.Problem](err); !ok || p.Code != agents.CodeBadFolder || p.Remedy == "" {
			t.Errorf("%q: %v", typed, err)
		}
	}
}

func TestListShowsFoldersWithHiddenOnesLast(t *testing.T) {
	root := tree(t, map[string]string{".a/x": "", "B/x": "", "a/x": "", "file": "", "link": "->a"})
	if _, err := Make(root + "/c/deep/"); err != nil {
		t.Fatal(err)
	}
	if listing, err := List(root); !slices.Equal(listing.Folders, []string{"a", "B", "c", "link", ".a"}) {
		t.Errorf("%+v, %v", listing, err)
	}
}

func TestImageServesOnlyRastersInsideTheFolders(t *testing.T) {
	root := tree(t, map[string]string{
		"in/a.png": png, "in/same.png": "->a.png", "more/b": png, "in/page.png": "<svg onload=x>",
		"secret.png": png, "in/out.png": "->../secret.png", "in/up": "->..", "inside/c.png": png,
	})
	if err := syscall.Mkfifo(root+"/in/pipe.png", 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"a.png": true, "same.png": true, root + "/more/b": true, "page.png": false,
		"../secret.png": false, "out.png": false, "up/secret.png": false, root + "/inside/c.png": false,
		"pipe.png": false, "missing.png": false, ".": false,
	} {
		if _, err := Image([]string{root + "/in", root + "/more"}, path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestDanglingLinkIsNowhere(t *testing.T) {
	root := tree(t, map[string]string{"in/link": "->../new"})
	if _, rel, ok := Locate([]string{root + "/in"}, "link"); ok {
		t.Errorf("located at %s", rel)
	}
}

func TestFindPutsNamesFirst(t *testing.T) {
	root := tree(t, map[string]string{"main/x.go": "", "src/Main.go": "", "node_modules/main.js": ""})
	if got := Find(t.Context(), []string{root}, " MAIN"); !slices.Equal(got,
		[]string{"main/", "src/Main.go", "main/x.go"}) {
		t.Errorf("found %q", got)
	}
}

func TestCheckoutOfAWorktreeNamesTheMainRepository(t *testing.T) {
	root := tree(t, map[string]string{
		"repo/.git/HEAD": "ref: refs/heads/main\n", "repo/src/x": "", "tree/.git": "gitdir: ../repo/.git/worktrees/t\n",
		"repo/.git/objects/x": "", "repo/.git/refs/x": "",
		"repo/.git/worktrees/t/HEAD": "ref: refs/heads/fix/a\n", "repo/.git/worktrees/t/commondir": "../..\n",
	})
	for dir, branch := range map[string]string{"repo/src": "main", "tree": "fix/a"} {
		if got := Checkout(root + "/" + dir); got != (agents.Checkout{Repository: root + "/repo", Branch: branch}) {
			t.Errorf("%s: %+v", dir, got)
		}
	}
}
