package update

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"perch/agents"
)

// Stage writes a binary beside the program, where a rename can swap it in, and checks that it runs here and is the
// version that it should be. The caller removes it, or gives it to a Swap.
func Stage(ctx context.Context, binary io.Reader, program, version string) (string, error) {
	file, err := createBeside(program, "staged")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, binary)
	if err = errors.Join(err, file.Chmod(0o755), file.Sync(), file.Close()); err == nil {
		err = checkVersion(ctx, file.Name(), version)
	}
	if err != nil {
		os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// createBeside also removes the files of this kind that a killed process left.
func createBeside(program, kind string) (*os.File, error) {
	dir, prefix := filepath.Dir(program), "."+filepath.Base(program)+"."+kind+"-"
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return nil, &agents.Problem{Code: codeManual,
			Detail: fmt.Sprintf("perch cannot write in %s: %v.", dir, errors.Unwrap(err)),
			Remedy: "Make that folder writable, or update perch as the user who owns it."}
	}
	return file, nil
}

func checkVersion(ctx context.Context, binary, want string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		cmd := exec.CommandContext(ctx, binary, "version", "--json")
		cmd.WaitDelay = time.Second
		out, err := cmd.Output()
		if errors.Is(err, syscall.ETXTBSY) { // A child that was forked during the write holds the file for a moment.
			time.Sleep(10 * time.Millisecond)
			continue
		}
		var got struct{ Version string }
		if err == nil && (json.Unmarshal(out, &got) != nil || got.Version != want) {
			err = fmt.Errorf("it gives its version as %q", got.Version)
		}
		if err != nil {
			return &agents.Problem{Code: codeFailed,
				Detail: fmt.Sprintf("perch %s does not run on this machine: %v.", want, err),
				Remedy: "Nothing was changed. Wait for the next release."}
		}
		return nil
	}
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// syncDir makes the renames and removals in a folder outlast a power cut, where the file system can.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
}
