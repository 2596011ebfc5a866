package tailnet

import "os"

// TakeEnv returns a variable that holds a secret, and removes it so that no child inherits it and ps does not show it.
func TakeEnv(name string) string {
	value := os.Getenv(name)
	overwriteEnv(name)
	os.Unsetenv(name)
	return value
}
