// Package ui serves the built app. Its sources are in src, and `npm run build` writes dist.
package ui

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

//go:embed all:dist
var dist embed.FS

// Patterns are the routes of Handler. Every place but Home is under /app/, so none can collide with an API.
func Patterns() []string {
	return []string{
		"GET /{$}", "GET /app/", "GET /index.html", "GET /assets/", "GET /icons/", "GET /sw.js",
		"GET /manifest.webmanifest",
	}
}

// Handler serves the app's files, which the build has compressed.
func Handler() http.Handler { return build("dist") }

// GuestHandler serves the guest page, which is a build of its own: its / and its /assets/.
func GuestHandler() http.Handler { return build("dist/guest") }

// build is a folder of dist.
type build string

func (b build) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "/" || strings.HasPrefix(name, "/app/") {
		name = "/index.html"
	}
	header := w.Header()
	header.Set("Cache-Control", "no-cache")
	data, encoding, err := read(string(b)+name, r.Header.Get("Accept-Encoding"))
	if err != nil {
		http.Error(w, "This version of the app has no such file. Reload the page.", http.StatusNotFound)
		return
	}
	if strings.HasPrefix(name, "/assets/") {
		header.Set("Cache-Control", "private, max-age=31536000, immutable")
	}
	if encoding != "" {
		header.Set("Content-Encoding", encoding)
	}
	header.Add("Vary", "Accept-Encoding")
	header.Set("Content-Type", mediaType(name))
	header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(data)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}

// read returns the smallest form of a file that the caller accepts.
func read(name, accepted string) (data []byte, encoding string, err error) {
	if data, err = dist.ReadFile(name); err == nil {
		return data, "", nil
	}
	if accepts(accepted, "br") {
		data, err = dist.ReadFile(name + ".br")
		return data, "br", err
	}
	if data, err = dist.ReadFile(name + ".gz"); err != nil || accepts(accepted, "gzip") {
		return data, "gzip", err
	}
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, "", err
	}
	data, err = io.ReadAll(plain)
	return data, "", err
}

func accepts(accepted, encoding string) bool {
	for offer := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(accepted, " ", "")), ",") {
		if name, weight, _ := strings.Cut(offer, ";q="); name == encoding {
			q, err := strconv.ParseFloat(weight, 64)
			return err != nil || q > 0
		}
	}
	return false
}

// mediaType does not ask the system, whose table may be wrong or missing.
func mediaType(name string) string {
	switch path.Ext(name) {
	case ".html":
		return "text/html; charset=utf-8"
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	case ".png":
		return "image/png"
	case ".webmanifest":
		return "application/manifest+json"
	}
	return "application/octet-stream"
}
