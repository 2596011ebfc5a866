/** A number of tokens as people write it: 128000, 128,000, 128k or 1.5M. Nothing at all is 0, the default. */
export function windowOf(typed: string): number {
  const text = typed.trim().toLowerCase()
  if (/^(\d*|\d{1,3}([,.'_\s]\d{3})+)$/.test(text)) return Number(text.replace(/\D/g, ''))
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([km])$/.exec(text) ?? []
  if (!unit)
    throw new Error(`“${typed.trim()}” is not a window. Give a whole number of tokens, such as 128000 or 128k.`)
  return Math.round(Number(amount) * (unit === 'k' ? 1e3 : 1e6))
}
