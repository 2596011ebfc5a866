package policy

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/git"
)

const (
	gitWithin   = 5 * time.Second
	maxSurveyed = 256 << 10 // bytes of one file
)

// survey is what the hooks and config of one project lead to under ordinary names.
type survey struct {
	dir        string
	unreadable bool     // git could not say
	hooks      []string // folders of git hooks
	config     []string // files that config includes or links to
	named      []string // the words of hooks and config
}

// uses says what the project does with a file, as the rest of a sentence. It is empty if it does nothing.
func (s survey) uses(file string) string {
	covers := func(place string) bool { return withinAnyCase(file, place) }
	rel, _ := filepath.Rel(s.dir, file)
	names := func(word string) bool {
		address := strings.HasPrefix(word, "//")
		return word == rel || word == file || strings.HasSuffix(word, "/"+rel) && !address
	}
	switch {
	case slices.ContainsFunc(s.hooks, covers):
		return "is among git's hooks, which git runs"
	case slices.ContainsFunc(s.config, covers):
		return "is config under another name: a hook or a config file links to it or includes it"
	case rel != "." && slices.ContainsFunc(s.named, names):
		return "is named by a hook or by an agent's config, which may run it"
	case s.unreadable:
		return "may be a git hook: git cannot read the config of " + s.dir
	}
	return ""
}

var (
	// linkPlaces are where config may be a symlink.
	linkPlaces = []string{
		"*", ".git/hooks", ".git/config", ".github/*", ".github/workflows/*", ".vscode/*",
	}
	// commandFiles name programs that run without an approval.
	commandFiles = []string{
		".gemini/settings.json", ".husky/*", ".pre-commit-config.yaml", "lefthook.yml", ".envrc",
	}
	pathWord = regexp.MustCompile(`[\pL\pN_./@+-]+`)
	// commandKey matches the settings of git whose value is a command.
	commandKey = regexp.MustCompile(
		`^(alias|filter|diff|merge|credential|gpg|hook|pager)\.|^core\.(fsmonitor|sshcommand|editor|pager)$`)
)

func surveyOf(config agents.ConfigNames, dir string) survey {
	s := survey{dir: dir}
	s.readGitConfig()
	places := slices.Clone(linkPlaces)
	for _, name := range config.Folders {
		places = append(places, name+"/*", name+"/*/*")
	}
	for _, name := range glob(dir, places...) {
		if configName(config, name) {
			s.follow(filepath.Join(dir, name))
		}
	}
	for _, name := range glob(dir, slices.Concat(config.Commands, commandFiles)...) {
		s.read(filepath.Join(dir, name))
	}
	for _, hooks := range append(s.hooks, filepath.Join(dir, ".git/hooks")) {
		for _, name := range glob(hooks, "*") {
			if !strings.HasSuffix(name, ".sample") {
				s.follow(filepath.Join(hooks, name))
				s.read(filepath.Join(hooks, name))
			}
		}
	}
	return s
}

func glob(dir string, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		names = append(names, found...)
	}
	return names
}

func (s *survey) follow(name string) {
	if _, err := os.Readlink(name); err == nil {
		s.config = append(s.config, resolved(name))
	}
}

func (s *survey) read(name string) {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= maxSurveyed {
		text, _ := os.ReadFile(name)
		s.named = append(s.named, pathWord.FindAllString(string(text), -1)...)
	}
}

// readGitConfig asks git itself, which knows every level and include.
func (s *survey) readGitConfig() {
	ctx, cancel := context.WithTimeout(context.Background(), gitWithin)
	defer cancel()
	settings, err := git.Config(ctx, s.dir)
	s.unreadable = err != nil && !errors.Is(err, exec.ErrNotFound) && isRepository(s.dir)
	for _, setting := range settings {
		origin := from(s.dir, setting.File)
		key, value := setting.Key, folder.ExpandHome(setting.Value, os.Getenv("HOME"))
		if value != setting.Value {
			value = filepath.Clean(value)
		}
		switch {
		case value == "":
		case key == "core.hookspath" && (filepath.IsAbs(value) || isRepository(s.dir)):
			s.hooks = append(s.hooks, resolved(from(s.dir, value)))
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"):
			s.config = append(s.config, resolved(from(filepath.Dir(origin), value)))
		case commandKey.MatchString(key):
			s.named = append(s.named, pathWord.FindAllString(value, -1)...)
		}
		if file := resolved(origin); !slices.Contains(s.config, file) {
			s.config = append(s.config, file)
		}
	}
}
