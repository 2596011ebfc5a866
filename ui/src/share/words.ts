/** A pairing code as it is read aloud. */
export const spaced = (code: string) => `${code.slice(0, 3)} ${code.slice(3)}`

export const moment = (time: string) =>
  new Date(time).toLocaleString(undefined, { day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' })
