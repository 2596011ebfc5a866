/** Keeps a textarea as tall as its text, within its `max-height`. CSS can do this only from iOS 26.2 on. */
export function grow(text: () => string) {
  return (field: HTMLTextAreaElement) => {
    function fit() {
      field.style.height = ''
      const cutOff = field.scrollHeight - field.clientHeight
      if (cutOff > 0) field.style.height = `${field.offsetHeight + cutOff}px`
    }
    text()
    // The binding writes the text into the field after this has run.
    queueMicrotask(fit)
    // A field that was hidden could not be measured.
    field.addEventListener('focus', fit)
    return () => field.removeEventListener('focus', fit)
  }
}
