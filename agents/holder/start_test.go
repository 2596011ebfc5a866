package holder

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestFailedStartNamesItsCauseAndLeavesNothing(t *testing.T) {
	plain := filepath.Join(t.TempDir(), "plain")
	check(t, os.WriteFile(plain, nil, 0o600))
	for name, tc := range map[string]struct {
		change func(*Config)
		want   error
		names  string
	}{
		"missing program":    {func(c *Config) { c.Path = "/no/agent" }, fs.ErrNotExist, "/no/agent"},
		"name not in PATH":   {func(c *Config) { c.Path = "no-such-agent" }, fs.ErrNotExist, "no-such-agent"},
		"not executable":     {func(c *Config) { c.Path = plain }, fs.ErrPermission, plain},
		"missing folder":     {func(c *Config) { c.WorkDir = "/no/folder" }, fs.ErrNotExist, "/no/folder"},
		"file as the folder": {func(c *Config) { c.WorkDir = plain }, syscall.ENOTDIR, plain},
		"missing launcher":   {func(c *Config) { c.Launcher = []string{"/no/perch"} }, nil, "/no/perch"},
		"silent launcher":    {func(c *Config) { c.Launcher = []string{"true"} }, nil, "holder did not start"},
		"failing launcher":   {func(c *Config) { c.Launcher = append(c.Launcher, "extra") }, nil, "perch serve"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := config(runDir(t), "")
			tc.change(&cfg)
			err := Start(cfg)
			if err == nil || !strings.Contains(err.Error(), tc.names) || tc.want != nil && !errors.Is(err, tc.want) {
				t.Fatalf("Start = %v, want %v naming %q", err, tc.want, tc.names)
			}
			equal(t, "reads as missing", errors.Is(err, fs.ErrNotExist), errors.Is(tc.want, fs.ErrNotExist))
			_, err = Attach(cfg.Dir, 0)
			equal(t, "the run is missing", errors.Is(err, fs.ErrNotExist), true)
		})
	}
}

func TestStartRefusesTheFolderOfAnotherRun(t *testing.T) {
	c := start(t, "exec cat")
	equal(t, "refused", errors.Is(Start(config(c.dir, "")), fs.ErrExist), true)
	c.Write(1, []byte("unharmed\n"))
	c.expect("unharmed")
}

func TestAgentGetsExactlyItsEnvironmentAndNoFileHoldsIt(t *testing.T) {
	const secret = "KEY=s3cret \xff"
	cfg := config(runDir(t), "")
	cfg.Path, cfg.Args, cfg.Env = "env", nil, []string{secret, markerName + "=inherited", holderMark}
	check(t, Start(cfg))
	c := attach(t, cfg.Dir, 0)
	c.expect(secret)
	c.expect(markerName + "=" + c.run.Marker)
	c.exit()
	equal(t, "further variables", len(c.pending), 0)

	cfg = config(runDir(t), "pwd -P; exec cat")
	cfg.Env = append(cfg.Env, secret)
	check(t, Start(cfg))
	attach(t, cfg.Dir, 0).expect("/")
	check(t, filepath.Walk(cfg.Dir, func(path string, info fs.FileInfo, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secret)) {
			t.Errorf("%s holds the key", path)
		}
		if err == nil && info.Name() != socketFile && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestRunSurvivesItsServerAndInheritsNothing(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			dir := runDir(t)
			watched, inherited, err := os.Pipe()
			check(t, err)
			defer watched.Close()
			server := startServer(t, dir, "exec cat", inherited)
			inherited.Close()
			for _, info := range processes() {
				if info.parent == server.Process.Pid {
					t.Errorf("the server has a child to reap: %+v", info)
				}
			}
			check(t, syscall.Kill(-server.Process.Pid, sig))
			_, err = io.ReadAll(watched) // Ends only when no process holds the server's descriptor.
			check(t, err)

			c := attach(t, dir, 0)
			c.Write(1, []byte("first\n"))
			c.Write(2, []byte("second\n"))
			c.expect("first")
			c.expect("second")
			equal(t, "written", c.last.Written, 2)
			env := environment(c.run.Holder.PID)
			equal(t, "the holder has its own environment", slices.Contains(env, holderMark), true)
			equal(t, "the holder has the server's environment", slices.Contains(env, "SERVER_ONLY=1"), false)
		})
	}
}

func TestUnknownVersionIsRefusedAndStillRemoved(t *testing.T) {
	c := start(t, withTools+"wait")
	family := c.family()
	c.Close()
	future := c.run
	future.Version = 99
	check(t, future.save(c.dir))
	if _, err := Attach(c.dir, 0); err == nil || !strings.Contains(err.Error(), "version 99") {
		t.Fatalf("Attach = %v, want an error that names the version", err)
	}
	check(t, Remove(c.dir))
	expectGone(t, family...)
	_, err := os.Stat(c.dir)
	equal(t, "the folder is missing", errors.Is(err, fs.ErrNotExist), true)
}

func TestRemoveTakesAnyFolder(t *testing.T) {
	check(t, Remove(filepath.Join(t.TempDir(), "missing")))
	for file, content := range map[string]string{stateFile: "half made", runFile: "{damaged"} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
		check(t, Remove(dir))
		_, err := os.Stat(dir)
		equal(t, "the folder is missing", errors.Is(err, fs.ErrNotExist), true)
	}
}

// A holder outlives an update, so these bytes may change only together with the version.
func TestVersionOneKeepsItsFormats(t *testing.T) {
	var sent bytes.Buffer
	check(t, request{kind: kindWrite, number: 2, data: []byte("hi")}.send(&sent))
	word := func(n byte) string { return "\x00\x00\x00\x00\x00\x00\x00" + string(n) }
	equal(t, "request", sent.String(), "W"+word(2)+word(2)+"hi")
	var frame [statusSize]byte
	status{spooled: 1, stderr: 2, written: 3, displaced: true}.encode(&frame)
	equal(t, "status", string(frame[:]), word(1)+word(2)+word(3)+"\x01")

	dir := t.TempDir()
	record := word(5) + word(3) + "\x02\x01\x07\x00" + "\x00\x00\x00\x03bye"
	for name, content := range map[string]string{
		"run.json":             `{"version":1,"marker":"m","boot":"b","holder":{"pid":2,"start":3}}`,
		"state":                record + strings.Repeat("\x00", 4096-len(record)),
		"out.0000000000000010": "kept\n",
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	c := attach(t, dir, 16)
	equal(t, "end", c.expect("kept").End, 21)
	equal(t, "exit", c.exit(), Exit{Code: 7, Cause: Stopped, Stderr: "bye"})
	equal(t, "written", c.last.Written, 5)
}
