/** Returns the address if it is safe to follow: the web or mail, and nothing relative to the app. */
export function safeLink(href: string): string | undefined {
  try {
    const url = new URL(href)
    return ['http:', 'https:', 'mailto:'].includes(url.protocol) ? url.href : undefined
  } catch {
    return undefined
  }
}

/** Returns the file that an image's source names on the agent's machine, or nothing for a remote one. */
export function localPath(source: string): string | undefined {
  const path = source.replace(/^file:\/\//i, '')
  if (!path || /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(path)) return undefined
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

/** Reports whether a name is that of a raster image, which the machine serves. */
export function isPicture(name: string): boolean {
  return /[^\s*/]\.(png|jpe?g|gif|webp)$/i.test(name)
}
