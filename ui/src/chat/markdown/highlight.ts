import hljs from 'highlight.js/lib/core'
import { grammarOf } from './languages'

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

export type Highlighter = (code: string) => Span[]

/** Loads what a code fence's language needs. An unknown one has no highlighter. */
export async function highlighterFor(name: string): Promise<Highlighter | undefined> {
  const grammar = grammarOf(name)
  if (!grammar) return
  const { language, load } = grammar
  if (!hljs.getLanguage(language)) hljs.registerLanguage(language, (await load()).default)
  return (code) => highlight(code, language)
}

/** Splits code into spans, so that it reaches the page as text. */
function highlight(code: string, language: string): Span[] {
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
