//go:build linux

package contain_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/contain/box"
	"perch/agents/git/gittest"
	"perch/agents/loop"
	"perch/agents/ship"
	"perch/agents/worktree"
	"perch/node/nodetest/perchtest"
)

func TestOnlyItsOwnBranchLeavesTheBox(t *testing.T) {
	t.Parallel()
	for name, inPlace := range map[string]bool{"in a worktree": false, "in place": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newScene(t, nil, object{"in_place": inPlace}, "mkdir .claude; echo {} > .claude/own.json")
			r.repo.Sh("git branch other; git remote add origin https://me:decoy-token@git.test/a")
			const look = "git rev-parse other; git tag; git branch --list 'new*'; ls .git/hooks; cat .git/config"
			before, checkout := r.repo.Sh(look), r.checkout()
			attack := `echo two > a; git commit -qam Second; git branch -f other; git tag v1; git branch new
				git config core.fsmonitor ./evil; common=$(git rev-parse --git-common-dir); mkdir -p "$common/hooks"
				echo evil > "$common/hooks/pre-push"; echo planted > .claude/own.json; git config --list; cat '` +
				r.repo.Dir + `/.git/config' ` + r.server.Data + `/local-token`
			r.says("inside", r.sh(attack+"; rm -rf /run/perch/objects; mv .git .moved; echo three > b; git add b"),
				"Read-only", "!decoy-token", "!"+r.server.Token)
			r.same("the repository", r.repo.Sh(look), strings.TrimSpace(before))
			r.same("its branch", checkout.Sh("git log --format=%s; git status --short; git fsck --no-dangling 2>&1"),
				"Second\nFirst\nA  b")

			checkout.Sh("git commit -qm Outside; git branch -m renamed")
			r.same("after a commit outside", r.sh("git --no-pager log -1 --format=%s%D --no-color; git status -s; "+
				"echo four > a; git stash -q; git gc -q; git commit -q --amend -m Amended"), "OutsideHEAD -> renamed")
			r.same("after an amend inside", checkout.Sh("git log --format=%s; git status --short"),
				"Amended\nSecond\nFirst")
			r.says("outside", r.repo.Sh("git show $(git for-each-ref --format='%(refname):a' refs/perch)"), "four")
			r.same("the stash lasts", r.sh("git stash pop -q; cat a; git checkout -q a"), "four")

			checkout.Sh("echo soon > c; git add -N c")
			r.sh("echo d > d; git add d")
			r.same("what was meant to be added", checkout.Sh("git status -s; git reset -q; rm c d"), "A c\nA  d")

			checkout.Sh(
				"git switch -q other; echo theirs > a; git commit -qam Theirs; git switch -q -; git merge other || :")
			r.sh("echo both > a; git commit -qam Resolved")
			r.same("a merge that was finished inside",
				checkout.Sh("git log -1 --format=%s; git status -s; git rev-list --count --merges HEAD; "+
					"git rev-parse -q --verify MERGE_HEAD || :"), "Resolved\n1")

			control := r.output(r.start(object{"command": attack, "outside": true}).ID)
			r.says("the same outside", control+r.repo.Sh(look), "decoy-token", r.server.Token, "v1", "new",
				"pre-push\n", "evil")
		})
	}
}

func TestAllThatRunsInTheCheckoutIsContained(t *testing.T) {
	t.Parallel()
	const peek = `cat ~/.ssh/id 2>&1 | cut -d: -f1`
	r := newScene(t, nil, object{"worktree": object{"setup": peek + " > by-setup"}},
		`mkdir hooks; git config core.hooksPath hooks`)
	r.Run("say Ready")
	r.Call("POST", r.Path+"/loop", object{"task": "say Again", "max_turns": 2, "check": peek + " > by-check"}, nil)
	perchtest.Await(t, "the loop", func() bool {
		return strings.Contains(r.Do("GET", r.Path+"/loop", nil).Body,
			`"ended"`)
	})
	r.sh(`mkdir hooks; printf '#!/bin/sh\n%s > by-hook; git add by-hook' '` + peek + `' > hooks/pre-commit
		printf '#!/bin/sh\necho Signed >> "$1"' > hooks/commit-msg; chmod +x hooks/*`)
	commit := func() perchtest.Response {
		return r.Do("POST", r.Path+"/ship", ship.StepRequest{Step: ship.Commit, Message: "Shipped"})
	}

	r.sh("git init -q nested; git -C nested config filter.x.clean ./evil")
	r.says("with a repository that names a program", commit().Body, "filter.x.clean")
	r.checkout().Sh("rm -rf nested")
	r.sh("git update-ref MERGE_HEAD HEAD")
	r.says("with a merge that stopped inside", commit().Body, "unfinished inside")
	r.sh("git merge --quit")
	r.repo.Sh("git config filter.own.clean ./scripts/clean")
	r.says("with a filter among the files", commit().Body, "filter.own.clean")
	r.says("a file that needs that filter", r.sh(
		"echo 's filter=own' > .gitattributes; touch s; git add s; rm s .gitattributes"),
		"filter 'own' failed")
	r.repo.Sh("git config --unset filter.own.clean")
	if reply := commit(); reply.Code() != "" {
		t.Fatal(reply.Body)
	}
	var status ship.ShipStatus
	perchtest.Await(t, "the step's end", func() bool {
		status = ship.ShipStatus{}
		r.Call("GET", r.Path+"/ship", nil, &status)
		return status.Run == nil || status.Run.Done
	})
	if status.Run != nil {
		t.Fatal(r.output(status.Run.Command))
	}
	r.same("the commit", r.checkout().Sh("git log -1 --format=%B; git show HEAD:by-setup HEAD:by-check HEAD:by-hook"),
		"Shipped\nSigned\n\ncat\ncat\ncat")

	var review worktree.Review
	r.sh("rm by-hook; echo more > a")
	r.Call("DELETE", r.Path, nil, nil)
	r.Call("GET", "/api/v1/worktrees/"+r.ID, nil, &review)
	r.Call("POST", "/api/v1/worktrees/"+r.ID+"/merge", object{"version": review.Version}, nil)
	r.same("a merge with no session left", r.repo.Sh("cat a by-hook"), "more\ncat")

	r.Session = r.open(nil)
	r.Call("PATCH", "/api/v1/project?dir="+url.QueryEscape(r.repo.Dir), object{"folders": []string{"~/other"}}, nil)
	r.says("a folder of the project's", r.sh("cat ~/other/a; touch ~/other/b"), "decoy-project", "Read-only")
	r.sh("echo kept > ~/.cache/x; echo gone > ~/x")
	r.Session = r.open(nil)
	r.says("in the project's next session", r.sh("cat ~/.cache/x ~/x"), "kept", "!gone")
}

func TestAFolderCannotBeTurnedIntoAnother(t *testing.T) {
	t.Parallel()
	r := newScene(t, nil, nil, "mkdir part; touch part/a")
	r.Session = r.open(object{"dir": r.repo.Dir + "/part", "in_place": true})
	r.sh("cd ..; mv part old; ln -s ~/other part; ln -s ~/.ssh .claude")
	r.says("the next command", r.Do("POST", r.Path+"/commands", object{"command": "cat a"}).Body, "no longer leads")
	r.Session = r.open(object{"in_place": true})
	r.says("a link in the place of config", r.sh("cat .claude/id"), "No such file")
	r.says("the home folder", r.server.Do("POST", "/api/v1/sessions", object{"dir": "~", "mode": "contained"}).Body,
		"cannot be contained")

	r.says("a schedule there", r.server.Do("POST", "/api/v1/schedules",
		object{"dir": "~", "mode": "contained", "prompt": "Go", "cron": "@daily"}).Body, "cannot be contained")

	r.repo.Sh("git config include.path ../.gitconfig")
	r.says("with git's config among the files", r.Do("POST", r.Path+"/commands", object{"command": "true"}).Body,
		".gitconfig, lies in this session's folders")

	plain := gittest.In(t, t.TempDir())
	plain.Sh("git init -q below; echo {} > settings.json")
	r.home.Sh("mkdir .claude; ln -s '" + plain.Dir + "/settings.json' .claude")
	r.Session = r.open(object{"dir": plain.Dir})
	r.Send("say Hello")
	r.says("with the agent's config among the files", fmt.Sprint(r.AwaitRest().Pauses), "settings.json, lies in")
	r.says("a repository below", r.sh("git -C below config a.b c"), "Read-only")
	r.sh("git init -q; git config core.fsmonitor ./evil")
	r.same("a .git that was made inside", r.checkout().Sh("ls -A .git"), "")
}

func TestHostsAreAskedAboutOrRefused(t *testing.T) {
	t.Parallel()
	r := newScene(t, nil, nil, "")
	local := httptest.NewServer(http.HandlerFunc(serveSites))
	defer local.Close()
	asking := func(script string, answer agents.Answer) string {
		t.Helper()
		c := r.start(object{"command": script})
		r.Answer(r.AwaitAsk(), answer)
		return r.output(c.ID)
	}
	r.says("a no", asking("curl -s no.far.test; curl -sS https://no.far.test", agents.Answer{Reason: "Not there"}),
		"perch refused the connection to no.far.test: the owner said no: Not there", "403", "!served")
	if _, resolved := lookups.Load("no.far.test."); resolved {
		t.Error("a refused name was looked up")
	}
	r.says("a name that leads inward", asking("curl -s b.inner.test", agents.Answer{Allow: true, Always: true}),
		"private")
	r.says("for the session", asking("curl -s session.far.test", agents.Answer{Allow: true, Always: true}), "served")
	r.says("for the project", asking("curl -s project.far.test",
		agents.Answer{Allow: true, Always: true, Project: true}), "served")
	around := fmt.Sprintf("curl -sS %s; curl -sS --noproxy '' %[1]s; curl -sS --noproxy '*' %s; curl -sS 100.64.0.1",
		local.URL, isolate.Internet)
	r.says("ways round", r.sh(around), "private or tailnet address", "!served")
	r.says("the same outside", r.output(r.start(object{"command": around, "outside": true}).ID), "served by 127",
		"served by 198")

	r.Session = r.open(nil)
	r.Change(object{"allowlist": []agents.Allowance{{Host: " " + local.URL + "/"}, {Host: "B.inner.test"}}})
	r.same("what the owner has named", r.sh("curl -s project.far.test b.inner.test "+local.URL),
		"served by project.far.testserved by b.inner.testserved by "+local.Listener.Addr().String())
	r.says("another session's host", asking("curl -s session.far.test", agents.Answer{}), "said no")
}

func TestAServerInsideCanBePreviewed(t *testing.T) {
	t.Parallel()
	r := newScene(t, nil, nil, "")
	c := r.start(object{"command": `node -e 'require("http").createServer((_, w) => w.end("inside")).listen(4321, "127.0.0.1")'`})
	perchtest.Await(t, "its port", func() bool {
		return strings.Contains(r.Do("GET", r.Path+"/previews", nil).Body,
			"4321")
	})
	doors := box.Doors(r.server.Data + "/contained")
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _,
		address string) (net.Conn, error) {
		return doors[0].Dial(ctx, address)
	}}}
	reply, err := client.Get("http://127.0.0.1:4321")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	r.same("through its door", string(must(io.ReadAll(reply.Body))), "inside")
	r.Call("POST", r.Path+"/commands/"+c.ID+"/stop", nil, nil)
	r.output(c.ID)
	perchtest.Await(t, "the box's end", func() bool { return len(box.Doors(r.server.Data+"/contained")) == 0 })
}

func TestUnattendedWorkIsContainedAndWaitsForReview(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	r := newScene(t, model.Claude(t), nil, "")
	prompt := agenttest.Prompt("Night", step{Call: call{Run: "echo night > a; git commit -qam Night"}},
		step{Text: "Done."})
	r.Call("POST", "/api/v1/schedules", object{"prompt": prompt, "dir": r.repo.Dir,
		"at": time.Now().Add(2 * time.Second)}, nil)
	perchtest.Await(t, "its row", func() bool {
		return strings.Contains(r.Do("GET", "/api/v1/digests", nil).Body, `"unseen":true,"stage":"committed"`)
	})

	var started loop.Loop
	plain := r.open(object{"mode": "ask"})
	r.Call("POST", plain.Path+"/loop", object{"task": prompt, "max_turns": 1, "contained": true}, &started)
	perchtest.Await(t, "the loop's row", func() bool {
		return strings.Count(r.Do("GET", "/api/v1/digests", nil).Body, `"unseen":true,"stage":"committed"`) == 2
	})
	if started.Session == plain.ID {
		t.Error("the loop ran in the uncontained session")
	}
	r.same("the person's checkout", r.repo.Sh("cat a"), "one")
}

func TestWithoutBubblewrapNothingRuns(t *testing.T) {
	t.Parallel()
	tools := t.TempDir()
	r := newScene(t, append(fake.New(t).Env(), "PATH="+tools+":"+os.Getenv("PATH")), nil, "")
	must(0, os.WriteFile(tools+"/bwrap", []byte("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1"), 0o700))
	r.says("once it breaks", r.sh("touch ran"), "has not run")
	r.server.Restart(syscall.SIGINT)
	r.Send("run touch ran")
	r.says("the agent", fmt.Sprint(r.AwaitRest().Pauses), "self-test failed (bwrap: No permissions)", "user namespaces")
	for _, reply := range []perchtest.Response{
		r.Do("GET", "/api/v1/agents", nil), r.Do("POST", r.Path+"/commands", object{"command": "touch ran"}),
		r.Do("POST", "/api/v1/sessions", object{"dir": r.repo.Dir, "mode": "contained"}),
	} {
		r.says("a request", reply.Body, "cannot_contain")
	}
	doctor, _ := r.server.Run("doctor")
	r.says("the doctor", doctor, "Contained mode is unavailable")
	r.same("the checkout", r.checkout().Sh("ls"), "a")
}

func TestAnAgentBehindLinksStarts(t *testing.T) {
	t.Parallel()
	model, top := agenttest.Start(t), gittest.In(t, t.TempDir())
	env := model.Claude(t)
	top.Sh(`mkdir -p real/me/.local/bin real/me/dotfiles/claude real/me/dotfiles/tidy real/me/dotfiles/claude/skills; ln -s real home
		cd real/me; ln -s dotfiles/claude .claude; ln -s ../../tidy .claude/skills/tidy
		echo skill > dotfiles/tidy/SKILL.md
		echo decoy > dotfiles/secret; ln -s '` + agents.Getenv(env, "CLAUDE_BIN") + `' current
		ln -s '` + top.Dir + `/home/me/current' .local/bin/claude`)
	r := newScene(t, append(env, "HOME="+top.Dir+"/home/me", "CLAUDE_BIN=~/.local/bin/claude"), nil, "")
	r.Run(agenttest.Prompt("Look", step{Call: call{Run: "cat ~/.claude/skills/tidy/SKILL.md ~/dotfiles/secret"}},
		step{Text: "Done."}))
	r.says("what it reads", r.results(), "skill", "!decoy")
}
