package archive

import "regexp"

var plainName = regexp.MustCompile(`^\w[\w.-]*$`)

// PlainName reports whether a name can be that of a folder, and is neither a pattern nor a flag.
func PlainName(name string) bool { return len(name) <= 200 && plainName.MatchString(name) }
