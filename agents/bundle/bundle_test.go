package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"perch/agents"
)

const id = "11111111-1111-4111-8111-111111111111"

func pack(files map[string]string, base Marks) ([]byte, Marks) {
	var out bytes.Buffer
	w := NewWriter(&out, base)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w.Data(Files+name, []byte(files[name]))
	}
	marks, err := w.Close(Manifest{ID: id})
	if err != nil {
		panic(err)
	}
	return out.Bytes(), marks
}

func unpacked(dir string) map[string]string {
	files := map[string]string{}
	_ = Each(dir, Files, func(name, path string) error {
		data, _ := os.ReadFile(path)
		files[name] = string(data)
		return nil
	})
	return files
}

func TestBundlesThatAddUpEqualTheWhole(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		dir, files, marks := t.TempDir(), map[string]string{}, Marks{}
		for range rapid.IntRange(1, 4).Draw(r, "rounds") {
			name := rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "é \n"}).Draw(r, "name")
			text := rapid.StringN(0, 5, -1).Draw(r, "text")
			maps.DeleteFunc(files, func(other, _ string) bool {
				return strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
			})
			switch rapid.IntRange(0, 2).Draw(r, "change") {
			case 0:
				files[name] += text
			case 1:
				files[name] = text
			default:
				delete(files, name)
			}
			var data []byte
			data, marks = pack(files, marks)
			for range 2 { // as after a crash
				if _, err := Unpack(bytes.NewReader(data), dir, 1<<20); err != nil ||
					!maps.Equal(unpacked(dir), files) {
					r.Fatalf("%v: got %q, want %q", err, unpacked(dir), files)
				}
			}
		}
	})
}

func TestAFileThatGrewCostsItsNewEnd(t *testing.T) {
	long := strings.Repeat("line\n", 100_000)
	_, marks := pack(map[string]string{"log": long, "same": long}, Marks{})
	if _, marks = pack(map[string]string{"log": long + "more\n", "same": long}, marks); marks.Written > 1000 {
		t.Errorf("it holds %d bytes", marks.Written)
	}
}

func TestEveryCutOrChangedByteIsRefused(t *testing.T) {
	files := map[string]string{"a": "one", "b": "two"}
	data, _ := pack(files, Marks{})
	for i := range data {
		changed := bytes.Clone(data)
		changed[i] ^= 0x10
		for _, bad := range [][]byte{data[:i], changed} {
			dir := t.TempDir()
			// The gzip header's time, and what follows the checksum, say nothing.
			if m, err := Unpack(bytes.NewReader(bad), dir, 1<<20); err == nil &&
				(m.ID != id || !maps.Equal(unpacked(dir), files)) {
				t.Fatalf("byte %d: it gave %q", i, unpacked(dir))
			} else if _, unread := ReadManifest(dir); err != nil && unread == nil {
				t.Fatalf("byte %d: a manifest was written", i)
			}
		}
	}
}

func crafted(headers ...tar.Header) []byte {
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	w := tar.NewWriter(zip)
	for _, h := range append([]tar.Header{{Name: formatName, Size: 1}}, headers...) {
		_ = w.WriteHeader(&h)
		_, _ = io.WriteString(w, strings.Repeat("1", int(h.Size)))
	}
	_, _ = w.Close(), zip.Close()
	return out.Bytes()
}

var hostile = map[string]tar.Header{
	"../out":            {Size: 1},
	"files/../../out":   {Size: 1},
	"/out":              {Size: 1},
	"files/.GIT/config": {Size: 1},
	"files/link":        {Typeflag: tar.TypeSymlink, Linkname: "../.."},
	"files/hard":        {Typeflag: tar.TypeLink, Linkname: "/etc/passwd"},
	"files/sparse":      {Size: 1, PAXRecords: map[string]string{offsetKey: "1000000000000"}},
}

func TestNoPathLeavesItsFolder(t *testing.T) {
	for name, h := range hostile {
		h.Name = name
		top := t.TempDir()
		_, err := Unpack(bytes.NewReader(crafted(h)), filepath.Join(top, "in"), 1<<20)
		if left, _ := filepath.Glob(top + "/*/*"); !agents.HasCode(err, CodeBad) ||
			strings.Contains(err.Error(), "cut short") ||
			len(left) > 0 {
			t.Errorf("%s: %v, and left %q", name, err, left)
		}
	}
	_, _, err := Check(bytes.NewReader(crafted(tar.Header{Name: "a", Size: 5000})), 4000)
	if !agents.HasCode(err, agents.CodeTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func FuzzUnpack(f *testing.F) {
	good, _ := pack(map[string]string{"a/b": "one"}, Marks{})
	seeds := [][]byte{good}
	for name, h := range hostile {
		h.Name = name
		seeds = append(seeds, crafted(h))
	}
	for _, seed := range seeds {
		zip, _ := gzip.NewReader(bytes.NewReader(seed))
		plain, _ := io.ReadAll(zip)
		f.Add(plain)
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		var zipped bytes.Buffer
		zip, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
		_, _ = zip.Write(plain)
		_ = zip.Close()
		top := t.TempDir()
		_, _ = Unpack(&zipped, filepath.Join(top, "in"), 1<<20)
		if beside, _ := os.ReadDir(top); len(beside) != 1 {
			t.Errorf("beside its folder: %v", beside)
		}
	})
}
