package lan

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/argon2"

	"perch/agents"
)

const shortestPIN, longestPIN = 6, 12

// pinHash is an argon2id hash with its parameters, so that they can be raised for new PINs.
type pinHash struct {
	Passes    uint32 `json:"passes"`
	MemoryKiB uint32 `json:"memory_kib"`
	Salt      []byte `json:"salt"`
	Key       []byte `json:"-"` // among the secrets, since a PIN is short enough to guess from it
}

func hashPIN(digits string) *pinHash {
	h := &pinHash{Passes: 3, MemoryKiB: 32 << 10, Salt: []byte(rand.Text())}
	h.Key = h.derive(digits)
	return h
}

// purpose ties the key to its salt.
func (h *pinHash) purpose() string { return base64.StdEncoding.EncodeToString(h.Salt) }

func (h *pinHash) derive(digits string) []byte {
	return argon2.IDKey([]byte(digits), h.Salt, h.Passes, h.MemoryKiB, 1, 32)
}

func (h *pinHash) matches(typed string) bool {
	return subtle.ConstantTimeCompare(h.derive(cleanPIN(typed)), h.Key) == 1
}

// cleanPIN drops what people type or paste around digits, and reads the digits of other scripts as 0 to 9.
func cleanPIN(typed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '-' {
			return -1
		}
		// Unicode lays each script's digits out in a row, from zero.
		for _, row := range unicode.Nd.R16 {
			if rune(row.Lo) <= r && r <= rune(row.Hi) {
				return '0' + (r-rune(row.Lo))%10
			}
		}
		return r
	}, typed)
}

func checkNewPIN(typed string) (digits string, err error) {
	digits = cleanPIN(typed)
	if len(digits) < shortestPIN || len(digits) > longestPIN || strings.Trim(digits, "0123456789") != "" {
		return "", &agents.Problem{Code: "bad_pin", Detail: "A PIN is 6 to 12 digits.", Remedy: "Type digits only."}
	}
	if obvious(digits) {
		return "", &agents.Problem{Code: "obvious_pin", Detail: "That PIN is among the first that anyone would try.",
			Remedy: "Choose one that is no run, repeat or shape on the keypad."}
	}
	return digits, nil
}

func obvious(pin string) bool {
	digits := []byte(pin)
	mirrored := slices.Clone(digits)
	slices.Reverse(mirrored)
	distinct := slices.Compact(slices.Sorted(slices.Values(digits)))
	repeats := strings.Index(pin[1:]+pin, pin) < len(pin)-1
	// Dropping doubled digits makes a run of 112233 too.
	return len(distinct) <= 2 || repeats || pin == string(mirrored) || isRun(slices.Compact(digits)) ||
		madeOfKeypadLines(pin) || isFavourite(pin)
}

// isRun reports whether each digit is the same step from the last, with 0 following 9.
func isRun(digits []byte) bool {
	step := func(i int) int { return (10 + int(digits[i]) - int(digits[i-1])) % 10 }
	for i := 2; i < len(digits); i++ {
		if step(i) != step(1) {
			return false
		}
	}
	return true
}

// madeOfKeypadLines reports whether a PIN is rows, columns and diagonals, each drawn in either direction.
func madeOfKeypadLines(pin string) bool {
	const lines = "123 456 789 147 258 369 159 357 2580 321 654 987 741 852 963 951 753 0852"
	return pin == "" || pin == "0" || slices.ContainsFunc(strings.Fields(lines), func(line string) bool {
		rest, ok := strings.CutPrefix(pin, line)
		return ok && madeOfKeypadLines(rest)
	})
}

func isFavourite(pin string) bool {
	const favourites = "102030405060 010203040506 142536475869 112358132134 314159265358 " +
		"271828182845 123698745 147896325 " +
		"135790 246810 5201314 8675309 1234560 1234561 123455 1029384756"
	return slices.ContainsFunc(strings.Fields(favourites), func(favourite string) bool {
		return strings.HasPrefix(favourite, pin)
	})
}
