import { Marked, type MarkedToken } from 'marked'
import type { KeptPicture } from '../wire'
import { isPicture, localPath } from './links'

const MOST = 4
const marked = new Marked()

/**
 * Finds the pictures that a reply names in code or in a link without showing them, as in "Saved `chart.png`". It leaves
 * out those whose kept bytes are on show already: `above`, or under another name.
 */
export function mentionedPictures(blocks: MarkedToken[], kept: KeptPicture[] = [], above: string[] = []): string[] {
  const identity = (path?: string) => kept.find((picture) => picture.path === path)?.blob ?? path
  const named = new Map<string | undefined, string>()
  const shown = new Set<string | undefined>(above)
  marked.walkTokens(blocks, (token) => {
    if (token.type === 'image') shown.add(identity(localPath(token.href)))
    const path = localPath(token.type === 'codespan' ? token.text : token.type === 'link' ? token.href : '')
    if (path && isPicture(path) && !named.has(identity(path))) named.set(identity(path), path)
  })
  return [...named].flatMap(([picture, path]) => (shown.has(picture) ? [] : path)).slice(0, MOST)
}
