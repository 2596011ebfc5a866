package trust

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"perch/agents/folder"
	"perch/store"
)

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	// commandValue finds what JSON, TOML and front matter give as a command: a string, a list, or the rest of the line.
	commandValue = regexp.MustCompile(`(?i)(?:command|args|helper|plugin|AuthRefresh|CredentialExport)["']?\s*[:=]\s*` +
		`("""(?s:.*?)"""|'''(?s:.*?)'''|` + quoted + `|\[(?:` + quoted + `|[^\]"])*\]|[|>]-?(?:\n[ \t]+.*)+|.*)`)
	// inlineCommand is how a slash command or a skill runs something while it is expanded.
	inlineCommand = regexp.MustCompile("!`([^`]+)`")
	// folderVariable stands for the project's folder or the config file's own.
	folderVariable = regexp.MustCompile(`(\$\{[^}]*\}|\$\([^)]*\)|\$\w+)(\\?["'])?/|file://`)
	escapedSpace   = strings.NewReplacer(`\n`, " ", `\t`, " ", `\/`, "/")
	word           = regexp.MustCompile(`[^\s"'\\,;|&()<>=\[\]` + "`]+")
	quotedPath     = regexp.MustCompile(`["']([^"'\\]+ [^"'\\]+\.\w+)\\?["']`)
)

// scriptsNamedIn lists the paths inside the checkout that a config file's commands may run. It goes by words, since
// every agent has its own format; a word that names no program does no harm.
func scriptsNamedIn(path string, data []byte, dir, root string) (scripts []string) {
	kind := strings.ToLower(filepath.Ext(path))
	if !slices.Contains(configTypes, kind) {
		return nil
	}
	text := string(data)
	matches := inlineCommand.FindAllStringSubmatch(text, -1)
	if kind == ".md" {
		text, _, _ = strings.Cut(text, "\n---")
	}
	for _, match := range append(matches, commandValue.FindAllStringSubmatch(text, -1)...) {
		command := folderVariable.ReplaceAllString(escapedSpace.Replace(match[1]), "")
		words := word.FindAllString(command, -1)
		for _, spaced := range quotedPath.FindAllStringSubmatch(command, -1) {
			words = append(words, spaced[1])
		}
		for _, name := range words {
			if !strings.Contains(name, "/") && !slices.Contains(scriptTypes, filepath.Ext(name)) {
				continue
			}
			for _, base := range []string{dir, root, filepath.Dir(path)} {
				script := name
				if !filepath.IsAbs(name) {
					script = filepath.Join(base, name)
				}
				if relative, inside := folder.Relative(script, root); inside && !isInstalled(relative) {
					scripts = append(scripts, script)
				}
			}
		}
	}
	return scripts
}

func isInstalled(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return name != ".git" && slices.Contains(installed, name)
	})
}

// Pin records scripts as they were confirmed, so that a change can be noticed without reading the whole config.
type Pin struct {
	Paths []string `json:"paths,omitempty"`
	// Digests has an entry for each file that was there.
	Digests map[string]string `json:"digests,omitempty"`
}

// Pin returns the scripts with the content that Read found.
func (c Config) Pin() Pin {
	pin := Pin{Paths: c.Scripts, Digests: map[string]string{}}
	for _, file := range c.Files {
		path := file.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		pin.Digests[path] = file.Digest
	}
	maps.DeleteFunc(pin.Digests, func(path, _ string) bool { return !pin.covers(path) })
	return pin
}

func (p Pin) covers(path string) bool {
	return slices.ContainsFunc(p.Paths, func(script string) bool {
		_, inside := folder.Relative(path, script)
		return script == path || inside && filepath.Base(script) == hooksFolder
	})
}

// Changed returns a script that is new or different, or an empty string. One that cannot be read counts as changed.
func (p Pin) Changed() string {
	files := newReader()
	for _, path := range p.Paths {
		add := files.addScript
		if filepath.Base(path) == hooksFolder {
			add = files.add
		}
		if add(path) != nil {
			return path
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files.read)) {
		if files.read[path].digest != p.Digests[path] {
			return path
		}
	}
	return ""
}

// shortHash tells two values apart without showing either.
func shortHash(data []byte) string { return store.Hash(data)[:6] }
