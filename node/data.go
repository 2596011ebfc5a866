package node

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"tailscale.com/atomicfile"
)

// The node's entries in the data folder.
const (
	lockFile   = "lock"
	tokenFile  = "local-token"
	urlFile    = "local-url"
	tailnetDir = "tailnet"
)

// claim makes the data folder private and locks it. The lock ends with the process.
func claim(dir string) (*flock.Flock, error) {
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("cannot use the data folder: %w; choose another with --data", err)
	}
	// Find holds the lock for an instant, so one failed try proves nothing.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(dir, lockFile))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf(
			"another perch is already running on %s; stop it, or give this one its own folder with --data", dir)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock the data folder: %w", err)
	}
	os.Remove(filepath.Join(dir, urlFile))
	return lock, nil
}

// makePrivate closes a folder to other users, unless it plainly has another use.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm() == 0o700 {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	ours := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == tokenFile })
	hasFolders := slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() && e.Name() != "lost+found"
	})
	if info.Mode()&fs.ModeSticky != 0 || (hasFolders && !ours) {
		return fmt.Errorf(
			"%s is open to other users and holds other things, so perch will not make it private (chmod 700 does)", dir)
	}
	return os.Chmod(dir, 0o700)
}

// ensureToken returns the local token, making one if there is none.
func ensureToken(dir string) (string, error) {
	path := filepath.Join(dir, tokenFile)
	if token, err := readLine(path); token != "" {
		return token, os.Chmod(path, 0o600)
	} else if err != nil && !os.IsNotExist(err) {
		return "", err
	}
	token := rand.Text()
	return token, writeLine(path, token)
}

// Find returns the loopback address and token of the server that runs on a data
// folder. It trusts the address only while the folder is locked, so the token
// never goes to whatever took the port of a server that died.
func Find(dir string) (url, token string, err error) {
	notRunning := fmt.Errorf("perch is not running on %s; start it with `perch serve`, or name its folder with --data",
		dir)
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if err == nil && !free {
		url, err = readLine(filepath.Join(dir, urlFile))
	}
	if free || errors.Is(err, fs.ErrNotExist) {
		return "", "", notRunning
	} else if err != nil {
		return "", "", fmt.Errorf("%w; run this as the user who runs perch", err)
	}
	token, err = readLine(filepath.Join(dir, tokenFile))
	return url, token, err
}

func readLine(path string) (string, error) {
	content, err := os.ReadFile(path)
	return strings.TrimSpace(string(content)), err
}

func writeLine(path, line string) error { return atomicfile.WriteFile(path, []byte(line+"\n"), 0o600) }
