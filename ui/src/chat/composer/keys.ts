type Key = Pick<KeyboardEvent, 'key' | 'keyCode' | 'isComposing' | 'shiftKey' | 'ctrlKey' | 'metaKey' | 'altKey'>

/** Reports whether an input method owns the key. Safari ends the composition first, and marks the key with 229. */
export function composing(event: Key): boolean {
  return event.isComposing || event.keyCode === 229
}

/** Reports whether a key sends. On a touch keyboard, which has no Shift+Enter, Enter starts a new line. */
export function sends(event: Key, touch: boolean): boolean {
  if (event.key !== 'Enter' || composing(event) || event.shiftKey || event.altKey) return false
  return !touch || event.ctrlKey || event.metaKey
}
