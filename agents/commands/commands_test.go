package commands_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/commands"
	"perch/agents/files"
	"perch/node/nodetest/perchtest"
	"perch/node/preview"
)

func TestACommandHasATerminalAndNeedsNoAgent(t *testing.T) {
	r := start(t)
	c := r.run(`test -t 1 && printf '\033[31m%s\033[0m Name? ' "$PWD"; read name; stty -echo; printf Key:
		read key </dev/tty; echo "$name ${#key}" >&2; cat; exit 3`)
	c.await("Name? ")
	var list commands.CommandList
	r.Call("GET", r.Path+"/commands", nil, &list)
	equal(t, "running", len(list.Commands), 1)
	equal(t, "two lines", r.Do("POST", c.path+"/input", object{"line": "a\nb"}).Code(), "invalid")
	for range 2 {
		r.With("Idempotency-Key", "name").Call("POST", c.path+"/input", object{"line": "Ada"}, nil)
	}
	perchtest.Await(t, "hidden input", func() bool { return c.read("").Secret })
	r.Call("POST", c.path+"/input", object{"line": "canary-7f3a"}, nil)
	r.Call("POST", c.path+"/input", object{"end": true}, nil)
	equal(t, "the end", c.end(), "exited 3: \x1b[31m"+r.Dir+"\x1b[0m Name? Ada\nKey:Ada 11\n")
	equal(t, "late input", r.Do("POST", c.path+"/input", object{"line": "x"}).Code(), commands.CodeEnded)
	equal(t, "a signal", r.run("kill -9 $$").end(), "exited 137: ")
	equal(t, "agents started", len(r.agent.Journal("start")), 0)
	equal(t, "finish events", len(perchtest.Payloads[commands.CommandFinished](r.Session)), 2)

	for command, code := range map[string]string{
		" ": "invalid", "a\x00": "invalid", strings.Repeat("x", 20_000): "too_large",
	} {
		equal(t, "refusal", r.Do("POST", r.Path+"/commands", object{"command": command}).Code(), code)
	}
	other := r.NewSession(nil)
	equal(t, "from another session", r.Do("GET", strings.Replace(c.path, r.ID, other.ID, 1), nil).Status, 404)
	os.Remove(other.Dir)
	equal(t, "no folder", r.Do("POST", other.Path+"/commands", object{"command": "ls"}).Code(), "bad_folder")
	equal(t, "files with the password", len(holding(r.server.Data, "canary-7f3a")), 0)
}

func holding(dir, text string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func TestTheEnvironmentIsThatOfThePersonsShell(t *testing.T) {
	r := start(t, "SHELL=/bin/bash")
	profile := "echo Welcome; export TOOL=\"two\nlines\" PATH=/opt/tool:/usr/bin:/bin PAGER=less"
	if err := os.WriteFile(filepath.Join(r.server.Home, ".bash_profile"), []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	equal(t, "the output", r.run(`[[ -n $BASH ]] && echo "$TOOL" ${PATH%%:*} $PAGER`).end(),
		"exited 0: two\nlines /opt/tool cat\n")
}

func TestACommandSurvivesAKilledServerAndRunsOnce(t *testing.T) {
	r := start(t)
	const script = `echo ran >> runs; echo before; until test -e go; do sleep 0.05; done; echo after; touch done; exit 7`
	var output bytes.Buffer
	cli := r.server.Command(t.Context(), "run", r.ID[:8], "-n", "--", script)
	cli.Stdout, cli.Stderr = &output, &output
	if err := cli.Start(); err != nil {
		t.Fatal(err)
	}
	exists := func(name string) func() bool {
		return func() bool {
			_, err := os.Stat(filepath.Join(r.Dir, name))
			return err == nil
		}
	}
	perchtest.Await(t, "the start", exists("runs"))
	keyed := r
	keyed.Client = r.With("Idempotency-Key", "reader")
	reader := keyed.run("read line; echo got $line")
	r.server.Restart(syscall.SIGKILL)
	equal(t, "a repeat", keyed.run("read line; echo got $line").path, reader.path)
	r.Call("POST", reader.path+"/input", object{"line": "it"}, nil)
	equal(t, "input after the restart", reader.end(), "exited 0: it\ngot it\n")

	// This time it ends while no server runs.
	r.server.Stop(syscall.SIGKILL)
	if err := os.WriteFile(filepath.Join(r.Dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	perchtest.Await(t, "the end", exists("done"))
	r.server.Start()
	_ = cli.Wait()
	equal(t, "the status", cli.ProcessState.ExitCode(), 7)
	equal(t, "the output", output.String(), "before\nafter\n")
	equal(t, "runs", string(must(os.ReadFile(filepath.Join(r.Dir, "runs")))), "ran\n")
	equal(t, "finish events", len(perchtest.Payloads[commands.CommandFinished](r.Session)), 2)
}

func TestRunPassesWordsInputAndOutputAsTheyAre(t *testing.T) {
	r := start(t)
	cli := r.server.Command(t.Context(), "run", r.ID, "--", "sh", "-c", "test -t 1 || printf '%s|' \"$@\"\nsort", "sh",
		"two words", "$HOME", "it's", "")
	cli.Stdin = strings.NewReader("b\na\n")
	equal(t, "the output", string(must(cli.CombinedOutput())), "two words|$HOME|it's||a\nb\n")

	var want strings.Builder
	for i := range 500_000 {
		fmt.Fprintln(&want, i+1)
	}
	equal(t, "more than is kept for good", must(r.server.Run("run", r.ID, "seq 500000")) == want.String(), true)

	cli = r.server.Command(t.Context(), "run", r.ID, "wc -c")
	cli.Stdin = strings.NewReader(strings.Repeat("y\n", 3<<20))
	equal(t, "endless input is cut", strings.Contains(string(must(cli.CombinedOutput())), "limit of 4 MiB"), true)

	cli = r.server.Command(t.Context(), "run", r.ID, "echo up; sleep 600")
	output := must(cli.StdoutPipe())
	if err := cli.Start(); err != nil {
		t.Fatal(err)
	}
	must(output.Read(make([]byte, 3)))
	_ = cli.Process.Signal(os.Interrupt)
	_ = cli.Wait()
	equal(t, "after Ctrl-C", cli.ProcessState.ExitCode(), 130)
}

func TestHugeOutputKeepsItsBeginningAndItsEnd(t *testing.T) {
	r := start(t)
	const size = 100 << 20
	c := r.run(fmt.Sprintf("printf first; head -c %d /dev/zero; printf last", size))
	c.end()
	var onDisk int64
	for _, path := range must(filepath.Glob(r.server.Data + "/commands/*/*")) {
		onDisk += must(os.Stat(path)).Size()
	}
	equal(t, "its files are bounded", onDisk < 70<<20, true)
	for _, from := range []string{"its files", "the database"} {
		head, rest := c.read(""), c.read("from=262144&limit=1")
		equal(t, "the beginning in "+from, string(head.Data[:5]), "first")
		equal(t, "its length", len(head.Data), 256<<10)
		equal(t, "the middle is left out", rest.From > 30<<20, true)
		equal(t, "the size", head.Size, size+9)
		equal(t, "the end", string(c.read("end=true&limit=5").Data), "\x00last")
		r.server.Restart(syscall.SIGTERM)
	}
	equal(t, "folders left", len(must(filepath.Glob(r.server.Data+"/commands/*"))), 0)
}

// sleeper starts a command that leaves a process outside its group, and returns the wait for that to be gone.
func (r rig) sleeper() (c run, gone func()) {
	c = r.run(`node -e 'const child = require("child_process").spawn("sleep", ["600"], { detached: true })
		process.stdout.write(child.pid + ".")'`)
	c.await(".")
	pid := must(strconv.Atoi(strings.TrimSuffix(string(c.read("").Data), ".")))
	return c, func() {
		r.T.Helper()
		perchtest.Await(r.T, "its child to end", func() bool {
			name, _ := (&process.Process{Pid: int32(pid)}).Cmdline()
			return name != "sleep 600"
		})
	}
}

func TestEveryWayOfEndingLeavesNoProcess(t *testing.T) {
	r := start(t)
	for _, way := range []struct {
		want string
		end  func(run)
	}{
		{"stopped 130", func(c run) { r.Call("POST", c.path+"/stop", nil, nil) }},
		{"stopped halted", func(run) { r.Call("POST", "/api/v1/agents/stop", nil, nil) }},
		{"stopped halted", func(run) { r.server.Restart(syscall.SIGINT) }},
	} {
		c, gone := r.sleeper()
		way.end(c)
		equal(t, "the end", strings.Split(c.end(), ":")[0], way.want)
		gone()
	}

	c, gone := r.sleeper()
	r.server.Stop(syscall.SIGKILL)
	must(r.server.Run("stop", "--all"))
	gone()
	r.server.Start()
	equal(t, "with no server", strings.HasPrefix(c.end(), "stopped"), true)

	_, gone = r.sleeper()
	r.Call("DELETE", r.Path, nil, nil)
	gone()
	perchtest.Await(t, "the files to go", func() bool {
		return len(must(filepath.Glob(r.server.Data+"/commands/*"))) == 0
	})
}

func TestADevServerIsOfferedAsAPreview(t *testing.T) {
	r := start(t)
	// It works outside the session's folder, so only its descent can give it away.
	r.run(`cd /; node -e 'require("http").createServer().listen(0, "127.0.0.1")'`)
	offered := func() bool {
		var list preview.SessionServers
		r.Call("GET", r.Path+"/previews", nil, &list)
		return len(list.Servers) == 1
	}
	perchtest.Await(t, "the server", offered)
	r.server.Restart(syscall.SIGKILL)
	perchtest.Await(t, "the server after a restart", offered)
}

func TestUndoSetsACommandsChangesApart(t *testing.T) {
	r := start(t)
	r.Send("put " + r.Dir +
		"/edit text; say thinking; wait go; run touch begun && until test -e over\ndo sleep 0.05\ndone; say done")
	perchtest.Await(t, "the edit", func() bool { return strings.Contains(r.Said(), "thinking") })
	r.run("echo mine | tee between quiet").end()
	r.agent.Open("go")
	perchtest.Await(t, "the agent's command", func() bool {
		_, err := os.Stat(r.Dir + "/begun")
		return err == nil
	})
	var read files.FileView
	r.Call("GET", r.Path+"/files/view?path=between", nil, &read)
	r.Call("PUT", r.Path+"/files/text", files.FileEdit{Path: "between", Version: read.Version, Text: "edited"}, nil)
	r.Call("POST", r.Path+"/files?name=photo", []byte("pixels"), nil)
	r.run("echo mine > during; touch over").end()

	var changed []agents.FilesChanged
	perchtest.Await(t, "the turn's changes", func() bool {
		changed = perchtest.Payloads[agents.FilesChanged](r.Session)
		return len(changed) > 0
	})
	var listed []string
	for _, diff := range changed[0].Diffs {
		listed = append(listed, filepath.Base(diff.Path))
	}
	for _, remark := range changed[0].Apart {
		listed = append(listed, filepath.Base(remark.Path)+": "+remark.Reason)
	}
	equal(t, "changes", strings.Join(listed, "; "), "begun; edit; between: saved by you in Files; "+
		"during: changed while a command of yours ran too; over: changed while a command of yours ran too; "+
		"photo: saved by you in Files; quiet: changed while a command of yours ran")
}
