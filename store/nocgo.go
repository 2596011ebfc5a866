//go:build !cgo

package store

// Without cgo the SQLite driver builds but fails at its first query, so the build stops here.
const _ int = "perch needs cgo for SQLite: install a C compiler and build with CGO_ENABLED=1"
