/** A file, and perhaps some of its lines. */
export interface Citation {
  path: string
  line?: number
  last?: number
}

export interface Piece {
  text: string
  cites?: Citation
}

// Only these make a path of a name, or every `fmt.Println` and `e.g` would be one.
const ENDINGS = new Set(
  `astro bash c cc cfg cjs clj conf cpp cs css csv dart diff erl ex exs gif go gradle graphql h hpp hs htm html ini ipynb
  java jpeg jpg js json jsonl jsx kt kts less lock log lua md mdx mjs mk ml mod mts nix patch pdf php pl plist png proto
  py rb rs rst scala scss sh sql sum svelte svg swift tf toml ts tsv tsx txt vue webp xml
  yaml yml zig zip`.split(/\s+/),
)
const NAMES = /^((Make|Docker|Gem|Just)file|LICENSE|\.(env(\.\w+)?|\w+ignore|editorconfig|gitattributes))$/
const LOOKALIKES = /^((Node|Next|Nuxt|Vue|Three|Chart)\.js|(console|Math|math|np|logger|this|self)\.\w+)$/

// An address is matched whole, so that no part of it is taken for a path.
const WORD = /(?:https?|ssh|git):\/\/\S+|(?:file:\/\/)?[\p{L}\p{N}\p{M}_.~@+/-]+/gu
// As compilers, GitHub, tsc and Python write them.
const LINES = /(?::|#L)(\d{1,9})(?:[-–]L?(\d{1,9})|:\d+)?|\((\d{1,9}),\d+\)|", line (\d{1,9})/y

/** Whether a path can lie in the folders. A relative one always can. */
export function reachable(path: string, folders: string[]): boolean {
  return !path.startsWith('/') || folders.some((dir) => `${path}/`.startsWith(dir.replace(/\/?$/, '/')))
}

function looksLikePath(path: string, numbered: boolean): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1)
  if (path.length > 1000 || path.includes('//') || path.includes('...') || LOOKALIKES.test(path)) return false
  if (NAMES.test(name) || ENDINGS.has(/[^.]\.(\w+)$/.exec(name)?.[1] ?? '')) return true
  if (!/\p{L}/u.test(path) || /^[\w.-]+\.(com|org|net|io|dev)\//.test(path)) return false
  return /^(\.{0,2}|~)\/./.test(path) || (path.includes('/') && (numbered || !name || /.\.[a-z]\w*$/.test(name)))
}

/** Splits text at each path that it seems to name. Whether there is such a file is found out when one is opened. */
export function splitAtPaths(text: string, folders: string[]): Piece[] {
  const pieces: Piece[] = []
  let taken = 0
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (index < taken || word.length > 2000) continue
    let end = index + word.replace(/\.+$/, '').length
    const path = text.slice(index, end).replace(/^(file:\/\/|@(?=[^/]*$))/, '')
    LINES.lastIndex = end
    const lines = LINES.exec(text)
    const called = !lines && text[end] === '('
    if (called || text[index - 1] === '<' || text[index - 1] === '*') continue
    if (!looksLikePath(path, !!lines) || !reachable(path, folders)) continue
    end += lines?.[0].length ?? 0
    if (index > taken) pieces.push({ text: text.slice(taken, index) })
    pieces.push({ text: text.slice(index, end), cites: cite(path, lines?.[1] ?? lines?.[3] ?? lines?.[4], lines?.[2]) })
    taken = end
  }
  return taken < text.length ? [...pieces, { text: text.slice(taken) }] : pieces
}

/** Reads text that is known to be one path, which may hold spaces and end in its lines. */
export function citationOf(text: string): Citation {
  const [, path = text, line, last] =
    /^(.*?)(?::|#L)(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?|:\d+)?$/.exec(text) ?? []
  return cite(path, line, last)
}

/** The file that a Markdown link names, if it names one. */
export function linkedFile(href: string, base = ''): Citation | undefined {
  const cited = citationOf(href.replace(/^file:\/\//i, ''))
  let path = cited.path.replace(/[#?].*/, '')
  if (!path || /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(path)) return undefined
  try {
    path = decodeURIComponent(path)
  } catch {
    // The percent sign is part of its name.
  }
  return { ...cited, path: within(base, path) }
}

export const within = (base: string, path: string) => (base && !/^[/~]/.test(path) ? `${base}/${path}` : path)

function cite(path: string, line?: string, last?: string): Citation {
  return { path, line: Number(line) || undefined, last: Number(last) || undefined }
}
