//go:build slow

package main

import (
	"context"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"perch/node/update"
)

// inCheckout runs a line with the developer's tools, and returns what it printed.
func inCheckout(t *testing.T, line string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = checkout
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func TestSlowMakeRelease(t *testing.T) {
	dir := t.TempDir()
	dist := filepath.Join(dir, "dist")
	releases := serveRelease(t, func() (string, error) { return dist, nil })
	inCheckout(t, "printf 'words\\nwords\\n' | minisign -G -p "+dir+"/public -s "+dir+"/secret")
	inCheckout(t, "PERCH_SIGNING_KEY="+dir+"/secret PERCH_SIGNING_PASSWORD=words PERCH_RELEASE_URL="+releases.URL+
		" make release VERSION=v1.0.0 DIST="+dist)

	t.Run("signed and complete", func(t *testing.T) {
		wantPhrases(t,
			inCheckout(t, "cd "+dist+" && minisign -V -p ../public -m checksums.txt && sha256sum -c checksums.txt"),
			"perch v1.0.0 stable", "perch-linux-amd64.tar.gz: OK", "perch-linux-arm64.tar.gz: OK", "install.sh: OK")
		wantPhrases(t, readFile(t, filepath.Join(dist, noticesFile)), "tailscale.com v1.",
			"github.com/mattn/go-sqlite3", "## svelte", "Permission is hereby granted")
	})

	for arch, machine := range map[string]string{"amd64": "x86_64", "arm64": "aarch64"} {
		t.Run(arch+" is static and opens a database under qemu", func(t *testing.T) {
			h := newHost(t, "PERCH_LOCAL_PORT=0")
			h.run("tar -xzf " + filepath.Join(dist, update.Archive("linux", arch)))
			binary, err := elf.Open(h.path("perch"))
			check(t, err)
			defer binary.Close()
			if binary.Section(".interp") != nil || binary.Section(".dynamic") != nil {
				t.Error("the binary is linked dynamically")
			}
			qemu := "qemu-" + machine + "-static ./perch "
			h.run(qemu+"version", "perch v1.0.0 linux/"+arch)
			server := h.command(context.Background(), "exec "+qemu+"serve >../journal 2>&1")
			check(t, server.Start())
			defer func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() }()
			if session := h.local(".perch").NewSession(map[string]any{
				"title": "kept",
			}); session.State().Title != "kept" {
				t.Errorf("the database gave back %+v", session.State())
			}
		})
	}

	t.Run("one line with the stamped address", func(t *testing.T) {
		w := newWorld(t)
		w.installByHand("curl -fsSL " + releases.URL + "/install.sh | TS_AUTHKEY=" + authKey + " sh")
		w.run("~/.local/bin/perch update && ~/.local/bin/perch version", "v1.0.0 is the latest", runtime.GOARCH)
	})
}

func TestSlowMakeInstallFromAClone(t *testing.T) {
	top := strings.TrimSpace(inCheckout(t, "pwd -P"))
	w := newWorld(t)
	// The Go toolchain and its caches, which spare the test the network.
	tools := "PATH=$PATH:" + filepath.Join(os.Getenv("GOROOT"), "bin")
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOTOOLCHAIN"} {
		tools += " " + name + "='" + os.Getenv(name) + "'"
	}
	w.run("git config --global safe.directory '*' && git clone -q file://" + top + " perch")
	w.installByHand("cd perch && " + tools + " TS_AUTHKEY=" + authKey + " make install")
	w.refuse("~/.local/bin/perch update", "no signing key", "git pull && make install")

	// A binary that looks up to date is built again all the same.
	w.run("cd perch && cp /bin/true bin/perch && touch -d tomorrow bin/perch && "+tools+" make install", "is installed")
}
