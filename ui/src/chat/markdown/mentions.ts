import { Marked, type MarkedToken } from 'marked'
import { isPicture, localPath } from './links'

const MOST = 4
const marked = new Marked()

/** Finds the pictures that a reply names in code or in a link without showing them, as in "Saved `chart.png`". */
export function mentionedPictures(blocks: MarkedToken[]): string[] {
  const named = new Set<string>()
  const shown = new Set<string | undefined>()
  marked.walkTokens(blocks, (token) => {
    if (token.type === 'image') shown.add(localPath(token.href))
    const path = localPath(token.type === 'codespan' ? token.text : token.type === 'link' ? token.href : '')
    if (path && isPicture(path)) named.add(path)
  })
  return [...named].filter((path) => !shown.has(path)).slice(0, MOST)
}
