package launchd

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"howett.net/plist"
)

// standIn answers as launchctl does, for one service.
const standIn = `#!/bin/sh
loaded=$(dirname "$0")/loaded
case "$1 $2" in
"print gui/"*/*) [ -e "$loaded" ] && echo "	state = running" ;;
bootstrap*) [ -f "$3" ] && [ ! -e "$loaded" ] && touch "$loaded" ;;
bootout*) rm "$loaded" ;;
esac
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAgentIsWrittenStartedAndRemoved(t *testing.T) {
	ctx, bin, home := context.Background(), t.TempDir(), filepath.Join(t.TempDir(), "R&D <home>")
	check(t, os.WriteFile(filepath.Join(bin, "launchctl"), []byte(standIn), 0o700))
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	s, err := Find(ctx, "perch-nightly", home)
	check(t, err)
	command := []string{home + "/perch", "serve", `--data=</string>"it's"`}
	check(t, s.Define(ctx, command, []string{"HOME=" + home, "NOTE=a=b\nc"}))

	content, err := os.ReadFile(s.Path())
	check(t, err)
	var agent struct {
		Label, StandardErrorPath                  string
		ProgramArguments                          []string
		EnvironmentVariables                      map[string]string
		RunAtLoad, KeepAlive, AbandonProcessGroup bool
	}
	_, err = plist.Unmarshal(content, &agent)
	check(t, err)
	if agent.Label+".plist" != filepath.Base(s.Path()) || !slices.Equal(agent.ProgramArguments, command) ||
		agent.EnvironmentVariables["HOME"] != home || agent.EnvironmentVariables["NOTE"] != "a=b\nc" ||
		!strings.HasPrefix(agent.StandardErrorPath, home) || !agent.RunAtLoad || !agent.KeepAlive ||
		!agent.AbandonProcessGroup {
		t.Errorf("the plist reads as %+v", agent)
	}

	for range 2 {
		check(t, s.Stop(ctx))
		check(t, s.Start(ctx))
		if !s.Active(ctx) {
			t.Fatal("it is not active after a start")
		}
	}
	check(t, s.Remove(ctx))
	if _, err := os.Stat(s.Path()); err == nil || s.Active(ctx) {
		t.Error("it is still there after its removal")
	}
}
