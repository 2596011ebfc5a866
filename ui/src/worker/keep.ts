/** Has the chat and the launcher stored on this device now, and not only once they are used. */
export function keepMainScreens() {
  void navigator.serviceWorker?.ready.then(({ active }) => active?.postMessage('keep-main-screens'))
}
