package folder

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestPicturePaths(t *testing.T) {
	for markdown, want := range map[string][]string{
		"Saved `a b.PNG`, see [it](out/c.jpg) and `main.go`.":       {"a b.PNG", "out/c.jpg"},
		`![x](<my chart.png>) ![y](chart(1).png "Title") ![z](raw)`: {"my chart.png", "chart(1).png", "raw"},
		"`a.png` ![](file:///tmp/caf%C3%A9.png) ![](a.png)":         {"/tmp/café.png", "a.png"},
		"![far](https://example.com/a.png) ![](//host/b.png)":       nil,
		"```md\n![x](quoted.png)\n```\n`*.png` `![x](code.png)`":    nil,
		"[![x](inner.png)](https://example.com)":                    {"inner.png"},
		"![x][1]\n\n[1]: defined.webp":                              {"defined.webp"},
		"`1.png` `2.png` `1.png` `3.png` `4.png` `5.png`":           {"1.png", "2.png", "3.png", "4.png"},
	} {
		if got := picturePaths(markdown); !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", markdown, got, want)
		}
	}
}

func TestPicturesComeOnlyFromInsideTheFolders(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside.png")
	for path, content := range map[string]string{dir + "/in.png": png, dir + "/text.png": "words", outside: png} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(outside, dir+"/link.png"); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, picture := range Pictures([]string{dir}, "`in.png` `text.png` `link.png` `"+outside+"`") {
		got = append(got, string(picture.Data))
	}
	if want := []string{png, "", "", ""}; !slices.Equal(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}
