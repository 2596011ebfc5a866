package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aead.dev/minisign"

	"perch/node/update"
)

func TestConfigure(t *testing.T) {
	public, secret, _ := minisign.GenerateKey(nil)
	other, _, _ := minisign.GenerateKey(nil)
	text, _ := secret.MarshalText()
	keyFile := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(keyFile, text, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ version, channel, url, secret, public, want string }{
		{version: " 1.2.3", want: "main.version=v1.2.3 "},
		{url: "file:///srv/it's here/", want: "main.releaseURL=file:///srv/it%27s%20here "},
		{secret: keyFile, want: "main.releaseKey=" + public.String()},
		{public: public.String() + "\r\n", want: "main.releaseKey=" + public.String()},
		{version: "latest", want: "VERSION"},
		{channel: "two words", want: "CHANNEL"},
		{url: "http://example.com", want: "must begin with https://"},
		{secret: keyFile, public: other.String(), want: "does not belong"},
		{secret: string(text), want: "must name the file"},
	} {
		t.Setenv("PERCH_RELEASE_URL", c.url)
		t.Setenv("PERCH_SIGNING_KEY", c.secret)
		t.Setenv("PERCH_PUBLIC_KEY", c.public)
		r := release{Build: update.Build{Version: cmp.Or(c.version, "v1.0.0"), Channel: cmp.Or(c.channel, "stable")}}
		err := r.configure()
		got := r.stamps()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "untrusted comment") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
