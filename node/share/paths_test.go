package share

import "testing"

func FuzzPathMask(f *testing.F) {
	mask := newPathMask("/users/a b/shop", map[string]string{"/users/a b": "~", "/": "root"})
	text := "/users/a b/shop/x.go, /users/a b/shop, /users/a b/.ssh and /users/a"
	if got := mask.whole(text); got != "x.go, shop, ~/.ssh and /users/a" {
		f.Fatal(got)
	}
	f.Add(text, uint8(0))
	f.Add("//users/a b/sho/users/a b/shop/", uint8(6))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var streamed, held string
		for rest := text; rest != ""; {
			n := min(int(size)+1, len(rest))
			var shown string
			shown, held = mask.apply(held+rest[:n], false)
			streamed, rest = streamed+shown, rest[n:]
		}
		streamed += mask.whole(held)
		if streamed != mask.whole(text) {
			t.Errorf("in pieces it is %q, and whole %q", streamed, mask.whole(text))
		}
	})
}
