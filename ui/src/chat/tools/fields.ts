/** Reads a call's arguments as names and values. Anything but a JSON object, a clipped one too, is one nameless value. */
export function fieldsOf(input: string): [name: string, value: string][] {
  try {
    const parsed: unknown = JSON.parse(input)
    if (parsed && typeof parsed === 'object' && !Array.isArray(parsed)) {
      return Object.entries(parsed).map(([name, v]) => [name, typeof v === 'string' ? v : JSON.stringify(v, null, 2)])
    }
  } catch {
    // It is shown as it came.
  }
  return input.trim() ? [['', input]] : []
}
