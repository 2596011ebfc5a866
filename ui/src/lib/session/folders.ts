const mostShown = 200

export function inside(dir: string, name: string) {
  return `${dir.replace(/\/+$/, '')}/${name}`
}

/** A path that names no root is under the home folder. */
export function rooted(typed: string) {
  const path = typed.trim()
  return /^[/~]/.test(path) ? path : `~/${path}`
}

export function withTilde(path: string, home?: string) {
  return home && (path + '/').startsWith(home + '/') ? '~' + path.slice(home.length) : path
}

/** Splits a typed path into the folder to list and the beginning of a name in it. */
export function splitTyped(typed: string) {
  const path = rooted(typed)
  if (path === '~') return { dir: '~', partial: '' }
  const slash = path.lastIndexOf('/')
  return { dir: slash < 0 ? '~' : path.slice(0, slash) || '/', partial: path.slice(slash + 1) }
}

/** The names that contain what was typed, in any letter case. Hidden ones need a dot to be typed. */
export function completions(names: string[], partial: string) {
  const wanted = partial.toLowerCase()
  const matches = names.filter((name) => name.toLowerCase().includes(wanted) && (name[0] !== '.' || wanted[0] === '.'))
  return { shown: matches.slice(0, mostShown), more: matches.length > mostShown }
}
