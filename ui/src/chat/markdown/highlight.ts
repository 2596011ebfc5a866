import hljs from 'highlight.js/lib/common'

/** A run of code, and the class of syntax that it belongs to. */
export interface Span {
  text: string
  scope?: string
}

const ESCAPES: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&#x27;': "'",
}

/** Splits code into spans, so that it reaches the page as text. An unknown language gives one span. */
export function highlight(code: string, language: string): Span[] {
  if (!hljs.getLanguage(language)) return [{ text: code }]
  const { value } = hljs.highlight(code, { language, ignoreIllegals: true })
  const scopes: string[] = []
  const spans: Span[] = []
  for (const [, opened, text] of value.matchAll(/<span class="([\w-]+)[^"]*">|<\/span>|([^<]+)/g)) {
    if (opened) scopes.push(opened.replace('hljs-', ''))
    else if (!text) scopes.pop()
    else spans.push({ text: text.replace(/&[#\w]+;/g, (e) => ESCAPES[e] ?? e), scope: scopes.at(-1) })
  }
  return spans
}
