package traveltest

import (
	"testing"

	"perch/node/nodetest"
)

func TestComingHomeReplacesNothingThatStayed(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	laptop, studio := p.laptop, p.studio
	repo := laptop.repo("app", "")
	for _, c := range []struct {
		name, here, there string
		reused            bool
	}{
		{"more work", "echo mine > .env; echo a > new", "echo b > new; echo c > other; git add other; git commit -qm C",
			true},
		{"an ignored file is tracked there", "echo mine > .env",
			"echo theirs > .env; git add -f .env; git commit -qm E", false},
		{"a file takes a repository's place", "echo mine > .env; git init -q inner", "echo file > inner", false},
		{"a commit is dropped there", "echo mine > .env; git commit -q --allow-empty -m Mine", "git reset -q HEAD~",
			false},
	} {
		s := laptop.NewSession(object{"dir": repo, "worktree": object{}})
		s.Run("say hello")
		laptop.sh(s.Dir, c.here)
		before := laptop.look(s.Dir)
		there := laptop.move(s, studio)
		studio.sh(there.Dir, c.there)
		back := studio.move(there, laptop)
		same(t, c.name+": the worktree is used again", back.Dir == s.Dir, c.reused)
		same(t, c.name+": the files", laptop.look(back.Dir), studio.look(there.Dir))
		same(t, c.name+": what stayed", laptop.sh(s.Dir, "cat .env"), "mine")
		if !c.reused {
			same(t, c.name+": the old worktree", laptop.look(s.Dir), before)
		}
	}
}

func TestOddCheckoutsTravel(t *testing.T) {
	t.Parallel()
	p := newPair(t, nodetest.Machine{}, nil)
	laptop, studio := p.laptop, p.studio
	arrived := func(dir string) string { return laptop.move(laptop.NewSession(object{"dir": dir}), studio).Dir }

	repo := laptop.repo("untracked", "echo old > .env; git add -f .env")
	laptop.sh(repo, "git rm -q --cached .env a; echo secret > .env")
	same(t, "a file that is ignored now", studio.sh(arrived(repo), "ls -A; git status --short"),
		".git\n.gitignore\na\nD  .env\nD  a\n?? a")

	repo = laptop.repo("detached", "")
	laptop.sh(repo, "git commit -q --allow-empty -m Second; git tag v2; git checkout -q HEAD~")
	const tips = "git rev-parse HEAD main v2"
	same(t, "a detached HEAD", studio.sh(arrived(repo), tips), laptop.sh(repo, tips))

	repo = laptop.repo("shadow", "")
	studio.sh(studio.Home, "git clone -q "+repo)
	laptop.sh(repo, "git checkout -qb origin/main; git commit -q --allow-empty -m Other")
	same(t, "a remote's name", studio.sh(arrived(repo), "git log -1 --format=%s; git log -1 --format=%s origin/main"),
		"Other\nFirst")

	repo = laptop.repo("deep", "")
	studio.sh(studio.Home, "git clone -q "+repo)
	laptop.sh(repo, "for n in 2 3 4; do git commit -q --allow-empty -m $n; done")
	laptop.sh(laptop.Home, "git clone -q --depth 1 file://"+repo+" shallow")
	there := laptop.move(laptop.NewSession(object{"dir": "~/shallow"}), studio, "--dir", "~/deep")
	same(t, "a shallow clone", studio.sh(there.Dir, "git log --format=%s; git -C ~/deep log --all --format=%s"),
		"4\nFirst")
}
