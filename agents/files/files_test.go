package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents/files"
	"perch/node/nodetest/perchtest"
)

func TestFiles(t *testing.T) {
	server := start(t)
	for name, test := range map[string]func(*testing.T, *perchtest.Server){
		"stay in the session's folders": confinement, "are shown for what they are": kinds, "come in parts": parts,
		"are edited": edits, "are uploaded": uploads, "are found in a checkout": findingInCheckout,
		"are found in a plain folder": findingInPlainFolder, "are printed": printing,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func confinement(t *testing.T, server *perchtest.Server) {
	f := plain(t, `mkdir in in/sub in/.git added out; echo decoy > out/secret; echo fine > added/note; cd in
		echo '<script>' > page.html; mkfifo pipe
		ln -s ../out dir; ln -s ../out/secret file; ln -s ../out/new dangling; ln -s ../added near`)
	b := browse(t, server, f.Dir+"/in", f.Dir+"/added")
	for _, path := range []string{"../out/secret", f.Dir + "/out/secret", "dir/secret", "file", "dangling", "dir",
		"near/../out/secret", "a\x00b"} {
		for _, route := range []string{"", "/view", "/content"} {
			refused(t, b.Do("GET", b.at(route, path), nil), "not_found", "does not lead into")
		}
		refused(t, b.save(path, "", "x"), "not_found", "does not lead into")
		refused(t, b.upload(path, "new", "x"), "not_found", "does not lead into")
	}
	refused(t, b.Do("GET", b.at("/content", "pipe"), nil), "invalid", "a pipe")
	lines, _ := b.search("decoy")
	same(t, "matches through symlinks", lines, nil)
	same(t, "an upload named as a dangling link", b.upload("", "dangling", "").Status, 201)
	same(t, "the folder outside", f.Sh("ls out; cat out/secret"), "secret\ndecoy")
	same(t, "a link into an added folder", b.view("near/note", "").Path, f.Dir+"/added/note")
	same(t, "found in an added folder", b.find("note").Paths, []string{f.Dir + "/added/note"})

	var listing files.FileListing
	b.Call("GET", b.at("", ""), nil, &listing)
	same(t, "the listing", listing.Entries, []files.FileEntry{
		{Name: "near", Folder: true, Link: true}, {Name: "sub", Folder: true}, {Name: "dangling", Link: true},
		{Name: "dangling-2"}, {Name: "dir", Link: true}, {Name: "file", Link: true}, {Name: "page.html", Size: 9},
		{Name: "pipe"},
	})
	page := b.Do("GET", b.at("/content", "page.html"), nil).Header
	same(t, "a page's headers",
		[]string{page.Get("Content-Type"), page.Get("Content-Disposition"), page.Get("X-Content-Type-Options")},
		[]string{"application/octet-stream", "attachment; filename=page.html", "nosniff"})

	above := browse(t, server, filepath.Dir(server.Data))
	refused(t, above.Do("GET", above.at("/content", server.Data+"/local-token"), nil), "not_found", "perch's own data")
	lines, _ = above.search(server.Token)
	same(t, "matches in the data folder", lines, nil)
	worktree := server.Data + "/worktrees/one"
	check(t, os.MkdirAll(worktree, 0o700))
	inside := browse(t, server, worktree)
	inside.put("mine", "text")
	same(t, "a worktree's file", inside.view("mine", "").Text, "text")
}

func kinds(t *testing.T, server *perchtest.Server) {
	b := browse(t, server, t.TempDir())
	for content, want := range map[string]string{
		"":                          `text utf-8 lf "" editable`,
		"a\r\nb\r\n":                `text utf-8 crlf "a\nb\n" editable`,
		"a\r\nb\n":                  `text utf-8 mixed "a\r\nb\n" editable`,
		"\xef\xbb\xbfé":             `text utf-8-bom lf "é" editable`,
		"caf\xe9 é":                 `text other lf "café é"`,
		"\xff\xfea\x00\r\x00\n\x00": `text utf-16 crlf "a\n"`,
		"\x89PNG\r\n\x1a\n\x00":     `picture   ""`,
		"a\x00":                     `binary   "00000000  61 00` + strings.Repeat(" ", 45) + `|a.|\n"`,
	} {
		b.put("file", content)
		v := b.view("file", "")
		got := fmt.Sprintf("%s %s %s %q", v.Kind, v.Encoding, v.LineEnds, v.Text)
		if v.Kind == "text" && v.ReadOnly == "" {
			got += " editable"
		} else {
			refused(t, b.save("file", v.Version, "x"), "unsupported", "not UTF-8")
		}
		same(t, "the view", got, want)
		same(t, "the text of a known version", b.view("file", "&known="+v.Version).Text, "")
		same(t, "the download", b.Do("GET", b.at("/content", "file"), nil).Body, content)
	}
}

func parts(t *testing.T, server *perchtest.Server) {
	b := browse(t, server, t.TempDir())
	var log strings.Builder
	for line := 1; line <= 100_000; line++ {
		fmt.Fprintf(&log, "line %d é\n", line)
	}
	for name, content := range map[string]string{"log": log.String(), "one line": strings.Repeat("€", 400_000)} {
		b.put(name, content)
		v := b.view(name, "")
		back := v.Text
		for v.Part.From > 0 {
			v = b.view(name, fmt.Sprint("&before=", v.Part.From))
			back = v.Text + back
		}
		v = b.view(name, "&line=1")
		on := v.Text
		for v.Part.To < v.Size {
			v = b.view(name, fmt.Sprint("&from=", v.Part.To))
			on += v.Text
		}
		if back != content || on != content {
			t.Errorf("%s: the parts have %d and %d bytes of %d", name, len(back), len(on), len(content))
		}
	}
	for options, holds := range map[string]string{
		"": "line 100000 é\n", "&line=7": "line 7 ", "&line=54321": "line 54321 ", "&line=999999": "line 100000 ",
	} {
		v := b.view("log", options)
		if !strings.Contains(v.Text, holds) || !strings.HasPrefix(v.Text, fmt.Sprintf("line %d ", v.Part.FirstLine)) {
			t.Errorf("%q: %+v begins %.20q", options, v.Part, v.Text)
		}
	}
	refused(t, b.save("log", "", "x"), "unsupported", "over 1 MiB")

	// No request could read a terabyte.
	huge, err := os.OpenFile(filepath.Join(b.Dir, "log"), os.O_WRONLY, 0)
	check(t, err)
	defer huge.Close()
	_, err = huge.WriteAt([]byte(log.String()), 1<<40)
	check(t, err)
	if v := b.view("log", ""); !strings.HasSuffix(v.Text, "line 100000 é\n") || v.Part.FirstLine != 0 {
		t.Errorf("the end of a huge file: %+v", v.Part)
	}
	same(t, "a range", b.With("Range", "bytes=-3").Do("GET", b.at("/content", "log"), nil).Body, "é\n")
}

func edits(t *testing.T, server *perchtest.Server) {
	f := plain(t, "touch file; chmod 750 file; ln -s file link")
	b := browse(t, server, f.Dir)
	for _, c := range []struct{ was, text, want string }{
		{"a\n", "a\r\nb", "a\nb"},
		{"a\r\n", "a\nb\r\n", "a\r\nb\r\n"},
		{"\xef\xbb\xbfa\r\n", "b\n", "\xef\xbb\xbfb\r\n"},
		{"a\r\nb\n", "a\r\nc\n", "a\r\nc\n"},
		{"a\r\r\n", "b\r\r\n", "b\r\r\n"},
	} {
		b.put("file", c.was)
		version := b.view("link", "").Version
		for range 2 {
			same(t, "the status", b.save("link", version, c.text).Status, 200)
		}
		same(t, "the file", b.bytes("file"), c.want)
	}
	version := b.view("file", "").Version
	refused(t, b.save("file", version, strings.Repeat("x", 1<<20+1)), "too_large", "1 MiB")
	b.put("file", "theirs")
	refused(t, b.save("file", version, "mine"), files.CodeChanged, "nothing was saved")
	same(t, "the folder", f.Sh("ls -A; cat file; find . -type f -perm 750; readlink link"),
		"file\nlink\ntheirs./file\nfile")
	f.Sh("chmod 444 file")
	refused(t, b.save("file", b.view("file", "").Version, "mine"), "unsupported", "write-protected")
	f.Sh("rm -f file")
	refused(t, b.save("file", version, "mine"), "not_found", "There is no file")
}

func uploads(t *testing.T, server *perchtest.Server) {
	f := plain(t, "mkdir 'my docs'")
	b := browse(t, server, f.Dir)
	b.upload("my docs", "a b.png", "first")
	keyed := b
	keyed.Client = b.With("Idempotency-Key", "upload")
	for range 2 {
		if got := keyed.upload("my docs", "a b.png", "second"); !strings.Contains(got.Body, `"my docs/a b-2.png"`) {
			t.Errorf("a name that is taken: %s", got.Body)
		}
	}
	for _, name := range []string{"../x", "..", " ", "a\nb"} {
		refused(t, b.upload("", name, "x"), "invalid", "not a file's name")
	}
	refused(t, b.upload("missing", "x", "x"), "not_found", "missing")
	refused(t, b.upload("", "big", strings.Repeat("x", 25<<20+1)), "too_large", "25 MiB")
	same(t, "the files", f.Sh("grep -r . . | LC_ALL=C sort"), "./my docs/a b-2.png:second\n./my docs/a b.png:first")
}

func printing(t *testing.T, server *perchtest.Server) {
	b := browse(t, server, t.TempDir())
	content := strings.Repeat("\x00\xff\r\n\x1b", 300_000)
	b.put("a b", content)
	if out, err := server.Run("cat", b.ID[:13], "a b"); err != nil || out != content {
		t.Errorf("got %d bytes of %d: %v", len(out), len(content), err)
	}
	if out, err := server.Run("cat", b.ID, "a b", "--json"); err != nil || !strings.Contains(out, `"kind": "binary"`) {
		t.Errorf("as JSON: %s %v", out, err)
	}
	for path, says := range map[string]string{"missing": "There is no missing", ".": "is a folder"} {
		if out, err := server.Run("cat", b.ID, path); err == nil || !strings.Contains(out, says) {
			t.Errorf("%s: %s %v", path, out, err)
		}
	}
}
