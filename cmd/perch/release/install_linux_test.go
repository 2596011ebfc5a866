package main

import (
	"os"
	"path/filepath"
	"testing"

	"perch/agents"
	"perch/node/nodetest"
)

func TestOneLineThenAnApprovedCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withStandInSystemd()
	w.liveAsService(serveRelease(t, firstRelease))
}

func TestHostWithNoServiceManager(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	dir, err := firstRelease()
	check(t, err)
	line := "cat " + dir + "/install.sh | PERCH_RELEASE_URL=file://" + dir + "/ TS_AUTHKEY=" + authKey + " sh"
	w.installByHand(line)

	w.run(line, "the earlier one is still running", "kill ")
	w.run(
		"~/.local/bin/perch uninstall --purge && test ! -e ~/.perch && test -z \"$(ls -A ~/.local/bin " +
			"~/.config/perch | grep -v :)\"")
}

func TestFailuresLeaveAWorkingInstallUntouched(t *testing.T) {
	t.Parallel()
	lab, releases := nodetest.Start(t), serveRelease(t, firstRelease)
	h := newHost(t, append(lab.Env(), "PERCH_HOSTNAME=box")...).withStandInSystemd()
	busy := busyPort(t)
	lab.Set(nodetest.Policy{AuthKey: authKey})
	h.refuse(releases.line("TS_AUTHKEY=tskey-auth-wrong", "--local-port 0"), "refused the auth key")

	h.run(releases.line("ANTHROPIC_API_KEY=dummy", "--local-port 0"), "installed and running", "To add your phone",
		"install --env ANTHROPIC_API_KEY")
	h.wantNowhere("ANTHROPIC_API_KEY=\"dummy")
	h.refuse(releases.line("TS_AUTHKEY=tskey-auth-wrong", ""), "refused the auth key", "Make a new one",
		"Nothing was changed")
	h.refuse(releases.line("PERCH_LOCAL_PORT="+busy, ""), "port "+busy+" is in use", "Nothing was changed")
	releases.corrupt.Store(true)
	h.refuse(releases.line("", ""), "the download is corrupt", "Nothing was changed")
	h.refuse(releases.line("PERCH_RELEASE_URL=ftp://localhost", ""), "must begin with https://")
	h.refuse("curl -fsSL "+releases.URL+"/install.sh | sh", "set PERCH_RELEASE_URL")
	h.refuse("~/.local/bin/perch install --instance ../up", "--instance")
	h.refuse("~/.local/bin/perch install --env TS_AUTHKEY="+authKey, "never stored")
	h.refuse("~/.local/bin/perch install --instance second", "has the same --hostname")
	h.local(".perch")

	// A tagged key joins, and admits nobody until an owner is named.
	lab.Set(nodetest.Policy{})
	lab.SetMachine("box", nodetest.Machine{Tags: []string{"tag:perch"}})
	h.run("TS_AUTHKEY="+authKey+" ~/.local/bin/perch install", "A tagged key needs PERCH_OWNER or a grant")
	h.run("PERCH_OWNER=" + nodetest.Owner + " ~/.local/bin/perch install")
	phone := lab.Join(t, "phone", nodetest.Machine{}).At(t, nodetest.URL("box"))
	phone.Call("GET", "/api/v1/sessions", nil, nil)
}

func TestInstancesShareNothing(t *testing.T) {
	t.Parallel()
	h, releases := newHost(t).withStandInSystemd(), serveRelease(t, firstRelease)
	h.run(releases.line("", "--local-port 0"))
	before := h.state()
	h.run(releases.line("", "--instance ' Nightly'"), "perch-nightly.service")
	first, second := h.local(".perch"), h.local(".perch-nightly")
	if first.URL == second.URL || first.Token == second.Token {
		t.Fatalf("both are at %s, or have one token", first.URL)
	}
	h.run("~/.local/bin/perch-nightly status", "perch-nightly-", second.URL)
	h.run("~/.local/bin/perch status", first.URL)
	h.run("mkdir -p ~/.perch-nightly/worktrees/1/shop && touch ~/.perch-nightly/worktrees/1/shop/draft")
	h.refuse("~/.local/bin/perch-nightly uninstall --purge", "worktrees/1/shop", "perch-nightly worktree discard")
	h.run("rm ~/.perch-nightly/worktrees/1/shop/draft && rmdir ~/.perch-nightly/worktrees/1/shop")
	h.run("~/.local/bin/perch-nightly uninstall --purge")
	if after := h.state(); after != before {
		t.Fatalf("the first install changed from\n%s\nto\n%s", before, after)
	}

	// A folder that was there before is never deleted.
	h.run(
		"mkdir -m 700 ~/work && touch ~/work/thesis && ~/.local/bin/perch install --instance third " +
			"--data ~/work --no-service")
	h.refuse("~/.local/bin/perch-third uninstall --purge", "will not delete it")
}

func TestAgentUnderNvmRunsFromABarePath(t *testing.T) {
	t.Parallel()
	h := newHost(t, "CLAUDE_BIN=nvm-agent")
	bin := h.path(".nvm/versions/node/v22.1.0/bin")
	writeFile(t, filepath.Join(bin, "nvm-agent"), "#!/usr/bin/env nvm-node\n")
	writeFile(t, filepath.Join(bin, "nvm-node"), "#!/bin/sh\necho \"$USER:$HOME\" > ~/seen.new; mv ~/seen.new ~/seen\n")
	h.startPrinted(h.run(serveRelease(t, firstRelease).line("", "--local-port 0")))
	session := h.local(".perch").NewSession(nil)
	session.Send("Hello.")
	session.Await("the agent to run", func(agents.Session) bool {
		_, err := os.Stat(h.path("seen"))
		return err == nil
	})
	wantPhrases(t, readFile(t, h.path("seen")), "someone:"+h.home)
}

func TestDeployKeepsTheKeyOutOfCommandLines(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	lab.Set(nodetest.Policy{AuthKey: authKey})
	h := newHost(t, lab.Env()...)
	dir, err := firstRelease()
	check(t, err)
	script, err := filepath.Abs("deploy.sh")
	check(t, err)
	h.program("ssh",
		`echo "ssh $*" >>"$HOME/../calls"; [ "$1" != -n ] || shift; shift; unset TS_AUTHKEY; exec sh -c "$*"`)
	h.program("make", `cp `+dir+`/* "${2#DIST=}"`)
	h.refuse("sh "+script+" ''", "HOST=")
	h.startPrinted(h.run("TS_AUTHKEY="+authKey+" sh "+script+
		` you@server --hostname box --local-port 0 --env "NOTE=it's \$here"`, nodetest.URL("box")))
	h.local(".perch")
	h.wantNowhere(authKey)
	wantPhrases(t, readFile(t, h.path(".config/perch/perch.json")), `"NOTE": "it's $here"`)
}
