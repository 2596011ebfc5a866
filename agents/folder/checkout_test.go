package folder

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheCheckoutIsTheOneThatGitFinds(t *testing.T) {
	root := tree(t, map[string]string{
		"repo/head/.git/HEAD": "ref: refs/heads/main\n", "repo/astray/.git": "gitdir: nowhere\n", "plain/file": "",
		"repo/bad/.git/HEAD": "nonsense\n", "repo/bad/.git/objects/x": "", "repo/bad/.git/refs/x": "",
		"link": "->repo/head", "repo/out": "->../plain",
	})
	setUp := exec.Command("sh", "-ec", `mkdir -p repo/empty/.git plain/.git; git init -q repo; git init -q repo/inner
		git init -q --bare repo/bare; git init -q --separate-git-dir apart repo/linked`)
	setUp.Dir = root
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatal(string(out), err)
	}
	for name := range strings.FieldsSeq(`repo repo/empty repo/head repo/astray repo/bad repo/inner repo/bare/refs
		repo/linked repo/.git/refs repo/out link plain`) {
		out, _ := exec.Command("git", "-C", root+"/"+name, "rev-parse", "--show-toplevel").Output()
		if got, want := CheckoutTop(root+"/"+name), strings.TrimSpace(string(out)); got != want {
			t.Errorf("%s: got %q, and git finds %q", name, got, want)
		}
	}
}
