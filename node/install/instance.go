// Package install puts perch in a person's home and under the host's service manager, and takes it out again.
package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tailscale.com/atomicfile"
)

// Instance is one install. Its settings are kept, so that installing again changes only what is named.
type Instance struct {
	// Name is empty for the first install.
	Name string `json:"-"`
	Data string `json:"data"`
	// OwnsData says that the folder holds nothing but perch's, so that it may be deleted whole.
	OwnsData bool `json:"owns_data"`
	// Flags are those of `perch serve`, by name.
	Flags map[string]string `json:"flags"`
	Env   map[string]string `json:"env"`

	home string
}

var instanceName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,22}[a-z0-9])?$`)

// Load returns an instance's saved settings, or its defaults.
func Load(name string) (Instance, error) {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return Instance{}, errors.New("HOME must name your home folder")
	}
	i := Instance{
		Name: strings.ToLower(strings.TrimSpace(name)), Flags: map[string]string{},
		Env: map[string]string{}, home: home,
	}
	if i.Name != "" && !instanceName.MatchString(i.Name) {
		return i, fmt.Errorf("--instance %q must be up to 24 letters, digits and hyphens, such as nightly", name)
	}
	i.Data = i.defaultData()
	content, err := os.ReadFile(i.settingsPath())
	if err == nil {
		err = json.Unmarshal(content, &i)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return i, fmt.Errorf("cannot read the settings in %s: %w; mend or delete that file", i.settingsPath(), err)
	}
	return i, nil
}

// Of returns the instance whose program is the given file, if there is one.
func Of(program string) (Instance, bool) {
	file, err := os.Stat(program)
	for _, i := range saved() {
		if installed, statErr := os.Stat(i.Program()); err == nil && statErr == nil && os.SameFile(file, installed) {
			return i, true
		}
	}
	return Instance{}, false
}

func saved() (instances []Instance) {
	first, _ := Load("")
	entries, _ := os.ReadDir(filepath.Dir(first.settingsPath()))
	for _, entry := range entries {
		name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(entry.Name(), ".json"), "perch"), "-")
		if i, err := Load(name); err == nil && filepath.Base(i.settingsPath()) == entry.Name() {
			instances = append(instances, i)
		}
	}
	return instances
}

// others are the other instances that are installed now.
func (i Instance) others() []Instance {
	return slices.DeleteFunc(saved(), func(other Instance) bool {
		return other.Name == i.Name || !exists(other.Program())
	})
}

// Title names the program and the service: perch, or perch-NAME.
func (i Instance) Title() string { return strings.TrimSuffix("perch-"+i.Name, "-") }

// Program is where the binary is installed.
func (i Instance) Program() string { return filepath.Join(i.home, ".local", "bin", i.Title()) }

func (i Instance) defaultData() string { return filepath.Join(i.home, "."+i.Title()) }

func (i Instance) settingsPath() string {
	return filepath.Join(i.home, ".config", "perch", i.Title()+".json")
}

// Command runs the server.
func (i Instance) Command() []string {
	return slices.Concat([]string{i.Program(), "serve", "--data=" + i.Data}, pairs("--", i.Flags))
}

func (i Instance) environ() []string { return pairs("", i.Env) }

func pairs(prefix string, values map[string]string) (list []string) {
	for name, value := range values {
		list = append(list, prefix+name+"="+value)
	}
	slices.Sort(list)
	return list
}

func (i Instance) save() error {
	content, err := json.MarshalIndent(i, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(i.settingsPath()), 0o700)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(i.settingsPath(), append(content, '\n'), 0o600)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
