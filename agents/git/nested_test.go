package git_test

import (
	"os"
	"os/exec"
	"testing"

	"perch/agents/git"
	"perch/agents/git/gittest"
)

func TestNoRepositoryInAShutFolderRunsItsProgram(t *testing.T) {
	for _, data := range []string{"inner/.git", "elsewhere", ".hidden/deep/er", ".gitx", ".g"} {
		repo := gittest.New(t, "touch a")
		repo.Sh(`git init -q inner; cd inner; echo one > b; git add b; git -c user.name=a -c user.email=a commit -qm b
			git config filter.f.clean 'touch ../ran; cat'; echo '* filter=f' > .git/info/attributes; cd ..
			git add inner 2>/dev/null; echo two > inner/b; rm -f ran`)
		if data != "inner/.git" {
			repo.Sh("mkdir -p $(dirname " + data + "); mv inner/.git " + data)
			repo.Sh("echo gitdir: ../" + data + " > inner/.git")
		}
		settings, err := git.Shut(t.TempDir(), repo.Dir)
		if err != nil {
			t.Fatal(err)
		}
		var shut []string
		for _, setting := range settings {
			shut = append(shut, "-c", setting[0]+"="+setting[1])
		}
		ran := func(args ...string) (bool, error) {
			cmd := exec.Command("git", args...)
			cmd.Dir = repo.Dir
			failure := cmd.Run()
			return os.Remove(repo.Dir+"/ran") == nil, failure
		}
		if _, err := ran(append(shut, "log")...); err != nil {
			t.Errorf("%s: the checkout's own repository is shut too: %v", data, err)
		}
		inShut, _ := ran(append(shut, "status")...)
		if inControl, _ := ran("status"); inShut || !inControl {
			t.Errorf("%s: it ran with the settings: %v, and without: %v", data, inShut, inControl)
		}
	}
}
