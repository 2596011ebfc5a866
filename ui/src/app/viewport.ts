// Less than this is a toolbar, not a keyboard.
const smallestKeyboard = 120

/** Sizes the app to what the keyboard leaves. On iOS the keyboard shrinks only the visual viewport. */
export function fitViewport() {
  const viewport = visualViewport
  if (!viewport) return
  const root = document.documentElement
  const fit = () => {
    if (viewport.scale > 1.01) return // A pinch also shrinks it.
    root.style.setProperty('--viewport-height', `${viewport.height}px`)
    root.style.setProperty('--viewport-top', `${viewport.offsetTop}px`)
    root.classList.toggle('keyboard', root.clientHeight - viewport.height > smallestKeyboard)
  }
  viewport.addEventListener('resize', fit)
  viewport.addEventListener('scroll', fit)
}
