package main

import (
	"io/fs"
	"testing/fstest"
)

const (
	faultyLine = `name=$1`
	fixedLine  = `name=${1:-stranger}`
	allPass    = "All tests pass."
)

// projectFiles is a project that needs nothing but a shell, with one failing test.
func projectFiles() fs.FS {
	return fstest.MapFS{
		"README.md": {Data: []byte("# greet\n\nA toy project for perch's scripted demo. Test it with `sh test.sh`.\n")},
		"greet.sh": {
			Data: []byte("#!/bin/sh\n# Greets whoever is named.\n" + faultyLine + "\necho \"Hello, $name!\"\n"),
		},
		"test.sh": {Data: []byte(`#!/bin/sh
check() {
	got=$(sh greet.sh $1)
	[ "$got" = "$2" ] || { echo "FAIL: got '$got', want '$2'"; exit 1; }
	echo "ok: $got"
}
check Ada "Hello, Ada!"
check "" "Hello, stranger!"
echo "` + allPass + `"
`)},
	}
}
