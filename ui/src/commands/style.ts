/** How a run of output looks. Colours are the app's own, so that they read in both themes. */
export interface Style {
  colour?: string
  fill?: string
  bold?: boolean
  dim?: boolean
  italic?: boolean
  underline?: boolean
  inverse?: boolean
}

const basic = ['grey', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', undefined]

const switches: Record<number, Style> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { colour: undefined },
  49: { fill: undefined },
}

/** The basic colour that is most like another. */
function nearest([red = 0, green = 0, blue = 0]: number[]) {
  const [least, most] = [Math.min(red, green, blue), Math.max(red, green, blue)]
  if (most - least < 40) return most > 190 ? undefined : 'grey'
  const strong = (part: number) => Number(part - least > (most - least) / 2)
  return basic[strong(red) + 2 * strong(green) + 4 * strong(blue)]
}

function numbered(n = 0) {
  if (n < 16) return basic[n % 8]
  if (n >= 232) return n > 250 ? undefined : 'grey'
  return nearest([36, 6, 1].map((step) => (Math.floor((n - 16) / step) % 6) * 51))
}

/** Applies the parameters of an SGR code, such as `1;31`. */
export function restyle(from: Style, parameters: string): Style {
  let style = { ...from }
  const codes = parameters.split(';')
  while (codes.length) {
    const [code = 0, ...own] = codes.shift()!.split(':').map(Number)
    const part = [3, 9].includes(Math.floor(code / 10)) ? 'colour' : 'fill'
    if (code === 0) style = {}
    else if (switches[code]) Object.assign(style, switches[code])
    else if (code === 38 || code === 48 || code === 58) {
      const [kind, ...values] = own.length ? own : codes.splice(0, codes[0] === '2' ? 4 : 2).map(Number)
      if (code !== 58) style[part] = kind === 2 ? nearest(values.slice(-3)) : numbered(values[0])
    } else if ([3, 4, 9, 10].includes(Math.floor(code / 10))) style[part] = basic[code % 10]
  }
  return style
}

/** A filled run takes its fill's colour on a tint of it, since the pair that a program chose may not read here. */
export function classOf({ colour, fill, inverse, ...rest }: Style): string {
  const set = Object.entries(rest).flatMap(([name, on]) => (on ? name : []))
  return [fill ?? colour, (fill || inverse) && 'filled', ...set].filter(Boolean).join(' ')
}
