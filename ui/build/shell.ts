import type { Plugin } from 'vite'

const roots = [
  '/src/main.ts',
  '/src/chat/Chat.svelte',
  '/src/chat/details/Details.svelte',
  '/src/launcher/NewSession.svelte',
  // The machine that serves the app may be the one that is off.
  '/src/standby/Away.svelte',
  '/src/standby/HomeCopies.svelte',
  '/src/standby/CopyReader.svelte',
  '/src/move/Moving.svelte',
  '/src/move/Arrived.svelte',
]

/** Collects the files that Home, a chat, the launcher and a takeover cannot open without, for the service worker. */
export function findShell() {
  const files = new Set(['index.html', 'icons/icon.svg'])
  const plugin: Plugin = {
    name: 'perch-shell',
    writeBundle(_, bundle) {
      const add = (name: string) => {
        const chunk = bundle[name]
        if (chunk?.type !== 'chunk' || files.has(name)) return
        files.add(name)
        chunk.viteMetadata?.importedCss.forEach((css) => files.add(css))
        chunk.imports.forEach(add)
      }
      for (const root of roots) {
        const chunk = Object.values(bundle).find(
          (file) => file.type === 'chunk' && file.moduleIds.some((id) => id.endsWith(root)),
        )
        if (!chunk) this.error(`No file of the build holds ${root}.`)
        add(chunk.fileName)
      }
    },
  }
  return { files, plugin }
}
