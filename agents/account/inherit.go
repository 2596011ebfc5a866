package account

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"tailscale.com/atomicfile"
)

// linkShared links what the default folder has and dir lacks.
func (a agent) linkShared(dir string) error {
	for _, name := range a.Shared {
		if _, err := os.Stat(filepath.Join(a.Dir, name)); err != nil {
			continue
		}
		if err := os.Symlink(filepath.Join(a.Dir, name), filepath.Join(dir, name)); err != nil &&
			!errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// inherit brings the default account's rules into a folder that perch made. A key that was given another value there is
// left alone; a second file, which holds what was last inherited, tells the two apart.
func (s *Service) inherit(a agent, dir string) error {
	s.inheriting.Lock()
	defer s.inheriting.Unlock()
	if err := a.linkShared(dir); err != nil || a.Settings == "" {
		return err
	}
	ownFile, lastFile := filepath.Join(dir, a.Settings), filepath.Join(dir, ".inherited-"+a.Settings)
	// Codex trusts a hook by the path of its file, which is another in this folder.
	source, sourceErr := readSettings(filepath.Join(a.Dir, a.Settings), `"`+a.Dir+"/hooks.json:",
		`"`+dir+"/hooks.json:",
		`"`+a.Dir+"/config.toml:", `"`+dir+"/config.toml:")
	own, ownErr := readSettings(ownFile)
	last, lastErr := readSettings(lastFile)
	if err := errors.Join(sourceErr, ownErr, lastErr); err != nil {
		return err
	}
	changed := false
	for _, key := range a.Inherited {
		if own[key] != nil && !reflect.DeepEqual(own[key], last[key]) || reflect.DeepEqual(own[key], source[key]) {
			continue
		}
		own[key], last[key], changed = source[key], source[key], true
		if source[key] == nil {
			delete(own, key)
			delete(last, key)
		}
	}
	if !changed {
		return nil
	}
	return errors.Join(writeSettings(ownFile, own), writeSettings(lastFile, last))
}

// readSettings reads JSON or TOML, after replacing each old text by the new one that follows it.
func readSettings(path string, oldNew ...string) (map[string]any, error) {
	settings := map[string]any{}
	data, err := os.ReadFile(path)
	data = []byte(strings.NewReplacer(oldNew...).Replace(strings.TrimPrefix(string(data), "\ufeff")))
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0:
		return settings, nil
	case err != nil:
	case filepath.Ext(path) == ".toml":
		err = toml.Unmarshal(data, &settings)
	default:
		err = json.Unmarshal(data, &settings)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

func writeSettings(path string, settings map[string]any) error {
	data, err := json.MarshalIndent(settings, "", "  ")
	if filepath.Ext(path) == ".toml" {
		data, err = toml.Marshal(settings)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, data, 0o600)
}
