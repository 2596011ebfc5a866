package relay

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// merge adds to the user's inline config whatever it does not set itself. It keeps the order of names, which decides
// between permission rules.
func merge(own, added string) (string, error) {
	base, err := hujson.Parse([]byte(cmp.Or(strings.TrimSpace(strings.TrimPrefix(own, "\ufeff")), "{}") + "\n"))
	if err != nil {
		return "", err
	}
	if base.Value.Kind() != '{' {
		return "", errors.New("it is not a JSON object")
	}
	more, err := hujson.Parse([]byte(added))
	if err != nil {
		return "", err
	}
	base.Minimize()
	mergeValue(&base, more)
	return string(base.Pack()), nil
}

func mergeValue(base *hujson.Value, added hujson.Value) {
	more, isObject := added.Value.(*hujson.Object)
	if !isObject {
		return
	}
	if base.Value.Kind() == '"' { // a single action is short for a rule that matches everything
		base.Value = &hujson.Object{
			Members: []hujson.ObjectMember{{Name: hujson.Value{Value: hujson.String("*")}, Value: *base}},
		}
	}
	into, isObject := base.Value.(*hujson.Object)
	if !isObject {
		return
	}
	name := func(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }
	for _, member := range more.Members {
		if i := slices.IndexFunc(into.Members, func(m hujson.ObjectMember) bool {
			return name(m) == name(member)
		}); i >= 0 {
			mergeValue(&into.Members[i].Value, member.Value)
		} else {
			into.Members = append(into.Members, member)
		}
	}
}
