package voice

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/pion/opus"
	"github.com/pion/opus/pkg/oggreader"

	"perch/agents"
)

const (
	// MaxSeconds is the length of the longest recording.
	MaxSeconds = 300
	// MaxBytes is the size of the largest one.
	MaxBytes = 10 << 20

	rate = 16000
	// maxSampleBytes leaves a second for a recorder that stops late.
	maxSampleBytes = (MaxSeconds + 1) * rate * 2
	// wavFormat is a fmt chunk's content: PCM, one channel, 16000 samples and 32000 bytes a second, 16 bits.
	wavFormat = "\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00"
)

// TooLong is the refusal of a recording that is over the limit.
func TooLong() *agents.Problem {
	return agents.Problemf(agents.CodeTooLarge, "The recording is over the limit of %d minutes.", MaxSeconds/60).
		WithRemedy("Say it in shorter parts.")
}

// decode returns 16-bit little-endian mono samples at 16 kHz, which every transcriber takes.
func decode(recording []byte) (samples []byte, err error) {
	if bytes.HasPrefix(recording, []byte("OggS")) {
		samples, err = fromOpus(recording)
	} else {
		samples, err = fromWAV(recording)
	}
	switch {
	case err != nil:
		return nil, agents.Problemf(agents.CodeInvalid, "The recording cannot be read: %v.", err).
			WithRemedy("Send Ogg Opus, or WAV with one channel of 16 bits at 16 kHz.")
	case len(samples) > maxSampleBytes:
		return nil, TooLong()
	case len(samples) < rate*2/10:
		return nil, agents.Problemf(CodeNoSpeech, "The recording is empty.").WithRemedy("Record for a little longer.")
	}
	return samples, nil
}

func fromWAV(file []byte) ([]byte, error) {
	if len(file) < 12 || string(file[:4]) != "RIFF" || string(file[8:12]) != "WAVE" {
		return nil, errors.New("its format is unknown")
	}
	suitable := false
	for rest := file[12:]; len(rest) >= 8; {
		// A recorder that streams leaves the last size too large.
		size := int(min(int64(binary.LittleEndian.Uint32(rest[4:])), int64(len(rest)-8)))
		switch content := rest[8 : 8+size]; string(rest[:4]) {
		case "fmt ":
			suitable = bytes.HasPrefix(content, []byte(wavFormat))
		case "data":
			if suitable {
				return content[:size&^1], nil
			}
		}
		rest = rest[min(8+size+size&1, len(rest)):]
	}
	return nil, errors.New("it is another kind of WAV")
}

// fromOpus stops just past the limit, so a small file cannot cost hours of decoding.
func fromOpus(file []byte) (samples []byte, err error) {
	packets, _, err := oggreader.NewWith(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	decoder, err := opus.NewDecoderWithOutput(rate, 1)
	if err != nil {
		return nil, err
	}
	frame := make([]int16, rate*120/1000)
	for len(samples) <= maxSampleBytes {
		packet, _, err := packets.ParseNextPacket()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(packet) == 0 || bytes.HasPrefix(packet, []byte("OpusTags")) {
			continue
		}
		n, err := decoder.DecodeToInt16(packet, frame)
		if err != nil {
			return nil, err
		}
		for _, sample := range frame[:n] {
			samples = binary.LittleEndian.AppendUint16(samples, uint16(sample))
		}
	}
	return samples, nil
}

func wav(samples []byte) []byte {
	file := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(36+len(samples)))
	file = append(file, "WAVEfmt \x10\x00\x00\x00"+wavFormat+"data"...)
	return append(binary.LittleEndian.AppendUint32(file, uint32(len(samples))), samples...)
}
