package folder

import (
	"fmt"
	"os"
	"strings"
)

const maxBriefed = 40

// Brief introduces a folder to an agent in a few lines. It holds names only, never contents.
func Brief(dir string) string {
	brief := fmt.Sprintf("The project folder %q has been added to this session; you may work in it too.", dir)
	if branch := Checkout(dir).Branch; branch != "" {
		brief += fmt.Sprintf(" It is on the git branch %q.", branch)
	}
	entries, _ := os.ReadDir(dir) // the path alone is still of use
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && len(names) < maxBriefed {
			if entry.IsDir() {
				name += "/"
			}
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		brief += fmt.Sprintf(" Its top level has %q.", names)
	}
	return brief
}
