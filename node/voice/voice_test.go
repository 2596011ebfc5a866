package voice

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/store"
)

func newService(t *testing.T) *Service {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return New(db, filepath.Join(t.TempDir(), "voice"))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantProblem(t *testing.T, err error, code, words string) {
	t.Helper()
	if p, ok := errors.AsType[*agents.Problem](err); !ok || p.Code != code || !strings.Contains(p.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

// note is one second of 440 Hz, encoded by opusenc.
func note(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name + ".ogg")
	must(t, err)
	return data
}

func TestEachOpusModeDecodesToItsTone(t *testing.T) {
	for _, name := range []string{"silk", "hybrid", "celt-stereo"} {
		samples, err := decode(note(t, name))
		must(t, err)
		var sine, cosine, energy float64
		for i := rate / 4; i < rate*3/4; i++ {
			v, angle := float64(int16(binary.LittleEndian.Uint16(samples[2*i:]))), 2*math.Pi*440*float64(i)/rate
			sine, cosine, energy = sine+v*math.Sin(angle), cosine+v*math.Cos(angle), energy+v*v
		}
		share, seconds := (sine*sine+cosine*cosine)/(rate/4)/energy, float64(len(samples))/2/rate
		if !(share > 0.9) || seconds < 1 || seconds > 1.1 {
			t.Errorf("%s: %.2f s, with %.2f of its energy at 440 Hz", name, seconds, share)
		}
	}
}

func TestUnusableRecordingsAreRefusedByName(t *testing.T) {
	stereo := wav(make([]byte, rate))
	stereo[22] = 2
	for _, c := range []struct {
		recording   []byte
		code, words string
	}{
		{nil, agents.CodeInvalid, "format is unknown"},
		{stereo, agents.CodeInvalid, "another kind of WAV"},
		{note(t, "silk")[:200], agents.CodeInvalid, "cannot be read"},
		{wav(nil), CodeNoSpeech, "empty"},
		{wav(make([]byte, 302*rate*2)), agents.CodeTooLarge, "5 minutes"},
	} {
		_, err := decode(c.recording)
		wantProblem(t, err, c.code, c.words)
	}
}

func FuzzWAV(f *testing.F) {
	f.Add(wav([]byte("abcd")))
	f.Fuzz(func(t *testing.T, file []byte) {
		if samples, err := fromWAV(file); err == nil {
			if again, err := fromWAV(wav(samples)); err != nil || !bytes.Equal(again, samples) {
				t.Errorf("the samples changed: %v", err)
			}
		}
	})
}

func TestWhisperGetsTheRecordingAndLeavesNone(t *testing.T) {
	s, home := newService(t), t.TempDir()
	t.Setenv("HOME", home)
	_, err := s.Transcribe(t.Context(), note(t, "silk"))
	wantProblem(t, err, CodeNotSetUp, "under Voice")

	settings := VoiceSettings{
		Transcriber: Transcriber{
			Engine: engineWhisper, Program: "~/whisper", ModelFile: ` "~/my model.bin" `, Language: "en-GB",
		},
	}
	program := func(script string) {
		must(t, os.WriteFile(home+"/whisper", []byte("#!/bin/sh\n"+script), 0o700))
	}
	wantProblem(t, s.Configure(t.Context(), settings), CodeNotSetUp, "Install whisper.cpp")
	program(`head -c 4 "$4"; printf '\n [BLANK_AUDIO]\n %s|%s %s\n' "${2##*/}" "$5" "$6"`)
	wantProblem(t, s.Configure(t.Context(), settings), CodeNotSetUp, "no model file")
	must(t, os.WriteFile(home+"/my model.bin", nil, 0o600))
	must(t, s.Configure(t.Context(), settings))

	if text, err := s.Transcribe(t.Context(), note(t, "hybrid")); text != "RIFF my model.bin|--language en" {
		t.Errorf("got %q, %v", text, err)
	}
	for _, c := range [][3]string{
		{"echo \"error: unknown language 'xx'\nusage\" >&2", CodeFailed, "unknown language 'xx'."},
		{"echo out of memory >&2; exit 3", CodeFailed, "out of memory exit status 3"},
		{"echo ' [BLANK_AUDIO]'", CodeNoSpeech, "No speech"},
	} {
		program(c[0])
		_, err = s.Transcribe(t.Context(), note(t, "silk"))
		wantProblem(t, err, c[1], c[2])
		if _, err := os.Stat(s.scratch); err == nil {
			t.Error("the recording was kept")
		}
	}
}

func TestTheKeyGoesToItsServerAlone(t *testing.T) {
	s := newService(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, _, err := r.FormFile("file")
		if err != nil || r.URL.Path != "/v1/audio/transcriptions" {
			http.Error(w, "refused ("+r.Header.Get("Authorization")+")", http.StatusUnauthorized)
			return
		}
		audio, _ := io.ReadAll(file)
		fmt.Fprintf(w, `{"text":" %s %s %s\n"}`, audio[:4], r.FormValue("model"), r.Header.Get("Authorization"))
	}))
	defer server.Close()
	transcribe := func(url string, key *string) (string, error) {
		must(t, s.Configure(t.Context(), VoiceSettings{Transcriber{Engine: engineServer, URL: url}, key}))
		return s.Transcribe(t.Context(), note(t, "silk"))
	}
	for i, key := range []*string{new(" secret\n"), nil} {
		if text, err := transcribe(server.URL+[]string{"", "/v1/ "}[i], key); text != "RIFF whisper-1 Bearer secret" {
			t.Errorf("got %q, %v", text, err)
		}
	}
	status, err := s.Status(t.Context())
	if shown, _ := json.Marshal(status); err != nil || !status.HasKey || bytes.Contains(shown, []byte("secret")) {
		t.Errorf("the status is %s, %v", shown, err)
	}
	_, err = transcribe(server.URL+"/other", nil)
	wantProblem(t, err, CodeFailed, "401 with no text: refused ()")
	_, err = transcribe(server.URL+"/other", new("secret"))
	wantProblem(t, err, CodeFailed, "refused (Bearer [hidden])")
	wantProblem(t, s.Configure(t.Context(), VoiceSettings{
		Transcriber: Transcriber{Engine: engineServer, URL: "localhost:8080"},
	}), agents.CodeInvalid, "https://")
}

// FuzzOpus rewrites the checksums, so that the decoder gets the damaged packets.
func FuzzOpus(f *testing.F) {
	for _, name := range []string{"silk", "hybrid", "celt-stereo"} {
		f.Add(note(f, name))
		if !bytes.Equal(withChecksums(note(f, name)), note(f, name)) {
			f.Fatalf("the checksums of %s are computed wrongly", name)
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if samples, err := decode(withChecksums(file)); err == nil &&
			(len(samples)%2 != 0 || len(samples) > maxSampleBytes) {
			t.Errorf("%d bytes of samples were accepted", len(samples))
		}
	})
}

func withChecksums(file []byte) []byte {
	pages := bytes.Split(bytes.Clone(file), []byte("OggS"))
	for _, page := range pages[1:] {
		if len(page) < 22 {
			continue
		}
		clear(page[18:22])
		var sum uint32
		for _, b := range append([]byte("OggS"), page...) {
			sum ^= uint32(b) << 24
			for range 8 {
				sum = sum<<1 ^ sum>>31*0x04c11db7
			}
		}
		binary.LittleEndian.PutUint32(page[18:], sum)
	}
	return bytes.Join(pages, []byte("OggS"))
}
