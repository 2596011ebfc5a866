import { provideSource } from '../chat/source'

/** Lets the chat's components draw diffs that came whole, and so name no blob. */
export function provideWholeDiffs(root: () => string) {
  const none = () => Promise.reject(new Error('These diffs name no blob.'))
  provideSource({
    get dir() {
      return root()
    },
    blob: none,
    image: none,
  })
}
