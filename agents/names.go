package agents

import "strings"

// NameOf finds an agent by its name or title, whatever the case, spaces and dashes, or by a first word that no other
// has, such as claude. Anything else comes back in lower case, for the caller to refuse.
func NameOf(drivers []Driver, typed string) string {
	typed = strings.ToLower(strings.TrimSpace(typed))
	joined := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	var alike, begun []string
	for _, driver := range drivers {
		switch info := driver.Info(); {
		case info.Name == typed:
			return typed
		case joined(info.Name) == joined(typed), joined(strings.ToLower(info.Title)) == joined(typed):
			alike = append(alike, info.Name)
		case strings.HasPrefix(info.Name, typed+"-"):
			begun = append(begun, info.Name)
		}
	}
	if len(alike) == 0 {
		alike = begun
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return typed
}
