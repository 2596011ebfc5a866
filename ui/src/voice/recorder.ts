const rate = 16_000

export interface Recording {
  /** Settles when the recording ends, by `stop` or because the system took the microphone. */
  audio: Promise<Blob>
  stop: () => void
}

export async function record(): Promise<Recording> {
  if (!navigator.mediaDevices) throw new Error('A browser allows the microphone only over HTTPS or on localhost.')
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error: Error) => {
    throw new Error(
      error.name === 'NotAllowedError'
        ? 'The microphone is blocked. Allow it for this site in the browser’s settings.'
        : 'No microphone could be opened. Check that one is connected and not in use.',
    )
  })
  const recorder = new MediaRecorder(stream)
  const chunks: Blob[] = []
  recorder.ondataavailable = ({ data }) => chunks.push(data)
  const audio = new Promise<Blob>((resolve) => {
    recorder.onstop = () => {
      for (const track of stream.getTracks()) track.stop()
      resolve(new Blob(chunks))
    }
  })
  recorder.start()
  return { audio, stop: () => recorder.state !== 'inactive' && recorder.stop() }
}

/** Each browser records in a format of its own and can decode that, so the machine needs no codec for any of them. */
export async function toWAV(audio: Blob, maxSeconds: number): Promise<Blob> {
  const decoded = await new OfflineAudioContext(1, 1, rate).decodeAudioData(await audio.arrayBuffer()).catch(() => {
    throw new Error('Nothing was recorded. Record for a little longer.')
  })
  const channels = Array.from({ length: decoded.numberOfChannels }, (_, i) => decoded.getChannelData(i))
  const samples = new Int16Array(Math.min(decoded.length, maxSeconds * rate)).map((_, i) => {
    const mixed = channels.reduce((sum, channel) => sum + channel[i]!, 0) / channels.length
    return Math.max(-1, Math.min(1, mixed)) * 0x7fff
  })
  const [u16, u32] = [Uint16Array.of.bind(Uint16Array), Uint32Array.of.bind(Uint32Array)]
  const format = [u32(16), u16(1, 1), u32(rate, rate * 2), u16(2, 16)]
  const size = samples.byteLength
  return new Blob(['RIFF', u32(36 + size), 'WAVEfmt ', ...format, 'data', u32(size), samples])
}
