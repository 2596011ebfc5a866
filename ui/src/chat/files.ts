/** Saves bytes as a file. A link to the machine would not do: it may need a token, or be another origin. */
export function save(blob: Blob, name: string): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(blob)
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

/** Copies text. Safari allows it only during the tap, so a text that is still on its way goes in as a promise. */
export async function copy(text: string | Promise<string>): Promise<void> {
  if (!navigator.clipboard) return copyBySelection(await text)
  if (typeof text === 'string') return navigator.clipboard.writeText(text)
  const blob = text.then((whole) => new Blob([whole], { type: 'text/plain' }))
  return navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })])
}

/** Plain HTTP has no clipboard API. */
function copyBySelection(text: string): void {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text)
    event.preventDefault()
  }
  document.addEventListener('copy', fill)
  const copied = document.execCommand('copy')
  document.removeEventListener('copy', fill)
  if (!copied) throw new Error('The browser refused to copy. Select the text instead.')
}
