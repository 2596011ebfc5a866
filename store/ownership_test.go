package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestOnlyTheStoreQueriesItsTables(t *testing.T) {
	query := regexp.MustCompile(`(FROM|JOIN|INTO|UPDATE) (events|sessions|blobs|settings|commands|deletions|writes)\b`)
	// The importer reads another program's database, which has a table of the same name.
	const importer = "../node/classic/import_source.go"
	read := 0
	check(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules" || entry.Name() == ".cache" || path == "../store":
			return fs.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || path == importer:
			return nil
		}
		source, err := os.ReadFile(path)
		if found := query.Find(source); found != nil {
			t.Errorf("%s has %q; add a typed query to the store instead", path, found)
		}
		read++
		return err
	}))
	if read < 100 {
		t.Errorf("only %d files were read", read)
	}
}
