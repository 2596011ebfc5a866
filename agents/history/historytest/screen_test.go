package historytest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"perch/node/nodetest/perchtest"
)

// screen is a program in a terminal, under a tmux server of its own.
type screen struct {
	desk
	socket string
}

// open runs a program in the desk's folder. The last screen is logged if the test fails.
func (d desk) open(argv ...string) screen {
	d.T.Helper()
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	check(d.T, err)
	s := screen{d, filepath.Join(dir, "socket")}
	d.T.Cleanup(func() {
		if d.T.Failed() {
			d.T.Logf("the screen of %v:\n%s", argv, s.text())
		}
		_ = s.command("kill-server").Run()
		_ = os.RemoveAll(dir)
	})
	s.tmux(append([]string{"set", "-g", "remain-on-exit", "on", ";", "set", "-s", "escape-time", "0", ";",
		"new-session", "-d", "-x", "120", "-y", "50", "-c", d.dir, "--"}, argv...)...)
	return s
}

func (s screen) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", s.socket}, args...)...)
	cmd.Env, cmd.Dir = append(s.Command(s.T.Context()).Env, "LANG=C.UTF-8"), s.dir
	return cmd
}

func (s screen) tmux(args ...string) string {
	s.T.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.T.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

func (s screen) text() string {
	out, _ := s.command("capture-pane", "-p").Output()
	return string(out)
}

func (s screen) await(text string) {
	s.T.Helper()
	perchtest.Await(s.T, "the screen to show "+text, func() bool { return strings.Contains(s.text(), text) })
}

// pressUntil sends a key and waits for its effect. A dialog that has only just opened may drop a key, so one that has
// long had no effect is sent again.
func (s screen) pressUntil(key, what string, holds func() bool) {
	s.T.Helper()
	var pressed time.Time
	perchtest.Await(s.T, what, func() bool {
		if holds() {
			return true
		}
		if time.Since(pressed) > 15*time.Second {
			s.tmux("send-keys", key)
			pressed = time.Now()
		}
		return false
	})
}

// press sends a key until the screen shows a text.
func (s screen) press(key, text string) {
	s.T.Helper()
	s.pressUntil(key, key+" to show "+text, func() bool { return strings.Contains(s.text(), text) })
}

// confirm sends Enter until a text has left the screen. It does not wait for the outcome: a rewind puts the prompt back
// in the input field before it is done, and one more Enter would send that.
func (s screen) confirm(text string) {
	s.T.Helper()
	s.pressUntil("Enter", "Enter to take "+text, func() bool { return !strings.Contains(s.text(), text) })
}

// write replaces what is in the input field.
func (s screen) write(text string) {
	s.T.Helper()
	before := strings.Count(s.text(), text)
	s.tmux("send-keys", "C-e", "C-u", ";", "set-buffer", text, ";", "paste-buffer", "-p")
	perchtest.Await(s.T, "the screen to show "+text, func() bool { return strings.Count(s.text(), text) > before })
}

// say has a whole turn.
func (s screen) say(word string) {
	s.T.Helper()
	s.write(say(word))
	s.pressUntil("Enter", "the model to get "+word, func() bool { return len(s.model.Requests(word)) > 0 })
	perchtest.Await(s.T, "the reply to "+word, func() bool {
		text := s.text()
		_, reply, _ := strings.Cut(text[max(0, strings.LastIndex(text, word)):], "}]")
		return strings.Contains(reply, "Noted.") && !strings.Contains(text, "interrupt")
	})
}

func (s screen) quit() {
	s.T.Helper()
	s.write("/exit")
	s.pressUntil("Enter", "the program to end", func() bool { return s.tmux("display", "-p", "#{pane_dead}") == "1\n" })
}
