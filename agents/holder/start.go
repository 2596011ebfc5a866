package holder

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const startTimeout = time.Minute

// A start is three gob messages over the holder's stdout and stdin: the holder's run, the server's launch and the
// holder's outcome. The server records the run in between, so no agent exists that its folder does not lead to.
type (
	launch struct{ Config Config }

	// outcome is empty once the agent has been executed.
	outcome struct {
		Failure string
		Errno   syscall.Errno
	}
)

// startError carries the holder's error across the pipe, so that errors.Is still sees its errno.
type startError outcome

func (e startError) Error() string { return e.Failure }
func (e startError) Unwrap() error { return e.Errno }

// Start begins a run. It returns once the agent has been executed, or with the reason why not, which matches
// fs.ErrNotExist or fs.ErrPermission where they apply. A failed start leaves nothing behind.
func Start(cfg Config) error {
	if cfg.Dir == "" || len(cfg.Launcher) == 0 {
		return errors.New("start agent: the holder needs a folder and a launcher")
	}
	err := cfg.resolve()
	if err == nil {
		err = makeFolder(cfg.Dir)
	}
	if err == nil {
		if err = writeFiles(cfg); err == nil {
			err = startHolder(cfg)
		}
		if err != nil {
			err = errors.Join(err, Remove(cfg.Dir))
		}
	}
	if err != nil {
		return fmt.Errorf("start agent: %w", err)
	}
	return nil
}

// resolve makes the paths absolute, since the holder has a working folder of its own.
func (cfg *Config) resolve() (err error) {
	if !strings.Contains(cfg.Path, "/") {
		found, err := exec.LookPath(cfg.Path)
		if err != nil {
			return fmt.Errorf("%q is not in PATH: %w", cfg.Path, fs.ErrNotExist)
		}
		cfg.Path = found
	}
	for _, path := range []*string{&cfg.Dir, &cfg.Path, &cfg.WorkDir} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	// A failed exec does not say whether the program or the folder is at fault.
	if _, err := os.Stat(cfg.WorkDir + "/."); err != nil {
		return &fs.PathError{Op: "chdir", Path: cfg.WorkDir, Err: errors.Unwrap(err)}
	}
	return nil
}

// makeFolder accepts an existing folder only if it is empty.
func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is in use, and each run needs a folder of its own: %w", dir, fs.ErrExist)
	}
	return cmp.Or(err, os.Chmod(dir, 0o700))
}

func writeFiles(cfg Config) error {
	// A child that is forked meanwhile would hold a file open for writing, and so keep it from being executed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for name, content := range cfg.Files {
		if err := os.WriteFile(filepath.Join(cfg.Dir, name), []byte(content), 0o700); err != nil {
			return err
		}
	}
	return nil
}

func startHolder(cfg Config) error {
	stdin, toHolder, err := os.Pipe()
	if err != nil {
		return err
	}
	defer toHolder.Close()
	fromHolder, stdout, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return err
	}
	defer fromHolder.Close()
	if err := runLauncher(cfg, stdin, stdout); err != nil {
		return err
	}
	deadline := time.Now().Add(startTimeout)
	if err := errors.Join(toHolder.SetDeadline(deadline), fromHolder.SetDeadline(deadline)); err != nil {
		return err
	}

	answers := gob.NewDecoder(fromHolder)
	var r run
	if err := answers.Decode(&r); err != nil {
		return fmt.Errorf("the holder did not start: %w", err)
	}
	if err := r.checkVersion(); err != nil {
		return err
	}
	if err := r.save(cfg.Dir); err != nil {
		return err
	}
	if err := gob.NewEncoder(toHolder).Encode(launch{cfg}); err != nil {
		return fmt.Errorf("the holder did not take the agent: %w", err)
	}
	var result outcome
	if err := answers.Decode(&result); err != nil {
		return fmt.Errorf("the holder did not answer: %w", err)
	}
	if result.Failure != "" {
		return startError(result)
	}
	return nil
}

// runLauncher runs the process that starts the holder and exits, so that the holder is not the server's child. It
// closes stdin and stdout.
func runLauncher(cfg Config, stdin, stdout *os.File) error {
	defer stdin.Close()
	defer stdout.Close()
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, cfg.Launcher[0], slices.Concat(cfg.Launcher[1:], []string{detachWord, cfg.Dir})...)
	cmd.Env = []string{holderMark, "GOMAXPROCS=1"}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = stopGrace
	if err := cmd.Run(); err != nil {
		// Not wrapped: a missing launcher must not read as a missing agent.
		return errors.New(strings.TrimSpace("launch the holder: " + err.Error() + " " + stderr.String()))
	}
	return nil
}

// newRun describes a run that the calling process holds.
func newRun() (run, error) {
	self, err := inspect(os.Getpid())
	boot, bootErr := bootID()
	return run{Version: version, Marker: rand.Text(), Boot: boot, Holder: self.process}, errors.Join(err, bootErr)
}

func (r run) checkVersion() error {
	if r.Version != version {
		return fmt.Errorf("the agent's holder has version %d and this server knows version %d: "+
			"restart with the newest perch, or stop the session", r.Version, version)
	}
	return nil
}

// Remove ends whatever is left of a run, its holder included, waits for that, and deletes its folder. The run may be
// missing, half made or of any version.
func Remove(dir string) error {
	if err := end(dir); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

func end(dir string) error {
	// A record that cannot be understood proves nothing about any process, but one that cannot be read now might.
	r, err := loadRun(dir)
	if _, unread := errors.AsType[*fs.PathError](err); unread && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("remove run: %w", err)
	}
	if r.Holder.ask(stopSignal) {
		r.enforceStop(context.Background())
	}
	r.endOrphans(context.Background())
	return nil
}
