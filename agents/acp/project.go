package acp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"perch/agents/folder"
)

// ProjectConfig leaves out what OpenCode itself writes into .opencode: plans, and the package that plugins import.
func (OpenCode) ProjectConfig(dir string) []string {
	written := []string{"plans", ".gitignore"}
	files := folder.Above(dir, "opencode.json", "opencode.jsonc")
	for _, hidden := range folder.Above(dir, ".opencode") {
		entries, _ := os.ReadDir(filepath.Join(dir, hidden))
		for _, entry := range entries {
			path := filepath.Join(hidden, entry.Name())
			if !slices.Contains(written, entry.Name()) && !isOwnManifest(filepath.Join(dir, path)) {
				files = append(files, path)
			}
		}
	}
	return files
}

var ownManifest = regexp.MustCompile(`^\{("dependencies":\{"@opencode-ai/plugin":"[~^]?\d[\w.-]*"\})?\}$`)

// isOwnManifest reports whether a file is a package.json that asks for OpenCode's own package and no more.
func isOwnManifest(path string) bool {
	info, err := os.Stat(path)
	if filepath.Base(path) != "package.json" || err != nil || !info.Mode().IsRegular() || info.Size() > 1024 {
		return false
	}
	data, _ := os.ReadFile(path)
	compact, err := json.Marshal(json.RawMessage(data))
	return err == nil && ownManifest.Match(compact)
}

var (
	// notForAgents are the hidden entries of version control, editors, formatters and builds.
	notForAgents = regexp.MustCompile(
		`^\.(git(hub|lab|lab-ci|ignore|attributes|modules|keep|ea|hooks)?|git-.*|hg|svn|jj|` +
			`idea|DS_Store|editorconfig|mailmap|husky|ci|circleci|changeset|devcontainer|\w+ignore|[\w-]*cache|venv|` +
			`tox|nox|next|angular|pnpm-store|nuxt|svelte-kit|turbo|vercel|gradle|terraform|yarn|build|` +
			`dart_tool|coverage|[\w-]+-versions?|nvmrc|` +
			`(eslint|prettier|stylelint|babel|browserslist|pylint)rc|golangci|goreleaser|clang-\w+|rubocop|flake8|` +
			`pre-commit-config)(\.\w+)?$`)
	forAgents = regexp.MustCompile(`(?i)agent|acp|mcp|hook|plugin|skill`)
)

// ProjectConfig cannot ask, since the protocol has no way to learn of an agent's project files. So it takes every
// hidden entry that is not known to serve another tool, and every settings file that is named after an agent.
func (a CustomAgent) ProjectConfig(dir string) []string {
	words := strings.FieldsFunc(strings.ToLower(a.Name+"-"+filepath.Base(a.Info().Executable)), func(r rune) bool {
		return r == '-' || r == '.' || r == '_'
	})
	settings := strings.Fields(".json .jsonc .toml .yaml .yml")
	return folder.AboveMatching(dir, func(name string) bool {
		if strings.HasPrefix(name, ".") {
			return !notForAgents.MatchString(name) && !isRecord(name)
		}
		stem, _, _ := strings.Cut(strings.ToLower(name), ".")
		isSettings := slices.Contains(settings, filepath.Ext(name)) || strings.Contains(name, ".config.")
		return isSettings && (slices.Contains(words, stem) || forAgents.MatchString(stem))
	})
}

// isRecord reports whether a name is that of something an agent writes as it works.
func isRecord(name string) bool {
	return strings.Contains(name, "history") || strings.HasSuffix(name, ".log") || strings.HasSuffix(name, ".swp")
}
