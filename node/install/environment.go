package install

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"perch/agents"
)

// carried are the variables that a service takes from the shell that installs it, besides the agents' own.
var carried = regexp.MustCompile(`^(HOME|USER|LOGNAME|SHELL|LANG|LC_ALL|TZ|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|` +
	`(?i:(HTTPS?|ALL|NO)_PROXY)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|PERCH_RELEASE_URL|PERCH_POWER_PATH|` +
	`TS_(DEBUG_\w+|ASSUME_\w+|DISABLE_\w+|NO_LOGS_NO_SUPPORT))$`)

// joining are the variables that are used once, to join.
var joining = regexp.MustCompile(`^TS_(AUTH_?KEY|CLIENT_\w+|ID_TOKEN|AUDIENCE|CONTROL_URL)$`)

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// Inherit gives the instance the person's environment, and then the requested variables: NAME=VALUE sets one, NAME
// takes the present value, and NAME= removes one.
func (i *Instance) Inherit(drivers []agents.Driver, requested []string) error {
	var programs []string
	for _, driver := range drivers {
		programs = append(programs, driver.Info().BinVar)
	}
	own := slices.Concat(programs, agents.ConfigNamesOf(drivers).Vars)
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if value != "" && (carried.MatchString(name) || slices.Contains(own, name)) {
			if slices.Contains(programs, name) && strings.Contains(value, "/") && value[0] != '~' {
				value, _ = filepath.Abs(value)
			}
			i.Env[name] = value
		}
	}
	// An upgrade over ssh has a bare PATH, and must not lose the person's own.
	i.Env["PATH"] = joinPath(filepath.SplitList(os.Getenv("PATH")), filepath.SplitList(i.Env["PATH"]))
	for _, entry := range requested {
		name, value, given := strings.Cut(strings.TrimSpace(entry), "=")
		if !given {
			value = os.Getenv(name)
		}
		switch {
		case !variableName.MatchString(name):
			return fmt.Errorf("--env takes NAME or NAME=VALUE, and %q is not a name", name)
		case joining.MatchString(name):
			return fmt.Errorf(
				"--env %s: that is used once, to join, and never stored; set it in the environment of this command",
				name)
		case !given && value == "":
			return fmt.Errorf("--env %s: it is not set here; export it, or write %[1]s=VALUE", name)
		case value == "":
			delete(i.Env, name)
		default:
			i.Env[name] = value
		}
	}
	return nil
}

// LeftBehind names the agents' logins that are set in this shell and that the service will not have.
func (i Instance) LeftBehind(drivers []agents.Driver) (names []string) {
	var logins []string
	for _, driver := range drivers {
		logins = append(logins, driver.Info().LoginVars...)
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value != "" && slices.Contains(logins, name) &&
			i.Env[name] == "" {
			names = append(names, name)
		}
	}
	return names
}

// CompleteEnvironment adds what a service manager or cron leaves out: who the user is, and the folders where agents
// and their interpreters are usually installed.
func CompleteEnvironment(drivers []agents.Driver) {
	if me, err := user.Current(); err == nil {
		for name, value := range map[string]string{"HOME": me.HomeDir, "USER": me.Username, "LOGNAME": me.Username} {
			if os.Getenv(name) == "" {
				os.Setenv(name, value)
			}
		}
	}
	os.Setenv("PATH", completePath(drivers, os.Getenv("PATH"), os.Getenv("HOME")))
}

// completePath keeps the order of a PATH that a person made. A bare one gets their folders first, as a login would,
// so that an agent under nvm runs on nvm's node and not on the system's.
func completePath(drivers []agents.Driver, path, home string) string {
	// The agents' own installers may make these after perch has started.
	personal := []string{filepath.Join(home, ".local/bin")}
	var others []string
	for _, driver := range drivers {
		info := driver.Info()
		if info.InstallDir != "" {
			personal = append(personal, filepath.Join(home, info.InstallDir))
		}
		others = append(others, info.OtherDirs...)
	}
	for _, dir := range append(others, ".npm-global/bin", ".bun/bin", ".volta/bin",
		".local/share/pnpm", "Library/pnpm", ".local/share/mise/shims", ".asdf/shims",
		".local/share/fnm/aliases/default/bin", ".nix-profile/bin", ".cargo/bin") {
		personal = append(personal, existing(filepath.Join(home, dir))...)
	}
	for _, nvm := range []string{".nvm", ".config/nvm"} {
		personal = append(personal, nvmFolders(filepath.Join(home, nvm))...)
	}
	system := existing("/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin", "/usr/bin",
		"/bin", "/usr/sbin", "/sbin")
	given := filepath.SplitList(path)
	if slices.ContainsFunc(given, func(dir string) bool { return strings.HasPrefix(dir, home+"/") }) {
		return joinPath(given, personal, system)
	}
	return joinPath(personal, given, system)
}

// nvmFolders lists each version of node: the default first, then the newest.
func nvmFolders(nvm string) (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(nvm, "versions/node"))
	alias, _ := os.ReadFile(filepath.Join(nvm, "alias/default"))
	wanted := "v" + strings.TrimPrefix(strings.TrimSpace(string(alias)), "v") + "."
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return semver.Compare(b.Name(), a.Name()) })
	for _, onlyDefault := range []bool{true, false} {
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name()+".", wanted) == onlyDefault {
				dirs = append(dirs, filepath.Join(nvm, "versions/node", entry.Name(), "bin"))
			}
		}
	}
	return dirs
}

func existing(dirs ...string) []string {
	return slices.DeleteFunc(dirs, func(dir string) bool { return !exists(dir) })
}

// joinPath drops repeats, and relative folders, which would let a project supply its own git.
func joinPath(lists ...[]string) string {
	var dirs []string
	for _, dir := range slices.Concat(lists...) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}
