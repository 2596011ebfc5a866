// Package trust ties a person's consent to the content of a folder's own agent config: the files by which a checkout
// could run code or widen an agent's permissions.
package trust

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"perch/agents/folder"
	"perch/store"
)

// Config is a folder's own agent config as it was when it was read.
type Config struct {
	Dir   string
	Files []File
	// Scripts are the paths that hooks run afresh each time, whether they exist yet or not.
	Scripts []string
}

// File is one file of a Config.
type File struct {
	// Name is the same in every worktree of the repository.
	Name string `json:"name"`
	// Path is what a person is shown: relative to the folder if it is in the same checkout.
	Path   string `json:"path"`
	Digest string `json:"digest"`
	// Text is the content without its secrets, or a description of content that cannot be shown.
	Text string `json:"text"`
}

// Read reads the files and folders that a driver names, relative to dir, and the scripts that their commands name.
func Read(dir string, paths []string) (Config, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Config{}, err
	}
	root := cmp.Or(folder.CheckoutTop(dir), dir)
	config := Config{Dir: dir}
	files := newReader()
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if err := files.add(path); err != nil {
			return Config{}, err
		}
		if filepath.Base(path) == hooksFolder {
			config.Scripts = append(config.Scripts, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files.read)) {
		for _, script := range scriptsNamedIn(path, files.read[path].data, dir, root) {
			if err := files.addScript(script); err != nil {
				return Config{}, err
			}
			// An MCP server is started with the agent, so a change to it waits for the next run.
			if filepath.Base(path) != ".mcp.json" {
				config.Scripts = append(config.Scripts, script)
			}
		}
	}
	slices.Sort(config.Scripts)
	config.Scripts = slices.Compact(config.Scripts)
	scope := sync.OnceValue(config.scope)
	for _, path := range slices.Sorted(maps.Keys(files.read)) {
		config.Files = append(config.Files, config.describe(path, files.read[path], root, scope))
	}
	return config, nil
}

func (c Config) describe(path string, content content, root string, scope func() string) File {
	file := File{Name: path, Path: path, Digest: content.digest}
	home := filepath.Dir(path)
	if name, ok := folder.Relative(path, root); ok {
		file.Name, home = name, root
		file.Path, _ = filepath.Rel(c.Dir, path)
	} else if name, ok := folder.Relative(path, scope()); ok {
		file.Name, home = name, scope()
	}
	file.Text = content.shown(path, home)
	return file
}

// scope is the repository, or the folder if it is in none. A confirmed file is confirmed throughout its scope.
func (c Config) scope() string { return cmp.Or(folder.Checkout(c.Dir).Repository, c.Dir) }

// Digest changes whenever a file is added, removed or changed.
func (c Config) Digest() string {
	var all strings.Builder
	for _, file := range c.Files {
		all.WriteString(file.Path + "\x00" + file.Digest + "\x00")
	}
	return store.Hash([]byte(all.String()))
}
