package logs

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyLaunchdsFileIsRotated(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	const full = fileMegabytes << 20
	for name, rotated := range map[string]bool{"Library/Logs/perch.log": true, "perch.log": false} {
		path := filepath.Join(home, name)
		made := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, make([]byte, full), 0o600))
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err := errors.Join(made, err); err != nil {
			t.Fatal(err)
		}
		New(file, false).Info("one more")
		file.Close()
		now, _ := os.ReadFile(path)
		older, _ := os.ReadFile(path + ".1")
		if len(now) == 0 || (len(now) < full) != rotated || (len(older) == full) != rotated {
			t.Errorf("%s has %d bytes, and its older copy %d", name, len(now), len(older))
		}
	}
}
