package ui

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// build/pack.ts hashes the same files in the same way.
func TestDistIsBuiltFromTheseSources(t *testing.T) {
	ignored := regexp.MustCompile(`(^|/)\.|\.d\.ts$|\.test\.ts$`)
	var names []string
	for _, source := range []string{
		"build", "index.html", "package-lock.json", "public", "src", "svelte.config.js", "vite.config.ts",
	} {
		err := fs.WalkDir(os.DirFS("."), source, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !ignored.MatchString(name) {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(names)
	hash := sha256.New()
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		hash.Write(append([]byte(name+"\x00"), data...))
	}
	built, err := dist.ReadFile("dist/sources.sha256")
	if err != nil || string(built) != fmt.Sprintf("%x\n", hash.Sum(nil)) {
		t.Fatal("ui/dist is stale: run `npm run build` in ui and commit the result")
	}
}

func get(path string, headers ...string) *httptest.ResponseRecorder {
	mux := http.NewServeMux()
	for _, pattern := range Patterns() {
		mux.Handle(pattern, Handler())
	}
	r, w := httptest.NewRequest("GET", path, nil), httptest.NewRecorder()
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	mux.ServeHTTP(w, r)
	return w
}

func firstAssets(t *testing.T) []string {
	assets := regexp.MustCompile(`/assets/[^"]+`).FindAllString(get("/").Body.String(), -1)
	if len(assets) == 0 {
		t.Fatal("the page names no asset")
	}
	return assets
}

func TestOnlyFingerprintedFilesAreCachedForGood(t *testing.T) {
	for _, c := range []struct {
		path, accept, encoding, mediaType string
		status                            int
		immutable                         bool
	}{
		{"/", "gzip, deflate, br", "br", "text/html", 200, false},
		{"/app/m/local/s/any", "GZIP", "gzip", "text/html", 200, false},
		{"/index.html", "br;q=0, gzip; q=0.5", "gzip", "text/html", 200, false},
		{"/sw.js", "", "", "text/javascript", 200, false},
		{"/manifest.webmanifest", "br", "br", "application/manifest+json", 200, false},
		{"/icons/icon.svg", "br", "br", "image/svg+xml", 200, false},
		{firstAssets(t)[0], "br", "br", "text/javascript", 200, true},
		{"/assets/gone.js", "br", "", "text/plain", 404, false},
		{"/assets/", "", "", "text/plain", 404, false},
	} {
		w := get(c.path, "Accept-Encoding", c.accept)
		h := w.Header()
		if w.Code != c.status || h.Get("Content-Encoding") != c.encoding ||
			!strings.HasPrefix(h.Get("Content-Type"), c.mediaType) ||
			strings.Contains(h.Get("Cache-Control"), "immutable") != c.immutable {
			t.Errorf("%s: got %d %v, want %+v", c.path, w.Code, h, c)
		}
	}
	if w := get("/", "If-None-Match", get("/").Header().Get("ETag")); w.Code != http.StatusNotModified {
		t.Errorf("an unchanged page got %d", w.Code)
	}
}

func TestFirstLoadFitsItsBudget(t *testing.T) {
	size := 0
	for _, path := range append(firstAssets(t), "/", "/manifest.webmanifest", "/icons/icon.svg") {
		size += get(path, "Accept-Encoding", "gzip").Body.Len()
	}
	if size > 120_000 {
		t.Errorf("the first load is %d bytes with gzip; load more of it on demand", size)
	}
}
