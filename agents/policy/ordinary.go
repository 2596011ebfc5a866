package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
)

// onOrdinaryFiles reports whether a call names files, and only ordinary ones.
func onOrdinaryFiles(spec Scope, call agents.ToolCall) bool {
	return len(call.Paths) > 0 && objection(spec, call.Paths...) == ""
}

// objection says why one of the paths is no ordinary file, and is empty if all are. An ordinary file is in the
// session's folders, and an edit of it does not turn into a command or a permission by itself.
func objection(spec Scope, paths ...string) string {
	surveys := map[string]survey{}
	for _, given := range paths {
		root, rel, inside := folder.Locate(spec.Folders(), given)
		if !inside {
			return given + " is outside the session's folders."
		}
		file := filepath.Join(root, rel)
		if configName(spec.config, rel) || inConfigFolder(spec.config, file) {
			return rel + " is a hidden file or config, and an edit there can run commands or grant permissions."
		}
		if onSearchPath(spec.config, root, file) {
			return rel + " is in a folder from which this machine takes programs or their config."
		}
		for _, project := range projectsOf(spec, file) {
			if _, done := surveys[project]; !done {
				surveys[project] = surveyOf(spec.config, project)
			}
			if why := surveys[project].uses(file); why != "" {
				return rel + " " + why + "."
			}
		}
	}
	return ""
}

var (
	harmlessHidden = []string{".", ".gitignore", ".gitkeep", ".dockerignore", ".editorconfig", ".env.example"}
	// visibleConfig is what a CI service, a hook manager, an editor or a shell acts on unasked. HEAD makes
	// any folder a repository to git, with a config of its own.
	visibleConfig = []string{
		"jenkinsfile*", "azure-pipelines*.y*ml", "bitbucket-pipelines.y*ml", "appveyor.y*ml", "cloudbuild.*",
		"buildspec*.y*ml", "codemagic.y*ml", "bitrise.y*ml", "action.y*ml", "*.gitlab-ci.y*ml", "lefthook*.*",
		"mise.toml", "mise.*.toml", "*.code-workspace", "launchagents", "head",
	}
)

// configName goes by a path's names alone. Nearly all config is hidden, so hidden names are ordinary only when listed.
func configName(config agents.ConfigNames, rel string) bool {
	rel = strings.ToLower(rel)
	if rel == ".github/pull_request_template.md" {
		return false
	}
	names := strings.Split(strings.TrimPrefix(rel, ".github/issue_template/"), "/")
	return slices.ContainsFunc(names, func(name string) bool {
		if strings.HasPrefix(name, ".") {
			return !slices.Contains(harmlessHidden, name)
		}
		return slices.Contains(config.Files, name) || slices.ContainsFunc(visibleConfig, func(pattern string) bool {
			matched, _ := path.Match(pattern, name)
			return matched
		})
	})
}

// inConfigFolder catches a session that was opened inside such a folder. Agents keep whole checkouts in theirs.
func inConfigFolder(config agents.ConfigNames, file string) bool {
	var checkouts []string
	for _, name := range config.Checkouts {
		checkouts = append(checkouts, "/"+name+"/", "/")
	}
	file = strings.NewReplacer(checkouts...).Replace(strings.ToLower(file))
	folders := append([]string{".git", ".github/workflows", ".husky", ".ssh"}, config.Folders...)
	return slices.ContainsFunc(folders, func(name string) bool { return strings.Contains(file, "/"+name+"/") })
}

// onSearchPath reports whether the environment names a place below root that holds the file.
func onSearchPath(config agents.ConfigNames, root, file string) bool {
	for _, variable := range append([]string{"PATH", "XDG_CONFIG_HOME", "ZDOTDIR"}, config.Vars...) {
		for _, place := range filepath.SplitList(os.Getenv(variable)) {
			place = resolved(place)
			if place != root && withinAnyCase(place, root) && withinAnyCase(file, place) {
				return true
			}
		}
	}
	return false
}

// projectsOf lists the folders whose config may use a file: the session's own, and each repository around the file.
func projectsOf(spec Scope, file string) []string {
	projects := []string{resolved(spec.Dir)}
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isRepository(dir) && dir != projects[0] {
			projects = append(projects, dir)
		}
	}
	return projects
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// resolved follows the symlinks of as much of an absolute path as exists, and a last one whose target does not.
func resolved(name string) string {
	if !filepath.IsAbs(name) {
		return ""
	}
	if _, rel, ok := folder.Locate([]string{"/"}, name); ok {
		return filepath.Join("/", rel)
	}
	if target, err := os.Readlink(name); err == nil {
		name = from(resolved(filepath.Dir(name)), target)
	}
	return filepath.Clean(name)
}

// from makes a path absolute. It does not clean it: only the file system knows where a link followed by .. leads.
func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}

// withinAnyCase ignores letter case, as some file systems do. Nothing is within an empty dir.
func withinAnyCase(path, dir string) bool {
	return dir != "" && folder.Within(strings.ToLower(path), strings.ToLower(dir))
}
