//go:build !cgo

package tailnet

// overwriteEnv lets the package type-check without cgo. No binary is built that way.
func overwriteEnv(string) {}
