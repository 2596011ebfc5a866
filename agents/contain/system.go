package contain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/contain/box"
	"perch/agents/folder"
	"perch/agents/snapshot"
)

// system is read by all. A socket works through a read-only mount, so nothing that holds them, such as /run, is here.
var system = []string{
	"/usr", "/etc", "/opt", "/sys", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/snap", "/nix/store",
	"/nix/var/nix/profiles", "/run/current-system", "/home/linuxbrew/.linuxbrew",
	// macOS
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/Library/Apple", "/Library/Developer",
	"/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app", "/private/etc", "/private/var/select",
	"/private/var/db/dyld", "/private/var/db/timezone",
}

// toolchains are in the home folder. None holds a login: those of cargo, npm and gem lie beside them.
var toolchains = []string{
	".nvm", ".volta", ".fnm", ".bun/bin", ".bun/install/global", ".deno/bin", ".asdf", ".tool-versions", ".pyenv",
	".rbenv",
	".rustup", ".cargo/bin", "go/bin", "sdk", ".sdkman/candidates", ".ghcup", ".nix-profile", ".local/bin",
	".local/lib",
	".local/share/mise", ".local/share/fnm", ".local/share/pnpm", ".local/share/pipx/venvs", ".local/share/uv/python",
	".local/share/uv/tools", ".config/mise/config.toml", ".config/git/ignore", ".agents/skills",
}

// toolchainVars pass, and what they name can be read.
var toolchainVars = []string{
	"SHELL", "GOROOT", "JAVA_HOME", "RUSTUP_HOME", "NVM_DIR", "PYENV_ROOT", "ASDF_DATA_DIR", "MISE_DATA_DIR",
	"VOLTA_HOME",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
	"OPENCODE_CONFIG_DIR",
}

// plainVars pass too.
var plainVars = []string{
	"PATH", "HOME", "PWD", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_*", "TZ", "TERM", "NO_COLOR", "*PAGER", "EDITOR",
	"VISUAL",
	"GIT_EDITOR", "GOFLAGS", "GOTOOLCHAIN", "GOPRIVATE", "CC", "CXX", "CGO_*", "PERCH_REPOSITORY", "PERCH_OWN_*",
}

// newPlan is a box with the system, perch, and an empty home.
func newPlan(program, sandbox, data string, environ []string) *plan {
	p := &plan{environ: environ, data: data}
	p.home, _ = follow(agents.Getenv(environ, "HOME"))
	p.Sandbox, p.Keep = sandbox, slices.Concat(plainVars, toolchainVars)
	for _, dir := range system {
		if target, err := os.Readlink(dir); err == nil {
			p.Mounts = append(p.Mounts, box.Mount{From: target, To: dir, Link: true})
		} else if _, err := os.Stat(dir); err == nil {
			p.Mounts = append(p.Mounts, box.Mount{From: dir, To: dir})
		}
	}
	if data := snapshot.Resolved(data); p.Shows(data) {
		p.Mounts = append(p.Mounts, box.Mount{To: data})
	}
	p.Mounts = append(p.Mounts, box.Mount{To: "/tmp"}, box.Mount{To: "/var/tmp"})
	if p.home != "/" {
		p.Mounts = append(p.Mounts, box.Mount{To: p.reach(agents.Getenv(environ, "HOME"))})
	}
	p.showOwn(program)
	return p
}

// useCache points the package managers at one folder, which the project's sessions share.
func (p *plan) useCache(dir string) {
	cache := filepath.Join(p.home, ".cache")
	p.Mounts = append(p.Mounts, box.Mount{From: dir, To: cache, Write: true})
	for _, place := range [][2]string{
		{"GOPATH", "go"}, {"npm_config_cache", "npm"}, {"PNPM_HOME", "pnpm"}, {"CARGO_HOME", "cargo"},
		{"BUN_INSTALL_CACHE_DIR", "bun"}, {"GRADLE_USER_HOME", "gradle"},
	} {
		p.Env = append(p.Env, place[0]+"="+filepath.Join(cache, place[1]))
	}
}

func (p *plan) showToolchains() {
	p.show(agents.Under(p.home, toolchains...)...)
	for _, name := range toolchainVars {
		p.show(agents.Getenv(p.environ, name))
	}
	for _, dir := range filepath.SplitList(agents.Getenv(p.environ, "PATH")) {
		// Programs in bin need the lib beside it. In .local, or in a checkout, much else lies there too.
		above := filepath.Dir(filepath.Clean(dir))
		_, noLib := os.Stat(filepath.Join(above, "lib"))
		if filepath.Base(dir) == "bin" && noLib == nil && filepath.Base(above) != ".local" &&
			folder.CheckoutTop(above) != snapshot.Resolved(above) {
			p.show(above)
		}
		p.show(dir)
	}
}

// showProgram shows an installed package whole.
func (p *plan) showProgram(path string) {
	for _, path := range []string{snapshot.Resolved(path), path} {
		if packages, _, ok := strings.Cut(path, "/node_modules/"); ok {
			path = packages + "/node_modules"
		}
		p.show(path)
	}
}

// show lets paths be read. It passes over one that is missing, and one that would open the home folder or perch's data.
func (p *plan) show(paths ...string) {
	for _, path := range paths {
		resolved, data := snapshot.Resolved(path), snapshot.Resolved(p.data)
		if filepath.IsAbs(path) && !folder.Within(p.home, resolved) &&
			!folder.Within(data, resolved) &&
			!folder.Within(resolved, data) {
			p.showOwn(filepath.Clean(path))
		}
	}
}

// showOwn is show for a path that perch chose.
func (p *plan) showOwn(path string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() && !info.Mode().IsRegular() || p.isExposed(path) {
		return
	}
	if path = p.reach(path); !p.Shows(path) {
		p.Mounts = append(p.Mounts, box.Mount{From: path, To: path})
	}
}
