/** Turns character references such as `&amp;` into their characters. The parser sees only the reference. */
export function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (reference) => new DOMParser().parseFromString(reference, 'text/html').body.textContent || ' ',
  )
}
