package trust

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"perch/agents"
	"perch/agents/git"
	"perch/store"
)

const (
	maxEntries = 20_000
	maxBytes   = 256 << 20

	hooksFolder = "hooks"
)

var (
	scriptTypes = strings.Fields(`.sh .bash .zsh .fish .ps1 .py .js .mjs .cjs .jsx .ts .mts .cts .tsx .rb .pl .php .lua
		.go .jq .awk .wasm .jar`)
	configTypes = strings.Fields(".json .jsonc .toml .yaml .yml .rules .md .env")
	// installed paths are filled by running the config, from what the config itself names.
	installed = strings.Fields("node_modules __pycache__ .venv venv .git package-lock.json bun.lock")
)

// schemaLine is what OpenCode adds to a config file that lacks it. It changes nothing.
var schemaLine = regexp.MustCompile(`\A\s*\{(\s*"\$schema": "https://[\w./-]+",)?`)

// content is a file as it was read.
type content struct {
	data   []byte
	target string // its path with every link followed
	digest string
}

// reader collects files by the path at which an agent would find them. It follows links, as agents do.
type reader struct {
	read    map[string]content
	entries int
	bytes   int64
}

func newReader() *reader { return &reader{read: map[string]content{}} }

// add reads a file, or all in a folder that an agent could load or run. Logs and pictures are left out, and so is the
// state that hooks keep beside themselves.
func (r *reader) add(path string) error {
	if slices.Contains(installed, filepath.Base(path)) {
		return r.addTracked(path)
	}
	scriptsOnly := filepath.Base(path) == hooksFolder
	return r.walk(path, nil, func(found string, info fs.FileInfo) bool {
		kind := strings.ToLower(filepath.Ext(found))
		return found == path || isScript(found, info) || !scriptsOnly && slices.Contains(configTypes, kind)
	})
}

// addScript reads a path that a command names, if it is a program and not that command's data.
func (r *reader) addScript(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || !isScript(path, info) {
		return nil //nolint:nilerr // Most words of a command name no file.
	}
	return r.add(path)
}

func isScript(path string, info fs.FileInfo) bool {
	kind := strings.ToLower(filepath.Ext(path))
	return info.Mode()&0o100 != 0 || slices.Contains(scriptTypes, kind)
}

func (r *reader) walk(path string, above []fs.FileInfo, wanted func(string, fs.FileInfo) bool) error {
	info, err := os.Stat(path)
	if isMissing(err) {
		return nil
	}
	if err != nil {
		return unreadable(path, err)
	}
	r.entries++
	if r.entries > maxEntries {
		return tooLarge(path)
	}
	if !info.IsDir() {
		if info.Mode()&fs.ModeSocket != 0 || !wanted(path, info) {
			return nil
		}
		return r.readFile(path, info)
	}
	if slices.ContainsFunc(above, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil && !isMissing(err) {
		return unreadable(path, err)
	}
	for _, entry := range entries {
		inside := filepath.Join(path, entry.Name())
		if slices.Contains(installed, entry.Name()) {
			err = r.addTracked(inside)
		} else {
			err = r.walk(inside, append(above, info), wanted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addTracked reads what a checkout brought at or below a path that is otherwise filled by installing.
func (r *reader) addTracked(path string) error {
	if info, err := os.Stat(path); err != nil || filepath.Base(path) == ".git" || info.Mode()&fs.ModeSocket != 0 {
		return nil //nolint:nilerr // An agent cannot load it either.
	}
	tracked, err := git.Tracked(context.Background(), filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return unreadable(path, err)
	}
	for _, file := range tracked {
		if err := r.walk(file, nil, func(string, fs.FileInfo) bool { return true }); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readFile(path string, info fs.FileInfo) error {
	if target, _ := filepath.EvalSymlinks(path); target == os.DevNull {
		return nil
	}
	if !info.Mode().IsRegular() {
		return unreadable(path, errors.New("it is not an ordinary file"))
	}
	r.bytes += info.Size()
	if r.bytes > maxBytes {
		return tooLarge(path)
	}
	data, err := os.ReadFile(path)
	if isMissing(err) {
		return nil
	}
	if err != nil {
		return unreadable(path, err)
	}
	target, _ := filepath.EvalSymlinks(path)
	r.read[path] = content{data, target, store.Hash(schemaLine.ReplaceAll(data, []byte("{")))}
	return nil
}

// isMissing covers what the agent, which runs as the same user, cannot open either.
func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) ||
		errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

func unreadable(path string, err error) error {
	return &agents.Problem{Code: agents.CodeUntrusted,
		Remedy: "Your prompt is kept. Repair or remove it, then try again.",
		Detail: fmt.Sprintf("The folder's agent config at %s cannot be checked: %v.", path, err)}
}

func tooLarge(path string) error {
	return &agents.Problem{Code: agents.CodeTooLarge,
		Detail: fmt.Sprintf("At %s, the folder's agent config passes the limit of 20,000 files or 256 MiB.", path),
		Remedy: "Your prompt is kept. Move out what is not config, then try again."}
}
