package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"aead.dev/minisign"

	"perch/node/update"
)

const checkout = "../../.."

// brokenMigration commits, destroys every event, and leaves a database that the binary cannot use.
const brokenMigration = `-- +goose Up
DELETE FROM events;
ALTER TABLE sessions RENAME TO broken;
`

// Three signed releases of the ordinary binary. Only the linker and one migration set them apart, so they are quick to
// make; the slow tests build the real thing.
var (
	signingKey = sync.OnceValues(func() (minisign.PublicKey, minisign.PrivateKey) {
		public, secret, _ := minisign.GenerateKey(nil)
		return public, secret
	})
	firstRelease  = sync.OnceValues(func() (string, error) { return quickRelease("v1.0.0", "") })
	brokenRelease = sync.OnceValues(func() (string, error) { return quickRelease("v1.1.0", brokenMigration) })
	secondRelease = sync.OnceValues(func() (string, error) { return quickRelease("v1.2.0", "") })
)

func quickRelease(version, migration string) (string, error) {
	public, secret := signingKey()
	r := release{Build: update.Build{Version: version, Channel: "stable", Key: public.String()},
		checkout: checkout, dir: filepath.Join(os.Getenv("HOME"), version), secret: &secret}
	binary := r.dir + ".perch"
	args := []string{"build", "-ldflags=" + r.stamps(), "-o", binary}
	if migration != "" {
		added, _ := filepath.Abs(filepath.Join(checkout, "store/migrations/9999_broken.sql"))
		overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{added: r.dir + ".sql"}})
		if err := cmp.Or(os.WriteFile(r.dir+".sql", []byte(migration), 0o600),
			os.WriteFile(r.dir+".json", overlay, 0o600)); err != nil {
			return "", err
		}
		args = append(args, "-overlay="+r.dir+".json")
	}
	if out, err := exec.Command("go", append(args, "perch/cmd/perch")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return r.dir, cmp.Or(r.clear(), r.pack(target{os: runtime.GOOS, arch: runtime.GOARCH}, binary, nil), r.seal(nil))
}

// releaseServer serves one release at a time, on loopback.
type releaseServer struct {
	t   *testing.T
	URL string
	dir atomic.Value
	// corrupt changes one byte of each archive.
	corrupt atomic.Bool
}

func serveRelease(t *testing.T, release func() (string, error)) *releaseServer {
	s := &releaseServer{t: t}
	s.publish(release)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := os.ReadFile(filepath.Join(s.dir.Load().(string), filepath.Base(r.URL.Path)))
		if err != nil {
			http.NotFound(w, r)
			return
		} else if s.corrupt.Load() && strings.HasSuffix(r.URL.Path, ".tar.gz") {
			content[len(content)/2]++
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *releaseServer) publish(release func() (string, error)) {
	dir, err := release()
	check(s.t, err)
	s.dir.Store(dir)
}

// line is the one line that installs, with variables for the script and arguments for `perch install`.
func (s *releaseServer) line(variables, args string) string {
	return fmt.Sprintf("curl -fsSL %s/install.sh | PERCH_RELEASE_URL=%[1]s %s sh -s -- %s", s.URL, variables, args)
}
