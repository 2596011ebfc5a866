package lan

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/store"
)

const pin = "480952"

func TestNewPINs(t *testing.T) {
	for code, pins := range map[string][]string{
		"":        {pin, " 480 952\r\n", "\ufeff480-952", "４８０９５２", "٤٨٠٩٥٢", "480\u00a0952"},
		"bad_pin": {"", "48095", "4809527316048", "480x952", "48095.2"},
		"obvious_pin": {"000000", "123456", "654321", "567890", "1234567890", "121212", "480480",
			"48094809", "112233", "111222", "100000", "123321", "246802", "147258", "159753", "789456", "123654",
			"25800852", "102030", "314159", "112358"},
	} {
		for _, typed := range pins {
			digits, err := checkNewPIN(typed)
			if p, refused := errors.AsType[*agents.Problem](err); refused && p.Code != code ||
				!refused && (code != "" || digits != pin) {
				t.Errorf("%q gives %q, %v", typed, digits, err)
			}
		}
	}
}

func FuzzNewPIN(f *testing.F) {
	f.Add(" 480-952\n")
	f.Fuzz(func(t *testing.T, typed string) {
		digits, err := checkNewPIN(typed)
		if err == nil && (len(digits) < 6 || len(digits) > 12 || cleanPIN(digits) != digits ||
			strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' })) {
			t.Errorf("%q gives %q", typed, digits)
		}
	})
}

func TestAGuesserGetsUnder9000TriesAYear(t *testing.T) {
	start := time.Now()
	var budget throttle
	for now := start; now.Before(start.AddDate(1, 0, 0)) && budget.Failures < 9000; {
		budget = budget.charged(now)
		if budget.locked(now) {
			now = budget.Until
		}
	}
	if budget.Failures >= 9000 || budget.Failures < 8000 {
		t.Errorf("%d tries", budget.Failures)
	}
}

func TestExpiryAndAFailingDatabaseAdmitNobody(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	d, err := Open(t.Context(), Config{Store: db, Changed: func() {}})
	if err := errors.Join(err, d.TurnOn(t.Context(), pin, 0)); err != nil {
		t.Fatal(err)
	}
	ctx := context.WithValue(t.Context(), callerKey{}, "192.168.1.2")
	cookie, err := d.SignIn(ctx, pin, "My\x1b\n tablet")
	r := &http.Request{Header: http.Header{}}
	r.AddCookie(&cookie)
	if caller, _ := d.Identify(r); err != nil || caller.Device != "My tablet" {
		t.Fatalf("%+v, %v", caller, err)
	}
	d.state.Devices[0].Expires = time.Now()
	if _, refusal := d.Identify(r); refusal == nil {
		t.Error("an expired cookie got in")
	}
	db.Close()
	if _, err := d.SignIn(ctx, pin, ""); err == nil {
		t.Error("a PIN was checked though the try could not be counted")
	}
}

func TestTheCertificateIsKeptUntilItExpires(t *testing.T) {
	file, now := filepath.Join(t.TempDir(), "lan.pem"), time.Now()
	at := func(now time.Time) string {
		certificate, err := keepCertificate(file, nil, now)
		if err != nil {
			t.Fatal(err)
		}
		return fingerprint(certificate)
	}
	if first := at(now); at(now.AddDate(2, 0, 0)) != first || at(now.AddDate(3, 0, 0)) == first {
		t.Error("it changed while valid, or outlived its expiry")
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}
