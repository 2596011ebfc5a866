package node

import "io"

// Claim keeps any server off a data folder until it is closed, for a command that changes the folder by itself.
func Claim(dir string) (io.Closer, error) { return claim(dir) }
